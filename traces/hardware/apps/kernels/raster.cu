// Rasterises small triangles, one to a thread, into a buffer of depth and triangle number.
__device__ float edge(float2 a, float2 b, float x, float y) {
  return (b.x - a.x) * (y - a.y) - (b.y - a.y) * (x - a.x);
}

extern "C" __global__ void rasterise(const float2 *origins, const float3 *corners, unsigned long long *visible,
                                     int count, int width, int height, float size) {
  int triangle = blockIdx.x * blockDim.x + threadIdx.x;
  if (triangle >= count) return;
  float2 origin = origins[triangle], p[3];
  float depth[3];
  for (int k = 0; k < 3; k++) {
    float3 corner = corners[3 * triangle + k];
    p[k] = {origin.x * width + corner.x * size, origin.y * height + corner.y * size};
    depth[k] = corner.z;
  }
  float area = edge(p[0], p[1], p[2].x, p[2].y);
  if (area <= 0) return;
  int left = fminf(p[0].x, fminf(p[1].x, p[2].x)), top = fminf(p[0].y, fminf(p[1].y, p[2].y));
  int right = min(width - 1, (int)fmaxf(p[0].x, fmaxf(p[1].x, p[2].x)));
  int bottom = min(height - 1, (int)fmaxf(p[0].y, fmaxf(p[1].y, p[2].y)));
  float scale = 1 / area;
  for (int y = top; y <= bottom; y++)
    for (int x = left; x <= right; x++) {
      float a = edge(p[1], p[2], x + 0.5f, y + 0.5f), b = edge(p[2], p[0], x + 0.5f, y + 0.5f);
      float c = area - a - b;
      if (a < 0 || b < 0 || c < 0) continue;
      float nearness = (a * depth[0] + b * depth[1] + c * depth[2]) * scale;
      atomicMax(&visible[y * width + x], (unsigned long long)__float_as_uint(nearness) << 32 | triangle);
    }
}
