// Merges two sorted arrays: each thread finds its place on the merge path, then merges a short run.
extern "C" __global__ void merge_path(const int *a, const int *b, int *out, int na, int nb, int run) {
  int start = (blockIdx.x * blockDim.x + threadIdx.x) * run;
  if (start >= na + nb) return;
  int low = max(0, start - nb), high = min(start, na);
  while (low < high) {
    int middle = (low + high) / 2;
    if (a[middle] <= b[start - 1 - middle]) low = middle + 1;
    else high = middle;
  }
  int i = low, j = start - low;
  for (int k = start; k < min(start + run, na + nb); k++)
    out[k] = j >= nb || (i < na && a[i] <= b[j]) ? a[i++] : b[j++];
}
