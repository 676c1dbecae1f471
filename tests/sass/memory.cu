#include "common.cuh"
#include <cuda/atomic>
#include <cuda/barrier>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_pipeline.h>

__constant__ int16_t shorts[8] = {1, -2, 3, -4, 500, -600, 7, 8};
__constant__ double doubles[3] = {1.5, -2.25, 1e100};
__device__ uint32_t primes[5] = {2, 3, 5, 7, 11}, zeroed[64];
__device__ uint32_t *pointer = primes + 1;
__device__ const char *words[] = {"warp", "lane"};

__device__ __noinline__ uint32_t bump(uint32_t *cell) { return *cell += 5; }
__device__ __noinline__ uint32_t bump_atomically(uint32_t *cell) { return atomicAdd(cell, 5); }
KERNEL(spaces) {
  __shared__ uint4 tile[128];
  uint32_t a = t.word(0), own[40];
  t.put((int)shorts[a % 8], doubles[a % 3], doubles[blockIdx.x], (int)shorts[blockIdx.x + 1],
        primes[a % 5], pointer[a % 4], zeroed[a % 64], words[a & 1][a / 2 % 4]);
  t.put((int)((int8_t *)t.in)[a % 999], (int)((int16_t *)t.in)[a % 999],
        ((uint16_t *)t.in)[a % 998], ((uint2 *)t.in)[a % 99], __ldg((uint4 *)t.in + a % 99));
  t.put(__ldcg(t.in + a % 77), __ldcs(t.in + a % 76), __ldlu(t.in + a % 75), __ldcv(t.in + a % 74));
  asm volatile("prefetch.global.L2 [%0];" ::"l"(t.in + a % 999));
  __stcs(t.scratch<uint8_t>() + t.id, a), __stwt(t.scratch<uint16_t>() + 256 + t.id, a);
  tile[threadIdx.x] = ((uint4 *)t.in)[t.id];
  for (int i = 0; i < 40; i++) own[i] = t.word(i);
  ((uint8_t *)own)[a % 160] = 7;
  __syncthreads();
  t.put(tile[a % 128], ((uint2 *)tile)[a % 256], (int)((int8_t *)tile)[a % 2048], own[a / 8 % 40],
        (int)((int16_t *)own)[a % 80]);
  __syncthreads();
  uint32_t *cell = a % 3 == 0   ? &own[a % 40]
                   : a % 3 == 1 ? &tile[threadIdx.x].y
                                : t.scratch<uint32_t>() + 512 + t.id;
  t.put(bump(cell), __isShared(cell), __isGlobal(cell), __isLocal(cell),
        bump_atomically(a % 3 ? cell : &tile[threadIdx.x].z));
}

__device__ __forceinline__ void update(Thread &t, uint32_t *cells) {
  uint32_t a = t.word(0), *cell = cells + a % 4;
  auto *wide = (unsigned long long *)(cells + 64) + a % 4;
  atomicAdd(cell, a), atomicMin(cell + 4, a), atomicMax((int *)cell + 8, a),
      atomicMin((int *)cell + 12, a);
  atomicOr(cell + 16, 1 << a % 31), atomicXor(cell + 20, a), atomicAnd(cell + 24, a),
      atomicInc(cell + 28, 9), atomicDec(cell + 32, 9);
  atomicAdd((float *)cell + 36, a % 64),
      atomicAdd((__half2 *)cell + 40, __floats2half2_rn(1, a % 4)), atomicAdd(cell + 44, 1);
  atomicAdd((__half *)(cell + 48) + a / 4 % 2, __float2half(1)),
      atomicAdd((__nv_bfloat162 *)cell + 52, __floats2bfloat162_rn(1, 2));
  atomicAdd(wide, t.wide(1)), atomicMax(wide + 4, t.wide(1)),
      atomicMin((long long *)wide + 8, t.wide(1)), atomicAdd((double *)wide + 12, a);
  atomicXor(wide + 16, t.wide(1)), atomicAdd(cells + 60, a), atomicMax(cells + 61, a);
  uint32_t *mine = cells + 128 + 4 * threadIdx.x;
  t.put(atomicExch(mine, a)), t.put(atomicCAS(mine, a & ~1, 7)), t.put(atomicSub(mine, 3)),
      t.put(atomicAdd((float *)mine + 1, 2.5f));
  t.put(atomicCAS((unsigned long long *)mine + 1, 0, t.wide(2))),
      t.put(atomicExch((unsigned long long *)mine + 1, 1));
}
KERNEL(global_atomics) {
  update(t, t.scratch<uint32_t>() + blockIdx.x * 1024);
  cuda::atomic_ref<uint32_t, cuda::thread_scope_device> counter(t.scratch<uint32_t>()[4000]);
  counter.fetch_add(2, cuda::memory_order_acq_rel);
  __threadfence_system();
  t.put(counter.load() > 0);
}
KERNEL(shared_atomics) {
  __shared__ __align__(8) uint32_t cells[640];
  for (int i = threadIdx.x; i < 640; i += 128) cells[i] = 0;
  __syncthreads();
  update(t, cells);
  __syncthreads();
  t.put(cells[threadIdx.x]);
}

KERNEL(bank_retries) {
  __shared__ float cells[4][1024];
  float *cell = &cells[threadIdx.x / 32][t.lane * 32];
  *cell = 0;
  __syncthreads();
  t.put(atomicAdd(cell, t.real(0)));
}

#if __CUDA_ARCH__ >= 800
KERNEL(async_copies) {
  __shared__ uint4 wide[128];
  __shared__ uint32_t narrow[2][128];
  uint32_t me = threadIdx.x;
  __pipeline_memcpy_async(&wide[me], (uint4 *)t.in + t.id, 16, 4);
  __pipeline_commit();
  __pipeline_memcpy_async(&narrow[0][me], t.in + t.word(0) % 999, 4);
  __pipeline_commit();
  __pipeline_wait_prior(1);
  t.put(wide[me]);
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(
                   (uint32_t)__cvta_generic_to_shared(&wide[me])),
               "l"(t.in + 4 * me), "r"(t.word(1) % 17)
               : "memory");
  asm volatile("cp.async.ca.shared.global.L2::128B [%0], [%1], 4, %2;" ::"r"(
                   (uint32_t)__cvta_generic_to_shared(&narrow[1][me])),
               "l"(t.in + me), "r"(me & 1 ? 4 : 0)
               : "memory");
  __pipeline_commit();
  __pipeline_wait_prior(0);
  __syncthreads();
  t.put(narrow[0][127 - me], narrow[1][me], wide[me]);
}
#endif

#pragma nv_diag_suppress static_var_with_dynamic_init
KERNEL(arrive_and_wait) {
  __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
  __shared__ uint32_t box[128];
  uint32_t me = threadIdx.x, sum = 0;
  if (me == 0) init(&barrier, 128);
  __syncthreads();
  for (int round = 0; round < 3; round++) {
    cuda::memcpy_async(box + me, t.in + round * 256 + t.id, cuda::aligned_size_t<4>(4), barrier);
    barrier.arrive_and_wait();
    sum += box[127 - me];
    barrier.wait(barrier.arrive());
  }
  t.put(sum);
  if (me & 1)
    barrier.arrive_and_drop();
  else
    barrier.arrive_and_wait(), barrier.arrive_and_wait();
  __syncthreads();
  if (me == 0) barrier.~barrier();
}
