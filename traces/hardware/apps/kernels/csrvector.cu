// Sparse matrix times vector over rows of uneven length, with eight lanes for each row.
#include <cooperative_groups.h>
namespace cg = cooperative_groups;

extern "C" __global__ void csr_vector(const int *starts, const int *lengths, const int *columns,
                                      const float *values, const float *x, float *y, int rows) {
  auto tile = cg::tiled_partition<8>(cg::this_thread_block());
  int row = (blockIdx.x * blockDim.x + threadIdx.x) / 8;
  if (row >= rows) return;
  int begin = starts[row], end = begin + lengths[row];
  float sum = 0;
  for (int j = begin + tile.thread_rank(); j < end; j += 8) sum += values[j] * __ldg(&x[columns[j]]);
  for (int d = 4; d > 0; d /= 2) sum += tile.shfl_down(sum, d);
  if (tile.thread_rank() == 0) y[row] = sum;
}
