// Attention for one new token over a half-precision key and value cache. A block takes one head,
// and each warp a share of the positions, with a running softmax.
#include <cuda_fp16.h>

constexpr int DIM = 64, WARPS = 8;

extern "C" __global__ void decode_attention(const __half2 *queries, const __half2 *keys,
                                            const __half2 *values, float2 *out, int positions) {
  __shared__ float peaks[WARPS], totals[WARPS];
  __shared__ float2 partial[WARPS][DIM / 2];
  int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
  float2 q = __half22float2(queries[blockIdx.x * 32 + lane]), sum = {0, 0};
  float peak = -1e30f, total = 0;
  for (int p = warp; p < positions; p += WARPS) {
    size_t at = ((size_t)blockIdx.x * positions + p) * 32 + lane;
    float2 k = __half22float2(keys[at]), v = __half22float2(values[at]);
    float score = (q.x * k.x + q.y * k.y) * 0.125f;
    for (int d = 16; d > 0; d /= 2) score += __shfl_xor_sync(~0u, score, d);
    float higher = fmaxf(peak, score), keep = __expf(peak - higher), weight = __expf(score - higher);
    sum = make_float2(sum.x * keep + weight * v.x, sum.y * keep + weight * v.y);
    total = total * keep + weight;
    peak = higher;
  }
  partial[warp][lane] = sum;
  if (lane == 0) peaks[warp] = peak, totals[warp] = total;
  __syncthreads();
  if (warp > 0) return;
  for (int w = 1; w < WARPS; w++) peak = fmaxf(peak, peaks[w]);
  sum = make_float2(0, 0), total = 0;
  for (int w = 0; w < WARPS; w++) {
    float weight = __expf(peaks[w] - peak);
    sum.x += weight * partial[w][lane].x, sum.y += weight * partial[w][lane].y;
    total += weight * totals[w];
  }
  out[blockIdx.x * 32 + lane] = make_float2(sum.x / total, sum.y / total);
}
