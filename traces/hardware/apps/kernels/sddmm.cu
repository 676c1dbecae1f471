// Edge scores of a graph network: the dot product of both ends' half-precision features, 16 lanes an edge.
#include <cuda_fp16.h>

extern "C" __global__ void score_edges(const int *targets, const uint4 *queries, const uint4 *keys, float *scores,
                                       int degree) {
  int node = blockIdx.x * blockDim.y + threadIdx.y, lane = threadIdx.x;
  uint4 query = queries[node * 16 + lane];
  for (int edge = node * degree; edge < (node + 1) * degree; edge++) {
    uint4 key = keys[targets[edge] * 16 + lane];
    float sum = 0;
    for (int k = 0; k < 4; k++) {
      float2 product = __half22float2(__hmul2(((half2 *)&query)[k], ((half2 *)&key)[k]));
      sum += product.x + product.y;
    }
    for (int d = 8; d > 0; d /= 2) sum += __shfl_down_sync(~0u, sum, d, 16);
    if (lane == 0) scores[edge] = sum;
  }
}
