// Integrates Hodgkin-Huxley neurons with Rush-Larsen steps, and counts their spikes.
__device__ float relax(float gate, float opening, float closing, float dt) {
  float rate = opening + closing, steady = opening / rate;
  return steady + (gate - steady) * expf(-dt * rate);
}

__device__ float linoid(float x) { return fabsf(x) < 1e-3f ? 1 : x / (1 - expf(-x)); }

extern "C" __global__ void step_neurons(const float *start, const float *drive, float *voltage, int *spikes,
                                        int count, int steps, float dt) {
  int cell = blockIdx.x * blockDim.x + threadIdx.x;
  if (cell >= count) return;
  float v = 25 * start[cell] - 70, current = 20 * drive[cell], m = 0.05f, h = 0.6f, n = 0.32f;
  for (int step = 0; step < steps; step++) {
    m = relax(m, linoid(0.1f * (v + 40)), 4 * expf(-0.0556f * (v + 65)), dt);
    h = relax(h, 0.07f * expf(-0.05f * (v + 65)), 1 / (1 + expf(-0.1f * (v + 35))), dt);
    n = relax(n, 0.1f * linoid(0.1f * (v + 55)), 0.125f * expf(-0.0125f * (v + 65)), dt);
    float next = v + dt * (current - 120 * m * m * m * h * (v - 50) - 36 * n * n * n * n * (v + 77) -
                           0.3f * (v + 54.4f));
    if (v < 0 && next >= 0) spikes[cell]++;
    v = next;
  }
  voltage[cell] = v;
}
