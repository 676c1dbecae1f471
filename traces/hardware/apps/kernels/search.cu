// The lower bound of each query in a sorted table.
extern "C" __global__ void lower_bound(const int *table, const int *queries, int *positions,
                                       int size, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  int query = queries[i], low = 0, high = size;
  while (low < high) {
    int middle = (low + high) / 2;
    if (table[middle] < query) low = middle + 1;
    else high = middle;
  }
  positions[i] = low;
}
