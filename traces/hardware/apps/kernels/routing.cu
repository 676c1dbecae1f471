// Mixture-of-experts routing: a warp picks a token's best experts out of 128 and counts their load.
extern "C" __global__ void route_tokens(const float4 *scores, int *experts, float *gates, int *load, int picks) {
  int token = blockIdx.x * blockDim.y + threadIdx.y, lane = threadIdx.x, chosen = 0;
  float4 own = scores[token * 32 + lane];
  float score[4] = {own.x, own.y, own.z, own.w}, gate = 0, total = 0;
  for (int pick = 0; pick < picks; pick++) {
    float best = -1;
    int expert = 0;
    for (int k = 0; k < 4; k++)
      if (score[k] > best) best = score[k], expert = lane * 4 + k;
    for (int d = 16; d > 0; d /= 2) {
      float other = __shfl_xor_sync(~0u, best, d);
      int index = __shfl_xor_sync(~0u, expert, d);
      if (other > best || (other == best && index < expert)) best = other, expert = index;
    }
    for (int k = 0; k < 4; k++)
      if (expert == lane * 4 + k) score[k] = -1;
    if (lane == pick) chosen = expert, gate = best;
    total += best;
  }
  if (lane >= picks) return;
  experts[token * picks + lane] = chosen;
  gates[token * picks + lane] = gate / total;
  atomicAdd(&load[chosen], 1);
}
