// Smith-Waterman scores of sequence pairs. A block sweeps one pair's matrix by anti-diagonals.
constexpr int LENGTH = 96;

extern "C" __global__ void smith_waterman(const unsigned char *first, const unsigned char *second,
                                          int *scores) {
  __shared__ int diagonals[3][LENGTH + 1];
  __shared__ unsigned char b[LENGTH];
  int t = threadIdx.x, best = 0;
  unsigned char a = first[blockIdx.x * LENGTH + t];
  b[t] = second[blockIdx.x * LENGTH + t];
  for (int k = 0; k < 3; k++) diagonals[k][t + 1] = diagonals[k][0] = 0;
  __syncthreads();
  int *older = diagonals[0], *old = diagonals[1], *now = diagonals[2];
  for (int d = 0; d < 2 * LENGTH - 1; d++) {
    int j = d - t;
    if (j >= 0 && j < LENGTH) {
      int score = max(older[t] + (a == b[j] ? 2 : -1), max(old[t], old[t + 1]) - 1);
      now[t + 1] = score = max(score, 0);
      best = max(best, score);
    }
    __syncthreads();
    int *spare = older;
    older = old, old = now, now = spare;
  }
  atomicMax(&scores[blockIdx.x], best);
}
