// Sums each bag's rows of an embedding table. threadIdx.x runs along a row and threadIdx.y over bags.
extern "C" __global__ void embedding_bag(const float4 *table, const int *indices, float4 *out,
                                         int bags, int bag_size) {
  int bag = blockIdx.x * blockDim.y + threadIdx.y;
  if (bag >= bags) return;
  float4 sum = {0, 0, 0, 0};
  for (int j = 0; j < bag_size; j++) {
    float4 row = table[(size_t)indices[bag * bag_size + j] * blockDim.x + threadIdx.x];
    sum.x += row.x, sum.y += row.y, sum.z += row.z, sum.w += row.w;
  }
  out[bag * blockDim.x + threadIdx.x] = sum;
}
