/* A static instruction: all that the timing model knows of it, whichever source it came from. */
#ifndef TRACE_INSTRUCTION_H
#define TRACE_INSTRUCTION_H

#include <stdbool.h>
#include <stdint.h>

enum { INSTRUCTION_BYTES = 16, BLOCK_BARRIERS = 16 };

enum op_class {
  /* Arithmetic. Each has a pipe, lanes and a latency in the GPU's settings. */
  OP_FP32,
  OP_INT,  /* adds, logic, shifts, moves, every comparison and selection, votes */
  OP_IMUL, /* integer multiplies and dot products, IMAD.MOV included */
  OP_FP16,
  OP_FP64,
  OP_SFU, /* transcendentals, conversions, bit counts */
  OP_TENSOR,
  OP_UNIFORM,
  OP_BRANCH, /* also calls, returns and EXIT */

  /* Through the load/store unit. */
  OP_LOAD,
  OP_STORE,
  OP_ATOMIC,
  OP_REDUCTION,  /* an atomic that returns nothing */
  OP_ASYNC_COPY, /* global to shared; its addresses are the global ones */
  OP_SHUFFLE,
  OP_SPECIAL, /* special registers, and warp-wide matches and reductions */

  OP_BARRIER,
  OP_CONVERGE,    /* BSYNC, WARPSYNC: lanes wait for each other */
  OP_COPY_COMMIT, /* LDGDEPBAR */
  OP_WAIT_COUNT,  /* DEPBAR */
  OP_FENCE,

  /* Hopper's asynchronous instructions. */
  OP_WARPGROUP_MMA,
  OP_WARPGROUP_WAIT, /* for groups of those */
  OP_WARPGROUP_SYNC, /* of its four warps: WARPGROUP.ARRIVE, and WARPGROUP.WAIT */
  OP_BULK_COPY,      /* by the copy engine: see bulk.h */
  OP_BULK_COMMIT,    /* UTMACMDFLUSH ends a group of those, for a DEPBAR */

  OP_NOP,
  OP_CLASS_COUNT
};
enum { ARITHMETIC_CLASSES = OP_BRANCH + 1 }; /* the settings have a row for each */

enum class_property {
  TAKES_PIPE = 1,       /* an arithmetic one */
  TAKES_QUEUE = 2,      /* to the load/store unit or the control unit */
  HAS_ADDRESSES = 4,    /* of memory, for each lane */
  KEEPS_TO_WARP = 8,    /* it changes only registers, so it may issue just after a barrier */
  MAY_REDIRECT = 16,    /* the next instruction need not be the one after it */
  IS_ASYNCHRONOUS = 32, /* it starts work that is awaited in groups, or waits for such */
};

static inline bool class_has(enum op_class class, enum class_property property) {
  static const uint8_t properties[OP_CLASS_COUNT] = {
      [OP_FP32] = TAKES_PIPE | KEEPS_TO_WARP,
      [OP_INT] = TAKES_PIPE | KEEPS_TO_WARP,
      [OP_IMUL] = TAKES_PIPE | KEEPS_TO_WARP,
      [OP_FP16] = TAKES_PIPE | KEEPS_TO_WARP,
      [OP_FP64] = TAKES_PIPE | KEEPS_TO_WARP,
      [OP_SFU] = TAKES_PIPE | KEEPS_TO_WARP,
      [OP_TENSOR] = TAKES_PIPE | KEEPS_TO_WARP,
      [OP_UNIFORM] = TAKES_PIPE | KEEPS_TO_WARP,
      [OP_BRANCH] = TAKES_PIPE | MAY_REDIRECT,
      [OP_CONVERGE] = TAKES_PIPE | MAY_REDIRECT,
      [OP_LOAD] = TAKES_QUEUE | HAS_ADDRESSES,
      [OP_STORE] = TAKES_QUEUE | HAS_ADDRESSES,
      [OP_ATOMIC] = TAKES_QUEUE | HAS_ADDRESSES,
      [OP_REDUCTION] = TAKES_QUEUE | HAS_ADDRESSES,
      [OP_ASYNC_COPY] = TAKES_QUEUE | HAS_ADDRESSES,
      [OP_SHUFFLE] = TAKES_QUEUE,
      [OP_SPECIAL] = TAKES_QUEUE,
      [OP_BARRIER] = TAKES_QUEUE,
      [OP_FENCE] = TAKES_QUEUE,
      [OP_WAIT_COUNT] = IS_ASYNCHRONOUS,
      [OP_WARPGROUP_MMA] = IS_ASYNCHRONOUS,
      [OP_WARPGROUP_WAIT] = IS_ASYNCHRONOUS,
      [OP_WARPGROUP_SYNC] = IS_ASYNCHRONOUS,
      [OP_BULK_COPY] = IS_ASYNCHRONOUS,
      [OP_BULK_COMMIT] = IS_ASYNCHRONOUS,
  };
  return properties[class] & property;
}

enum space { SPACE_GLOBAL, SPACE_SHARED, SPACE_LOCAL, SPACE_CONSTANT, SPACE_GENERIC };

enum bulk_kind { BULK_LOAD, BULK_STORE, BULK_REDUCTION, BULK_PREFETCH };
enum { WARPS_IN_GROUP = 4 };

/* One numbering for every kind of register. The constant ones (RZ, URZ, PT) are never listed. */
enum {
  FIRST_UNIFORM_REGISTER = 256,
  FIRST_PREDICATE = 320,
  FIRST_UNIFORM_PREDICATE = 328,
  REGISTER_COUNT = 336
};

struct register_range {
  uint16_t first;
  uint8_t count; /* 0: this entry is unused */
};

enum { MAX_DESTINATIONS = 3, MAX_SOURCES = 8, OPERAND_SLOTS = 3 };
enum { DEPENDENCE_COUNTERS = 6, NO_COUNTER = 7 };

/* The compiler's schedule, encoded in each instruction from Volta on. */
struct control_bits {
  uint8_t stall;
  bool yield;
  uint8_t write_counter, read_counter; /* or NO_COUNTER */
  uint8_t wait_mask;
  uint8_t reuse; /* a bit per operand slot */
};

struct instruction {
  enum op_class class;
  enum space space;
  uint8_t width;        /* bytes at each address; 16 for LDSM and STSM, whose addresses name rows */
  uint8_t matrices;     /* LDSM, STSM: 1, 2 or 4. Only the first 8 lanes for each give an address */
  uint8_t passes;       /* turns in its pipe: 1, but 2 for IMAD.WIDE or an m16n8k16 half MMA */
  uint8_t per_pass;     /* an MMA smaller than a pass: how many fill one; else 0 */
  bool has_narrow_sums; /* an MMA that sums in FP16 or integers */
  bool multiplies_doubles; /* DMMA */
  bool converts_wide;      /* a conversion from or to a 64-bit type */
  bool skips_l1; /* .cg, .STRONG.GPU, .STRONG.SYS, .BYPASS; a fence that reaches past the SM */
  bool differs_by_lane;   /* a special register such as the thread index */
  bool is_indirect;       /* a branch whose target is in a register */
  bool arrives_only;      /* BAR.ARV, WARPGROUP.ARRIVE */
  bool is_float;          /* an atomic or reduction on floating-point values */
  bool follows_copies;    /* ARRIVES: an atomic that waits for the warp's asynchronous copies */
  bool uses_texture_unit; /* textures and surfaces */
  bool finds_texels;      /* from real coordinates, and may filter them */
  bool empties_l1;        /* CCTL.IVALL */
  bool merges_lanes;      /* ATOMS.POPC.INC: lanes on one word are counted, and take one turn */
  bool tries_once;        /* ATOMS.CAST.SPIN: one lane tries in each bank, and the others fail */
  bool ends_group;        /* a warp-group MMA that is the last of its group */
  uint8_t operand_wavefronts; /* of shared memory, that a warp-group MMA reads for its four warps */
  enum bulk_kind bulk_kind : 8;
  uint8_t wait_counter, wait_limit; /* DEPBAR: until that counter is at most the limit. Further
                                       counters that it lists are in control.wait_mask */

  struct register_range destinations[MAX_DESTINATIONS];
  /* The first three are operand slots A, B and C as encoded (for memory: the address, then the
   * data), unused where that operand is no register. The guard and other predicates follow. */
  struct register_range sources[MAX_SOURCES];
  bool has_constant;         /* an operand c[bank][offset], other than LDC's */
  uint32_t constant_address; /* bank * 65536 + offset */
  struct control_bits control;

  uint32_t pc;             /* byte offset in the kernel's code; a text trace uses 16 * index */
  uint32_t line;           /* in the kernel's `file` */
  uint32_t source_line;    /* in `source_file`; 0 if unknown */
  const char *source_file; /* the CUDA source, or NULL */
  const char *text;
};

/* Whether it returns the old value or not. */
static inline bool is_atomic_class(enum op_class class) {
  return class == OP_ATOMIC || class == OP_REDUCTION;
}

#endif
