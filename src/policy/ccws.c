/* Cache-conscious scheduling (Rogers et al., MICRO 2012). Each warp remembers the lines that it
 * brought into L1 and lost. Missing on one again raises its score, which then falls by one a cycle.
 * Scores are stacked from the highest, and warps pushed past the cutoff may not issue loads. */
#include "simt-sim.h"

enum { THROTTLE, BASE_SCORE, VICTIM_TAGS };
enum { LOST_LOCALITY };
enum { MAX_VICTIM_TAGS = 256 };

struct state {
  uint64_t now; /* of the last issue: scores stand still while the scheduler waits */
  uint64_t issued, lost;
  uint64_t raised_until[SIMT_MAX_WARPS];
  uint32_t victims[SIMT_MAX_WARPS][MAX_VICTIM_TAGS]; /* hashed and direct-mapped; 0 is empty */
};

static uint32_t tag_of(const struct simt_scheduler *scheduler, int warp, uint64_t line) {
  /* With the warp's age in it, a tag does not match for the slot's next warp. */
  return (uint32_t)(simt_mix(line + scheduler->warps[warp].age) >> 32) | 1U << 31;
}

static uint32_t *victim_entry(const struct simt_scheduler *scheduler, int warp, uint32_t tag) {
  struct state *state = scheduler->state;
  return &state->victims[warp][tag % (uint32_t)scheduler->settings[VICTIM_TAGS]];
}

static uint64_t cutoff(const struct simt_scheduler *scheduler, uint64_t warps) {
  return (uint64_t)(__builtin_popcountll(warps) * scheduler->settings[BASE_SCORE]);
}

static void on_start(const struct simt_scheduler *scheduler, int warp) {
  struct state *state = scheduler->state;
  state->raised_until[warp] = 0;
}

static void on_eviction(const struct simt_scheduler *scheduler, int warp, uint64_t line) {
  uint32_t tag = tag_of(scheduler, warp, line);
  *victim_entry(scheduler, warp, tag) = tag;
}

static void on_miss(const struct simt_scheduler *scheduler, int warp, uint64_t line) {
  struct state *state = scheduler->state;
  uint32_t tag = tag_of(scheduler, warp, line);
  uint32_t *victim = victim_entry(scheduler, warp, tag);
  if (*victim != tag) return;
  *victim = 0;
  scheduler->counters[LOST_LOCALITY]++;
  uint64_t scale = (uint64_t)scheduler->settings[THROTTLE] * cutoff(scheduler, scheduler->resident);
  state->raised_until[warp] = scheduler->cycle + ++state->lost * scale / (state->issued + 1);
}

/* The warps that fall below the cutoff. Among equal scores the oldest go first. */
static uint64_t may_load(const struct simt_scheduler *scheduler) {
  const struct state *state = scheduler->state;
  uint64_t base = (uint64_t)scheduler->settings[BASE_SCORE];
  uint64_t left = scheduler->resident & ~scheduler->at_barrier;
  uint64_t limit = cutoff(scheduler, left);
  for (uint64_t stacked = 0; left && stacked < limit;) {
    int highest = simt_oldest(scheduler, left);
    uint64_t score = base;
    SIMT_FOR_EACH_WARP (warp, left) {
      if (state->raised_until[warp] <= state->now + score) continue;
      score = state->raised_until[warp] - state->now;
      highest = (int)warp;
    }
    if (score == base && stacked == 0) return UINT64_MAX;
    stacked += score;
    left &= ~simt_only(highest);
  }
  return ~left;
}

static int pick(const struct simt_scheduler *scheduler) {
  struct state *state = scheduler->state;
  int warp = simt_greedy_then_oldest(scheduler, scheduler->eligible);
  if (simt_contains(scheduler->next_is_load, warp)) {
    uint64_t allowed = scheduler->eligible & (~scheduler->next_is_load | may_load(scheduler));
    if (!allowed) return SIMT_WAIT;
    warp = simt_greedy_then_oldest(scheduler, allowed);
  }
  state->issued++;
  state->now = scheduler->cycle;
  return warp;
}

const struct simt_policy ccws_policy = {
    .version = SIMT_POLICY_VERSION,
    .name = "ccws",
    .help = "Cache-conscious: holds back other warps' loads while a warp loses its lines from L1",
    .state_size = sizeof(struct state),
    .settings = {{"throttle", "How strongly lost lines raise a score", 8, 0, 1000},
                 {"base_score", "Score of a warp that loses nothing", 100, 1, 10000},
                 {"victim_tags", "Lost lines that a warp remembers", 128, 1, MAX_VICTIM_TAGS}},
    .counters = {"lost_locality"},
    .pick = pick,
    .on_start = on_start,
    .on_miss = on_miss,
    .on_eviction = on_eviction,
};
