// A step of the acoustic wave equation with a 25-point stencil and a thread for each cell.
__constant__ float weights[5] = {-8.5416667f, 1.6f, -0.2f, 0.0253968f, -0.0017857f};

extern "C" __global__ void wave3d(const float *now, float *other, const float *speed, int nx, int ny,
                                  int nz) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  int z = blockIdx.z * blockDim.z + threadIdx.z, plane = nx * ny, i = z * plane + y * nx + x;
  if (x < 4 || y < 4 || z < 4 || x >= nx - 4 || y >= ny - 4 || z >= nz - 4) return;
  float laplacian = weights[0] * now[i];
  for (int r = 1; r <= 4; r++)
    laplacian += weights[r] * (now[i - r] + now[i + r] + now[i - r * nx] + now[i + r * nx] +
                               now[i - r * plane] + now[i + r * plane]);
  other[i] = 2 * now[i] - other[i] + speed[i] * laplacian;
}
