/* The L2 slices, each in front of one DRAM channel.
 *
 * With two partitions, an SM always asks a slice of its own. That slice keeps a copy, and goes
 * over the link if the line's home is its twin in the other. Twins are numbered 2n and 2n + 1, and
 * share nothing with other slices: threads may serve different pairs at the same time. */
#ifndef MEMORY_L2_H
#define MEMORY_L2_H

#include "memory/cache.h"
#include "memory/dram.h"
#include "memory/request.h"

struct slice {
  _Alignas(64) struct cache cache;
  struct port data, link, atomic_unit;
  uint64_t last_atomic_line;
  uint32_t last_atomic_words;

  struct dram_channel channel;
};

struct l2 {
  const struct config *config;
  struct slice *slices;
  uint64_t tag_ticks, sector_ticks, link_ticks, atomic_ticks, float_atomic_ticks;
};

void l2_init(struct l2 *l2, const struct config *config);
void l2_free(struct l2 *l2);

uint16_t l2_home_slice(const struct config *config, uint64_t line);

/* The requests for a pair of slices must come in order of time. */
void l2_serve(struct l2 *l2, struct request *const *requests, size_t count);

/* A copy from the host leaves its last bytes in L2, and takes no time. */
void l2_copy_in(struct l2 *l2, uint64_t address, uint64_t bytes);

#endif
