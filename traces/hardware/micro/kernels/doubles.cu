// The shapes of the double-precision MMA, in `Chains` independent chains.

template <int Chains, class Multiply> __device__ void repeat(double *out, int count, Multiply multiply) {
  double sums[Chains][4] = {}, total = 0;
  for (int i = 0; i < count; i++)
#pragma unroll
    for (auto &sum : sums) multiply(sum, out[0] + 1, (double)threadIdx.x);
  for (auto &sum : sums) total += sum[0] + sum[1] + sum[2] + sum[3];
  out[1 + threadIdx.x] = total;
}

#define SHAPE(name, instruction)                                                                    \
  template <int Chains> __device__ void name(double *out, int count) {                              \
    repeat<Chains>(out, count, [](double *sum, double a, double b) {                                \
      asm volatile("mma.sync.aligned." instruction                                                  \
                   : "+d"(sum[0]), "+d"(sum[1]), "+d"(sum[2]), "+d"(sum[3]) : "d"(a), "d"(b));      \
    });                                                                                             \
  }                                                                                                 \
  extern "C" __global__ void name##_ilp1(double *out, int count) { name<1>(out, count); }           \
  extern "C" __global__ void name##_ilp4(double *out, int count) { name<4>(out, count); }

SHAPE(m8n8k4, "m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%4}, {%5}, {%0,%1};")
SHAPE(m16n8k8, "m16n8k8.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%4,%4,%4}, {%5,%5}, {%0,%1,%2,%3};")
