// A push step of PageRank over a list of edges.
extern "C" __global__ void pagerank_push(const int *targets, const float *ranks, float *next,
                                         int edges, int degree, float damping) {
  for (int e = blockIdx.x * blockDim.x + threadIdx.x; e < edges; e += gridDim.x * blockDim.x)
    atomicAdd(&next[targets[e]], damping * ranks[e / degree] / degree);
}
