// The staggered Dirac operator of lattice QCD: 3 x 3 complex links times eight neighbours' colours.
__device__ float2 multiply_add(float2 a, float2 b, float2 c) {
  return {c.x + a.x * b.x - a.y * b.y, c.y + a.x * b.y + a.y * b.x};
}

extern "C" __global__ void dslash(const float2 *__restrict__ links, const float2 *__restrict__ in,
                                  float2 *out, int side_bits, int volume) {
  int site = blockIdx.x * blockDim.x + threadIdx.x;
  float2 sum[3] = {};
  float phase = 1;
#pragma unroll
  for (int mu = 0; mu < 4; mu++) {
    int stride = 1 << mu * side_bits;
    int mask = (mu == 3 ? volume : stride << side_bits) - stride;
    int ahead = (site & ~mask) | ((site + stride) & mask);
    int behind = (site & ~mask) | ((site - stride) & mask);
    for (int j = 0; j < 3; j++) {
      float2 a = in[j * volume + ahead], b = in[j * volume + behind];
      for (int i = 0; i < 3; i++) {
        float2 u = links[(mu * 9 + i * 3 + j) * volume + site];
        float2 v = links[(mu * 9 + j * 3 + i) * volume + behind];
        sum[i] = multiply_add({phase * u.x, phase * u.y}, a, sum[i]);
        sum[i] = multiply_add({-phase * v.x, phase * v.y}, b, sum[i]);
      }
    }
    if (site & stride) phase = -phase;
  }
  for (int i = 0; i < 3; i++) out[i * volume + site] = sum[i];
}
