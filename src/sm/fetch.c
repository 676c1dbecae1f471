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
  unit->far_code = create(config->code.far_size, FAR_CODE_LINE_BYTES);
  unit->operands = create(config->constant.size, CONSTANT_LINE_BYTES);
  unit->loads = create(config->constant.size, CONSTANT_LINE_BYTES);
  unit->constants = create(config->constant.second_size, CODE_LINE_BYTES);
}

static void flush(struct fetch_cache *cache) {
  memset(cache->lines, 0, cache->line_count * sizeof *cache->lines);
}

void fetch_begin_launch(struct fetch_unit *unit, bool is_cold) {
  if (is_cold) {
    flush(&unit->code);
    flush(&unit->far_code);
  }
  flush(&unit->operands);
  flush(&unit->loads);
  flush(&unit->constants);
}

void fetch_free(struct fetch_unit *unit) {
  free(unit->code.lines);
  free(unit->far_code.lines);
  free(unit->operands.lines);
  free(unit->loads.lines);
  free(unit->constants.lines);
}

/* Adding the constant bank keeps the starts of the banks apart. */
static struct fetched_line *place_of(const struct fetch_cache *cache, uint64_t line) {
  return &cache->lines[(line + (line >> 10) * 5) & (cache->line_count - 1)];
}

/* Returns when the line is there, if a miss takes until `arrival`. */
static uint64_t look_up(struct fetch_cache *cache, uint64_t line, uint64_t arrival) {
  struct fetched_line *place = place_of(cache, line);
  if (place->tag != line + 1) *place = (struct fetched_line){arrival, line + 1};
  return place->ready;
}

/* A prefetcher runs ahead of the lines in use, so one that is a little further on comes soon. */
static uint64_t code_arrival(const struct fetch_unit *unit, const struct config *config,
                             uint64_t first_line, uint32_t line, uint64_t cycle) {
  for (uint32_t back = 1; back <= min_u32(config->code.lines_ahead, line); back++) {
    const struct fetched_line *before = place_of(&unit->code, first_line + line - back);
    if (before->tag == first_line + line - back + 1)
      return max_u64(cycle, before->ready + (uint64_t)back * config->code.stream_interval);
  }
  bool is_close = line > 0 && config->code.prefetched;
  return cycle + (is_close ? config->code.prefetched_latency : config->code.miss_latency);
}

uint64_t fetch_code(struct fetch_unit *unit, const struct config *config, uint64_t first_line,
                    uint32_t line, uint64_t cycle) {
  uint64_t number = first_line + line;
  struct fetched_line *place = place_of(&unit->code, number);
  if (place->tag == number + 1) return place->ready;
  uint64_t ready = code_arrival(unit, config, first_line, line, cycle);
  if (unit->far_code.line_count && line >= config->code.prefetched / CODE_LINE_BYTES)
    ready =
        max_u64(ready, look_up(&unit->far_code, number / (FAR_CODE_LINE_BYTES / CODE_LINE_BYTES),
                               cycle + config->code.far_latency));
  *place = (struct fetched_line){ready, number + 1};
  return ready;
}

uint64_t fetch_constant(struct fetch_unit *unit, struct fetch_cache *first_level,
                        const struct config *config, uint32_t address, uint64_t cycle) {
  uint32_t line = address / CONSTANT_LINE_BYTES;
  struct fetched_line *place = place_of(first_level, line);
  if (place->tag != line + 1) {
    uint64_t outer = look_up(&unit->constants, address / CODE_LINE_BYTES,
                             cycle + config->constant.second_miss_latency);
    *place = (struct fetched_line){max_u64(outer, cycle + config->constant.miss_latency), line + 1};
  }
  return place->ready;
}
