// JPEG's 8 x 8 cosine transform and quantisation. A thread takes a row of a tile, then a column.
__device__ void transform(float *v) {
  const float c1 = 0.49039264f, c2 = 0.46193977f, c3 = 0.41573481f, c4 = 0.35355339f, c5 = 0.27778512f,
              c6 = 0.19134172f, c7 = 0.09754516f;
  float s[4], d[4];
  for (int k = 0; k < 4; k++) s[k] = v[k] + v[7 - k], d[k] = v[k] - v[7 - k];
  v[0] = c4 * (s[0] + s[1] + s[2] + s[3]);
  v[4] = c4 * (s[0] - s[1] - s[2] + s[3]);
  v[2] = c2 * (s[0] - s[3]) + c6 * (s[1] - s[2]);
  v[6] = c6 * (s[0] - s[3]) - c2 * (s[1] - s[2]);
  v[1] = c1 * d[0] + c3 * d[1] + c5 * d[2] + c7 * d[3];
  v[3] = c3 * d[0] - c7 * d[1] - c1 * d[2] - c5 * d[3];
  v[5] = c5 * d[0] - c1 * d[1] + c7 * d[2] + c3 * d[3];
  v[7] = c7 * d[0] - c5 * d[1] + c3 * d[2] - c1 * d[3];
}

extern "C" __global__ void dct_quantise(const unsigned char *image, const float *scales, short *coefficients,
                                        int width) {
  __shared__ float tiles[16][8][9];
  int line = threadIdx.x, own = threadIdx.y, tile = blockIdx.x * 16 + own;
  uint2 bytes = *(const uint2 *)&image[(blockIdx.y * 8 + line) * width + tile * 8];
  float v[8];
  for (int k = 0; k < 8; k++) v[k] = ((k < 4 ? bytes.x : bytes.y) >> k % 4 * 8 & 255) - 128.0f;
  transform(v);
  for (int k = 0; k < 8; k++) tiles[own][line][k] = v[k];
  __syncthreads();
  for (int k = 0; k < 8; k++) v[k] = tiles[own][k][line];
  transform(v);
  short *out = coefficients + (blockIdx.y * (width / 8) + tile) * 64;
  for (int k = 0; k < 8; k++) out[k * 8 + line] = __float2int_rn(v[k] * scales[k * 8 + line]);
}
