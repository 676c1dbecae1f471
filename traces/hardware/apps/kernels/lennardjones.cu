// Softened Lennard-Jones forces in double precision, from lists of nearby atoms.
struct __align__(16) Atom {
  double x, y, z, charge;
};

extern "C" __global__ void lj_forces(const Atom *atoms, const int *offsets, double *forces, int n,
                                     int neighbours, double cutoff_squared) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  Atom self = atoms[i];
  double fx = 0, fy = 0, fz = 0;
  for (int j = 0; j < neighbours; j++) {
    int other = i + 1 + offsets[j * n + i];
    Atom atom = atoms[other < n ? other : other - n];
    double dx = self.x - atom.x, dy = self.y - atom.y, dz = self.z - atom.z;
    double r2 = dx * dx + dy * dy + dz * dz;
    if (r2 < cutoff_squared) {
      double inverse = 1 / (r2 + 0.5), sixth = inverse * inverse * inverse;
      double force = inverse * sixth * (48 * sixth - 24);
      fx += dx * force, fy += dy * force, fz += dz * force;
    }
  }
  forces[i] = fx, forces[n + i] = fy, forces[2 * n + i] = fz;
}
