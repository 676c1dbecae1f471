#include "sm/fetch.h"

#include "base/bits.h"
#include "base/memory.h"

#include <string.h>

static struct fetch_cache create(uint32_t bytes, uint32_t line_bytes) {
  uint32_t count = bytes / line_bytes;
  return (struct fetch_cache){allocate(count, sizeof(struct fetched_line)), count};
}

void fetch_init(struct fetch_unit *unit, const struct config *config) {
  unit->code = create(config->code.size, CODE_LINE_BYTES);
  unit->operands = create(config->constant.size, CONSTANT_LINE_BYTES);
  unit->loads = create(config->constant.size, CONSTANT_LINE_BYTES);
  unit->constants = create(config->constant.second_size, CODE_LINE_BYTES);
}

static void flush(struct fetch_cache *cache) {
  memset(cache->lines, 0, cache->line_count * sizeof *cache->lines);
}

void fetch_flush(struct fetch_unit *unit) {
  flush(&unit->code);
  flush(&unit->operands);
  flush(&unit->loads);
  flush(&unit->constants);
}

void fetch_free(struct fetch_unit *unit) {
  free(unit->code.lines);
  free(unit->operands.lines);
  free(unit->loads.lines);
  free(unit->constants.lines);
}

/* Adding the constant bank keeps the starts of the banks apart. */
static struct fetched_line *place_of(const struct fetch_cache *cache, uint32_t line) {
  return &cache->lines[(line + (line >> 10) * 5) & (cache->line_count - 1)];
}

/* A prefetcher runs ahead of straight code, so a line comes soon after the one before it. */
uint64_t fetch_code(struct fetch_unit *unit, const struct config *config, uint32_t line,
                    uint64_t cycle) {
  struct fetched_line *place = place_of(&unit->code, line);
  if (place->tag != line + 1) {
    const struct fetched_line *before = place_of(&unit->code, line - 1);
    uint64_t ready = line > 0 && before->tag == line
                         ? max_u64(cycle, before->ready + config->code.stream_interval)
                         : cycle + config->code.miss_latency;
    *place = (struct fetched_line){ready, line + 1};
  }
  return place->ready;
}

uint64_t fetch_constant(struct fetch_unit *unit, struct fetch_cache *first_level,
                        const struct config *config, uint32_t address, uint64_t cycle) {
  uint32_t line = address / CONSTANT_LINE_BYTES;
  struct fetched_line *place = place_of(first_level, line);
  if (place->tag != line + 1) {
    uint32_t outer_line = address / CODE_LINE_BYTES;
    struct fetched_line *outer = place_of(&unit->constants, outer_line);
    if (outer->tag != outer_line + 1)
      *outer = (struct fetched_line){cycle + config->constant.second_miss_latency, outer_line + 1};
    *place = (struct fetched_line){max_u64(outer->ready, cycle + config->constant.miss_latency),
                                   line + 1};
  }
  return place->ready;
}
