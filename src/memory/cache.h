/* The tag array of a sectored, set-associative cache, for L1 and L2 alike. It knows which lines
 * are present and which to replace; what a miss or a write does is the business of each level. */
#ifndef MEMORY_CACHE_H
#define MEMORY_CACHE_H

#include "base/line.h"
#include "config/config.h"

struct cache_line {
  uint64_t number; /* address / LINE_BYTES */
  union {
    uint64_t filled;                 /* L2: the cycle in which the `awaited` sectors arrive */
    uint16_t requests[LINE_SECTORS]; /* L1: the request that fetched each `awaited` sector */
  };
  uint32_t written; /* a bit per word stored since the line came in */
  uint8_t valid;    /* sectors that are present or on their way */
  uint8_t awaited;  /* those that may still be on their way */
  union {
    uint16_t owner; /* L1: the warp that brought the line in */
    bool is_copied; /* L2: the other half may have a copy */
  };
};

/* Kept apart from the lines, so that a lookup reads little of the host's memory. */
struct cache_set {
  _Alignas(32) uint8_t marks[MAX_WAYS]; /* a byte of each way's tag; 0 if it is empty */
  uint64_t order;                       /* the ways in use, from the newest to the next victim */
  uint32_t used;
};

struct cache_hooks;

struct cache {
  struct cache_set *sets;
  struct cache_line *lines;
  uint32_t set_count, ways;
  struct expected_line {
    uint64_t number; /* plus one */
    size_t set;
  } expected;        /* the last that was looked up or announced, which is mostly the next too */
  uint64_t set_step; /* 2^64 / set_count */
  unsigned segment_bits; /* a segment has 2^segment_bits lines */
  enum set_index index;
  struct cache_hooks *hooks; /* NULL for plain LRU: see cache_hooks.h */
};

void cache_init(struct cache *cache, uint64_t bytes, uint32_t ways, enum set_index index);
void cache_free(struct cache *cache);

/* Empties the cache, and gives it a size no larger than at first. */
void cache_reset(struct cache *cache, uint64_t bytes);

/* Counts as a use of the line. NULL if it is absent. */
struct cache_line *cache_find(struct cache *cache, uint64_t number);

/* The same, but it leaves no trace. */
struct cache_line *cache_peek(const struct cache *cache, uint64_t number);

/* Makes room for an absent line, and copies the one that it evicts to any `victim`: all zero if
 * none. A line that bypasses the cache gets a place outside it, until the next access. */
struct cache_line *cache_insert(struct cache *cache, uint64_t number, struct cache_line *victim);

/* Moves the line that was just inserted so many places toward being the victim. Only under LRU. */
void cache_age_newest(struct cache *cache, const struct cache_line *line, uint32_t places);

size_t cache_set_of(const struct cache *cache, uint64_t number);

/* Hints to the host that a line will be looked up. With few ways one hint will do. With many, name
 * first its set, and a little later the line. */
void cache_prefetch_whole_set(const struct cache *cache, uint64_t number);
/* Saves the next lookup from working out a set that the caller knows. */
static inline void cache_expect(struct cache *cache, uint64_t number, size_t set) {
  cache->expected = (struct expected_line){number + 1, set};
}
static inline void cache_prefetch_set(const struct cache *cache, size_t set) {
  __builtin_prefetch(&cache->sets[set]);
}
void cache_prefetch_line(const struct cache *cache, size_t index, uint64_t number);

#endif
