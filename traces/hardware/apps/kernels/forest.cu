// Scores rows with an ensemble of complete decision trees, with a thread for each row.
extern "C" __global__ void score_rows(const float *rows, const int *features, const float *thresholds,
                                      const float *leaves, float *scores, int columns, int trees, int depth) {
  int row = blockIdx.x * blockDim.x + threadIdx.x, size = 1 << depth;
  float score = 0;
  for (int tree = 0; tree < trees; tree++) {
    int node = 1;
    while (node < size)
      node = 2 * node + (rows[row * columns + features[tree * size + node]] > thresholds[tree * size + node]);
    score += leaves[tree * size + node - size];
  }
  scores[row] = score / trees;
}
