// The third phase of blocked Floyd-Warshall: relaxes every tile outside the pivot's row and column.
extern "C" __global__ void relax_tiles(int *distance, int *via, int n, int pivot) {
  __shared__ int to_pivot[32][32], from_pivot[32][32];
  if (blockIdx.x == pivot || blockIdx.y == pivot) return;
  int x = threadIdx.x, y = threadIdx.y, column = blockIdx.x * 32 + x, row = blockIdx.y * 32 + y;
  to_pivot[y][x] = distance[row * n + pivot * 32 + x];
  from_pivot[y][x] = distance[(pivot * 32 + y) * n + column];
  __syncthreads();
  int best = distance[row * n + column], through = -1;
#pragma unroll
  for (int k = 0; k < 32; k++) {
    int length = to_pivot[y][k] + from_pivot[k][x];
    if (length < best) best = length, through = k;
  }
  if (through < 0) return;
  distance[row * n + column] = best;
  via[row * n + column] = pivot * 32 + through;
}
