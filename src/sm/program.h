/* A kernel decoded for one GPU, with the counts that its warps add to. SMs that run on different
 * host threads have different copies, which are summed at the end.
 *
 * Control bits and the register scoreboard answer the same question, so both are decoded to
 * "signals": an instruction waits for some, and holds others until its result is written or its
 * sources are read. With control bits a signal is a dependence counter; without, half a register.
 */
#ifndef SM_PROGRAM_H
#define SM_PROGRAM_H

#include "memory/crossbar.h"
#include "sm/counters.h"

/* What an instruction must enter in order to issue: a pipe, or one of these. */
enum {
  GATE_GLOBAL_QUEUE = PIPE_COUNT,
  GATE_SHARED_QUEUE,
  GATE_CONTROL_QUEUE,
  GATE_NONE,
  GATE_COUNT
};
enum { FIRST_QUEUE = GATE_GLOBAL_QUEUE, QUEUE_COUNT = GATE_NONE - FIRST_QUEUE };

enum { REGISTER_BANKS = 2, NO_REUSE_ENTRY = OPERAND_SLOTS * REGISTER_BANKS };
enum { COPY_GROUPS = 8 };

struct banked_operand {
  uint8_t number;      /* of the register */
  uint8_t reuse_entry; /* slot * REGISTER_BANKS + bank, or NO_REUSE_ENTRY */
  uint8_t reads[REGISTER_BANKS];
};

/* How long one instruction has waited for another. */
struct blame {
  uint32_t producer;
  uint32_t link; /* in a program: the op's next blame, plus one. When summing: the op */
  uint64_t cycles;
};

struct blames {
  LIST(struct blame) list;
};

/* What every issue counts, side by side. tally.c turns these into stalls and the pipes' cycles. */
struct issue_tally {
  uint64_t count;
  uint64_t awake;             /* cycles from its warp's waking to the issue, */
  uint64_t passed_over, held; /* of which so many were not_selected and dispatch_stall */
  uint64_t lanes;             /* that were active */
  uint64_t by_second_gate;
  uint64_t in_runs; /* after these, the next op waited for its stall count and nothing else */
};

struct op {
  _Alignas(64) uint32_t pc;
  enum op_class class : 8;
  enum stall throttle : 8;    /* the state of a warp that finds its gates shut */
  enum stall result_wait : 8; /* and of one that waits for its result */
  enum space space : 8;
  uint8_t gates[2]; /* either will do */
  uint8_t stall;    /* cycles before the warp's next issue */
  uint8_t reuse;
  uint8_t wait_count, write_count, read_count; /* signals, listed in this order */
  bool has_constant, is_load, may_redirect, is_asynchronous;
  bool is_in_a_run; /* it needs only its pipe, and the next in the code needs only its gates */
  uint8_t bank_reads[REGISTER_BANKS];
  uint32_t read_window; /* cycles that those have; no limit if there are none */
  uint32_t first_signal;
  uint32_t interval; /* cycles in the pipe's input, or in its scheduler's memory queue */
  uint32_t issue_interval;
  uint32_t backlog; /* cycles of work that may queue in front of the pipe */
  uint32_t latency;
  uint32_t constant_address;
  struct banked_operand operands[OPERAND_SLOTS];
  uint8_t width, matrices, wait_limit;
  uint8_t wait_counter; /* of a DEPBAR, or the one that a bulk commit holds */
  enum bulk_kind bulk_kind : 8;
  bool skips_l1, is_float, arrives_only, merges_lanes, tries_once, follows_copies, empties_l1,
      uses_texture_unit;

  struct blame blame; /* the latest */
  _Alignas(64) struct issue_tally issues;
  struct instruction_result result;
};

struct program {
  const struct config *config;
  const struct kernel *kernel;
  struct program *const *copies; /* of the launch, this one among them, by host thread */
  uint32_t kernel_index;
  uint64_t first_code_line; /* where its code lies in the GPU's memory */
  bool uses_control_bits;
  struct op *ops;
  uint32_t op_count, op_capacity;
  LIST(uint16_t) signals;
  uint32_t signal_count;                  /* that a warp needs */
  uint16_t signal_of[2 * REGISTER_COUNT]; /* plus one; numbered as they are met */
  bool has_copies;
  uint16_t first_copy_signal; /* one for each group of asynchronous copies in flight */
  bool has_mmas, has_bulk_groups;
  uint16_t first_mma_signal, first_bulk_signal; /* the same for Hopper's groups */
  uint8_t bulk_counters;                        /* a bit for each that bulk commits hold */

  struct remembered_shape *shapes;

  _Alignas(64) struct counters counters; /* but for those that the ops' results add up to */
  struct traffic traffic;
  struct blames blames;
  uint64_t requests_in_flight; /* a reply may come to another copy: only their sum counts */
  uint64_t last_reply;
};

struct program *program_create(const struct config *config, const struct kernel *kernel,
                               uint32_t kernel_index);
void program_destroy(struct program *program);

/* Decodes the instructions that the kernel has gained. This may move the ops. */
void program_update(struct program *program);

/* warpgroup.c: finishes an op that IS_ASYNCHRONOUS. */
void asynchronous_decode(struct program *program, const struct instruction *instruction,
                         struct op *op);

/* Adds what the program has counted so far. */
void program_add_counters(const struct program *program, struct counters *total);

/* How long its instructions have held a pipe's input. */
uint64_t program_pipe_cycles(const struct program *program, unsigned pipe);

/* Adds the ops' results to `totals`, and their blames to `blames`. */
void program_add_results(const struct program *program, struct instruction_result *totals,
                         struct blames *blames);

/* Names the producer that each instruction waited for most, and frees `blames`. */
void blames_settle(struct blames *blames, struct instruction_result *totals);

/* Moves that producer's tally to op->blame. */
void program_switch_blame(struct program *program, struct op *op, uint32_t producer);

static inline void program_blame(struct program *program, struct op *op, uint32_t producer,
                                 uint64_t cycles) {
  if (op->blame.producer != producer) program_switch_blame(program, op, producer);
  op->blame.cycles += cycles;
}

#endif
