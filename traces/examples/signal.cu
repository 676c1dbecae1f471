// Kernels for the examples of structs, symbols, loops, streams and files.

struct Signal {
  int length;
  const float *samples;
};

__constant__ float taps[5];
__device__ float gain = 1;

// A five-tap filter whose window wraps round at the ends.
__global__ void smooth(Signal in, float *out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= in.length) return;
  float sum = 0;
  for (int k = 0; k < 5; k++) {
    int at = i + k - 2;
    at += at < 0 ? in.length : at >= in.length ? -in.length : 0;
    sum += taps[k] * in.samples[at];
  }
  out[i] = gain * sum;
}

__global__ void count_above(const float *samples, int length, float threshold, unsigned *count) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  int found = __syncthreads_count(i < length && samples[i] > threshold);
  if (threadIdx.x == 0) atomicAdd(count, found);
}

template <typename T> __global__ void histogram(const T *values, int length, unsigned *bins) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < length; i += gridDim.x * blockDim.x)
    atomicAdd(&bins[values[i]], 1);
}
template __global__ void histogram<unsigned char>(const unsigned char *, int, unsigned *);
template __global__ void histogram<int>(const int *, int, unsigned *);
