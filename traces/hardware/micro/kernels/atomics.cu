// Atomics beyond the plain add: those that answer, compare, or loop.

enum Kind { ADD_UNANSWERED, ADD, EXCHANGE, COMPARE, LOAD_AND_COMPARE };

// Each thread updates `count` words at random. The answers are only summed if the sum is impossible.
extern "C" __global__ void update_table(unsigned *table, unsigned words, int count, int kind) {
  unsigned state = (blockIdx.x * blockDim.x + threadIdx.x + 1) * 0x85ebca6b, answers = 0;
  state = (state ^ state >> 13) * 0xc2b2ae35;
#pragma unroll 1
  for (int i = 0; i < count; i++) {
    state = state * 1664525 + 1013904223;
    unsigned *word = table + __umulhi(state, words);
    if (kind == ADD_UNANSWERED) atomicAdd(word, 1);
    if (kind == ADD) answers |= atomicAdd(word, 1);
    if (kind == EXCHANGE) answers |= atomicExch(word, 1);
    if (kind == COMPARE) answers |= atomicCAS(word, 0, 1);
    if (kind == LOAD_AND_COMPARE) answers |= atomicCAS(word, *word, 1);
  }
  if (answers == ~0u) table[0] = 0;
}

// An add of floats in shared memory is a loop round a compare-and-store.
extern "C" __global__ void add_shared_floats(float *out, int count, int stride, int warp_stride) {
  __shared__ float sums[2048];
  for (int i = threadIdx.x; i < 2048; i += blockDim.x) sums[i] = 0;
  __syncthreads();
  float *sum = &sums[threadIdx.x % 32 * stride + threadIdx.x / 32 * warp_stride];
#pragma unroll 1
  for (int i = 0; i < count; i++) atomicAdd(sum, 1.0f);
  __syncthreads();
  out[blockIdx.x * blockDim.x + threadIdx.x] = *sum;
}
