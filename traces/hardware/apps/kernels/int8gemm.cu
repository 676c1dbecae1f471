// C = A B' on 8-bit integers with dp4a: 64 x 64 tiles, and 4 x 4 results for each thread.
extern "C" __global__ void int8_gemm(const int *a, const int *b, int *c, int n, int words) {
  __shared__ int as[16][65], bs[16][65];
  int tx = threadIdx.x, ty = threadIdx.y, sums[4][4] = {};
  for (int k0 = 0; k0 < words; k0 += 16) {
    for (int r = ty; r < 64; r += 16) {
      as[tx][r] = a[(blockIdx.y * 64 + r) * words + k0 + tx];
      bs[tx][r] = b[(blockIdx.x * 64 + r) * words + k0 + tx];
    }
    __syncthreads();
    for (int k = 0; k < 16; k++)
      for (int i = 0; i < 4; i++)
        for (int j = 0; j < 4; j++)
          sums[i][j] = __dp4a(as[k][ty + 16 * i], bs[k][tx + 16 * j], sums[i][j]);
    __syncthreads();
  }
  for (int i = 0; i < 4; i++)
    for (int j = 0; j < 4; j++)
      c[(blockIdx.y * 64 + ty + 16 * i) * n + blockIdx.x * 64 + tx + 16 * j] = sums[i][j];
}
