// How instructions of different kinds share the issue port, the register file and the L1 pipeline.
// Each step of a mix works on its own registers.

struct State {
  unsigned a, b, u[4];
  float f[4];
  unsigned long long wide[2];
  double d[2];
};

#define ASM(text, ...) asm volatile(text : __VA_ARGS__)
#define WIDE(k) ASM("mad.wide.u32 %0, %1, 77, %0;", "+l"(s.wide[k]) : "r"(s.u[k]))
#define HIGH(k) ASM("mul.hi.u32 %0, %0, %1;", "+r"(s.u[k]) : "r"(s.a))
#define IMAD(k) ASM("mad.lo.u32 %0, %0, %0, 77;", "+r"(s.u[k]))
#define SHIFT(k) ASM("shf.l.wrap.b32 %0, %0, %0, 7;", "+r"(s.u[k]))
#define FMUL(k) ASM("mul.rn.f32 %0, %0, %0;", "+f"(s.f[k]))
#define DMUL(k) ASM("mul.rn.f64 %0, %0, %0;", "+d"(s.d[k]))
#define POPC(k) ASM("popc.b32 %0, %0;", "+r"(s.u[k]))
#define LDS(k) ASM("ld.volatile.shared.u32 %0, [%1];", "=r"(s.u[k]) : "r"(s.b))
#define STS(k) asm volatile("st.volatile.shared.u32 [%0], %1;" : : "r"(s.b), "r"(s.u[k]))
#define LDS4 ASM("ld.volatile.shared.v4.u32 {%0,%1,%2,%3}, [%4];", "=r"(s.u[0]), "=r"(s.u[1]), "=r"(s.u[2]), "=r"(s.u[3]) : "r"(s.b))
#define STS4 asm volatile("st.volatile.shared.v4.u32 [%0], {%1,%2,%3,%4};" : : "r"(s.b), "r"(s.u[0]), "r"(s.u[1]), "r"(s.u[2]), "r"(s.u[3]))
#define FMUL4 FMUL(0); FMUL(1); FMUL(2); FMUL(3)

// Lanes are `stride` words apart in shared memory.
#define MIX(name, ...)                                                                     \
  extern "C" __global__ void name(unsigned *out, int iters, unsigned stride) {             \
    __shared__ __align__(16) unsigned words[1024];                                         \
    unsigned t = threadIdx.x;                                                              \
    words[t] = 0;                                                                          \
    __syncthreads();                                                                       \
    State s = {t + 3, unsigned(__cvta_generic_to_shared(words + t % 32 * stride))};        \
    for (int k = 0; k < 4; k++) s.u[k] = out[t + k], s.f[k] = out[t + k + 4];              \
    for (int k = 0; k < 2; k++) s.wide[k] = out[t + k + 8], s.d[k] = out[t + k + 10];      \
    _Pragma("unroll 1") for (int i = 0; i < iters; i++)                                    \
      _Pragma("unroll") for (int n = 0; n < 8; n++) { __VA_ARGS__; }                       \
    unsigned sum = 0;                                                                      \
    for (int k = 0; k < 4; k++) sum += s.u[k] + __float_as_uint(s.f[k]);                   \
    for (int k = 0; k < 2; k++) sum += s.wide[k] + (s.wide[k] >> 32) + __double2hiint(s.d[k]); \
    out[2048 + t] = sum;                                                                   \
  }

MIX(wide, WIDE(0); SHIFT(0); WIDE(1); SHIFT(1))
MIX(wide_fmul, WIDE(0); SHIFT(0); FMUL4)
MIX(high, HIGH(0); HIGH(1))
MIX(high_fmul, HIGH(0); FMUL4)
MIX(high_shift, HIGH(0); SHIFT(1); SHIFT(2))
MIX(imad_fmul, IMAD(0); FMUL(0); IMAD(1); FMUL(1))
MIX(imad_shift, IMAD(0); SHIFT(2); IMAD(1); SHIFT(3))
MIX(imad_shift_fmul, IMAD(0); SHIFT(2); FMUL(0); FMUL(1))
MIX(dmul_fmul, DMUL(0); FMUL(0); DMUL(1); FMUL(1))
MIX(dmul_shift, DMUL(0); SHIFT(0); DMUL(1); SHIFT(1))
MIX(popc_fmul, POPC(0); FMUL4; FMUL4)
MIX(load_fmul, LDS(0); FMUL4)
MIX(load4_fmul, LDS4; FMUL4; FMUL4; FMUL4; FMUL4)
MIX(store, STS(0); STS(1))
MIX(store4, STS4)
MIX(load_store, LDS(0); LDS(1); STS(2); STS(3))
MIX(load_barrier, LDS(0); LDS(1); LDS(2); LDS(3); __syncthreads())

// Stores `lanes` words of each sector, in `sectors` sectors of random lines of 2 MB.
extern "C" __global__ void partial_lines(unsigned *data, int iters, unsigned lanes, unsigned sectors) {
  unsigned id = blockIdx.x * blockDim.x + threadIdx.x, group = lanes * sectors;
  unsigned state = (id / group + 1) * 0x85ebca6b, word = id % group / lanes * 8 + id % lanes;
  state = (state ^ state >> 13) * 0xc2b2ae35;
#pragma unroll 4
  for (int i = 0; i < iters; i++) {
    state = state * 1664525 + 1013904223;
    data[(state >> 18) * 32 + word] = 1;
  }
}
