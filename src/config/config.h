/* A GPU, as the model sees it. A field's path is its key in YAML; settings.c describes each. */
#ifndef CONFIG_CONFIG_H
#define CONFIG_CONFIG_H

#include "simt-sim.h"
#include "trace/instruction.h"

enum { MAX_SMS = 4096, MAX_SCHEDULERS = 8, MAX_TEXT = 256, MAX_NUMBERS = 16 };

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

struct config {
  char name[MAX_TEXT];
  uint32_t architecture;

  struct {
    uint32_t sms, clock; /* clock in MHz */
    uint32_t launch_cycles;
    double block_interval;
    uint32_t blocks_per_sm_cap;
  } gpu;

  struct {
    uint32_t warp_size, schedulers;
    char scheduler[MAX_TEXT];
    uint32_t max_warps, max_blocks, max_block_threads;
    bool control_bits;
  } sm;

  struct {
    uint32_t per_sm, per_block, per_thread;
    uint32_t unit, partitions;
    enum register_scope scope;
  } registers;

  struct {
    uint32_t per_sm, per_block, unit, reserved;
    struct numbers carve_outs;
  } shared;

  struct {
    bool no_bank_conflicts, coalesced, perfect_l1;
  } ideal;

  /* sm.scheduler and policy.*, resolved when loading ends. */
  const struct simt_policy *policy;
  int64_t policy_settings[SIMT_MAX_POLICY_SETTINGS];
};

/* Refuses combinations of settings that no GPU could have, with the reason. */
bool config_check(const struct config *config, struct simt_error *error);

#endif
