// One radix-2 Stockham stage of a long FFT, through global memory.
extern "C" __global__ void fft_stage(const float2 *in, float2 *out, int half, int span) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= half) return;
  int k = i & (span - 1);
  float s, c;
  sincospif(-(float)k / span, &s, &c);
  float2 a = in[i], b = in[i + half];
  float2 t = make_float2(b.x * c - b.y * s, b.x * s + b.y * c);
  int j = 2 * (i - k) + k;
  out[j] = make_float2(a.x + t.x, a.y + t.y);
  out[j + span] = make_float2(a.x - t.x, a.y - t.y);
}
