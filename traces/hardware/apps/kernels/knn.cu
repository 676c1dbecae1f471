// The eight nearest of a set of 3D points for each query, kept in order by insertion.
constexpr int K = 8;

extern "C" __global__ void nearest(const float3 *points, const float3 *queries, int *found, int n) {
  int q = blockIdx.x * blockDim.x + threadIdx.x, index[K];
  float3 query = queries[q];
  float best[K];
  for (int k = 0; k < K; k++) best[k] = 1e30f, index[k] = -1;
  for (int p = 0; p < n; p++) {
    float dx = points[p].x - query.x, dy = points[p].y - query.y, dz = points[p].z - query.z;
    float distance = dx * dx + dy * dy + dz * dz;
    if (distance >= best[K - 1]) continue;
    best[K - 1] = distance, index[K - 1] = p;
#pragma unroll
    for (int k = K - 1; k > 0; k--)
      if (best[k] < best[k - 1]) {
        float d = best[k];
        int i = index[k];
        best[k] = best[k - 1], index[k] = index[k - 1];
        best[k - 1] = d, index[k - 1] = i;
      }
  }
  for (int k = 0; k < K; k++) found[q * K + k] = index[k];
}
