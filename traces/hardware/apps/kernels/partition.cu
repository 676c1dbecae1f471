// Hash-partitions rows for a join: a block counts its rows, reserves room, and scatters them.
constexpr int PARTITIONS = 256, ITEMS = 8;

extern "C" __global__ void partition_rows(const unsigned *keys, const unsigned *payloads, int *sizes, uint2 *out,
                                          int capacity) {
  __shared__ int counts[PARTITIONS], starts[PARTITIONS];
  for (int p = threadIdx.x; p < PARTITIONS; p += blockDim.x) counts[p] = 0;
  __syncthreads();
  int first = blockIdx.x * blockDim.x * ITEMS + threadIdx.x, rank[ITEMS];
  unsigned key[ITEMS];
  for (int k = 0; k < ITEMS; k++) key[k] = keys[first + k * blockDim.x];
  for (int k = 0; k < ITEMS; k++) rank[k] = atomicAdd(&counts[key[k] * 2654435761u >> 24], 1);
  __syncthreads();
  for (int p = threadIdx.x; p < PARTITIONS; p += blockDim.x) starts[p] = atomicAdd(&sizes[p], counts[p]);
  __syncthreads();
  for (int k = 0; k < ITEMS; k++) {
    int p = key[k] * 2654435761u >> 24, slot = starts[p] + rank[k];
    if (slot < capacity) out[p * capacity + slot] = {key[k], payloads[first + k * blockDim.x]};
  }
}
