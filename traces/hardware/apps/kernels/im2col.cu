// Unfolds 3 x 3 patches of a padded image into columns, for convolution as a matrix product.
extern "C" __global__ void im2col(const float *image, float *columns, int channels, int side,
                                  int window) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, area = side * side;
  if (i >= channels * area) return;
  int x = i % side, y = i / side % side, channel = i / area;
  float *out = columns + (size_t)channel * window * window * area + y * side + x;
  for (int v = y - window / 2; v <= y + window / 2; v++)
    for (int u = x - window / 2; u <= x + window / 2; u++, out += area)
      *out = u >= 0 && v >= 0 && u < side && v < side ? image[channel * area + v * side + u] : 0;
}
