// The AdamW update, in place.
extern "C" __global__ void adam(float *weights, const float *gradients, float *first, float *second,
                                int n, float rate, float beta1, float beta2, float decay) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float g = gradients[i];
  float m = first[i] = beta1 * first[i] + (1 - beta1) * g;
  float v = second[i] = beta2 * second[i] + (1 - beta2) * g * g;
  weights[i] -= rate * (m / (sqrtf(v) + 1e-8f) + decay * weights[i]);
}
