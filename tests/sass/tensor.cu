#include "common.cuh"
#include <cuda_bf16.h>
#include <mma.h>
using namespace nvcuda::wmma;

template <int M, int N, int K, class In, class Sum, class LayoutA, class LayoutB, class Stored = In>
__device__ void multiply(Thread &t, bool whole) {
  __shared__ __align__(32) Stored tile[32 * 32];
  for (int i = 0; i < 8; i++)
    tile[i * 128 + threadIdx.x] = (Stored)(whole ? (float)(int)(t.word(i) % 120) : t.real(i));
  __syncthreads();
  fragment<matrix_a, M, N, K, In, LayoutA> a;
  fragment<matrix_b, M, N, K, In, LayoutB> b;
  fragment<accumulator, M, N, K, Sum> sum;
  fill_fragment(sum, (Sum)1);
  load_matrix_sync(a, tile, 32), load_matrix_sync(b, tile, 32);
  mma_sync(sum, a, b, sum), mma_sync(sum, a, b, sum);
  __shared__ __align__(32) Sum result[M * N];
  if (threadIdx.x < 32) store_matrix_sync(result, sum, N, mem_row_major);
  __syncthreads();
  for (int i = 0; i < 2; i++) t.put(result[(i * 128 + threadIdx.x) % (M * N)]);
}
KERNEL(half_mma) {
  multiply<16, 16, 16, half, float, row_major, col_major>(t, true);
  multiply<32, 8, 16, half, float, col_major, row_major>(t, true);
}
KERNEL(integer_mma) {
  multiply<16, 16, 16, signed char, int, row_major, col_major>(t, false);
  multiply<8, 32, 16, unsigned char, int, col_major, row_major>(t, true);
  int c = t.word(0), d = t.word(1);
  asm("mma.sync.aligned.m8n8k16.row.col.satfinite.s32.s8.u8.s32 {%0,%1}, {%2}, {%3}, {%0,%1};"
      : "+r"(c), "+r"(d)
      : "r"(t.word(2)), "r"(t.word(3)));
  asm("mma.sync.aligned.m8n8k32.row.col.s32.s4.u4.s32 {%0,%1}, {%2}, {%3}, {%0,%1};"
      : "+r"(c), "+r"(d)
      : "r"(t.word(2)), "r"(t.word(3)));
  t.put(c, d);
  asm("movmatrix.sync.aligned.m8n8.trans.b16 %0, %1;" : "=r"(c) : "r"(d));
  t.put(c);
}
#if __CUDA_ARCH__ >= 800
KERNEL(ampere_mma) {
  multiply<16, 16, 16, half, half, row_major, row_major>(t, false);
  multiply<16, 16, 16, __nv_bfloat16, float, row_major, col_major>(t, false);
  multiply<16, 16, 8, precision::tf32, float, row_major, col_major, float>(t, false);
  multiply<8, 8, 4, double, double, row_major, col_major>(t, false);
  uint32_t d[4] = {1, 2, 3, 4}, a[6];
  for (int i = 0; i < 6; i++) a[i] = t.word(i) & 0xbfffbfff;
#define MMA(shape)                                                                                 \
  asm("mma.sync.aligned." shape " {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"           \
      : "+r"(d[0]), "+r"(d[1]), "+r"(d[2]), "+r"(d[3])                                             \
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(a[4]), "r"(a[5]));                         \
  t.put(d[0], d[1], d[2], d[3])
  MMA("m16n8k32.row.col.s32.s8.s8.s32");
  MMA("m16n8k64.row.col.s32.u4.s4.s32");
  MMA("m16n8k256.row.col.s32.b1.b1.s32.and.popc");
  for (uint32_t &word : d) word &= 0xbfffffff;
  for (uint32_t &word : a) word |= 0x30003000;
  MMA("m16n8k8.row.col.f32.tf32.tf32.f32");
  MMA("m16n8k16.row.col.f32.f16.f16.f32");
}
#endif
#if __CUDA_ARCH__ >= 900
#include <cuda_fp8.h>
KERNEL(hopper) {
  __shared__ uint4 rows[128];
  asm volatile("stmatrix.sync.aligned.m8n8.x4.trans.shared.b16 [%0], {%1,%2,%3,%4};" ::"r"(
                   (uint32_t)__cvta_generic_to_shared(rows + (threadIdx.x ^ 3))),
               "r"(t.word(0)), "r"(t.word(1)), "r"(t.word(2)), "r"(t.word(3))
               : "memory");
  __syncthreads();
  t.put(rows[threadIdx.x]);
  __nv_fp8x2_e4m3 small(make_float2(t.any_float(0), t.real(1)));
  __nv_fp8x2_e5m2 ranged(make_float2(t.any_float(0), t.real(1)));
  t.put(small, ranged, (float2)small, (float2)ranged);
  atomicAdd(t.scratch<float4>() + t.lane, make_float4(1, 2, 3, 4));
  uint32_t elected;
  asm("{.reg .pred p; elect.sync _|p, -1; selp.u32 %0, 1, 0, p;}" : "=r"(elected));
  t.put(elected);
  double sums[4] = {1, 2, 3, 4};
  asm("mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, "
      "{%0,%1,%2,%3};"
      : "+d"(sums[0]), "+d"(sums[1]), "+d"(sums[2]), "+d"(sums[3])
      : "d"(t.real(0) / 3.0), "d"(t.real(1) / 3.0), "d"(t.real(2) / 3.0), "d"(t.real(3) / 3.0),
        "d"(t.real(4) / 3.0), "d"(t.real(5) / 3.0));
  t.put(sums[0], sums[1], sums[2], sums[3]);
}
#endif
