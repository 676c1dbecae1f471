#include "common.cuh"
#include <cuda_bf16.h>
#include <cuda_fp16.h>

KERNEL(int32) {
  uint32_t a = t.edge(0), b = t.edge(1), c = t.edge(2);
  int x = a, y = b, z = c;
  t.put(a + b - c, a * b + c, __umulhi(a, b), __mulhi(x, y), __mul24(x, y), __umul24(a, b));
  t.put(a / (b | 1), a % (b | 1), x / (y | 2), x % (y | 2), a / 7, x / 10, x % 16, x / 8);
  t.put(min(a, b), max(x, y), min(min(x, y), z), max(a + b, c), abs(x), __sad(x, y, c),
        __usad(a, b, c));
  t.put(__clz(x), __ffs(x), __popc(a), __brev(a), __byte_perm(a, b, c),
        __fns(a, b % 32, 1 + c % 3));
  t.put(a << (b & 31), a >> (b & 31), x >> (b & 31), __funnelshift_l(a, b, c),
        __funnelshift_r(a, b, c));
  t.put(__funnelshift_lc(a, b, c), __funnelshift_rc(a, b, c), __hadd(x, y), __urhadd(a, b));
  t.put((a & b) | (~a & c), (int)(int8_t)a + (int16_t)b, (a >> 5) & 0x3ff, (x << 7) >> 20,
        a * 8 + b, b - a * 4);
  t.put(a < b && y > z, a == b || c != 0 ? a : c, (x < y) ^ (b >= c), __dp4a(x, y, z),
        __dp4a(a, b, c));
  t.put(__dp2a_lo(x, y, z), __dp2a_hi(a, b, c), (uint16_t)a / (uint16_t)(b | 1),
        (int8_t)a % (int8_t)(b | 2));
}

#define PTX3(text)                                                                                 \
  ({                                                                                               \
    uint32_t r;                                                                                    \
    asm(text " %0, %1, %2, %3;" : "=r"(r) : "r"(a), "r"(b), "r"(c));                               \
    r;                                                                                             \
  })
#define PTX2(text)                                                                                 \
  ({                                                                                               \
    uint32_t r;                                                                                    \
    asm(text " %0, %1, %2;" : "=r"(r) : "r"(a), "r"(b));                                           \
    r;                                                                                             \
  })
#define PTX1(text)                                                                                 \
  ({                                                                                               \
    uint32_t r;                                                                                    \
    asm(text " %0, %1;" : "=r"(r) : "r"(a));                                                       \
    r;                                                                                             \
  })
KERNEL(bit_fields) {
  uint32_t a = t.edge(0), b = t.edge(1), c = t.edge(2), r;
  t.put(PTX3("bfe.u32"), PTX3("bfe.s32"), PTX2("shl.b32"), PTX2("shr.s32"), PTX2("shr.u32"));
  t.put(PTX1("bfind.u32"), PTX1("bfind.s32"), PTX1("bfind.shiftamt.u32"), PTX2("add.sat.s32"));
  t.put(PTX2("bmsk.clamp.b32"), PTX2("bmsk.wrap.b32"), PTX2("szext.clamp.s32"),
        PTX2("szext.wrap.u32"));
  t.put(PTX3("prmt.b32"), PTX3("prmt.b32.f4e"), PTX3("prmt.b32.b4e"), PTX3("prmt.b32.rc8"));
  t.put(PTX3("prmt.b32.ecl"), PTX3("prmt.b32.ecr"), PTX3("prmt.b32.rc16"), PTX3("mad.hi.s32"));
  t.put(PTX1("cvt.sat.s8.s32"), PTX1("cvt.sat.u16.s32"), PTX1("cvt.sat.u32.s32"),
        PTX1("cvt.sat.u8.u32"));
  t.put(PTX3("cvt.pack.sat.u8.s32.b32"), PTX3("cvt.pack.sat.s8.s32.b32"),
        PTX2("cvt.pack.sat.s16.s32"));
  asm("bfi.b32 %0, %1, %2, %3, %4;" : "=r"(r) : "r"(a), "r"(b), "r"(c % 40), "r"(b % 40));
  t.put(r);
  bool flags[12];
  for (int i = 0; i < 12; i++) flags[i] = t.word(i) > a;
  for (int n = 0; n < b % 4; n++)
    for (int i = 0; i < 12; i++)
      if (flags[i]) r = r * 3 + t.word(i + n);
  for (int i = 0; i < 7; i++)
    if (c >> i & 1) r = r * 5 + i;
  t.put(r);
}

KERNEL(int64) {
  uint64_t a = (uint64_t)t.edge(0) << 32 | t.edge(1), b = (uint64_t)t.edge(2) << 32 | t.edge(3),
           c = t.wide(4);
  int64_t x = a, y = b;
  t.put(a + b + c, a - b, -a, a - b - c, a * b + c, __umul64hi(a, b), __mul64hi(x, y), a * 16 + b);
  t.put(a / (b | 1), a % (b | 1), x / (y | 2), x % (y | 2), a / 1000, x / 7, b - a * 8);
  t.put(a << (c & 63), a >> (c & 63), x >> (c & 63), a << 35, x >> 40, a << 7 | a >> 57);
  t.put(min(a, b), max(x, y), llabs(x), __clzll(x), __ffsll(x), __popcll(a), __brevll(a));
  t.put(a<b, x <= y, a == b, x> 0, (int64_t)(int)a * (int)b + y, (int64_t)(int)a * 4 + y);
  unsigned __int128 p = (unsigned __int128)a << 64 | c, q = (unsigned __int128)(b >> 9) << 64 | a;
  t.put(p + q, p - q, p * q, p < q, p >> (c & 127));
}

KERNEL(uniform_path) {
  uint32_t a = blockIdx.x * 0x9e3779b9u + gridDim.x, b = (blockDim.x + blockIdx.x) * 0x85ebca6bu;
  uint64_t w = (uint64_t)a * b;
  uint32_t sum = 0;
  for (uint32_t i = 0; i < gridDim.x * 5; i++) {
    a = (a << 3 | a >> 29) + (a < b ? __popc(b) : __clz(a)) - (int8_t)b;
    b = __brev(b) ^ __byte_perm(a, b, 0x5140) ^ (int)a >> i;
    w = w * 5 + (w >> (i & 63)) - ((int64_t)w < (int64_t)a << 30 ? a : b);
    sum += t.in[(w >> 20) % 1024 + t.id] * a + b;
  }
  t.put(sum, w);
}

KERNEL(packed_integers) {
  uint32_t a = t.edge(0), b = t.edge(1), c = t.word(2);
  t.put(__vabsdiffu4(a, b), __vabsdiffs4(a, b), __vsadu4(a, b), __vsads4(a, b), __vabsdiffu2(a, b),
        __vsads2(a, b));
  t.put(__vadd4(a, b), __vaddss4(a, b), __vaddus2(a, b), __vsub2(a, b), __vsubss2(a, b),
        __vadd2(a, b));
  t.put(__vmaxs2(a, b), __vminu2(a, b), __vmaxu4(a, b), __vcmpgts4(a, b), __vcmpeq2(a, b),
        __vavgu4(a, b), __vneg2(a));
  t.put(__vimax3_s32(a, b, c), __vimin3_u16x2(a, b, c), __vimax_s32_relu(a, b),
        __vimax3_s16x2_relu(a, b, c));
  t.put(__viaddmax_s32(a, b, c), __viaddmin_s16x2(a, b, c), __viaddmax_s32_relu(a, b, c),
        __viaddmin_u32(a, b, c));
  bool high, low;
  t.put(__vibmax_s32(a, b, &low)), t.put(low);
  t.put(__vibmin_u16x2(a, b, &high, &low)), t.put(high, low);
}

#define ROUNDINGS(f, ...)                                                                          \
  t.put(f##_rn(__VA_ARGS__), f##_rz(__VA_ARGS__), f##_ru(__VA_ARGS__), f##_rd(__VA_ARGS__))
KERNEL(float32) {
  float a = t.any_float(0), b = t.any_float(1), c = t.any_float(2);
  ROUNDINGS(__fadd, a, b), ROUNDINGS(__fmul, a, b), ROUNDINGS(__fmaf, a, -b, c);
  ROUNDINGS(__fdiv, a, b), ROUNDINGS(__frcp, a), ROUNDINGS(__fsqrt, b);
  t.put(fminf(a, b), fmaxf(-a, fabsf(b)), __saturatef(a), __saturatef(b + c), copysignf(a, b),
        a * 0.5f * b, c * 4 * a);
  t.put(floorf(a), ceilf(a), truncf(a), rintf(a), roundf(a), fmodf(a, b),
        ldexpf(a, t.word(3) % 600 - 300));
  t.put(a < b, a >= b, !(a > c), a != b, isnan(a), isinf(b), a == c ? 1.0f : 0.0f, a > 0 ? b : -c,
        __frsqrt_rn(a));
  uint32_t x = __float_as_uint(a), y = __float_as_uint(b), z = __float_as_uint(c);
  {
    uint32_t a = x, b = y, c = z;
    t.put(PTX2("add.ftz.f32"), PTX2("mul.ftz.f32"), PTX3("fma.rn.ftz.f32"), PTX2("min.ftz.f32"),
          PTX2("set.lt.ftz.u32.f32"));
    t.put(PTX1("cvt.rmi.ftz.s32.f32"), PTX1("cvt.rpi.ftz.f32.f32"), PTX2("div.rn.ftz.f32"),
          PTX2("set.nan.f32.f32"));
  }
}

KERNEL(float64) {
  double a = t.any_double(0), b = t.any_double(2), c = t.any_double(4);
  ROUNDINGS(__dadd, a, b), ROUNDINGS(__dmul, a, b), ROUNDINGS(__fma, a, -b, c);
  ROUNDINGS(__ddiv, a, b), ROUNDINGS(__drcp, a), ROUNDINGS(__dsqrt, b);
  t.put(fmin(a, b), fmax(-a, fabs(b)), floor(a), ceil(a), trunc(a), rint(a), round(a), fmod(a, b),
        a + 1.5, b * 1e300);
  t.put(a < b, a >= b, !(a > c), a != b, isnan(a), isinf(b));
}

KERNEL(conversions) {
  float f = t.any_float(0);
  double d = t.any_double(2);
  uint32_t a = t.edge(4);
  uint64_t w = t.wide(5) >> t.word(6) % 40;
  ROUNDINGS(__float2int, f), ROUNDINGS(__float2uint, f), ROUNDINGS(__float2ll, f),
      ROUNDINGS(__float2ull, f);
  ROUNDINGS(__double2int, d), ROUNDINGS(__double2uint, d), ROUNDINGS(__double2ll, d),
      ROUNDINGS(__double2ull, d);
  ROUNDINGS(__int2float, a), ROUNDINGS(__uint2float, a), ROUNDINGS(__ll2float, -w),
      ROUNDINGS(__ull2float, w);
  ROUNDINGS(__ll2double, w), ROUNDINGS(__ull2double, w), ROUNDINGS(__double2float, d == d ? d : 0);
  ROUNDINGS(__float2half, f), ROUNDINGS(__float2bfloat16, f), ROUNDINGS(__int2half, a),
      ROUNDINGS(__half2int, __ushort_as_half(a));
  t.put((double)f, (double)(int)a, (double)a, (float)(int8_t)(a >> 8), (float)(uint16_t)(a >> 16),
        (float)(uint8_t)(a >> 24));
  t.put(__half2short_rn(__ushort_as_half(a >> 16)), __short2half_rn(a),
        __double2half(d == d ? d : 0), (float)(int16_t)a);
}

template <class Pair> __device__ void pairs(Thread &t, Pair a, Pair b, Pair c) {
  t.put(__hadd2(a, b), __hsub2(a, c), __hmul2(a, b), __hfma2(a, b, c), __hfma2_sat(a, b, c),
        __hadd2_sat(a, b), __hneg2(a), __habs2(b));
  t.put(__heq2(a, b), __hlt2(a, b), __hgeu2(a, c), __hisnan2(a), __hblt2(a, b), __hgt2_mask(a, b),
        __hmax2(a, b), __hmin2_nan(a, b));
  t.put(__hadd(a.x, b.y), __hmul(a.y, c.y), __hfma(a.x, b.y, c.x), __hlt(a.y, b.x),
        __hmax(a.x, c.y), __lowhigh2highlow(a));
  t.put(__low2float(a), __high2float(b), h2floor(a), h2rint(b), __hmul2(a, Pair(1.5f, -3.0f)),
        __hfma2(a, Pair(2.0f, 0.25f), b));
}
KERNEL(halves) {
  uint32_t bits = t.edge(6);
  pairs(t, __floats2half2_rn(t.any_float(0), t.any_float(1)),
        __floats2half2_rn(t.any_float(2), t.real(3)), *(__half2 *)&bits);
}
#if __CUDA_ARCH__ >= 800
KERNEL(bfloats) {
  uint32_t bits = t.edge(6);
  pairs(t, __floats2bfloat162_rn(t.any_float(0), t.any_float(1)),
        __floats2bfloat162_rn(t.any_float(2), t.real(3)), *(__nv_bfloat162 *)&bits);
  uint32_t a = __float_as_uint(t.any_float(0)), b = __float_as_uint(t.any_float(1)), c = bits;
  t.put(PTX3("fma.rn.relu.f16x2"), PTX3("fma.rn.relu.bf16x2"), PTX1("cvt.rna.tf32.f32"),
        PTX2("max.NaN.f32"), PTX2("cvt.rn.relu.f16x2.f32"), PTX2("cvt.rz.bf16x2.f32"));
}
#endif

KERNEL(flushes_and_bytes) {
  uint32_t a = t.edge(0), b = t.edge(1), c = t.word(2);
  t.put(PTX2("add.ftz.f16x2"), PTX3("fma.rn.ftz.sat.f16x2"), PTX2("set.ne.ftz.f16x2.f16x2"),
        PTX3("cvt.pack.sat.u4.s32.b32"), PTX3("dp2a.hi.s32.u32"));
  a = __float_as_uint(t.any_float(3) * 30);
  t.put(PTX1("cvt.rzi.s8.f32"), PTX1("cvt.rni.u8.f32"), PTX1("cvt.rmi.s16.f32"),
        PTX1("cvt.rni.sat.f32.f32"));
}
#if __CUDA_ARCH__ >= 860
KERNEL(signed_extremes) {
  uint32_t a = t.edge(0), b = t.edge(1), c = t.word(2);
  t.put(PTX2("max.xorsign.abs.f32"), PTX2("min.xorsign.abs.f16x2"),
        PTX2("max.NaN.xorsign.abs.bf16x2"));
  t.put(__hmax2(__hmax2(*(__half2 *)&a, *(__half2 *)&b), *(__half2 *)&c));
}
#endif

KERNEL(math_near) {
  float a = t.real(0), b = fabsf(t.real(1)) + 0.1f, u = a / 4.1f;
  t.put(sinf(a), cosf(a * 1e6f), tanf(u), expf(a), exp2f(a), exp10f(a), expm1f(a), logf(b),
        log2f(b), log10f(b), log1pf(b));
  t.put(asinf(u), acosf(u), atanf(a), atan2f(a, b), sinhf(a), coshf(a), tanhf(a), asinhf(a),
        powf(b, a), cbrtf(a), rsqrtf(b));
  t.put(erff(a), erfcf(a), erfinvf(u), lgammaf(b), tgammaf(b), normcdff(a), hypotf(a, b), sinpif(a),
        j0f(a), remainderf(a, b));
  t.put(__sinf(a), __cosf(a), __expf(a), __logf(b), __powf(b, a), __fdividef(a, b), __tanhf(a));
}
KERNEL(double_math_near) {
  double a = t.real(0), b = fabs(t.real(1)) + 0.1, u = a / 4.1;
  double results[] = {sin(a),  cos(a * 1e12), tan(u),    exp(a),     log(b),  log1p(b),
                      asin(u), atan2(a, b),   tanh(a),   pow(b, a),  cbrt(a), rsqrt(b),
                      erf(a),  erfc(a),       lgamma(b), hypot(a, b)};
  for (double r : results) t.put((float)r, (float)((r - (float)r) * 4096));
}
KERNEL(half_math_near) {
  __half2 a = __floats2half2_rn(t.real(0), t.real(1)), b = __habs2(a);
  __half2 results[] = {h2exp(a), h2log(b),      h2sqrt(b),        h2rsqrt(b), h2rcp(b),
                       h2sin(a), __h2div(a, b), h2tanh_approx(a), h2exp2(a)};
  for (__half2 r : results) t.put(1000 + __low2float(r) / 64, 1000 + __high2float(r) / 64);
}
