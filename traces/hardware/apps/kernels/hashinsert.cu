// Counts keys in an open-addressing hash table with linear probing. Key 0 marks a free slot.
extern "C" __global__ void hash_insert(const unsigned *keys, unsigned *slots, unsigned *counts,
                                       int n, unsigned mask) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  unsigned key = keys[i] + 1, h = key * 2654435761u;
  for (unsigned at = (h ^ h >> 15) & mask;; at = (at + 1) & mask) {
    unsigned old = atomicCAS(&slots[at], 0, key);
    if (old == 0 || old == key) {
      atomicAdd(&counts[at], 1);
      return;
    }
  }
}
