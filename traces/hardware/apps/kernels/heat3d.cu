// A seven-point heat step. Each thread marches through a slab in z, with three planes in registers.
extern "C" __global__ void heat3d(const float *__restrict__ in, float *__restrict__ out, int nx,
                                  int ny, int nz, int slab, float rate) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < 1 || y < 1 || x >= nx - 1 || y >= ny - 1) return;
  int plane = nx * ny, first = max(1, (int)blockIdx.z * slab);
  int last = min(nz - 1, ((int)blockIdx.z + 1) * slab), i = first * plane + y * nx + x;
  float below = in[i - plane], here = in[i];
  for (int z = first; z < last; z++, i += plane) {
    float above = in[i + plane];
    out[i] = here + rate * (in[i - 1] + in[i + 1] + in[i - nx] + in[i + nx] + below + above - 6 * here);
    below = here;
    here = above;
  }
}
