/* One kernel from the moment that it is read to its result. */
#ifndef GPU_LAUNCH_H
#define GPU_LAUNCH_H

#include "base/crew.h"
#include "gpu/result.h"
#include "sm/sm.h"

struct launch {
  const struct config *config;
  struct kernel *kernel;
  uint32_t index; /* among the kernels */
  uint64_t command_number;
  struct occupancy occupancy;
  uint64_t first_code_line;
  bool is_cold;          /* it finds every cache empty */
  bool follows_kernel;   /* it has waited for one, and for nothing after that */
  uint64_t start;        /* NEVER while an earlier kernel of its stream runs */
  uint64_t first_active; /* after the launch cost */
  uint64_t end;          /* so far */
  bool slows_clock;
  uint64_t slowed_before; /* of the run's cycles up to its start */
  uint64_t blocks_placed, blocks_ended;
  uint64_t blocks_placed_lately, blocks_ahead; /* to tell how many to make in advance */

  LIST(struct block *) made; /* by the source and not yet placed, from made_head on */
  size_t made_head;
  bool is_all_made;
  bool is_offered;                                    /* to the block policy */
  uint64_t policy_counters[SIMT_MAX_POLICY_COUNTERS]; /* of that policy */

  struct program *programs[MAX_CREW]; /* a copy for each host thread that has run its blocks */
  struct presence *presence;          /* by SM */
};

/* Fails with SIMT_REFUSED if the GPU cannot run the kernel. */
bool launch_check(const struct config *config, const struct kernel *kernel,
                  struct occupancy *occupancy, struct simt_error *error);

/* The part of that which holds for any GPU. */
bool launch_check_clusters(const struct kernel *kernel, struct simt_error *error);

/* NULL if the GPU refuses the kernel. */
struct launch *launch_create(const struct config *config, struct kernel *kernel, uint32_t index,
                             struct simt_error *error);
void launch_destroy(struct launch *launch);

void launch_begin(struct launch *launch, uint64_t start);

/* Has the source make blocks until `count` are waiting, or there are no more. */
bool launch_make_blocks(struct launch *launch, size_t count, struct simt_error *error);

/* The thread's own copy, decoded as far as the kernel is known. */
struct program *launch_program(struct launch *launch, uint32_t thread);

/* The next block, ready to send. One must be waiting. */
struct arrival launch_take_block(struct launch *launch, uint32_t sm);

static inline bool launch_has_blocks(const struct launch *launch) {
  return !launch->is_all_made || launch->made_head < launch->made.count;
}

/* Ends it in that cycle, whatever its blocks were doing. The SMs must have dropped them. */
void launch_abandon(struct launch *launch, uint64_t cycle);

/* The cycle in which the kernel is done, or NEVER if that is not yet known. */
uint64_t launch_end(const struct launch *launch);

void launch_add_counters(const struct launch *launch, struct counters *total);
struct kernel_result launch_result(const struct launch *launch, const struct crossbar *crossbar);

/* utilization.c: fills in that part of a result which has its counters. */
void find_utilization(const struct launch *launch, const struct crossbar *crossbar,
                      struct kernel_result *result);

#endif
