// Solves Kepler's equation by Newton's method in double precision, and gives the orbit's position.
extern "C" __global__ void kepler(const double *phases, const double *eccentricities, double2 *out,
                                  int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  double mean = 6.283185307179586 * phases[i], e = 0.9 * eccentricities[i], anomaly = 3.141592653589793;
  double s, c;
  for (int iteration = 0; iteration < 30; iteration++) {
    sincos(anomaly, &s, &c);
    double step = (anomaly - e * s - mean) / (1 - e * c);
    anomaly -= step;
    if (fabs(step) < 1e-12) break;
  }
  out[i] = make_double2(c - e, sqrt(1 - e * e) * s);
}
