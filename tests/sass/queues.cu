// Kernels that work through n items, and add to out[item] what its steps come to. Every eighth
// item takes `extra` more steps, which a fixed share deals to the same few warps.
#define KERNEL(name) extern "C" __global__ void name(unsigned *next, unsigned *out, int n, int extra)

__device__ void work(unsigned *out, int item, int extra) {
  unsigned x = item + threadIdx.x % 32;
#pragma unroll 1
  for (int step = item % 8 ? 0 : -extra; step < 100; step++) x = x * x + 12345;
  if (threadIdx.x % 32 == 0) atomicAdd(&out[item], x >> 8);
}

__device__ int warp_item(unsigned *next) {
  return __shfl_sync(~0u, threadIdx.x % 32 ? 0 : atomicAdd(next, 1), 0);
}

KERNEL(warp_shares) {
  for (int item = (blockIdx.x * blockDim.x + threadIdx.x) / 32; item < n;
       item += gridDim.x * blockDim.x / 32)
    work(out, item, extra);
}
KERNEL(warp_queue) {
  for (int item; (item = warp_item(next)) < n;) work(out, item, extra);
}
__device__ __noinline__ int called_item(unsigned *next) { return warp_item(next); }
KERNEL(called_queue) {
  for (int item; (item = called_item(next)) < n;) work(out, item, extra);
}

KERNEL(block_shares) {
  for (int item = blockIdx.x; item < n; item += gridDim.x) work(out, item, extra);
}
KERNEL(block_queue) {
  __shared__ int item;
  while (true) {
    if (threadIdx.x == 0) item = atomicAdd(next, 1);
    __syncthreads();
    if (item >= n) return;
    work(out, item, extra);
    __syncthreads();
  }
}

// Warp 0 fetches the items, and warp 1 polls shared memory for them.
KERNEL(fed_queue) {
  __shared__ volatile int slot;
  slot = -1;
  __syncthreads();
  for (int item = 0; item < n && threadIdx.x < 64;) {
    if (threadIdx.x < 32) {
      item = warp_item(next);
      while (slot >= 0) continue;
      __syncwarp();
      slot = item;
    } else {
      while ((item = slot) < 0) continue;
      __syncwarp();
      slot = -1;
      if (item < n) work(out, item, extra);
    }
  }
}

// No queue: the counter only says where to write.
KERNEL(appends) {
  for (int item = blockIdx.x; item < n && threadIdx.x == 0; item += gridDim.x)
    out[atomicAdd(next, 1)] = blockIdx.x;
}

KERNEL(claims_by_exchange) {
  for (int item = 0; item < n; item++)
    if (!__shfl_sync(~0u, threadIdx.x % 32 ? 0 : atomicExch(&next[item], 1), 0))
      work(out, item, extra);
}

KERNEL(grid_barriers) {
  for (int item = 0; item < n; item++) {
    unsigned goal = (warp_item(next) / gridDim.x + 1) * gridDim.x;
    while (((volatile unsigned *)next)[threadIdx.x * threadIdx.x % 7 * extra] < goal) continue;
  }
}
