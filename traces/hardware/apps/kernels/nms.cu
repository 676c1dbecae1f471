// The overlap masks of non-maximum suppression: each block compares 64 boxes with 64 later ones.
__device__ float4 corners(float4 box) {
  return {box.x, box.y, box.x + 0.02f + 0.3f * box.z, box.y + 0.02f + 0.3f * box.w};
}

__device__ float overlap(float4 a, float4 b) {
  float shared = fmaxf(fminf(a.z, b.z) - fmaxf(a.x, b.x), 0) * fmaxf(fminf(a.w, b.w) - fmaxf(a.y, b.y), 0);
  return shared / ((a.z - a.x) * (a.w - a.y) + (b.z - b.x) * (b.w - b.y) - shared);
}

extern "C" __global__ void overlap_masks(const float4 *boxes, unsigned long long *masks, float threshold) {
  __shared__ float4 others[64];
  if (blockIdx.y > blockIdx.x) return;
  others[threadIdx.x] = corners(boxes[blockIdx.x * 64 + threadIdx.x]);
  __syncthreads();
  int own = blockIdx.y * 64 + threadIdx.x;
  float4 box = corners(boxes[own]);
  unsigned long long mask = 0;
  for (int k = blockIdx.x == blockIdx.y ? threadIdx.x + 1 : 0; k < 64; k++)
    if (overlap(box, others[k]) > threshold) mask |= 1ull << k;
  masks[own * gridDim.x + blockIdx.x] = mask;
}
