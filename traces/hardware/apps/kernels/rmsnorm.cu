// Adds a residual and applies RMS normalisation to half-precision rows, eight values per thread.
#include <cuda_fp16.h>

struct __align__(16) Pack {
  __half2 pairs[4];
};

extern "C" __global__ void add_rmsnorm(const Pack *in, Pack *residual, const Pack *weights, Pack *out) {
  __shared__ float partial[32];
  int i = blockIdx.x * blockDim.x + threadIdx.x, lane = threadIdx.x % 32;
  Pack x = in[i], r = residual[i];
  float squares = 0;
  for (int k = 0; k < 4; k++) {
    float2 v = __half22float2(x.pairs[k] = __hadd2(x.pairs[k], r.pairs[k]));
    squares += v.x * v.x + v.y * v.y;
  }
  residual[i] = x;
  for (int d = 16; d > 0; d /= 2) squares += __shfl_xor_sync(~0u, squares, d);
  if (lane == 0) partial[threadIdx.x / 32] = squares;
  __syncthreads();
  squares = lane < blockDim.x / 32 ? partial[lane] : 0;
  for (int d = 16; d > 0; d /= 2) squares += __shfl_xor_sync(~0u, squares, d);
  float scale = rsqrtf(squares / (8 * blockDim.x) + 1e-6f);
  Pack w = weights[threadIdx.x];
  for (int k = 0; k < 4; k++) {
    float2 v = __half22float2(x.pairs[k]);
    x.pairs[k] = __hmul2(__floats2half2_rn(v.x * scale, v.y * scale), w.pairs[k]);
  }
  out[i] = x;
}
