// Tests 64-bit keys against a Bloom filter, stopping at the first clear bit, and counts the hits.
__device__ unsigned long long mix(unsigned long long x) {
  x = (x ^ x >> 33) * 0xff51afd7ed558ccdull;
  x = (x ^ x >> 33) * 0xc4ceb9fe1a85ec53ull;
  return x ^ x >> 33;
}

extern "C" __global__ void bloom_query(const unsigned long long *keys, const unsigned *filter,
                                       unsigned char *present, int *hits, int n, unsigned bits,
                                       int hashes) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  bool found = i < n;
  if (found) {
    unsigned long long h = mix(keys[i]);
    for (int k = 0; k < hashes && found; k++) {
      unsigned at = ((unsigned)h + k * (unsigned)(h >> 32)) % bits;
      found = filter[at / 32] >> at % 32 & 1;
    }
    present[i] = found;
  }
  int count = __syncthreads_count(found);
  if (threadIdx.x == 0) atomicAdd(hits, count);
}
