// Rotary position embedding, in place, with a block for each token and a table of angles.
extern "C" __global__ void rope(float *x, const int *positions, const float *table, int heads,
                                int half) {
  const float *angles = table + positions[blockIdx.x] * 2 * half;
  for (int i = threadIdx.x; i < heads * half; i += blockDim.x) {
    int head = i / half, d = i % half;
    float *v = x + ((size_t)blockIdx.x * heads + head) * 2 * half;
    float c = angles[d], s = angles[half + d], a = v[d], b = v[half + d];
    v[d] = a * c - b * s;
    v[half + d] = b * c + a * s;
  }
}
