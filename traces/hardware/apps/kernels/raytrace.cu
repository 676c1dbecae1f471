// Traces rays through mirror spheres, for up to three bounces.
__device__ float dot(float3 a, float3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
__device__ float3 along(float3 a, float3 b, float t) {
  return make_float3(a.x + t * b.x, a.y + t * b.y, a.z + t * b.z);
}
__device__ float3 unit(float3 a) { return along(make_float3(0, 0, 0), a, 1 / sqrtf(dot(a, a))); }

extern "C" __global__ void raytrace(const float4 *spheres, float *image, int count, int side) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  float3 origin = {0.5f, 0.5f, -1};
  float3 direction = unit(make_float3((float)x / side - 0.5f, (float)y / side - 0.5f, 1.3f));
  float light = 0, weight = 1;
  for (int bounce = 0; bounce < 3; bounce++) {
    float nearest = 1e30f;
    float3 centre;
    for (int s = 0; s < count; s++) {
      float4 sphere = spheres[s];
      float3 at = make_float3(sphere.x, sphere.y, sphere.z), offset = along(at, origin, -1);
      float radius = 0.04f + 0.08f * sphere.w, b = dot(offset, direction);
      float discriminant = b * b - dot(offset, offset) + radius * radius;
      if (discriminant <= 0) continue;
      float t = b - sqrtf(discriminant);
      if (t > 1e-3f && t < nearest) nearest = t, centre = at;
    }
    if (nearest == 1e30f) break;
    origin = along(origin, direction, nearest);
    float3 normal = unit(along(origin, centre, -1));
    light += weight * fmaxf(dot(normal, make_float3(0.48f, 0.6f, -0.64f)), 0.05f);
    direction = along(direction, normal, -2 * dot(direction, normal));
    weight *= 0.6f;
  }
  image[y * side + x] = light;
}
