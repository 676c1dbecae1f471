// Prices American puts on a binomial tree, with a block for each option and a thread for each node.
extern "C" __global__ void price_puts(const float *spots, const float *strikes, float *prices, float up,
                                      float up_weight, float down_weight) {
  extern __shared__ float values[];
  int node = threadIdx.x, nodes = blockDim.x;
  float strike = 80 + 40 * strikes[blockIdx.x];
  float spot = (80 + 40 * spots[blockIdx.x]) * powf(up, 2 * node - (nodes - 1));
  float *now = values, *next = values + nodes;
  now[node] = fmaxf(strike - spot, 0);
  for (int level = nodes - 1; level > 0; level--) {
    __syncthreads();
    if (node < level) {
      spot *= up;
      next[node] = fmaxf(up_weight * now[node + 1] + down_weight * now[node], strike - spot);
    }
    float *held = now;
    now = next, next = held;
  }
  if (node == 0) prices[blockIdx.x] = now[0];
}
