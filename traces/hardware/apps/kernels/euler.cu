// Rusanov fluxes of the Euler equations over an unstructured mesh with four faces to a cell.
struct State {
  float q[5], pressure, sound;
  float3 velocity;
};

__device__ State load_state(const float *fields, int cell, int cells) {
  State s;
  for (int k = 0; k < 5; k++) s.q[k] = fields[k * cells + cell];
  s.q[0] += 1, s.q[4] += 3; // the fields are departures from the free stream
  float inverse = 1 / s.q[0];
  s.velocity = {s.q[1] * inverse, s.q[2] * inverse, s.q[3] * inverse};
  s.pressure = 0.4f * (s.q[4] - 0.5f * inverse * (s.q[1] * s.q[1] + s.q[2] * s.q[2] + s.q[3] * s.q[3]));
  s.sound = sqrtf(1.4f * s.pressure * inverse);
  return s;
}

extern "C" __global__ void euler_fluxes(const float *fields, const int *offsets, const float *normals,
                                        float *residual, int cells, int band) {
  int cell = blockIdx.x * blockDim.x + threadIdx.x;
  if (cell >= cells) return;
  State own = load_state(fields, cell, cells);
  float flux[5] = {};
  for (int face = 0; face < 4; face++) {
    int neighbour = cell + offsets[face * cells + cell] - band;
    float n[3];
    for (int k = 0; k < 3; k++) n[k] = normals[(face * 3 + k) * cells + cell] - 0.5f;
    if (neighbour < 0 || neighbour >= cells) {
      for (int k = 0; k < 3; k++) flux[k + 1] += own.pressure * n[k];
      continue;
    }
    State other = load_state(fields, neighbour, cells);
    float a = own.velocity.x * n[0] + own.velocity.y * n[1] + own.velocity.z * n[2];
    float b = other.velocity.x * n[0] + other.velocity.y * n[1] + other.velocity.z * n[2];
    float speed = fmaxf(fabsf(a) + own.sound, fabsf(b) + other.sound);
    for (int k = 0; k < 5; k++)
      flux[k] += 0.5f * (a * own.q[k] + b * other.q[k] - speed * (other.q[k] - own.q[k]));
    for (int k = 0; k < 3; k++) flux[k + 1] += 0.5f * (own.pressure + other.pressure) * n[k];
    flux[4] += 0.5f * (a * own.pressure + b * other.pressure);
  }
  for (int k = 0; k < 5; k++) residual[k * cells + cell] = flux[k];
}
