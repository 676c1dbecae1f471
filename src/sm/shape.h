/* What a memory instruction asks of the load/store unit: its lines, and its passes through the
 * pipeline. These also count the access. */
#ifndef SM_SHAPE_H
#define SM_SHAPE_H

#include "memory/coalescer.h"
#include "sm/program.h"

struct shape {
  unsigned lines, passes;
};

/* A global or local access. `lines` has room for MAX_LINE_ACCESSES. */
struct shape shape_of_lines(struct program *program, struct op *op, const struct step *step,
                            uint64_t local_base, struct line_access *lines);

unsigned shape_of_shared(struct program *program, struct op *op, const struct step *step);

#endif
