/* A lookup has three steps: the line's number picks a set, the set's marks pick the ways that may
 * hold it, and those ways' full numbers decide. Each set keeps its ways in order for replacement.
 */
#include "memory/cache.h"

#include "base/memory.h"
#include "memory/cache_hooks.h"

#include <string.h>

/* ---- Which set ----
 *
 * `modulo` is the textbook's remainder: a stride that shares a factor with the number of sets keeps
 * to a few of them. Real GPUs hash the address to avoid that, by functions that are not public.
 * `hashed` has their effect, in two steps around the remainder:
 *
 *     line number   |       segment       | group in segment | line in group |
 *                                                             '--- 6 bits ---'
 *     shuffle       permute the lines of a group, by a hash of all the bits above
 *     remainder     by the number of sets
 *     rotate        add a hash of the segment, which is 8 to 16 times round the sets
 *
 * Shuffling spreads short strides and rotating long ones, while consecutive lines still fill the
 * sets evenly. `xor` is a cheaper circuit: it only flips bits of the line in its group, so a long
 * stride can still keep to 64 sets. */

enum { GROUP_BITS = 6, SEGMENT_ROUNDS = 8 };

static uint64_t flip_in_group(uint64_t number) {
  return number ^ scramble(number >> GROUP_BITS) >> (64 - GROUP_BITS);
}

/* Each step can be undone, so no two lines of a group meet. */
static uint64_t shuffle_in_group(uint64_t number) {
  uint64_t group_mask = low_bits(GROUP_BITS);
  uint64_t odd_factor = scramble(number >> GROUP_BITS) >> 48 | 1;
  uint64_t line = flip_in_group(number) & group_mask;
  line ^= line >> GROUP_BITS / 2;
  line = line * odd_factor & group_mask;
  line ^= line >> GROUP_BITS / 2;
  return (number & ~group_mask) | line;
}

/* Picture the sets round a circle of 2^64, each line set_step on from the last. A product that
 * wraps is then the remainder, without the host's slow division. */
static size_t set_on_circle(const struct cache *cache, uint64_t number, uint64_t rotation) {
  uint64_t margin = bit(40); /* set_step is rounded down, which must not cost line 1 its set */
  return hash_to_range(number * cache->set_step + rotation + margin, cache->set_count);
}

size_t cache_set_of(const struct cache *cache, uint64_t number) {
  if (cache->index == INDEX_MODULO) return number % cache->set_count;
  if (cache->index == INDEX_XOR) return set_on_circle(cache, flip_in_group(number), 0);
  return set_on_circle(cache, shuffle_in_group(number), scramble(number >> cache->segment_bits));
}

/* ---- Which way ----
 *
 * Hardware compares all of a set's tags at once. So does this, on a byte of each tag's hash. */

static uint8_t mark_of(uint64_t number) { return (uint8_t)(spread(number) >> 30 | 0x80); }

/* Takes a word as fields of `width` bits, and returns the top bit of each that equals `value`. A
 * field above a true match may be named too, but the lowest is always right.
 *
 *     word, in bytes     85 c2 9e 85     looking for 85
 *     difference         00 47 1b 00     XOR makes the matches 0
 *     less 1 in each     ff 46 19 ff     only a 0 gains a top bit, by borrowing
 *     top bits gained    80 00 00 80 */
static uint64_t equal_fields(uint64_t word, unsigned width, uint64_t value) {
  uint64_t ones = UINT64_MAX / low_bits(width); /* 1 in each field */
  uint64_t difference = word ^ value * ones;
  uint64_t gained = (difference - ones) & ~difference;
  return gained & ones << (width - 1);
}

/* Packs the top bits of eight bytes into one: the product is eight shifted copies, which put bit 7
 * of byte n at bit 56 + n. */
static uint64_t pack_top_bits(uint64_t bytes) { return bytes * UINT64_C(0x0002040810204081) >> 56; }

/* A bit for the way that holds the line, and rarely for another that is in use. */
static uint64_t likely_ways(const struct cache_set *set, uint64_t number) {
  uint64_t marks[MAX_WAYS / 8];
  memcpy(marks, set->marks, sizeof marks);
  uint64_t ways = 0;
  for (unsigned i = 0; i < LENGTH(marks); i++)
    ways |= pack_top_bits(equal_fields(marks[i], 8, mark_of(number))) << 8 * i;
  return ways;
}

/* ---- Which victim ----
 *
 * A policy decides, if the cache has hooks. Plain LRU is so common that it has a short cut.
 * A set's order lists its ways in hexadecimal digits, the newest on the right. With four ways:
 *
 *     0x2031             way 1 is the newest, and way 2 the next victim
 *     0x2013             after a hit in way 3
 *     0x0132             after way 2 is replaced; digits left of these four mean nothing */

enum { WAY_BITS = 4 };

static void order_push(struct cache_set *set, uint64_t way) {
  set->order = set->order << WAY_BITS | way;
}

static void make_newest(struct cache_set *set, uint64_t way) {
  unsigned digit_end = lowest_bit(equal_fields(set->order, WAY_BITS, way)) + 1;
  uint64_t older = set->order & ~low_bits(digit_end);
  uint64_t newer = set->order & low_bits(digit_end - WAY_BITS);
  set->order = older | newer << WAY_BITS | way;
}

static uint32_t oldest_way(const struct cache *cache, const struct cache_set *set) {
  if (set->used < cache->ways) return set->used;
  return (uint32_t)(set->order >> WAY_BITS * (cache->ways - 1) & low_bits(WAY_BITS));
}

/* ---- The cache ---- */

static void divide_into_sets(struct cache *cache, uint64_t bytes) {
  cache->set_count = (uint32_t)(bytes / LINE_BYTES / cache->ways);
  cache->expected.number = 0;
  uint64_t sets = max_u32(cache->set_count, 1);
  cache->set_step = UINT64_MAX / sets;
  cache->segment_bits = max_u32(highest_bit(SEGMENT_ROUNDS * sets - 1) + 1, GROUP_BITS);
}

void cache_init(struct cache *cache, uint64_t bytes, uint32_t ways, enum set_index index) {
  *cache = (struct cache){.ways = ways, .index = index};
  divide_into_sets(cache, bytes);
  cache->sets = allocate_aligned(cache->set_count, sizeof *cache->sets);
  cache->lines = reallocate(NULL, (size_t)cache->set_count * ways, sizeof *cache->lines);
}

void cache_free(struct cache *cache) {
  cache_hooks_free(cache->hooks);
  free(cache->sets);
  free(cache->lines);
}

void cache_reset(struct cache *cache, uint64_t bytes) {
  divide_into_sets(cache, bytes);
  memset(cache->sets, 0, cache->set_count * sizeof *cache->sets);
  if (cache->hooks) cache_hooks_reset(cache);
}

static size_t known_set_of(const struct cache *cache, uint64_t number) {
  return cache->expected.number == number + 1 ? cache->expected.set : cache_set_of(cache, number);
}

enum { NO_WAY = MAX_WAYS };

static inline uint32_t way_of(const struct cache *cache, size_t index, uint64_t number) {
  FOR_EACH_BIT (way, likely_ways(&cache->sets[index], number))
    if (cache->lines[index * cache->ways + way].number == number) return way;
  return NO_WAY;
}

struct cache_line *cache_peek(const struct cache *cache, uint64_t number) {
  size_t index = known_set_of(cache, number);
  uint32_t way = way_of(cache, index, number);
  return way == NO_WAY ? NULL : &cache->lines[index * cache->ways + way];
}

HOT struct cache_line *cache_find(struct cache *cache, uint64_t number) {
  size_t index = known_set_of(cache, number);
  cache_expect(cache, number, index);
  uint32_t way = way_of(cache, index, number);
  if (way == NO_WAY) return NULL;
  if (cache->hooks)
    cache_hooks_hit(cache, index, way);
  else
    make_newest(&cache->sets[index], way);
  return &cache->lines[index * cache->ways + way];
}

HOT struct cache_line *cache_insert(struct cache *cache, uint64_t number,
                                    struct cache_line *victim) {
  size_t index = known_set_of(cache, number);
  struct cache_set *set = &cache->sets[index];
  uint32_t way = oldest_way(cache, set);
  if (!cache->hooks) {
    set->used += set->used < cache->ways;
    order_push(set, way);
  } else if (!cache_hooks_replace(cache, index, &way)) {
    if (victim) *victim = (struct cache_line){0};
    cache->hooks->outside.number = number;
    return &cache->hooks->outside;
  }
  struct cache_line *line = &cache->lines[index * cache->ways + way];
  if (victim) *victim = set->marks[way] ? *line : (struct cache_line){0};
  set->marks[way] = mark_of(number);
  *line = (struct cache_line){.number = number};
  return line;
}

void cache_age_newest(struct cache *cache, const struct cache_line *line, uint32_t places) {
  if (cache->hooks) return;
  struct cache_set *set = &cache->sets[known_set_of(cache, line->number)];
  unsigned bits = WAY_BITS * min_u32(places, set->used - 1);
  uint64_t way = set->order & low_bits(WAY_BITS);
  uint64_t newer = set->order >> WAY_BITS & low_bits(bits);
  set->order = (set->order & ~low_bits(bits + WAY_BITS)) | way << bits | newer;
}

HOT void cache_prefetch_whole_set(const struct cache *cache, uint64_t number) {
  size_t index = cache_set_of(cache, number);
  cache_prefetch_set(cache, index);
  const struct cache_line *lines = &cache->lines[index * cache->ways];
  __builtin_prefetch(lines);
  __builtin_prefetch(&lines[cache->ways / 2]);
  __builtin_prefetch(&lines[cache->ways - 1].owner);
}

HOT void cache_prefetch_line(const struct cache *cache, size_t index, uint64_t number) {
  const struct cache_set *set = &cache->sets[index];
  uint64_t ways = likely_ways(set, number);
  const struct cache_line *line =
      &cache->lines[index * cache->ways + (ways ? lowest_bit(ways) : oldest_way(cache, set))];
  __builtin_prefetch(line);
  __builtin_prefetch(&line->owner);
}
