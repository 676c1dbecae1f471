// A star-schema query: filters a fact table, joins it to two dimensions, and sums revenue by group.
constexpr int GROUPS = 25 * 8;

extern "C" __global__ void star_join(const int *dates, const int *customers, const int *parts, const int *revenue,
                                     const int *nation_of, const unsigned char *category_of,
                                     unsigned long long *totals, int rows, int last_date) {
  __shared__ unsigned sums[GROUPS];
  for (int g = threadIdx.x; g < GROUPS; g += blockDim.x) sums[g] = 0;
  __syncthreads();
  for (int row = blockIdx.x * blockDim.x + threadIdx.x; row < rows; row += gridDim.x * blockDim.x) {
    if (dates[row] > last_date) continue;
    int category = category_of[parts[row]];
    if (category >= 8) continue;
    atomicAdd(&sums[nation_of[customers[row]] * 8 + category], revenue[row]);
  }
  __syncthreads();
  for (int g = threadIdx.x; g < GROUPS; g += blockDim.x) atomicAdd(&totals[g], sums[g]);
}
