// Full-search motion estimation of 16 x 16 macroblocks, with a thread for each candidate vector.
// The reference frame is padded by 16 pixels.
extern "C" __global__ void estimate_motion(const unsigned *frame, const unsigned *reference, unsigned *vectors) {
  __shared__ unsigned block[16][4], window[32][8], best;
  int dx = threadIdx.x, dy = threadIdx.y, t = dy * 16 + dx, pitch = gridDim.x * 4;
  if (t == 0) best = ~0u;
  if (t < 64) block[t / 4][t % 4] = frame[(blockIdx.y * 16 + t / 4) * pitch + blockIdx.x * 4 + t % 4];
  window[t / 8][t % 8] = reference[(blockIdx.y * 16 + t / 8) * (pitch + 4) + blockIdx.x * 4 + t % 8];
  __syncthreads();
  unsigned cost = 4 * (abs(dx - 8) + abs(dy - 8));
  for (int y = 0; y < 16; y++)
    for (int x = 0; x < 4; x++) {
      const unsigned *words = &window[y + dy][x + dx / 4];
      cost += __vsadu4(block[y][x], __funnelshift_r(words[0], words[1], dx % 4 * 8));
    }
  unsigned least = __reduce_min_sync(~0u, cost << 8 | t);
  if (t % 32 == 0) atomicMin(&best, least);
  __syncthreads();
  if (t == 0) vectors[blockIdx.y * gridDim.x + blockIdx.x] = best;
}
