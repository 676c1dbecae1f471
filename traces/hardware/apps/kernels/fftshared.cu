// A batch of 512-point FFTs, each in one block's shared memory.
constexpr int BITS = 9, N = 1 << BITS;

extern "C" __global__ void fft512(const float2 *in, float2 *out) {
  __shared__ float2 data[N];
  int t = threadIdx.x;
  for (int i = t; i < N; i += N / 2) data[__brev(i) >> (32 - BITS)] = in[blockIdx.x * N + i];
  for (int span = 1; span < N; span *= 2) {
    __syncthreads();
    int k = t & (span - 1), i = 2 * (t - k) + k;
    float s, c;
    __sincosf(-3.14159265f * k / span, &s, &c);
    float2 a = data[i], b = data[i + span];
    float2 w = make_float2(b.x * c - b.y * s, b.x * s + b.y * c);
    data[i] = make_float2(a.x + w.x, a.y + w.y);
    data[i + span] = make_float2(a.x - w.x, a.y - w.y);
  }
  __syncthreads();
  for (int i = t; i < N; i += N / 2) out[blockIdx.x * N + i] = data[i];
}
