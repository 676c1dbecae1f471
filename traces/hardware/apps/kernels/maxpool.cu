// Max pooling over planes, with the winner's index, and sizes known only at run time.
extern "C" __global__ void max_pool(const float *in, float *out, int *winners, int total, int side,
                                    int pooled, int window, int stride) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < total; i += gridDim.x * blockDim.x) {
    int px = i % pooled, py = i / pooled % pooled, plane = i / pooled / pooled;
    int x0 = px * stride - window / 2, y0 = py * stride - window / 2, winner = -1;
    const float *image = in + (size_t)plane * side * side;
    float best = -1e30f;
    for (int y = max(y0, 0); y < min(y0 + window, side); y++)
      for (int x = max(x0, 0); x < min(x0 + window, side); x++)
        if (image[y * side + x] > best) best = image[winner = y * side + x];
    out[i] = best;
    winners[i] = winner;
  }
}
