// A D2Q9 lattice-Boltzmann step on a periodic grid: pull, then collide or bounce back.
extern "C" __global__ void lbm_step(const float *in, float *out, const unsigned char *cells, int nx,
                                    int ny, float omega) {
  const int cx[9] = {0, 1, 0, -1, 0, 1, -1, -1, 1}, cy[9] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
  const int opposite[9] = {0, 3, 4, 1, 2, 7, 8, 5, 6};
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y, n = nx * ny, i = y * nx + x;
  if (x >= nx) return;
  float f[9], density = 0, ux = 0, uy = 0;
#pragma unroll
  for (int k = 0; k < 9; k++) {
    f[k] = in[k * n + (y - cy[k] + ny) % ny * nx + (x - cx[k] + nx) % nx];
    density += f[k], ux += cx[k] * f[k], uy += cy[k] * f[k];
  }
  if (cells[i] == 0) {
#pragma unroll
    for (int k = 0; k < 9; k++) out[k * n + i] = f[opposite[k]];
    return;
  }
  ux /= density, uy /= density;
#pragma unroll
  for (int k = 0; k < 9; k++) {
    float weight = k == 0 ? 4.0f / 9 : k < 5 ? 1.0f / 9 : 1.0f / 36, u = cx[k] * ux + cy[k] * uy;
    float balance = weight * density * (1 + 3 * u + 4.5f * u * u - 1.5f * (ux * ux + uy * uy));
    out[k * n + i] = f[k] + omega * (balance - f[k]);
  }
}
