// Every test kernel takes 65,536 random words and 65,536 zeroed ones, and runs as 2 blocks of 128
// threads. Each put() appends a row with one word for each thread. Kernels named *_near write
// floats that depend on the special function unit's or tensor cores' last bits.
#include <cstdint>
#include <cstring>

struct Thread {
  const uint32_t *in;
  uint32_t *out;
  uint32_t id, lane, row;

  __device__ uint32_t word(int n) const { return in[n * 256 + id]; }
  __device__ uint64_t wide(int n) const { return (uint64_t)word(n + 100) << 32 | word(n); }
  // These favour the edges of each type's range.
  __device__ uint32_t edge(int n) const {
    uint32_t w = word(n), k = word(n + 50) % 16;
    return k < 3 ? k - 1 : k < 5 ? 0x7ffffffcu + k : k < 8 ? w % 70 : k < 9 ? -(w % 70) : w;
  }
  __device__ float real(int n) const { return (int)word(n) * 0x1p-29f; }
  __device__ float any_float(int n) const {
    uint32_t w = word(n), k = word(n + 50) % 16, sign = w & 0x80000000;
    return k > 9    ? real(n)
           : k == 9 ? (int)(w % 64 - 32) * 0.5f
                    : __uint_as_float(k == 0   ? sign
                                      : k == 1 ? sign | 0x7f800000
                                      : k == 2 ? 0x7fffffff
                                      : k == 3 ? w & 0x80ffffff
                                      : k == 4 ? w | 0x7e000000
                                               : w);
  }
  __device__ double any_double(int n) const {
    uint64_t w = wide(n);
    uint32_t k = word(n + 51) % 8;
    return k < 2   ? any_float(n)
           : k > 4 ? (int64_t)w * 0x1p-58
                   : __longlong_as_double(k == 2 ? w & 0x801fffffffffffff : w);
  }
  template <class T> __device__ void put(T value) {
    uint32_t words[(sizeof value + 3) / 4] = {};
    memcpy(words, &value, sizeof value);
    for (uint32_t w : words) out[row++ * 256 + id] = w;
  }
  __device__ void put(double value) { put(value == value ? __double_as_longlong(value) : -1); }
  template <class T, class... More> __device__ void put(T value, More... more) {
    put(value);
    put(more...);
  }
  template <class T> __device__ T *scratch() const { return (T *)(out + 60000); }
};

#define KERNEL(name)                                                                               \
  static __device__ __forceinline__ void name##_body(Thread &t);                                   \
  extern "C" __global__ void name(const uint32_t *in, uint32_t *out) {                             \
    Thread t{in, out, blockIdx.x * blockDim.x + threadIdx.x, threadIdx.x % 32, 0};                 \
    name##_body(t);                                                                                \
  }                                                                                                \
  static __device__ __forceinline__ void name##_body(Thread &t)
