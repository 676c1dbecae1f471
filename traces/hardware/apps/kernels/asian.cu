// Monte Carlo payoffs of an Asian option: xorshift numbers, Box-Muller normals, a path per thread.
__device__ float uniform(unsigned &state) {
  state ^= state << 13;
  state ^= state >> 17;
  state ^= state << 5;
  return ((state >> 8) + 1) * (1.0f / 16777216);
}

extern "C" __global__ void asian_option(const unsigned *seeds, float *payoffs, int steps,
                                        float drift, float volatility, float strike) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned state = seeds[i] | 1;
  float price = 100, sum = 0;
  for (int s = 0; s < steps; s += 2) {
    float radius = sqrtf(-2 * __logf(uniform(state) * 0.999999f)), sine, cosine;
    __sincosf(6.2831853f * uniform(state), &sine, &cosine);
    sum += price *= __expf(drift + volatility * radius * cosine);
    sum += price *= __expf(drift + volatility * radius * sine);
  }
  payoffs[i] = fmaxf(sum / steps - strike, 0);
}
