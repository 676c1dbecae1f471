/* The state of a block that is being executed, and how operations read and write it. Operations
 * compute every lane, in loops that the compiler vectorises, and keep the lanes of their mask. */
#ifndef SASS_MACHINE_H
#define SASS_MACHINE_H

#include "config/config.h"
#include "sass/code/module.h"
#include "sass/operation.h"
#include "sass/sm_memory.h"

enum { MAX_BLOCK_WARPS = 32 };
#define SIGN_BIT 0x80000000U

enum path_state { PATH_READY, PATH_YIELDED, PATH_AT_BSYNC, PATH_AT_WARPSYNC };

/* Lanes that are at one instruction while others of their warp run. */
struct path {
  uint32_t lanes, next;
  enum path_state state;
  const struct operation *wait; /* the BSYNC or WARPSYNC */
  uint32_t members;             /* a WARPSYNC's mask */
  uint64_t wake;                /* when lanes that have yielded may run again */
};

/* A try_wait on an mbarrier that has failed so far. Its result is due by `deadline`. */
struct phase_wait {
  const struct operation *op; /* NULL if there is none */
  const uint8_t *barrier;     /* which the warp tested last */
  uint32_t lanes;
  uint64_t deadline;
  bool phase;      /* that the barrier was in */
  bool has_failed; /* the wait before ran out of time */
};

/* How far a warp is with what it does together with the three others of its group. */
struct group_progress {
  uint64_t mmas, mma_groups, arrivals;
};

/* To tell that a warp has come back to an earlier state, by Brent's method: it is compared with one
 * saved state, which is renewed after twice as many comparisons each time. */
struct repetition {
  uint64_t lull, saved_hash;
  uint32_t comparisons;
  bool is_found;
};

/* A call to the driver's functions that has yet to be served. */
struct system_call {
  struct effect effect;
  const struct operation *op;
  uint32_t lanes;
  union wide_row addresses;
};

struct warp {
  uint32_t predicates[PREDICATES];
  uint32_t next;   /* instruction */
  uint32_t active; /* the lanes that run now */
  uint32_t live;   /* those that have not exited */
  uint32_t index, path_count;
  uint32_t heeds;   /* the stops that end its batch */
  size_t batch_end; /* in words of steps */
  struct machine *machine;
  struct sm_memory *memory;
  const union row *thread_index; /* x, y and z */
  struct steps steps;            /* while it runs */

  bool is_paused;       /* its next instruction is part of its last batch */
  bool can_be_woken;    /* by the mbarrier that it tested last */
  uint32_t slot;        /* on its SM */
  uint32_t results_due; /* effects that will write its registers */
  uint32_t barrier_result;
  uint64_t wake; /* it sleeps until this cycle */
  struct phase_wait phase_wait;
  struct group_progress group_progress;
  int32_t extra_registers; /* for each thread, since the launch: see setmaxnreg */

  /* For saying why it hangs. */
  const struct operation *last_jump; /* backward, if there has been one */
  const struct operation *last_barrier, *last_poll;
  uint64_t polled_address;
  uint32_t batches, batches_at_poll;
  struct repetition repetition;

  uint8_t *local; /* the lanes' stacks, interleaved in pieces of LOCAL_PIECE bytes */
  size_t local_capacity, row_capacity;
  struct warp *next_unused;
  struct path paths[LANES];
  struct system_call system_call;
  union row after_collective; /* the instruction at which each lane goes on */
  union row rows[];
};

enum { LOCAL_PIECE = 16, GRID_WORKSPACE_BYTES = 64 };

struct block_barrier {
  uint32_t arrivals, waiting_warps;
  uint32_t expected_threads; /* 0 for the whole block */
  uint32_t voters, votes;
  const struct operation *last_arrival;
};

enum warning { WARNING_CONSTANT_OVERRUN, WARNING_OVERRUN, WARNING_PRINTF, WARNING_HEAP, WARNINGS };

/* One launch. Its blocks run on several threads, which change only `warned`. */
struct execution {
  struct module *module;
  struct kernel_code *program;
  struct kernel *kernel;
  const struct config *config;
  struct execution_options options;
  uint32_t dynamic_shared_bytes;
  uint32_t warp_count;
  uint32_t shared_start, shared_end;  /* the bounds of the addresses in a block's shared memory */
  uint8_t *bank;                      /* its constant bank 0 */
  const struct operation *operations; /* NULL until it begins */
  union row *thread_indices;          /* x, y and z of each warp */
  uint64_t next_block;
  struct cluster *newest_cluster;
  uint32_t rank_bits;       /* of a shared address: none unless clusters have several blocks */
  uint64_t grid_workspace;  /* the address of what a cooperative launch gets from the driver */
  struct machine **running; /* for each SM, a list of its blocks */
  uint32_t site_count;
  struct untimed_run *untimed;
  _Atomic uint32_t warned[WARNINGS]; /* instructions from the first that deserves each to the end */
};

/* Room for one batch. */
struct track {
  struct steps steps;
  LIST(struct effect *) effects;
};

/* A warp's next batch may be made while the model still reads the one before. */
struct warp_batches {
  struct track given, next;
  struct pause pause; /* at the end of the next */
};

/* One block. */
struct machine {
  struct execution *execution;
  struct sm_memory *memory;
  struct simt_error *error;
  bool failed;
  uint32_t block_index[3];
  uint64_t index;
  uint8_t *shared;
  size_t shared_capacity;
  struct cluster *cluster; /* or NULL */
  uint32_t rank;           /* in it */
  int32_t spare_registers; /* that warps have given up, summed over one thread of each */
  uint32_t started_warps, live_warps;
  uint32_t early_warps;    /* that may be executed before the model asks, but for a barrier */
  uint32_t made_warps;     /* that have been, and so have a next batch */
  uint32_t waiting_warps;  /* at a barrier */
  uint32_t sleeping_warps; /* that an mbarrier may have to wake */
  struct warp_batches *batches;
  uint32_t batches_capacity;
  struct machine *next, **previous;    /* in its execution's list, or among the unused */
  struct warp *warps[MAX_BLOCK_WARPS]; /* NULL before a warp starts, and mostly once it has ended */
  struct block_barrier barriers[BLOCK_BARRIERS];
};

static inline void end_batch(struct warp *warp) { warp->heeds |= STOP_NOW; }
static inline uint64_t now_of(const struct warp *warp) { return warp->memory->site->now; }

/* What stops.c needs to know of the families. */
bool is_direct_jump(const struct operation *op);
bool is_yield(const struct operation *op);
bool is_mbarrier_operation(const struct operation *op);

/* ---- machine.c ---- */

/* Ends the launch with a message that names the block, the lane's thread and the instruction. The
 * kind is SIMT_NO_FAULT for what a GPU could do and we cannot. */
__attribute__((format(printf, 5, 6), cold)) void fault(struct warp *warp,
                                                       const struct operation *op, unsigned lane,
                                                       enum simt_fault kind, const char *format,
                                                       ...);
/* The report gets one warning of each kind, for the first such instruction of the code. */
__attribute__((cold)) void warn_once(const struct warp *warp, const struct operation *op,
                                     enum warning warning);
void add_warnings(const struct execution *execution);
/* ", file.cu:12", or nothing if the listing does not say. */
void source_place(const struct instruction *instruction, char *text, size_t size);

const union row *modified_source(struct warp *warp, const struct operand *operand,
                                 union row *scratch);
/* A pair of registers, or a 64-bit constant, without its modifiers. */
void read_wide(const struct warp *warp, const struct operand *operand, union wide_row *value);
void read_doubles(const struct warp *warp, const struct operand *operand, union wide_row *value);
void write_wide(struct warp *warp, const struct operation *op, const union wide_row *value,
                uint32_t mask);

/* ---- Lanes ---- */

/* A table, because older vector units cannot shift each lane by its own count. */
static inline uint32_t lane_bit(unsigned lane) {
#define FOUR_BITS(first) 1U << (first), 2U << (first), 4U << (first), 8U << (first)
  static const uint32_t bits[LANES] = {FOUR_BITS(0),  FOUR_BITS(4),  FOUR_BITS(8),  FOUR_BITS(12),
                                       FOUR_BITS(16), FOUR_BITS(20), FOUR_BITS(24), FOUR_BITS(28)};
  return bits[lane];
}

static inline bool has_lane(uint32_t mask, unsigned lane) { return mask & lane_bit(lane); }
static inline uint32_t all_if(bool condition) { return -(uint32_t)condition; }
static inline uint32_t lane_if(bool condition, unsigned lane) {
  return all_if(condition) & lane_bit(lane);
}
static inline uint32_t blend(uint32_t choose_first, uint32_t first, uint32_t second) {
  return (first & choose_first) | (second & ~choose_first);
}

static inline void fill_row(union row *row, uint32_t value) {
  FOR_EACH_LANE (lane) row->u[lane] = value;
}

static inline uint32_t lanes_equal_to(const union row *row, uint32_t value) {
  uint32_t lanes = 0;
  FOR_EACH_LANE (lane) lanes |= lane_if(row->u[lane] == value, lane);
  return lanes;
}

static inline void write_row(union row *restrict row, const union row *restrict value,
                             uint32_t mask) {
  if (mask == ALL_LANES)
    FOR_EACH_LANE (lane) row->u[lane] = value->u[lane];
  else
    FOR_EACH_LANE (lane)
      row->u[lane] = blend(all_if(has_lane(mask, lane)), value->u[lane], row->u[lane]);
}

/* ---- Operands ---- */

static inline uint32_t scalar_word(const struct operand *operand, unsigned word) {
  uint32_t value;
  memcpy(&value, operand->scalar + 4 * word, sizeof value);
  return value;
}

static inline const union row *source(struct warp *warp, const struct operation *op,
                                      unsigned number) {
  const struct operand *operand = &op->sources[number];
  if (operand->kind == OPERAND_ROW) return &warp->rows[operand->row];
  union row *scratch = &warp->memory->scratch[number];
  if (operand->kind == OPERAND_MODIFIED) return modified_source(warp, operand, scratch);
  fill_row(scratch, scalar_word(operand, 0));
  return scratch;
}

/* For operands that are the same in every lane of the mask. */
static inline uint32_t first_value(struct warp *warp, const struct operation *op, unsigned number,
                                   uint32_t mask) {
  return source(warp, op, number)->u[lowest_bit(mask)];
}

static inline void write_result(struct warp *warp, const struct operation *op,
                                const union row *value, uint32_t mask) {
  write_row(&warp->rows[op->result], value, mask | op->uniform_lanes);
}

static inline void write_scalar(struct warp *warp, const struct operation *op, uint32_t value,
                                uint32_t mask) {
  union row row;
  fill_row(&row, value);
  write_result(warp, op, &row, mask);
}

static inline uint32_t read_predicate(const struct warp *warp, struct predicate predicate) {
  return warp->predicates[predicate.index] ^ all_if(predicate.is_negated);
}

static inline uint32_t predicate_source(const struct warp *warp, const struct operation *op,
                                        unsigned number) {
  return read_predicate(warp, op->predicates[number]);
}

static inline void set_predicate(struct warp *warp, unsigned index, uint32_t value, uint32_t mask) {
  uint32_t *predicate = &warp->predicates[index];
  *predicate = index < UNIFORM_PREDICATES ? blend(mask, value, *predicate) : all_if(value & mask);
}

static inline void write_predicate(struct warp *warp, const struct operation *op, unsigned number,
                                   uint32_t value, uint32_t mask) {
  set_predicate(warp, op->result_predicates[number], value, mask);
}

/* ---- Comparisons ---- */

/* A comparison's mode is the set of relations for which it holds. */
enum { LESS = 1, EQUAL = 2, GREATER = 4, UNORDERED = 8 };
enum { COMBINE_AND, COMBINE_OR, COMBINE_XOR };

/* Joins the outcome of a comparison with its first predicate operand. */
static inline uint32_t combined(const struct warp *warp, const struct operation *op,
                                uint32_t holds) {
  uint32_t other = predicate_source(warp, op, 0);
  if (op->combination == COMBINE_AND) return holds & other;
  return op->combination == COMBINE_OR ? holds | other : holds ^ other;
}

static inline void write_predicates(struct warp *warp, const struct operation *op, uint32_t first,
                                    uint32_t second, uint32_t mask) {
  first = combined(warp, op, first);
  second = combined(warp, op, second);
  write_predicate(warp, op, 0, first, mask);
  write_predicate(warp, op, 1, second, mask);
}

/* ---- Defining operations ---- */

/* A HOT function has no one address to compare, so a plain one stands in front of it. */
#define EXECUTOR(name)                                                                             \
  executor name;                                                                                   \
  HOT static executor name##_body;                                                                 \
  void name(struct warp *warp, const struct operation *op, uint32_t mask) {                        \
    name##_body(warp, op, mask);                                                                   \
  }                                                                                                \
  HOT static void name##_body(__attribute__((unused)) struct warp *warp,                           \
                              __attribute__((unused)) const struct operation *op,                  \
                              __attribute__((unused)) uint32_t mask)

/* Defines an executor by what it makes of one lane's sources: LANEWISE(add) { return a + b; } */
#define LANE_FUNCTION(name)                                                                        \
  static inline __attribute__((always_inline)) uint32_t name(                                      \
      __attribute__((unused)) const struct operation *op, __attribute__((unused)) uint32_t a,      \
      __attribute__((unused)) uint32_t b, __attribute__((unused)) uint32_t c)
#define LANEWISE(name)                                                                             \
  LANE_FUNCTION(name##_lane);                                                                      \
  static EXECUTOR(name) {                                                                          \
    const union row *a = source(warp, op, 0), *b = source(warp, op, 1), *c = source(warp, op, 2);  \
    union row result;                                                                              \
    FOR_EACH_LANE (lane) result.u[lane] = name##_lane(op, a->u[lane], b->u[lane], c->u[lane]);     \
    write_result(warp, op, &result, mask);                                                         \
  }                                                                                                \
  LANE_FUNCTION(name##_lane)

#endif
