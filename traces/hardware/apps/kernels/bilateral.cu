// An edge-preserving bilateral filter on a float RGBA image, with the radius known only at run time.
extern "C" __global__ void bilateral(const float4 *in, float4 *out, int width, int height, int radius,
                                     float space_falloff, float colour_falloff) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= height) return;
  float4 centre = in[y * width + x];
  float red = 0, green = 0, blue = 0, total = 0;
  for (int dy = -radius; dy <= radius; dy++)
    for (int dx = -radius; dx <= radius; dx++) {
      float4 p = in[min(max(y + dy, 0), height - 1) * width + min(max(x + dx, 0), width - 1)];
      float r = p.x - centre.x, g = p.y - centre.y, b = p.z - centre.z;
      float weight = __expf(-space_falloff * (dx * dx + dy * dy) - colour_falloff * (r * r + g * g + b * b));
      red += weight * p.x, green += weight * p.y, blue += weight * p.z, total += weight;
    }
  out[y * width + x] = {red / total, green / total, blue / total, centre.w};
}
