/* Speed-ups, their means, and the winners. */
#include "sweep/sweep.h"

#include <math.h>

/* In microseconds; NaN if the point did not run. */
static double time_of(const struct sweep *sweep, size_t point) {
  if (point == NO_POINT || sweep->points[point].outcome != POINT_OK) return NAN;
  double one_cycle = 1.0 / point_gpu(sweep, point)->config.gpu.clock;
  return fmax(sweep->points[point].values[sweep_counter_index(sweep, "microseconds")], one_cycle);
}

static size_t first_that_ran(const struct sweep *sweep, size_t input) {
  for (size_t variant = 0; variant < sweep->variant_count; variant++) {
    size_t point = input * sweep->variant_count + variant;
    if (sweep->points[point].outcome == POINT_OK) return point;
  }
  return NO_POINT;
}

/* The point with the baseline's values where it has any, or else `otherwise`. */
static size_t baseline_of(const struct sweep *sweep, size_t point, size_t otherwise) {
  for (const struct axis *axis = sweep->axes.items; axis < axes_end(sweep); axis++) {
    if (axis->baseline == NO_BASELINE) continue;
    point = point - axis_step(axis, point) * axis->stride + axis->baseline * axis->stride;
    otherwise = point;
  }
  return otherwise;
}

void sweep_compare(struct sweep *sweep) {
  sweep->first_ran = allocate(input_count(sweep), sizeof *sweep->first_ran);
  for (size_t input = 0; input < input_count(sweep); input++)
    sweep->first_ran[input] = first_that_ran(sweep, input);
  for (size_t point = 0; point < sweep->point_count; point++) {
    size_t first = sweep->first_ran[point / sweep->variant_count];
    sweep->points[point].values[COUNTER_SPEEDUP] =
        time_of(sweep, baseline_of(sweep, point, first)) / time_of(sweep, point);
  }
}

static double speedup_of(const struct sweep *sweep, size_t point) {
  return sweep->points[point].values[COUNTER_SPEEDUP];
}

static double geometric_mean(const struct sweep *sweep, size_t variant,
                             double (*measure)(const struct sweep *, size_t)) {
  double sum = 0;
  double count = 0;
  for (size_t input = 0; input < input_count(sweep); input++) {
    double value = measure(sweep, input * sweep->variant_count + variant);
    if (isnan(value) && sweep->first_ran[input] == NO_POINT) continue;
    sum += log(value);
    count++;
  }
  return count > 0 ? exp(sum / count) : NAN;
}

double mean_speedup(const struct sweep *sweep, size_t variant) {
  return geometric_mean(sweep, variant, speedup_of);
}

static double mean_time(const struct sweep *sweep, size_t variant) {
  return geometric_mean(sweep, variant, time_of);
}

/* Of one input's points, from `first` on; the earliest wins a tie. */
static size_t least(const struct sweep *sweep, size_t first,
                    double (*measure)(const struct sweep *, size_t)) {
  size_t best = NO_POINT;
  double best_value = INFINITY;
  for (size_t point = first; point < first + sweep->variant_count; point++) {
    double value = measure(sweep, point);
    if (!(value < best_value)) continue;
    best = point;
    best_value = value;
  }
  return best;
}

size_t fastest_point(const struct sweep *sweep, size_t input) {
  return least(sweep, input * sweep->variant_count, time_of);
}

size_t fastest_variant(const struct sweep *sweep) { return least(sweep, 0, mean_time); }
