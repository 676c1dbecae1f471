// Streaming with one double a thread from each array, as in RRZE's gpu-stream.

__device__ inline int element() { return blockIdx.x * blockDim.x + threadIdx.x; }

extern "C" __global__ void stream_init(double *a, double *, double *, double *, int n) {
  if (element() < n) a[element()] = 1;
}

extern "C" __global__ void stream_read(double *a, double *b, double *, double *, int n) {
  if (element() < n && b[element()] == 1) a[element()] = 1;
}

extern "C" __global__ void stream_scale(double *a, double *b, double *, double *, int n) {
  if (element() < n) a[element()] = 3 * b[element()];
}

extern "C" __global__ void stream_triad(double *a, double *b, double *c, double *d, int n) {
  if (element() < n) a[element()] = b[element()] * c[element()] + d[element()];
}
