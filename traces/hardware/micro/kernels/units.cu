// Latency and throughput of the rarer instructions, and the cost of divergence. Every thread runs
// one dependent chain: one warp shows the latency, and 32 warps the throughput.

#define CHAIN(name, ...)                                                                  \
  extern "C" __global__ void name(const unsigned *in, unsigned *out, int iters) {         \
    unsigned x = in[threadIdx.x], y = in[threadIdx.x + 1];                                \
    _Pragma("unroll 1") for (int i = 0; i < iters; i++)                                   \
      _Pragma("unroll") for (int u = 0; u < 8; u++) { __VA_ARGS__; }                      \
    out[threadIdx.x] = x + y;                                                             \
  }

// `y` has as many distinct values in a warp as the input allows.
CHAIN(match_any, x = __match_any_sync(~0u, y + (x == 0)))
CHAIN(reduce_add, x = __reduce_add_sync(~0u, x ^ y))
CHAIN(ballot, x = __ballot_sync(~0u, x > y))
CHAIN(multiply_high, x = __umulhi(x, y) | y)
CHAIN(to_double, x = __double2hiint(double(__uint_as_float(x))) & 0x3fffffff)
CHAIN(from_double, x = __float_as_uint(float(__hiloint2double(x & 0x3fffffff, y))))
CHAIN(long_to_float, x = __float_as_uint(float((long long)x << 32 | y)))
CHAIN(special_register, unsigned id; asm volatile("mov.u32 %0, %%smid;" : "=r"(id)); x += id >> 20)
CHAIN(fence_block, __threadfence_block(); x += y)
CHAIN(fence_gpu, __threadfence(); x += y)
CHAIN(barrier_count, x += __syncthreads_count(x > y))

__constant__ uint2 pairs[2] = {{1, 0}, {0, 0}};
CHAIN(constant_pair, uint2 pair = pairs[x > y + 100]; x = pair.x + pair.y)

// Each step is a short loop that lanes leave at two different times if the input's low bits differ.
CHAIN(short_loops, _Pragma("unroll 1") for (unsigned k = 0; k <= (y & 1); k++) x = x * x + y)

// Lanes take one of two paths, by the input's low bit.
__device__ __noinline__ unsigned first_path(unsigned x) { return x * x + 1; }
__device__ __noinline__ unsigned second_path(unsigned x) { return x * x + 3; }
CHAIN(two_calls, x = y & 1 ? first_path(x) : second_path(x))

__shared__ __align__(16) unsigned words[4096];
#define SHARED_CHAIN(name, ...)                                                           \
  extern "C" __global__ void name(const unsigned *in, unsigned *out, int iters) {         \
    for (int i = threadIdx.x; i < 4096; i += blockDim.x) words[i] = 0;                    \
    __syncthreads();                                                                      \
    unsigned x = 0, y = in[threadIdx.x & 31];                                             \
    _Pragma("unroll 1") for (int i = 0; i < iters; i++)                                   \
      _Pragma("unroll") for (int u = 0; u < 8; u++) { __VA_ARGS__; }                      \
    out[threadIdx.x] = x;                                                                 \
  }

// The input gives each lane its element.
SHARED_CHAIN(shared_exchange, x = atomicOr(&words[y + x], x))
SHARED_CHAIN(shared_float_add, atomicAdd((float *)&words[y + threadIdx.x / 32 * 64], 0.f))
SHARED_CHAIN(shared_pairs, uint2 v = ((uint2 *)words)[y + x]; x = v.x | v.y)
SHARED_CHAIN(shared_quads, uint4 v = ((uint4 *)words)[y + x]; x = v.x | v.y | v.z | v.w)
SHARED_CHAIN(shared_matrices, unsigned v[4];
             asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];"
                          : "=r"(v[0]), "=r"(v[1]), "=r"(v[2]), "=r"(v[3])
                          : "r"(unsigned(__cvta_generic_to_shared(words + 4 * (y + x)))));
             x = v[0] | v[1] | v[2] | v[3])

// The same on global memory that stays in L1, which holds zeros.
#define GLOBAL_CHAIN(name, T, combine)                                                    \
  extern "C" __global__ void name(const unsigned *in, T *zeros, int iters) {              \
    unsigned x = 0, y = in[threadIdx.x & 31];                                             \
    _Pragma("unroll 1") for (int i = 0; i < iters; i++)                                   \
      _Pragma("unroll") for (int u = 0; u < 8; u++) { T v = zeros[y + x]; x = combine; }  \
    if (x) zeros[0] = T{};                                                                \
  }
GLOBAL_CHAIN(global_words, unsigned, v)
GLOBAL_CHAIN(global_pairs, uint2, v.x | v.y)
GLOBAL_CHAIN(global_quads, uint4, v.x | v.y | v.z | v.w)

// Lanes read as many different entries of a constant table as the input has values.
__constant__ uint2 table[32];
CHAIN(constant_words, x = table[y + (x >> 20)].x)
CHAIN(constant_pairs, uint2 pair = table[y + (x >> 20)]; x = pair.x + pair.y)
