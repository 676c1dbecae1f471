/* The small read-only caches for code and constants. Each is direct-mapped, and a miss costs a
 * fixed time: their traffic is too little to matter to L2. */
#ifndef SM_FETCH_H
#define SM_FETCH_H

#include "config/config.h"

struct fetched_line {
  uint64_t ready;
  uint64_t tag; /* the line's number plus one; 0 if empty */
};

struct fetch_cache {
  struct fetched_line *lines;
  uint32_t line_count; /* a power of two */
};

enum { CODE_LINE_BYTES = 128, FAR_CODE_LINE_BYTES = 1024, CONSTANT_LINE_BYTES = 64 };

struct fetch_unit {
  struct fetch_cache code;
  struct fetch_cache far_code;        /* behind it, for what a launch has not prefetched */
  struct fetch_cache operands, loads; /* for c[bank][offset], and for LDC */
  struct fetch_cache constants;       /* behind those two */
};

void fetch_init(struct fetch_unit *unit, const struct config *config);
/* A launch brings new constants, but code stays from one to the next unless it starts cold. */
void fetch_begin_launch(struct fetch_unit *unit, bool is_cold);
void fetch_free(struct fetch_unit *unit);

/* Each returns the cycle from which the line can be used, if asked for at `cycle`. */
uint64_t fetch_code(struct fetch_unit *unit, const struct config *config, uint64_t first_line,
                    uint32_t line, uint64_t cycle);
uint64_t fetch_constant(struct fetch_unit *unit, struct fetch_cache *first_level,
                        const struct config *config, uint32_t address, uint64_t cycle);

#endif
