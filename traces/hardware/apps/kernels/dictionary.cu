// Decodes a column of bit-packed dictionary codes, with a bitmap of nulls, into 64-bit values.
extern "C" __global__ void decode_column(const unsigned *__restrict__ packed, const unsigned *__restrict__ valid,
                                         const long long *__restrict__ dictionary, long long *out, int rows,
                                         int bits) {
  for (int row = blockIdx.x * blockDim.x + threadIdx.x; row < rows; row += gridDim.x * blockDim.x) {
    size_t bit = (size_t)row * bits;
    unsigned code = __funnelshift_r(packed[bit / 32], packed[bit / 32 + 1], bit % 32) & ((1u << bits) - 1);
    out[row] = valid[row / 32] >> row % 32 & 1 ? dictionary[code] : 0;
  }
}
