/* What the SMs count. */
#ifndef SM_COUNTERS_H
#define SM_COUNTERS_H

#include "config/config.h"
#include "memory/request.h"
#include "trace/trace.h"

/* Every resident warp is in exactly one of these states in each cycle. */
enum stall {
  STALL_SELECTED,
  STALL_NOT_SELECTED,
  STALL_WAIT,
  STALL_LONG_SCOREBOARD,
  STALL_SHORT_SCOREBOARD,
  STALL_MATH_PIPE_THROTTLE,
  STALL_MIO_THROTTLE,
  STALL_LG_THROTTLE,
  STALL_BARRIER,
  STALL_MEMBAR,
  STALL_SLEEPING,
  STALL_BRANCH_RESOLVING,
  STALL_NO_INSTRUCTION,
  STALL_IMC_MISS,
  STALL_DISPATCH,
  STALL_DRAIN,
  STALL_GMMA,
  STALL_COUNT
};

struct counters {
  uint64_t warp_instructions, thread_instructions, blocks;
  uint64_t resident_warp_cycles;
  uint64_t sm_active_cycles; /* summed over SMs: cycles with a block of the kernel on it */
  uint64_t slowed_cycles;    /* at gpu.tensor_clock */
  uint64_t stalls[STALL_COUNT];
  uint64_t shuffles;
  uint64_t operations[ARITHMETIC_CLASSES]; /* active lanes, times their passes through the pipe */
  struct {
    uint64_t load_requests, load_sectors, load_hits, load_bytes;
    uint64_t store_requests, store_sectors, store_bytes;
    uint64_t atomic_requests, atomic_sectors;
    uint64_t local_requests, local_load_sectors, local_load_hits, local_store_sectors;
    uint64_t wavefronts; /* of the data stage, shared memory's included */
    struct prefetch_counters prefetch;
  } l1;
  struct {
    uint64_t requests, wavefronts, conflicts; /* conflicts: wavefronts beyond the fewest possible */
    uint64_t same_word;                       /* of those: atomics' lanes taking turns at a word */
  } shared;
  struct {
    uint64_t requests, addresses; /* loads such as LDC, not constant operands */
  } constant;
  struct {
    uint64_t turns;
  } control;
  struct {
    uint64_t passes;
  } warpgroup;
  struct {
    uint64_t copies, load_bytes, store_bytes;
  } tma;
  struct {
    uint64_t bytes;
  } cluster;
  struct {
    uint64_t bytes_32, bytes_64, bytes_128; /* on GPUs that coalesce into transactions */
  } transactions;
  struct {
    uint64_t requests, read_sectors, read_hits, merged_sectors, write_sectors, atomic_sectors,
        link_sectors;
    struct prefetch_counters prefetch;
  } l2;
  struct {
    uint64_t read_sectors, write_sectors;
    uint64_t row_hits, row_misses, queue_cycles; /* with a scheduler */
  } dram;
  uint64_t policy[MAX_POLICY_COUNTERS]; /* see config/chosen.h */
};

void counters_add(struct counters *total, const struct counters *part);

struct l2;
/* Adds what L2 and DRAM have counted for themselves. */
void counters_add_memory(struct counters *total, const struct l2 *l2);

/* Names every counter but the policies', by its dotted path in the JSON report. */
struct counter_info {
  const char *key, *help;
  size_t offset; /* of a uint64_t in struct counters */
};
extern const struct counter_info counter_table[];
extern const size_t counter_count;

struct label {
  const char *name, *help;
};
extern const struct label stall_labels[STALL_COUNT]; /* Nsight Compute's names */

#define NO_INSTRUCTION UINT32_MAX

struct instruction_result {
  uint64_t stalls[STALL_COUNT]; /* while it was a warp's next; STALL_SELECTED counts executions */
  uint64_t sectors, wavefronts; /* global or local sectors; shared-memory wavefronts */
  uint32_t producer;            /* the one it spent most cycles waiting for, or NO_INSTRUCTION */
};

#endif
