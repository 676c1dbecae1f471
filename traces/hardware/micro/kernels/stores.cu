// Narrow stores, and loads that follow stores: how stores merge, and what they leave in the caches.

__device__ unsigned thread_number() { return blockIdx.x * blockDim.x + threadIdx.x; }

// A search's frontier: a few of the threads set bytes in several small arrays.
extern "C" __global__ void frontier(const unsigned char *marks, unsigned char *next, unsigned char *seen,
                                    unsigned char *waiting, unsigned char *again) {
  unsigned i = thread_number();
  if (marks[i] != 0) return;
  next[i] = 1;
  seen[i] = 1;
  *again = 1;
  waiting[i] = 0;
}

// Each thread fills its own record of four fields, one field at a time.
template <class Field> __device__ void fill_record(Field *records, unsigned value) {
  Field *record = records + 4 * thread_number();
#pragma unroll
  for (int field = 0; field < 4; field++) record[field] = value + field;
}
extern "C" __global__ void record_bytes(unsigned char *records, unsigned value) { fill_record(records, value); }
extern "C" __global__ void record_words(unsigned *records, unsigned value) { fill_record(records, value); }

// Records of three words, read from two arrays and written to a third.
extern "C" __global__ void record_products(const float *a, const float *b, float *out) {
  unsigned i = 3 * thread_number();
  float x = a[i + 1] * b[i + 2], y = a[i + 2] * b[i], z = a[i] * b[i + 1];
  out[i] = x;
  out[i + 1] = y;
  out[i + 2] = z;
}

// Each thread writes a row of its own, so a warp's store touches 32 lines.
extern "C" __global__ void row_bytes(unsigned char *rows, int length) {
  unsigned char *row = rows + thread_number() * length;
  for (int i = 0; i < length; i++) row[i] = i;
}

// Each step takes the one before from memory, where it has just put it.
extern "C" __global__ void recurrence(float *data, const float *factors, int steps, int step_stride,
                                      int thread_stride) {
  for (int i = 1, at = thread_number() * thread_stride; i < steps; i++, at += step_stride)
    data[at + step_stride] -= data[at] * factors[at];
}

// The result might overlap the operands, so the compiler stores it at every step.
extern "C" __global__ void product_in_place(const float *a, const float *b, float *c, int n) {
  int column = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * blockDim.y + threadIdx.y;
  for (int k = 0; k < n; k++) c[row * n + column] += a[row * n + k] * b[k * n + column];
}

extern "C" __global__ void add_vectors(const float4 *a, const float4 *b, float4 *sum) {
  float4 x = a[thread_number()], y = b[thread_number()];
  sum[thread_number()] = make_float4(x.x + y.x, x.y + y.y, x.z + y.z, x.w + y.w);
}

// A table in shared memory is filled by diagonals, each from the two before.
extern "C" __global__ void diagonals(int *tiles) {
  __shared__ int table[33][33];
  int *tile = tiles + blockIdx.x * 1024, lane = threadIdx.x;
  for (int row = 0; row < 32; row++) table[row + 1][lane + 1] = tile[row * 32 + lane];
  table[0][lane] = table[lane + 1][0] = table[0][32] = 0;
  for (int diagonal = 0; diagonal < 63; diagonal++) {
    __syncthreads();
    int row = diagonal - lane;
    if (row >= 0 && row < 32)
      table[row + 1][lane + 1] += max(table[row][lane], max(table[row][lane + 1], table[row + 1][lane]));
  }
  __syncthreads();
  for (int row = 0; row < 32; row++) tile[row * 32 + lane] = table[row + 1][lane + 1];
}
