// Matches 256-bit image descriptors by Hamming distance, with a warp for each query.
extern "C" __global__ void match_descriptors(const ulonglong2 *queries, const ulonglong2 *known,
                                             unsigned *matches, int count) {
  int query = (blockIdx.x * blockDim.x + threadIdx.x) / 32, lane = threadIdx.x % 32;
  ulonglong2 low = queries[2 * query], high = queries[2 * query + 1];
  unsigned best = ~0u;
  for (int k = lane; k < count; k += 32) {
    ulonglong2 a = known[2 * k], b = known[2 * k + 1];
    unsigned distance = __popcll(a.x ^ low.x) + __popcll(a.y ^ low.y) + __popcll(b.x ^ high.x) +
                        __popcll(b.y ^ high.y);
    best = min(best, distance << 20 | k);
  }
  for (int d = 16; d > 0; d /= 2) best = min(best, __shfl_xor_sync(~0u, best, d));
  if (lane == 0) matches[query] = best;
}
