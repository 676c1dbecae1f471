/* The instruction caches against arithmetic. */
#include "sm/fetch.h"
#include "support/support.h"

enum { START = 200, STEP = 10, JUMP = 50, FAR = 700, PREFETCHED_LINES = 64 };

static const struct config config = {.code = {.size = 32 * CODE_LINE_BYTES,
                                              .miss_latency = START,
                                              .stream_interval = STEP,
                                              .lines_ahead = 3,
                                              .prefetched = PREFETCHED_LINES * CODE_LINE_BYTES,
                                              .prefetched_latency = JUMP,
                                              .far_size = 8 * FAR_CODE_LINE_BYTES,
                                              .far_latency = FAR}};

/* How long a warp takes over the lines [first, end), `stride` apart, if it needs each at once. */
static uint64_t walk(struct fetch_unit *unit, uint64_t cycle, uint32_t first, uint32_t end,
                     uint32_t stride) {
  uint64_t now = cycle;
  for (uint32_t line = first; line < end; line += stride)
    now = max_u64(now, fetch_code(unit, &config, 0, line, now));
  return now - cycle;
}

static uint64_t walk_cold(uint32_t first, uint32_t end, uint32_t stride) {
  struct fetch_unit unit;
  fetch_init(&unit, &config);
  uint64_t cycles = walk(&unit, 0, first, end, stride);
  fetch_free(&unit);
  return cycles;
}

START_TEST(the_prefetcher_covers_short_jumps_and_not_long_ones) {
  ck_assert_uint_eq(walk_cold(0, 21, 1), START + 20 * STEP);
  ck_assert_uint_eq(walk_cold(0, 22, 3), START + 21 * STEP);
  ck_assert_uint_eq(walk_cold(0, 21, 4), START + 5 * JUMP);
}

START_TEST(code_past_the_prefetched_part_comes_a_kilobyte_at_a_time) {
  ck_assert_uint_eq(walk_cold(PREFETCHED_LINES, PREFETCHED_LINES + 24, 1), 3 * (FAR + 7 * STEP));
}

START_TEST(code_stays_for_the_next_launch_unless_that_is_cold) {
  struct fetch_unit unit;
  fetch_init(&unit, &config);
  uint64_t first = walk(&unit, 0, 0, 20, 1);
  fetch_begin_launch(&unit, false);
  ck_assert_uint_eq(walk(&unit, 1000, 0, 20, 1), 0);
  fetch_begin_launch(&unit, true);
  ck_assert_uint_eq(walk(&unit, 2000, 0, 20, 1), first);
  fetch_free(&unit);
}

TEST_MAIN("fetch", the_prefetcher_covers_short_jumps_and_not_long_ones,
          code_past_the_prefetched_part_comes_a_kilobyte_at_a_time,
          code_stays_for_the_next_launch_unless_that_is_cold)
