#include "memory/cache.h"

#include "base/memory.h"

#include <string.h>

static uint64_t step_for(uint32_t set_count) { return UINT64_MAX / max_u32(set_count, 1); }

/* The real index functions are not public. Like them, this puts consecutive lines in every set in
 * turn, and hashes the low bits so that no stride keeps to a few sets. The product is a remainder.
 */
static size_t set_index(const struct cache *cache, uint64_t number) {
  uint64_t shuffled = number ^ scramble(number >> 6) >> 58;
  return hash_to_range(shuffled * cache->set_step, cache->set_count);
}

void cache_init(struct cache *cache, uint64_t bytes, uint32_t ways, enum replacement replacement) {
  uint32_t set_count = (uint32_t)(bytes / LINE_BYTES / ways);
  *cache = (struct cache){.sets = allocate_aligned(set_count, sizeof *cache->sets),
                          .lines = reallocate(NULL, (size_t)set_count * ways, sizeof *cache->lines),
                          .set_count = set_count,
                          .set_step = step_for(set_count),
                          .ways = ways,
                          .replacement = replacement};
}

void cache_free(struct cache *cache) {
  free(cache->sets);
  free(cache->lines);
}

void cache_reset(struct cache *cache, uint64_t bytes) {
  cache->set_count = (uint32_t)(bytes / LINE_BYTES / cache->ways);
  cache->set_step = step_for(cache->set_count);
  memset(cache->sets, 0, cache->set_count * sizeof *cache->sets);
}

static uint8_t mark_of(uint64_t hash) { return (uint8_t)(hash >> 30 | 0x80); }

/* A bit for each of eight marks that equals `mark`, and rarely for another in use. */
static uint64_t matching_marks(const uint8_t *marks, uint8_t mark) {
  const uint64_t ones = UINT64_MAX / 0xff;
  uint64_t word;
  memcpy(&word, marks, sizeof word);
  uint64_t difference = word ^ mark * ones;
  return ((difference - ones) & ~difference & ones << 7) * UINT64_C(0x0002040810204081) >> 56;
}

static uint64_t likely_ways(const struct cache_set *set, uint64_t number) {
  uint8_t mark = mark_of(spread(number));
  return matching_marks(set->marks, mark) | matching_marks(set->marks + 8, mark) << 8;
}

static void make_newest(struct cache_set *set, uint64_t way) {
  const uint64_t ones = UINT64_MAX / 0xf;
  uint64_t difference = set->order ^ way * ones;
  unsigned place = lowest_bit((difference - ones) & ~difference & ones << 3) - 3;
  set->order = (set->order & ~UINT64_C(0xf) << place) | (set->order & (bit(place) - 1)) << 4 | way;
}

struct cache_line *cache_find(struct cache *cache, uint64_t number) {
  size_t index = set_index(cache, number);
  struct cache_set *set = &cache->sets[index];
  FOR_EACH_BIT (way, likely_ways(set, number)) {
    struct cache_line *line = &cache->lines[index * cache->ways + way];
    if (line->number != number) continue;
    if (cache->replacement == REPLACE_LRU) make_newest(set, way);
    return line;
  }
  return NULL;
}

static uint32_t choose_victim(const struct cache *cache, const struct cache_set *set,
                              uint64_t number) {
  if (cache->replacement == REPLACE_RANDOM)
    return hash_to_range(scramble(set->order ^ number), cache->ways);
  return set->order >> 4 * (cache->ways - 1) & 0xf;
}

struct cache_line *cache_insert(struct cache *cache, uint64_t number, struct cache_line *victim) {
  size_t index = set_index(cache, number);
  struct cache_set *set = &cache->sets[index];
  bool full = set->used == cache->ways;
  uint32_t way = full ? choose_victim(cache, set, number) : set->used++;
  set->order = set->order << 4 | way;
  set->marks[way] = mark_of(spread(number));
  struct cache_line *line = &cache->lines[index * cache->ways + way];
  if (victim) *victim = full ? *line : (struct cache_line){0};
  *line = (struct cache_line){.number = number};
  return line;
}

void cache_prefetch_set(const struct cache *cache, uint64_t number) {
  __builtin_prefetch(&cache->sets[set_index(cache, number)]);
}

void cache_prefetch_line(const struct cache *cache, uint64_t number) {
  size_t index = set_index(cache, number);
  const struct cache_set *set = &cache->sets[index];
  uint64_t ways = likely_ways(set, number);
  uint32_t way = set->used < cache->ways ? set->used : choose_victim(cache, set, number);
  const struct cache_line *line =
      &cache->lines[index * cache->ways + (ways ? lowest_bit(ways) : way)];
  __builtin_prefetch(line);
  __builtin_prefetch(&line->owner);
}
