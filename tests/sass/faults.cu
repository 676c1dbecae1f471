// Kernels that must be stopped with a message.
#include "common.cuh"
#include <cassert>
#include <cooperative_groups.h>

KERNEL(reads_past_the_end) { t.put(t.in[65536 - 200 + t.id]); }
KERNEL(writes_before_the_start) { t.out[(int)t.id - 1] = 1; }
KERNEL(follows_null) { t.put(*(uint32_t *)(uint64_t)t.out[0]); }
KERNEL(misaligned) { t.put(*(uint2 *)(t.in + t.id)); }
KERNEL(overruns_shared) {
  __shared__ volatile uint32_t cells[100];
  cells[threadIdx.x] = 1;
}
KERNEL(overruns_local) {
  volatile uint32_t cells[8];
  cells[t.lane] = 1;
}
__device__ __noinline__ uint32_t descend(uint32_t n) { return n ? descend(n - 1) * n + 1 : 0; }
KERNEL(overflows_the_stack) { t.put(descend(t.word(0) | 1 << 20)); }
KERNEL(waits_at_two_barriers) { asm volatile("bar.sync %0, 128;" ::"r"(threadIdx.x / 64)); }
KERNEL(waits_with_two_masks) {
  __syncwarp(t.lane < 16 ? 0x0001ffff : 0xffff8000);
  t.put(__activemask());
}
KERNEL(never_ends) {
  for (uint32_t i = t.word(0) | 1; i; i += 2) t.out[i * i * t.id % 1024] = i;
}
KERNEL(waits_for_a_later_block) {
  if (threadIdx.x == 0) atomicAdd(t.out, 1);
  while (((volatile uint32_t *)t.out)[t.lane * t.lane % 2 * t.out[1]] < gridDim.x) continue;
}
KERNEL(synchronises_the_grid) { cooperative_groups::this_grid().sync(); }
KERNEL(fails_an_assertion) { assert(t.id != 131); }
KERNEL(traps) {
  if (t.id == 5) __trap();
}
KERNEL(frees_twice) {
  void *volatile piece = malloc(8);
  free(piece), free(piece);
}
KERNEL(reads_a_texture) { t.put(tex1Dfetch<float>(t.wide(0), t.id)); }
KERNEL(copies_in_bulk) { asm volatile("cp.async.bulk.prefetch.L2.global [%0], 16;" ::"l"(t.in)); }
KERNEL(waits_for_its_cluster) { asm volatile("barrier.cluster.arrive; barrier.cluster.wait;"); }
extern "C" __global__ void __cluster_dims__(2) has_clusters(const uint32_t *, uint32_t *) {}
extern "C" __global__ void __launch_bounds__(64) is_bounded(const uint32_t *, uint32_t *) {}

namespace image {
template <class T, int N> __global__ void scale(T *data, char factor) { *data *= factor * N; }
template __global__ void scale<float, 4>(float *, char);
template __global__ void scale<int, 2>(int *, char);
__global__ void blur(float *) {}
__constant__ float weights[3] = {1, 2, 3};
} // namespace image
