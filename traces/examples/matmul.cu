// C = A B for square matrices. A block makes a TILE x TILE part of C, and each thread ROWS of that.
__global__ void matmul(const REAL *a, const REAL *b, REAL *c, int n) {
  __shared__ REAL as[TILE][TILE], bs[TILE][TILE];
  int x = threadIdx.x, y = threadIdx.y * ROWS;
  int column = blockIdx.x * TILE + x, row = blockIdx.y * TILE + y;
  REAL sums[ROWS] = {};
  for (int first = 0; first < n; first += TILE) {
    for (int r = 0; r < ROWS; r++) {
      as[y + r][x] = a[(row + r) * n + first + x];
      bs[y + r][x] = b[(first + y + r) * n + column];
    }
    __syncthreads();
    for (int k = 0; k < TILE; k++)
      for (int r = 0; r < ROWS; r++) sums[r] += as[y + r][k] * bs[k][x];
    __syncthreads();
  }
  for (int r = 0; r < ROWS; r++) c[(row + r) * n + column] = sums[r];
}
