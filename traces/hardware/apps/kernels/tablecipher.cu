// Ten AES-like rounds in counter mode: four lookup tables in shared memory, indexed by the data.
extern "C" __global__ void table_cipher(const uint4 *in, uint4 *out, const unsigned *tables,
                                        const unsigned *__restrict__ keys, int n) {
  __shared__ unsigned t[4][256];
  for (int j = threadIdx.x; j < 1024; j += blockDim.x) t[j / 256][j % 256] = tables[j];
  __syncthreads();
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    unsigned s[4] = {i ^ keys[0], keys[1], keys[2], keys[3]};
    for (int round = 1; round <= 10; round++) {
      unsigned next[4];
      for (int c = 0; c < 4; c++)
        next[c] = t[0][s[c] >> 24] ^ t[1][s[(c + 1) % 4] >> 16 & 255] ^
                  t[2][s[(c + 2) % 4] >> 8 & 255] ^ t[3][s[(c + 3) % 4] & 255] ^ keys[4 * round + c];
      for (int c = 0; c < 4; c++) s[c] = next[c];
    }
    uint4 block = in[i];
    out[i] = make_uint4(block.x ^ s[0], block.y ^ s[1], block.z ^ s[2], block.w ^ s[3]);
  }
}
