/* A run's launches taken together: as a whole, in order of their cycles, and by name. */
#ifndef REPORT_TOTALS_H
#define REPORT_TOTALS_H

#include "report/metrics.h"

/* A whole run in the form of one kernel: its cycles, the sum of the counters, utilization averaged
 * over time, and the launch, occupancy and instructions of its longest kernel. `kernel` is NULL if
 * the run had none. */
struct kernel_result whole_run(const struct result *result);

/* The cycles in which some kernel was starting or running: a program's, without its copies. */
uint64_t kernel_cycles_of(const struct result *result);

/* The launches, most cycles first. The caller frees the array. */
const struct kernel_result **kernels_by_cycles(const struct result *result);

/* The launches that share a name. */
struct kernel_group {
  const struct kernel_result *longest;
  uint64_t launches, cycles;
  double microseconds;
  double captured_microseconds; /* of those launches that were captured on a real GPU */
  double measured_microseconds; /* the card's time for them */
};

struct kernel_group group_of_one(const struct kernel_result *kernel);

/* Most cycles first. The caller frees the array. */
struct kernel_group *kernels_by_name(const struct result *result, size_t *count);

/* The longest launch of the first group, whose verdict stands for the run's; NULL if none. */
const struct kernel_result *longest_kernel(const struct result *result);

struct transfer_total {
  uint64_t count, bytes, cycles;
};

struct transfer_total transfer_total_of(const struct result *result, enum transfer_kind kind);

#endif
