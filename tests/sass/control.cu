#include "common.cuh"
#include <cassert>
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cstdio>
#include <initializer_list>
namespace cg = cooperative_groups;

KERNEL(loops) {
  uint32_t n = t.word(0) % 1000 + 1, steps = 0;
  for (int i = 0; i < 20; i++) {
    if (t.word(i) % 5 == 0) continue;
    while (n % 7) {
      n = n & 1 ? 3 * n + 1 : n / 2;
      if (++steps > 150) goto done;
      if (n == 1) break;
    }
    n += t.word(i) % 9;
  }
done:
  t.put(n, steps);
  if (n & 1) return;
  t.put(n);
}

KERNEL(switches) {
  uint32_t x = t.word(0);
  for (int i = 0; i < 12; i++) switch (t.word(i) % 13) {
    case 0: x += t.word(20); break;
    case 1: x *= 3;
    case 2: x ^= t.in[x % 512]; break;
    case 3: x = x / (i + 3); break;
    case 4: x = __brev(x); break;
    case 5: x -= t.word(21); continue;
    case 6: x = x << 3 | 1; break;
    case 7: x = __popc(x) + t.word(22); break;
    case 8: t.out[2048 + t.id] += x; break;
    case 9: x = ~x * x; break;
    case 10: x %= 1000 + i; break;
    default: x++;
    }
  t.put(x);
}

__device__ __noinline__ uint32_t fibonacci(uint32_t n) {
  return n < 2 ? n : fibonacci(n - 1) * 3 + fibonacci(n - 2);
}
KERNEL(recursion) { t.put(fibonacci(t.word(0) % 9)); }

__device__ __noinline__ uint32_t twice(uint32_t x) { return 2 * x; }
__device__ __noinline__ uint32_t squared(uint32_t x) { return x * x; }
__device__ __noinline__ uint32_t digits(uint32_t x) {
  uint32_t n = 0;
  for (; x; x /= 10) n += x % 10;
  return n;
}
__device__ uint32_t (*table[])(uint32_t) = {twice, squared, digits};
struct Shape {
  __device__ virtual uint32_t area(uint32_t x) const = 0;
};
struct Square : Shape {
  __device__ uint32_t area(uint32_t x) const override { return x * x + 1; }
};
struct Strip : Shape {
  uint32_t width;
  __device__ uint32_t area(uint32_t x) const override { return x * width; }
};
KERNEL(function_pointers) {
  Square square;
  Strip strip;
  strip.width = t.word(3);
  Shape *volatile shape = t.word(2) & 1 ? (Shape *)&square : &strip;
  t.put(table[t.word(0) % 3](t.word(1)), shape->area(t.word(4)));
}

KERNEL(warp_functions) {
  uint32_t a = t.word(0), b = t.word(1);
  t.put(__shfl_sync(~0u, a, b), __shfl_sync(~0u, a, b, 8), __shfl_up_sync(~0u, a, 3, 16),
        __shfl_down_sync(~0u, a, b % 32));
  t.put(__shfl_xor_sync(~0u, a, 5, 4), __shfl_xor_sync(~0u, t.wide(2), 17),
        __ballot_sync(~0u, a & 1), __all_sync(~0u, a % 64));
  int same;
  t.put(__any_sync(~0u, a % 32 == 0), __uni_sync(~0u, a % 64), __match_any_sync(~0u, a % 5),
        __match_any_sync(~0u, t.wide(2) & 0x100000001));
  t.put(__match_all_sync(~0u, a % 64 == 0, &same)), t.put(same);
  uint32_t odd = __ballot_sync(~0u, b & 1), r;
  if (b & 1) {
    for (uint32_t i = 0; i < a % 4; i++) a += t.word(i);
    r = __shfl_sync(odd, a, __ffs(odd) - 1);
  } else {
    r = __ballot_sync(~odd, a & 2);
  }
  t.put(r);
  if (a & 4)
    r = __shfl_xor_sync(~0u, t.word(5), 1) + t.word(8);
  else
    r = __shfl_xor_sync(~0u, t.word(6) * 3, 1) ^ 5;
  uint32_t peers = __match_any_sync(~0u, a % 3);
  t.put(r, __shfl_sync(peers, b, __ffs(peers) - 1), __ballot_sync(peers, b & 8));
  asm("mov.u32 %0, %%lanemask_le;" : "=r"(r));
  t.put(r);
}

#if __CUDA_ARCH__ >= 800
KERNEL(warp_reductions) {
  uint32_t a = t.word(0), b = t.word(1), peers = __match_any_sync(~0u, a % 3);
  t.put(__reduce_add_sync(~0u, a), __reduce_min_sync(~0u, (int)a), __reduce_max_sync(peers, a),
        __reduce_xor_sync(~0u, a));
  t.put(__reduce_and_sync(~0u, a | b | 0xff00), __reduce_or_sync(~0u, a & b & 0xff00));
}
#endif

// Which side of a branch runs first, and which lanes are together after a loop that yields.
KERNEL(lane_order) {
  uint32_t *counter = t.scratch<uint32_t>() + t.id / 32 * 32;
  for (uint32_t first_side : {0xfu, 0xfffffffu, 0xfffffff0u}) {
    uint32_t turn = 0;
    if (first_side >> t.lane & 1)
      for (int i = 0; i <= t.in[3] % 2; i++) turn = atomicAdd(counter + (t.word(i) == 5), 1);
    else
      for (int i = 0; i <= t.in[4] % 2; i++) turn = ~atomicAdd(counter + (t.word(i) == 7), 1);
    __syncwarp();
    t.put(turn);
  }
}
KERNEL(yields) {
  volatile const uint32_t *words = t.in;
  uint32_t at = t.id;
  while (words[at] % 4) at += 256;
  t.put(at, __activemask());
}

KERNEL(barriers) {
  __shared__ uint32_t box[128];
  uint32_t a = t.word(0), me = threadIdx.x;
  t.put(__syncthreads_count(a & 1)), t.put(__syncthreads_and(a % 200)),
      t.put(__syncthreads_or(a % 200 == 0));
  for (int round = 0; round < 3; round++)
    if (me < 64) {
      box[me] = a + round;
      asm volatile("bar.arrive 1, 128;" ::: "memory");
      asm volatile("bar.sync 2, 128;" ::: "memory");
    } else {
      asm volatile("bar.sync 1, 128;" ::: "memory");
      a += box[me - 64];
      asm volatile("bar.arrive 2, 128;" ::: "memory");
    }
  box[me] = a;
  asm volatile("bar.sync %0, %1;" ::"r"(3 + me / 64), "r"(blockDim.x / 2) : "memory");
  t.put(box[me ^ 32]);
  if (me >= 80) return;
  __syncthreads();
  box[me] = a * 3;
  if (a & 1)
    asm volatile("barrier.sync 0;" ::: "memory");
  else {
    t.out[8192 + t.id] = 1;
    asm volatile("barrier.sync 0;" ::: "memory");
  }
  t.put(box[79 - me]);
}

KERNEL(spin_locks) {
  __shared__ volatile uint32_t turn, total;
  __shared__ int lock;
  if (threadIdx.x == 0) turn = 127, total = 0, lock = 0;
  __syncthreads();
  while (atomicCAS(&lock, 0, 1)) {
  }
  total = total + t.word(0);
  __threadfence_block();
  atomicExch(&lock, 0);
  __syncthreads();
  while (turn != threadIdx.x) __nanosleep(20);
  t.put(total = total * 3 + 1);
  __threadfence_block();
  turn = threadIdx.x - 1;
}

#ifndef __CUDACC_DEBUG__ // its listing would be large
KERNEL(groups) {
#if __CUDA_ARCH__ >= 800
  cg::thread_block block = cg::this_thread_block();
#else
  __shared__ cg::block_tile_memory<128> scratch;
  cg::thread_block block = cg::this_thread_block(scratch);
#endif
  auto warp = cg::tiled_partition<32>(block);
  auto eight = cg::tiled_partition<8>(block);
  auto two_warps = cg::tiled_partition<64>(block);
  uint32_t a = t.word(0);
  t.put(cg::reduce(warp, a, cg::plus<uint32_t>()), cg::reduce(eight, a, cg::greater<uint32_t>()),
        cg::inclusive_scan(eight, a));
  t.put(cg::reduce(two_warps, a, cg::bit_xor<uint32_t>()));
  auto same = cg::labeled_partition(warp, a % 3);
  t.put(same.size(), same.thread_rank(), cg::exclusive_scan(same, a), same.shfl(a, 0));
  if (a & 1) {
    auto active = cg::coalesced_threads();
    if (active.thread_rank() == 0) atomicAdd(t.scratch<uint32_t>(), active.size());
  }
}
#endif

KERNEL(system_calls) {
  uint32_t count = t.word(0) % 8 + 1, sum = 0;
  assert(count < 9);
  if (t.id == 3) printf("%u\n", count);
  volatile uint32_t *cells = (uint32_t *)malloc(count * 4);
  for (uint32_t i = 0; i < count; i++) cells[i] = t.word(i);
  for (uint32_t i = 0; i < count; i++) sum += cells[i];
  free((void *)cells);
  long long start = clock64();
  while (clock64() - start < 2000) {
  }
  t.put(sum);
}
