/* The letters and colours that the terminal and the page share. */
#ifndef VIEW_SYMBOLS_H
#define VIEW_SYMBOLS_H

#include "gpu/observer.h"

struct symbol {
  char letter;
  uint32_t colour; /* 0xRRGGBB, light enough for black text */
  const char *meaning;
};

/* A stall has a small letter, and an issue the capital of its instruction's class. */
extern const struct symbol state_symbols[STALL_COUNT];
extern const struct symbol issue_symbols[OP_CLASS_COUNT];

/* A narrow pipe takes a warp in equal parts, one a cycle. */
struct lane_parts {
  uint32_t count;  /* 2 for halves, 4 for quarters; otherwise 1 */
  uint32_t active; /* a bit for each part with an active lane */
};

struct lane_parts lane_parts_of(const struct warp_span *issue,
                                const struct instruction *instruction, uint32_t warp_size);

#endif
