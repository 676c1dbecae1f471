// The assignment step of k-means: centres in shared memory, and each point in registers.
constexpr int DIMS = 16;

extern "C" __global__ void kmeans_assign(const float *points, const float *centres, int *labels,
                                         int *sizes, int n, int k) {
  extern __shared__ float shared[];
  int *counts = (int *)(shared + k * DIMS);
  for (int j = threadIdx.x; j < k * DIMS; j += blockDim.x) shared[j] = centres[j];
  for (int j = threadIdx.x; j < k; j += blockDim.x) counts[j] = 0;
  __syncthreads();
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) {
    float p[DIMS], least = 1e30f;
    for (int d = 0; d < DIMS; d++) p[d] = points[d * n + i];
    int best = 0;
    for (int c = 0; c < k; c++) {
      float distance = 0;
      for (int d = 0; d < DIMS; d++) {
        float delta = p[d] - shared[c * DIMS + d];
        distance += delta * delta;
      }
      if (distance < least) least = distance, best = c;
    }
    labels[i] = best;
    atomicAdd(&counts[best], 1);
  }
  __syncthreads();
  for (int j = threadIdx.x; j < k; j += blockDim.x) atomicAdd(&sizes[j], counts[j]);
}
