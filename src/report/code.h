/* A kernel's results by instruction and by line of CUDA source. */
#ifndef REPORT_CODE_H
#define REPORT_CODE_H

#include "gpu/result.h"

struct source_line {
  const char *file;
  uint32_t line;
  struct instruction_result total; /* of its instructions, without a producer */
};

struct source_lines {
  LIST(struct source_line) list; /* free(list.items) releases it */
};

/* In order of file and line; none if the input has no line information. */
struct source_lines source_lines_of(const struct kernel_result *kernel);

/* Warp-cycles in every state but STALL_SELECTED. */
uint64_t stalled_cycles(const uint64_t stalls[STALL_COUNT]);

/* The longest of those states. */
enum stall main_stall(const uint64_t stalls[STALL_COUNT]);

/* Whether any warp came to the instruction. */
bool was_reached(const struct instruction_result *instruction);

#endif
