// Causal attention with tiles of keys and values in shared memory, a thread for each query, and a
// running softmax.
constexpr int DIM = 32, TILE = 64;

extern "C" __global__ void tiled_attention(const float *queries, const float *keys,
                                           const float *values, float *out, int length) {
  __shared__ float ks[TILE * DIM], vs[TILE * DIM];
  int row = blockIdx.x * TILE + threadIdx.x, head = blockIdx.y * length * DIM;
  float q[DIM], sum[DIM] = {}, peak = -1e30f, total = 0;
  for (int d = 0; d < DIM; d++) q[d] = queries[head + row * DIM + d] * 0.17677669f;
  for (int first = 0; first <= blockIdx.x * TILE; first += TILE) {
    __syncthreads();
    for (int i = threadIdx.x; i < TILE * DIM; i += TILE)
      ks[i] = keys[head + first * DIM + i], vs[i] = values[head + first * DIM + i];
    __syncthreads();
    for (int j = 0; j < TILE && first + j <= row; j++) {
      float score = 0;
      for (int d = 0; d < DIM; d++) score += q[d] * ks[j * DIM + d];
      float higher = fmaxf(peak, score), keep = __expf(peak - higher), weight = __expf(score - higher);
      for (int d = 0; d < DIM; d++) sum[d] = sum[d] * keep + weight * vs[j * DIM + d];
      total = total * keep + weight;
      peak = higher;
    }
  }
  for (int d = 0; d < DIM; d++) out[head + row * DIM + d] = sum[d] / total;
}
