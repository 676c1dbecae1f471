// A banded sparse matrix times a vector in double precision, with a thread for each row.
extern "C" __global__ void csr_scalar(const int *starts, const int *lengths, const int *offsets,
                                      const double *values, const double *x, double *y, int rows) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= rows) return;
  double sum = 0;
  for (int j = starts[row], end = j + lengths[row]; j < end; j++)
    sum += values[j] * x[min(row + offsets[j], rows - 1)];
  y[row] = sum;
}
