// LU factors of 32 x 32 matrices with partial pivoting, in shared memory, a warp to a matrix.
extern "C" __global__ void factor_matrices(float *matrices, int *pivots) {
  __shared__ float a[32][33];
  float *matrix = matrices + blockIdx.x * 1024;
  int lane = threadIdx.x;
  for (int row = 0; row < 32; row++) a[row][lane] = matrix[row * 32 + lane];
  __syncwarp();
  for (int k = 0; k < 32; k++) {
    float largest = lane >= k ? fabsf(a[lane][k]) : -1;
    int pivot = lane;
    for (int d = 16; d > 0; d /= 2) {
      float value = __shfl_down_sync(~0u, largest, d);
      int row = __shfl_down_sync(~0u, pivot, d);
      if (value > largest) largest = value, pivot = row;
    }
    pivot = __shfl_sync(~0u, pivot, 0);
    if (lane == 0) pivots[blockIdx.x * 32 + k] = pivot;
    float held = a[k][lane];
    a[k][lane] = a[pivot][lane];
    a[pivot][lane] = held;
    __syncwarp();
    if (lane > k) {
      float factor = a[lane][k] /= a[k][k];
      for (int j = k + 1; j < 32; j++) a[lane][j] -= factor * a[k][j];
    }
    __syncwarp();
  }
  for (int row = 0; row < 32; row++) matrix[row * 32 + lane] = a[row][lane];
}
