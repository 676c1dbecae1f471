// Distances from queries to product-quantised vectors of 32 bytes, through a table in shared memory.
extern "C" __global__ void scan_codes(const uint4 *codes, const float *tables, float *distances, int count) {
  __shared__ float table[32 * 256];
  for (int k = threadIdx.x; k < 32 * 256; k += blockDim.x) table[k] = tables[blockIdx.y * 32 * 256 + k];
  __syncthreads();
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) {
    uint4 low = codes[2 * i], high = codes[2 * i + 1];
    unsigned words[8] = {low.x, low.y, low.z, low.w, high.x, high.y, high.z, high.w};
    float distance = 0;
#pragma unroll
    for (int part = 0; part < 32; part++) distance += table[part * 256 + (words[part / 4] >> part % 4 * 8 & 255)];
    distances[blockIdx.y * count + i] = distance;
  }
}
