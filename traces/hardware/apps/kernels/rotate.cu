// Rotates an RGBA image about its centre, with bilinear sampling.
__device__ float4 widen(uchar4 p) { return make_float4(p.x, p.y, p.z, p.w); }
__device__ float4 blend(float4 a, float4 b, float t) {
  return make_float4(a.x + t * (b.x - a.x), a.y + t * (b.y - a.y), a.z + t * (b.z - a.z),
                     a.w + t * (b.w - a.w));
}

extern "C" __global__ void rotate_image(const uchar4 *in, uchar4 *out, int width, int height,
                                        float cosine, float sine) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= height) return;
  float dx = x - width * 0.5f, dy = y - height * 0.5f;
  float u = dx * cosine - dy * sine + width * 0.5f, v = dx * sine + dy * cosine + height * 0.5f;
  int iu = floorf(u), iv = floorf(v);
  uchar4 pixel = {0, 0, 0, 255};
  if (iu >= 0 && iv >= 0 && iu < width - 1 && iv < height - 1) {
    const uchar4 *p = in + iv * width + iu;
    float4 c = blend(blend(widen(p[0]), widen(p[1]), u - iu),
                     blend(widen(p[width]), widen(p[width + 1]), u - iu), v - iv);
    pixel = make_uchar4(c.x + 0.5f, c.y + 0.5f, c.z + 0.5f, c.w + 0.5f);
  }
  out[y * width + x] = pixel;
}
