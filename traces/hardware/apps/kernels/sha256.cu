// SHA-256's compression function over each thread's own 64-byte blocks. The round constants and
// the first state come from the caller.
__device__ unsigned rotate(unsigned x, int n) { return x >> n | x << (32 - n); }

extern "C" __global__ void sha256(const unsigned *messages, const unsigned *__restrict__ constants,
                                  unsigned *digests, int blocks) {
  int id = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned state[8], w[16];
  for (int j = 0; j < 8; j++) state[j] = constants[64 + j];
  for (int block = 0; block < blocks; block++) {
    for (int j = 0; j < 16; j++) w[j] = __byte_perm(messages[(id * blocks + block) * 16 + j], 0, 0x0123);
    unsigned a = state[0], b = state[1], c = state[2], d = state[3];
    unsigned e = state[4], f = state[5], g = state[6], h = state[7];
#pragma unroll
    for (int r = 0; r < 64; r++) {
      if (r >= 16) {
        unsigned x = w[(r + 1) % 16], y = w[(r + 14) % 16];
        w[r % 16] += (rotate(x, 7) ^ rotate(x, 18) ^ x >> 3) + w[(r + 9) % 16] +
                     (rotate(y, 17) ^ rotate(y, 19) ^ y >> 10);
      }
      unsigned t1 = h + (rotate(e, 6) ^ rotate(e, 11) ^ rotate(e, 25)) + ((e & f) ^ (~e & g)) +
                    constants[r] + w[r % 16];
      unsigned t2 = (rotate(a, 2) ^ rotate(a, 13) ^ rotate(a, 22)) + ((a & b) ^ (a & c) ^ (b & c));
      h = g, g = f, f = e, e = d + t1, d = c, c = b, b = a, a = t1 + t2;
    }
    state[0] += a, state[1] += b, state[2] += c, state[3] += d;
    state[4] += e, state[5] += f, state[6] += g, state[7] += h;
  }
  for (int j = 0; j < 8; j++) digests[id * 8 + j] = state[j];
}
