// SQL's LIKE '%pattern%' over a column of strings of uneven length, with a thread for each row.
extern "C" __global__ void contains(const char *text, const int *lengths, const char *pattern,
                                    unsigned *matches, int slot, int pattern_length) {
  int row = blockIdx.x * blockDim.x + threadIdx.x, length = lengths[row];
  const char *string = text + (size_t)row * slot;
  bool found = false;
  for (int start = 0; start + pattern_length <= length && !found; start++) {
    int k = 0;
    while (k < pattern_length && string[start + k] == pattern[k]) k++;
    found = k == pattern_length;
  }
  unsigned mask = __ballot_sync(~0u, found);
  if (row % 32 == 0) matches[row / 32] = mask;
}
