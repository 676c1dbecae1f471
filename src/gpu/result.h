/* What a simulation counts. Reports only read this. */
#ifndef GPU_RESULT_H
#define GPU_RESULT_H

#include "base/number_map.h"
#include "gpu/occupancy.h"
#include "sm/counters.h"

/* What can bound a kernel by its throughput. The pipes come first, in the order of enum pipe. */
enum resource {
  RESOURCE_ISSUE = PIPE_COUNT,
  RESOURCE_CONTROL, /* see sm/control.c */
  RESOURCE_L1,      /* the path that L1 and shared memory share */
  RESOURCE_CROSSBAR,
  RESOURCE_L2,
  RESOURCE_L2_LINK,
  RESOURCE_ATOMICS,
  RESOURCE_DRAM,
  RESOURCE_BLOCK_LAUNCH,
  RESOURCE_COUNT
};
extern const struct label resource_labels[RESOURCE_COUNT];

struct kernel_result {
  const struct kernel *kernel;
  uint64_t number; /* of the launch, from 1; untimed launches count too */
  uint32_t code;   /* its index among the result's */
  struct occupancy occupancy;
  uint64_t start_cycle, end_cycle; /* the launch cost comes first, then the active cycles */
  uint64_t cycles, active_cycles;
  double microseconds;
  uint64_t overlapped_cycles; /* of the active ones: those in which another kernel was active too */
  uint32_t sms_used;
  uint32_t l1_bytes; /* after the shared carve-out */
  bool used_control_bits;
  struct counters counters;
  uint64_t transfer_sectors; /* only for a whole run: the device's, in copies and fills */
  /* Share of each peak over the active cycles. For what an SM owns, of the SMs used. Write-backs
   * that outlast the kernel can take it past 1. */
  double utilization[RESOURCE_COUNT];
  /* kernel->instruction_count of them. So that memory stays bounded, only the first
   * DETAILED_LAUNCHES and each code's longest keep their own. The others point to the code's. */
  struct instruction_result *instructions;
  bool shares_instructions;
};

enum { DETAILED_LAUNCHES = 256 };

/* The timed launches of the same code. */
struct code_result {
  uint64_t launches;
  size_t longest;                          /* its index among the kernels */
  struct instruction_result *instructions; /* summed; the producers are the longest launch's */
};

/* A copy or fill, without its wait for the engine. */
struct transfer_result {
  uint64_t stream, start_cycle, end_cycle, bytes;
  enum transfer_kind kind;
};
extern const struct label transfer_labels[TRANSFER_KINDS];

struct result {
  uint64_t cycles, slowed_cycles;
  double microseconds;
  LIST(struct kernel_result) kernels;     /* the timed ones, in the input's order */
  LIST(struct code_result) codes;         /* as their first launches ended */
  LIST(struct transfer_result) transfers; /* as they ended */
  uint64_t untimed_launches;
  struct number_map code_numbers; /* finds a kernel's index among the codes, plus one */
};

/* Fills in the row of a kernel that has ended, and takes over its instructions. */
void result_finish_kernel(struct result *result, size_t index, struct kernel_result finished);

/* Sets each kernel's overlapped_cycles, once all have ended. */
void result_find_overlaps(struct result *result);

void result_free(struct result *result);

#endif
