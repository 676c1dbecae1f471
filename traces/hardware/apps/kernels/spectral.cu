// The Laplacian of 8 x 8 x 8 spectral elements in double precision, a block to an element.
constexpr int N = 8;

extern "C" __global__ void element_laplacian(const double *__restrict__ u, const double *__restrict__ metric,
                                             const double *__restrict__ derivative, double *w) {
  __shared__ double d[N][N], plane[N][N], along_r[N][N], along_s[N][N];
  int i = threadIdx.x, j = threadIdx.y, base = blockIdx.x * N * N * N;
  double column[N], result[N] = {};
  d[j][i] = derivative[j * N + i];
  for (int k = 0; k < N; k++) column[k] = u[base + (k * N + j) * N + i];
#pragma unroll
  for (int k = 0; k < N; k++) {
    double g[6], r = 0, s = 0, t = 0;
    for (int m = 0; m < 6; m++) g[m] = metric[6 * base + ((m * N + k) * N + j) * N + i];
    plane[j][i] = column[k];
    __syncthreads();
    for (int m = 0; m < N; m++) {
      r += d[i][m] * plane[j][m];
      s += d[j][m] * plane[m][i];
      t += d[k][m] * column[m];
    }
    along_r[j][i] = g[0] * r + g[1] * s + g[2] * t;
    along_s[j][i] = g[1] * r + g[3] * s + g[4] * t;
    double along_t = g[2] * r + g[4] * s + g[5] * t;
    __syncthreads();
    for (int m = 0; m < N; m++) {
      result[k] += d[m][i] * along_r[j][m] + d[m][j] * along_s[m][i];
      result[m] += d[k][m] * along_t;
    }
  }
  for (int k = 0; k < N; k++) w[base + (k * N + j) * N + i] = result[k];
}
