// Cloud-in-cell deposition of particles' charge on a periodic 3D grid.
extern "C" __global__ void deposit_charge(const float4 *particles, float *density, int count, int side) {
  for (int p = blockIdx.x * blockDim.x + threadIdx.x; p < count; p += gridDim.x * blockDim.x) {
    float4 particle = particles[p];
    float x = particle.x * side, y = particle.y * side, z = particle.z * side;
    int i = x, j = y, k = z, wrap = side - 1;
    x -= i, y -= j, z -= k;
    for (int c = 0; c < 2; c++)
      for (int b = 0; b < 2; b++)
        for (int a = 0; a < 2; a++)
          atomicAdd(&density[(((k + c) & wrap) * side + ((j + b) & wrap)) * side + ((i + a) & wrap)],
                    particle.w * (a ? x : 1 - x) * (b ? y : 1 - y) * (c ? z : 1 - z));
  }
}
