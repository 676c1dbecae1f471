// Accesses at random places: the crossbar's packet costs, the L2 slices and DRAM's rows.
// Each `group` of lanes touches consecutive words, at one of `places` places `spacing` words apart.

template <class Access> __device__ void scatter(int iters, unsigned group, unsigned places, unsigned spacing, Access access) {
  unsigned state = (blockIdx.x * blockDim.x + threadIdx.x) / group + 1;
  state *= 0x85ebca6b;
  state = (state ^ state >> 13) * 0xc2b2ae35;
#pragma unroll 4
  for (int i = 0; i < iters; i++) {
    state = state * 1664525 + 1013904223;
    access(__umulhi(state, places) * spacing + threadIdx.x % group);
  }
}

extern "C" __global__ void scatter_read(unsigned *data, int iters, unsigned group, unsigned places, unsigned spacing) {
  unsigned sum = 0;
  scatter(iters, group, places, spacing, [&](unsigned at) { sum += __ldcg(data + at); });
  if (sum) data[0] = sum;
}

extern "C" __global__ void scatter_cached(unsigned *data, int iters, unsigned group, unsigned places, unsigned spacing) {
  unsigned sum = 0;
  scatter(iters, group, places, spacing, [&](unsigned at) { sum += data[at]; });
  if (sum) data[0] = sum;
}

extern "C" __global__ void scatter_write(unsigned *data, int iters, unsigned group, unsigned places, unsigned spacing) {
  scatter(iters, group, places, spacing, [&](unsigned at) { data[at] = 1; });
}

extern "C" __global__ void scatter_add(unsigned *data, int iters, unsigned group, unsigned places, unsigned spacing) {
  scatter(iters, group, places, spacing, [&](unsigned at) { atomicAdd(data + at, iters); });
}
