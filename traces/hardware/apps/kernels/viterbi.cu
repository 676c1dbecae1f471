// Viterbi's recurrence over 64 states, with a block for each sequence and a thread for each state.
constexpr int STATES = 64;

extern "C" __global__ void viterbi(const float *transitions, const float *emissions,
                                   const unsigned char *symbols, unsigned char *back, float *costs,
                                   int steps) {
  __shared__ float cost[2][STATES];
  int s = threadIdx.x;
  cost[0][s] = 0;
  for (int t = 0; t < steps; t++) {
    __syncthreads();
    float best = 1e30f;
    int from = 0;
#pragma unroll 8
    for (int p = 0; p < STATES; p++) {
      float c = cost[t & 1][p] + transitions[p * STATES + s];
      if (c < best) best = c, from = p;
    }
    cost[~t & 1][s] = best + emissions[symbols[blockIdx.x * steps + t] * STATES + s];
    back[(blockIdx.x * steps + t) * STATES + s] = from;
  }
  costs[blockIdx.x * STATES + s] = cost[steps & 1][s];
}
