// Linear blend skinning of interleaved vertices, each bound to four bones.
struct Vertex {
  float3 position, normal;
};

__device__ float dot(float4 row, float3 v) { return row.x * v.x + row.y * v.y + row.z * v.z; }

extern "C" __global__ void skin_vertices(const Vertex *rest, const uchar4 *joints, const float4 *weights,
                                         const float4 *bones, Vertex *posed, int count) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= count) return;
  uchar4 j = joints[i];
  float4 w = weights[i], m[3] = {};
  int joint[4] = {j.x, j.y, j.z, j.w};
  float weight[4] = {w.x, w.y, w.z, w.w};
  for (int k = 0; k < 4; k++)
    for (int r = 0; r < 3; r++) {
      float4 row = bones[joint[k] * 3 + r];
      m[r].x += weight[k] * row.x, m[r].y += weight[k] * row.y;
      m[r].z += weight[k] * row.z, m[r].w += weight[k] * row.w;
    }
  Vertex v = rest[i];
  float3 n = {dot(m[0], v.normal), dot(m[1], v.normal), dot(m[2], v.normal)};
  float scale = rsqrtf(n.x * n.x + n.y * n.y + n.z * n.z);
  posed[i] = {{dot(m[0], v.position) + m[0].w, dot(m[1], v.position) + m[1].w, dot(m[2], v.position) + m[2].w},
              {n.x * scale, n.y * scale, n.z * scale}};
}
