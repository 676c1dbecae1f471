// The Thomas algorithm in double precision, with a thread for each of many interleaved systems.
extern "C" __global__ void thomas(const double *lower, const double *diagonal, double *upper,
                                  double *x, int systems, int size) {
  int s = blockIdx.x * blockDim.x + threadIdx.x;
  if (s >= systems) return;
  double c = 0, d = 0;
  for (int k = 0, i = s; k < size; k++, i += systems) {
    double a = lower[i], pivot = 1 / (diagonal[i] + 3 - a * c);
    upper[i] = c = upper[i] * pivot;
    x[i] = d = (x[i] - a * d) * pivot;
  }
  for (int k = size - 2; k >= 0; k--) {
    int i = k * systems + s;
    x[i] = d = x[i] - upper[i] * d;
  }
}
