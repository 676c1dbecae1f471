/* One kernel file of an Accel-Sim trace, read block by block. */
#ifndef TRACE_ACCELSIM_KERNEL_H
#define TRACE_ACCELSIM_KERNEL_H

#include "trace/accelsim/accelsim.h"

enum { PATTERN_BYTES = LINE_PADDING, MASK_DIGITS = 8, NO_PATTERN = 0 };

enum line_role {
  ROLE_PLAIN,
  ROLE_ACCESS,   /* addresses follow the pattern */
  ROLE_COPY,     /* likewise, and the line may come twice */
  ROLE_CONSTANT, /* a load whose address was not recorded */
  ROLE_IGNORED
};

typedef uint64_t pattern_piece __attribute__((vector_size(16)));

/* The part of a line that is the same whenever an instruction runs: all but the mask, and what
 * comes from the addresses or values on. Most lines are recognised, not parsed. */
struct pattern {
  pattern_piece start[PATTERN_BYTES / sizeof(pattern_piece)];    /* the first bytes of `text` */
  pattern_piece compared[PATTERN_BYTES / sizeof(pattern_piece)]; /* which of them must match */
  char *text;
  uint32_t length, mask_at;
  uint32_t successor; /* the pattern that came next last time */
  uint32_t same_pc;   /* another with this hash of its PC */
  uint32_t instruction;
  enum line_role role;
  enum space space;
  bool unknown; /* the opcode is */
  uint64_t count;
};

struct trace_kernel {
  struct kernel kernel;
  struct lines *lines; /* NULL after the last block */
  bool has_source_lines;
  uint64_t shared_base, local_base;
  uint64_t blocks_read;
  LIST(struct instruction) instructions;

  int leading_fields;            /* before the source line or PC; -1 until the first instruction */
  LIST(struct pattern) patterns; /* the first matches nothing */
  LIST(uint32_t) first_by_pc;
  struct steps steps; /* of the block being read */
};

/* kernel.c. Opening reads the header and takes over `lines`, even when it fails. */
struct trace_kernel *trace_kernel_open(struct lines *lines, struct simt_error *error);
void trace_kernel_destroy(struct trace_kernel *trace);

/* warp.c. Appends the steps of the next `count` instruction lines. */
bool read_warp(struct trace_kernel *trace, uint64_t count, struct simt_error *error);

/* decode.c. Adds the pattern and the instruction of a line that no pattern matches. `line` points
 * past the leading fields and ends with '\n'. */
bool decode_line(struct trace_kernel *trace, const char *line, struct simt_error *error);

#define reject_line(trace, error, ...)                                                             \
  fail_at(error, (trace)->lines->name, (trace)->lines->number, __VA_ARGS__)

static inline const char *skip_field(const char *text) {
  while ((unsigned char)*text > ' ') text++;
  return skip_space(text);
}

#endif
