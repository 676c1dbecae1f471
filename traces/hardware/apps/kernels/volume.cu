// Marches rays through a volume of bytes, with trilinear samples, a colour table and early exit.
__device__ float mix(float a, float b, float t) { return a + t * (b - a); }

extern "C" __global__ void render_volume(const unsigned char *__restrict__ voxels, const float4 *__restrict__ table,
                                         uchar4 *image, int side, float sine, float cosine, int steps) {
  int px = blockIdx.x * blockDim.x + threadIdx.x, py = blockIdx.y * blockDim.y + threadIdx.y;
  int width = gridDim.x * blockDim.x, height = gridDim.y * blockDim.y;
  float u = (px + 0.5f) / width - 0.5f, y = (py + 0.5f) / height * (side - 1);
  float x = side * (0.5f + u * cosine - 0.5f * sine), z = side * (0.5f - u * sine - 0.5f * cosine);
  float stride = (float)side / steps, red = 0, green = 0, blue = 0, clear = 1;
  for (int step = 0; step < steps && clear > 0.05f; step++, x += stride * sine, z += stride * cosine) {
    if (x < 0 || z < 0 || x >= side - 1 || z >= side - 1) continue;
    int i = x, j = y, k = z;
    const unsigned char *a = voxels + (k * side + j) * side + i, *b = a + side * side;
    float front = mix(mix(a[0], a[1], x - i), mix(a[side], a[side + 1], x - i), y - j);
    float back = mix(mix(b[0], b[1], x - i), mix(b[side], b[side + 1], x - i), y - j);
    float4 colour = table[(int)mix(front, back, z - k)];
    float weight = clear * colour.w * 0.2f;
    red += weight * colour.x, green += weight * colour.y, blue += weight * colour.z;
    clear -= weight;
  }
  image[py * width + px] = make_uchar4(255 * red, 255 * green, 255 * blue, 255 * (1 - clear));
}
