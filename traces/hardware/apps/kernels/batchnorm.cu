// Each channel's mean and variance over the rows of a matrix: columns across lanes, rows across warps.
extern "C" __global__ void column_statistics(const float *in, float *means, float *variances,
                                             int rows, int channels) {
  __shared__ float sums[32][33], squares[32][33];
  int channel = blockIdx.x * 32 + threadIdx.x, y = threadIdx.y;
  float sum = 0, square = 0;
  for (int r = y; r < rows; r += blockDim.y) {
    float v = in[(size_t)r * channels + channel];
    sum += v, square += v * v;
  }
  sums[y][threadIdx.x] = sum, squares[y][threadIdx.x] = square;
  for (int step = blockDim.y / 2; step > 0; step /= 2) {
    __syncthreads();
    if (y < step) {
      sums[y][threadIdx.x] += sums[y + step][threadIdx.x];
      squares[y][threadIdx.x] += squares[y + step][threadIdx.x];
    }
  }
  if (y > 0) return;
  float mean = means[channel] = sums[0][threadIdx.x] / rows;
  variances[channel] = squares[0][threadIdx.x] / rows - mean * mean;
}
