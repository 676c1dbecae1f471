/* The L2 slices, each in front of one DRAM channel.
 *
 * With two partitions, an SM always asks a slice of its own. That slice keeps a copy, and goes
 * over the link if the line's home is its twin in the other. Twins are numbered 2n and 2n + 1, and
 * share nothing with other slices: threads may serve different pairs at the same time. */
#ifndef MEMORY_L2_H
#define MEMORY_L2_H

#include "base/memory.h"
#include "memory/cache.h"
#include "memory/dram.h"
#include "memory/place.h"
#include "memory/request.h"

struct slice {
  _Alignas(64) struct cache cache;
  struct port input, data, link;
  LIST(uint64_t) partial_lines; /* lately written in part, from partial_head on */
  size_t partial_head;
  uint64_t last_updated_line;
  uint32_t last_updated_words;
  uint64_t write_taken; /* when DRAM takes the write-back that the present request caused */

  struct dram_channel channel;
};

struct l2_hooks;

struct l2 {
  const struct config *config;
  struct slice *slices;
  struct l2_hooks *hooks; /* NULL unless a policy or a trace needs them: see l2_hooks.h */
  uint64_t input_ticks, tag_ticks, sector_ticks, link_ticks, atomic_ticks, update_ticks;
};

void l2_init(struct l2 *l2, const struct config *config);
/* Takes its times from a config that differs from the present one only in its clock. */
void l2_set_clock(struct l2 *l2, const struct config *config);
void l2_free(struct l2 *l2);

/* The requests for a pair of slices must come in order of time. */
void l2_serve(struct l2 *l2, struct request *const *requests, size_t count);

/* Reads sectors into the near slice for a prefetcher: no reply follows. */
void l2_read_ahead(struct l2 *l2, struct request *request);

/* The slice that the request's SM asks. */
static inline struct slice *l2_near_slice(const struct l2 *l2, const struct request *request) {
  uint32_t half = l2->config->l2.partitions - 1;
  return &l2->slices[(request->slice & ~half) | (request->sm & half)];
}

/* Drops every line, without writing any back. */
void l2_empty(struct l2 *l2);

/* A copy from the host leaves its last bytes in L2, and takes no time. */
void l2_copy_in(struct l2 *l2, uint64_t address, uint64_t bytes);

#endif
