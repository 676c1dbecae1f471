// Tens of kilobytes of code that run once, from cold: in a straight line, or jumping over every other part.

template <int Parts> __device__ __forceinline__ unsigned parts(unsigned x, unsigned skip) {
  if constexpr (Parts > 0) {
    if (!(skip >> Parts % 2 & 1)) {
#pragma unroll
      for (int i = 0; i < 32; i++) x = (x ^ x >> 7) * (2 * (32 * Parts + i) + 1);
    }
    return parts<Parts - 1>(x, skip);
  }
  return x;
}

extern "C" __global__ void long_code(unsigned *out, unsigned skip) {
  out[blockIdx.x * blockDim.x + threadIdx.x] = parts<36>(threadIdx.x + 1, skip);
}
