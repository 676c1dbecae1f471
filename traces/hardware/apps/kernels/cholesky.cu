// Factors a batch of 6 x 6 matrices, each in one thread's registers and stored contiguously.
constexpr int N = 6;

extern "C" __global__ void cholesky6(const float *in, float *out, int batch) {
  int id = blockIdx.x * blockDim.x + threadIdx.x;
  if (id >= batch) return;
  const float *a = in + (size_t)id * N * N;
  float l[N][N] = {};
#pragma unroll
  for (int i = 0; i < N; i++)
#pragma unroll
    for (int j = 0; j <= i; j++) {
      float sum = a[i * N + j] + (i == j ? N : 0);
#pragma unroll
      for (int k = 0; k < j; k++) sum -= l[i][k] * l[j][k];
      l[i][j] = i == j ? sqrtf(sum) : sum / l[j][j];
    }
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++) out[(size_t)id * N * N + i * N + j] = l[i][j];
}
