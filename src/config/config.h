/* A GPU, as the model sees it. A field's path is its key in YAML; settings.c describes each. */
#ifndef CONFIG_CONFIG_H
#define CONFIG_CONFIG_H

#include "policy/registry.h"
#include "simt-sim.h"
#include "trace/instruction.h"

enum { MAX_SMS = 4096, MAX_SCHEDULERS = SIMT_MAX_SCHEDULERS, MAX_TEXT = 256, MAX_NUMBERS = 16 };
enum { MAX_WAYS = 16, MAX_QUEUE_DEPTH = 64, MAX_TAG_BANKS = 16, MAX_WINDOW = 1024 };
enum { MAX_DRAM_BANKS = 64, MAX_DRAM_BUSES = 8, MAX_CLUSTERS = 256 };

struct numbers {
  uint32_t count, items[MAX_NUMBERS];
};

/* The execution pipes of a scheduler. A GPU uses those that its classes name. */
enum pipe {
  PIPE_FMA,
  PIPE_FMA_LITE,
  PIPE_ALU,
  PIPE_FP16,
  PIPE_FP64,
  PIPE_SFU,
  PIPE_TENSOR,
  PIPE_UNIFORM,
  PIPE_BRANCH,
  PIPE_COUNT
};
extern const char *const pipe_names[PIPE_COUNT + 1];

enum register_scope { REGISTERS_PER_WARP, REGISTERS_PER_BLOCK };
enum coalescing { COALESCE_SECTORS, COALESCE_SEGMENTS, COALESCE_IN_ORDER };
enum set_index { INDEX_HASHED, INDEX_XOR, INDEX_MODULO };
enum carve_out_rule { CARVE_ROOMY, CARVE_SMALLEST, CARVE_LARGEST };
enum store_policy { STORES_ALLOCATE, STORES_EVICT };

/* What spends the board's energy. */
enum energy_unit {
  ENERGY_IDLE,
  ENERGY_SM,
  ENERGY_ISSUE,
  ENERGY_FP32,
  ENERGY_INT,
  ENERGY_FP16,
  ENERGY_FP64,
  ENERGY_SFU,
  ENERGY_TENSOR,
  ENERGY_SHARED,
  ENERGY_L1,
  ENERGY_CROSSBAR,
  ENERGY_L2,
  ENERGY_L2_LINK,
  ENERGY_DRAM,
  ENERGY_UNITS
};

struct op_timing {
  uint32_t pipes; /* a bit for each that can take it */
  double lanes;
  uint32_t latency, queue;
};

enum { MAX_POLICY_COUNTERS = DECISION_COUNT * SIMT_MAX_POLICY_COUNTERS };

/* The policy for one decision. */
struct chosen_policy {
  const struct simt_policy *policy; /* NULL for none */
  int64_t settings[SIMT_MAX_POLICY_SETTINGS];
  /* The first decision on the same level with this policy. The two share counters and SM state. */
  enum decision leader;
};

/* Where its counters start among those of all policies. */
static inline size_t first_counter(const struct chosen_policy *chosen) {
  return (size_t)chosen->leader * SIMT_MAX_POLICY_COUNTERS;
}

struct config {
  char name[MAX_TEXT];
  uint32_t architecture;

  struct {
    uint32_t sms, clock, tensor_clock; /* clocks are in MHz */
    bool reclocked;
    uint32_t launch_cycles, graph_launch_cycles, dependent_launch_cycles, profiled_launch_cycles;
    double block_interval;
    uint32_t block_turnaround;
    char block_policy[MAX_TEXT];
    uint32_t blocks_per_sm_cap;
    uint32_t timer_step; /* ns */
    uint32_t watchdog;   /* ms */
  } gpu;

  struct {
    uint32_t warp_size, schedulers;
    char scheduler[MAX_TEXT];
    uint32_t issue_interval, wide_issue_interval, double_mma_interval;
    uint32_t max_warps, max_blocks, max_block_threads, barriers;
    bool rotates_first_warp;
    bool control_bits;
    uint32_t register_read_window;
    uint32_t shared_pipes;
    bool converts_in_fp64;
    double narrow_mma_speedup;
    double warp_interval;
    uint32_t exit_latency, indirect_latency, convergence_latency;
    uint32_t barrier_latency, barrier_delay, barrier_wavefronts;
    uint32_t mbarrier_timeout, wake_latency;
  } sm;

  struct op_timing ops[ARITHMETIC_CLASSES];

  struct {
    uint32_t per_sm, per_block, per_thread;
    uint32_t unit, partitions;
    enum register_scope scope;
  } registers;

  struct {
    uint32_t size, miss_latency, stream_interval, lines_ahead, prefetched, prefetched_latency,
        far_size, far_latency, jump_cycles;
    double jump_interval;
  } code;

  struct {
    uint32_t size, latency, miss_latency, second_size, second_miss_latency;
  } constant;

  struct {
    uint32_t queue, interval, latency, replay_cycles;
  } control;

  struct {
    enum coalescing coalescing;
    uint32_t global_queue, shared_queue, front_depth;
    uint32_t operand_cycles, scheduler_wavefront_cycles;
    double wavefront_cycles;
    uint32_t read_latency, shuffle_latency, fence_latency, fence_interval;
  } lsu;

  struct {
    double interval;
    uint32_t latency, filter_latency, turn_latency;
  } texture;

  struct {
    uint32_t per_sm, per_block, unit, reserved;
    struct numbers carve_outs;
    enum carve_out_rule carve_out_rule;
    uint32_t banks, latency;
  } shared;

  struct {
    uint32_t clock;
    double pass_cycles;
    uint32_t least_interval, latency, queue, sync_latency, wavefront_interval;
  } warpgroup;

  struct {
    double width;
    uint32_t read_latency, latency, map_latency, commit_latency, max_requests;
  } tma;

  struct {
    struct numbers gpcs;
    double width;
    uint32_t latency, access_latency, max_blocks;
  } cluster;

  struct {
    uint32_t size, reserved, ways;
    enum set_index index;
    char replacement[MAX_TEXT], prefetcher[MAX_TEXT];
    enum store_policy stores;
    uint32_t fetch_size, tag_banks, width, latency;
    double fill_cycles;
    uint32_t max_reads, max_writes, write_buffer, write_hold, write_sharing;
  } l1;

  struct {
    double request_width, reply_width;
    uint32_t clusters;
    double cluster_reply_width;
    uint32_t merge_cycles, most_merged;
  } crossbar;

  struct {
    uint32_t size, slices, partitions, ways;
    enum set_index index;
    char replacement[MAX_TEXT], prefetcher[MAX_TEXT];
    uint32_t interleave, group, rounds, partial_lines, copy_age, link_queue, copy_headers;
    uint32_t clock, latency, sector_latency, link_latency;
    double input_width, slice_width, link_width;
    double atomic_interval, update_latency;
  } l2;

  struct {
    uint64_t size;
    uint32_t clock;
    double bandwidth; /* GB/s */
    double efficiency, turnaround, activate_interval, write_recovery;
    uint32_t buses, banks, row_hold, row_cycle, refresh_interval, refresh_cycles, write_delay;
    uint32_t latency, fetch_size;
    char scheduler[MAX_TEXT];
    uint32_t queue, row_size;
    double t_rcd, t_rp, t_turn; /* ns */
  } dram;

  struct {
    double bandwidth, pageable_bandwidth; /* GB/s */
    uint32_t latency;                     /* ns */
  } host;

  struct {
    double costs[ENERGY_UNITS]; /* the idle board's watts, and picojoules for the others' events */
    double limit;               /* W */
  } energy;

  struct {
    bool no_bank_conflicts, coalesced, perfect_l1;
  } ideal;

  /* The policies that the settings name, with policy.*, resolved when loading ends. */
  struct chosen_policy chosen[DECISION_COUNT];
};

/* Refuses combinations of settings that no GPU could have, with the reason. */
bool config_check(const struct config *config, struct simt_error *error);

#endif
