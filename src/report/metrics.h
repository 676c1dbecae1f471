/* Every number of a report as one flat list, so that text, JSON and CSV cannot disagree. */
#ifndef REPORT_METRICS_H
#define REPORT_METRICS_H

#include "gpu/result.h"

struct metric {
  char key[96]; /* its dotted path in a kernel's JSON: "cycles", "l1.hit_rate", "policy.NAME" */
  double value;
  bool is_count; /* a whole number */
};

/* The keys and their order are always the same, but for the policy's counters, which come last. */
struct metrics {
  LIST(struct metric) list; /* free(list.items) releases it */
};

struct metrics metrics_of(const struct config *config, const struct kernel_result *kernel);

/* A whole run in the form of one kernel: its cycles, the sum of the counters, utilization averaged
 * over time, and the launch, occupancy and instructions of its longest kernel. `kernel` is NULL if
 * the run had none. */
struct kernel_result whole_run(const struct result *result);

/* NULL if the run had no kernel. Its verdict stands for the run's. */
const struct kernel_result *longest_kernel(const struct result *result);

/* 0 if the whole is. */
static inline double ratio(uint64_t part, uint64_t whole) {
  return whole ? (double)part / (double)whole : 0;
}

#endif
