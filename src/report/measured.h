/* How launches that were captured on a real GPU compare with it. */
#ifndef REPORT_MEASURED_H
#define REPORT_MEASURED_H

#include "gpu/result.h"

#include <stdio.h>

/* A sum over launches, which starts as zeros. */
struct comparison {
  uint64_t timed;             /* launches that have the card's time */
  double measured, simulated; /* their microseconds */
  double absolute_errors;
  uint64_t matching, differing; /* launches, by their results */
  uint64_t first_differing;     /* its number */
};

struct comparison comparison_of(const struct kernel_result *kernels, size_t count);

static inline bool has_comparison(const struct comparison *comparison) {
  return comparison->timed || comparison->matching || comparison->differing;
}

/* Of the total time: 0.05 if the simulation takes 5% longer. Some launch must be timed. */
static inline double time_error(const struct comparison *comparison) {
  return comparison->simulated / comparison->measured - 1;
}

/* The rows of the text report; none if nothing was captured. */
void print_comparison(FILE *out, const struct comparison *comparison);

#endif
