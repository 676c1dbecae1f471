// A matrix of 4-bit weights, scaled in groups of 32, times a half-precision vector. A warp takes a row.
#include <cuda_fp16.h>

extern "C" __global__ void int4_gemv(const uint4 *weights, const __half *scales, const uint4 *x,
                                     __half *y, int groups) {
  int row = blockIdx.x * blockDim.y + threadIdx.y;
  float sum = 0;
  for (int g = threadIdx.x; g < groups; g += 32) {
    uint4 packed = weights[row * groups + g];
    unsigned words[4] = {packed.x, packed.y, packed.z, packed.w};
    float partial = 0;
    for (int w = 0; w < 4; w++) {
      uint4 eight = x[g * 4 + w];
      const __half *inputs = (const __half *)&eight;
      for (int k = 0; k < 8; k++) partial += ((int)(words[w] >> 4 * k & 15) - 8) * __half2float(inputs[k]);
    }
    sum += partial * __half2float(scales[row * groups + g]);
  }
  for (int d = 16; d > 0; d /= 2) sum += __shfl_down_sync(~0u, sum, d);
  if (threadIdx.x == 0) y[row] = __float2half(sum);
}
