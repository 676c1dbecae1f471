/* What bounds a kernel, in plain words. This is read off one run's counters; --explain tests it. */
#ifndef REPORT_VERDICT_H
#define REPORT_VERDICT_H

#include "gpu/result.h"

struct verdict {
  const char *bound; /* a constant of at most 20 characters: "DRAM bandwidth", "memory latency" */
  char text[640];    /* the evidence and what to try, in a few sentences on one line */
};

struct verdict verdict_of(const struct config *config, const struct kernel_result *kernel);

/* The grid leaves SMs, or much of their room, empty, and no busy unit would hold more warps back.
 */
bool lacks_warps(const struct config *config, const struct kernel_result *kernel);

#endif
