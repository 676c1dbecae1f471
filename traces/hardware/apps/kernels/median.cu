// A 5 x 5 median filter on a float image, by partial selection in registers.
extern "C" __global__ void median5(const float *in, float *out, int width, int height) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= height) return;
  float v[25];
#pragma unroll
  for (int k = 0; k < 25; k++)
    v[k] = in[min(max(y + k / 5 - 2, 0), height - 1) * width + min(max(x + k % 5 - 2, 0), width - 1)];
#pragma unroll
  for (int i = 0; i <= 12; i++)
#pragma unroll
    for (int j = i + 1; j < 25; j++) {
      float low = fminf(v[i], v[j]);
      v[j] = fmaxf(v[i], v[j]);
      v[i] = low;
    }
  out[y * width + x] = v[12];
}
