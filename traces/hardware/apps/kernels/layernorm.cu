// Layer normalisation, with a block for each row and three passes over it.
__device__ float block_sum(float v, float *partial) {
  for (int d = 16; d > 0; d /= 2) v += __shfl_xor_sync(~0u, v, d);
  __syncthreads();
  if (threadIdx.x % 32 == 0) partial[threadIdx.x / 32] = v;
  __syncthreads();
  float total = 0;
  for (int w = 0; w < blockDim.x / 32; w++) total += partial[w];
  return total;
}

extern "C" __global__ void layernorm(const float *in, const float *gamma, const float *beta,
                                     float *out, int cols) {
  __shared__ float partial[32];
  const float *x = in + (size_t)blockIdx.x * cols;
  float sum = 0, squares = 0;
  for (int c = threadIdx.x; c < cols; c += blockDim.x) sum += x[c];
  float mean = block_sum(sum, partial) / cols;
  for (int c = threadIdx.x; c < cols; c += blockDim.x) squares += (x[c] - mean) * (x[c] - mean);
  float scale = rsqrtf(block_sum(squares, partial) / cols + 1e-5f);
  for (int c = threadIdx.x; c < cols; c += blockDim.x)
    out[(size_t)blockIdx.x * cols + c] = (x[c] - mean) * scale * gamma[c] + beta[c];
}
