/* Which L2 slice an address belongs to. */
#ifndef MEMORY_PLACE_H
#define MEMORY_PLACE_H

#include "config/config.h"

/* A line's home slice, and its number among the lines of that slice and its twin. */
struct place {
  uint64_t line;
  uint16_t slice;
};
struct place place_of_line(const struct config *config, uint64_t line);

#endif
