// One top-down step of breadth-first search: the vertices at `depth` mark their unseen neighbours.
extern "C" __global__ void bfs_step(const int *starts, const int *degrees, const int *edges,
                                    const unsigned char *level, unsigned char *next, int *changed,
                                    int vertices, int depth) {
  int v = blockIdx.x * blockDim.x + threadIdx.x;
  if (v >= vertices || level[v] != depth) return;
  bool found = false;
  for (int e = starts[v], end = e + degrees[v]; e < end; e++) {
    int w = edges[e];
    if (level[w] > depth) {
      next[w] = 1;
      found = true;
    }
  }
  if (found) *changed = 1;
}
