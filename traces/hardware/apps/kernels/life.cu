// A generation of the Game of Life on a torus of bytes, through a shared tile with a halo.
extern "C" __global__ void life(const unsigned char *in, unsigned char *out, int side) {
  extern __shared__ unsigned char tile[];
  int pitch = blockDim.x + 2, x0 = blockIdx.x * blockDim.x, y0 = blockIdx.y * blockDim.y;
  for (int v = threadIdx.y; v < blockDim.y + 2; v += blockDim.y)
    for (int u = threadIdx.x; u < pitch; u += blockDim.x)
      tile[v * pitch + u] = in[((y0 + v - 1) & (side - 1)) * side + ((x0 + u - 1) & (side - 1))];
  __syncthreads();
  const unsigned char *c = tile + (threadIdx.y + 1) * pitch + threadIdx.x + 1;
  int around = c[-pitch - 1] + c[-pitch] + c[-pitch + 1] + c[-1] + c[1] + c[pitch - 1] + c[pitch] +
               c[pitch + 1];
  out[(y0 + threadIdx.y) * side + x0 + threadIdx.x] = around == 3 || (around == 2 && *c);
}
