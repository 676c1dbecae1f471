/* What clock readings on an H100 show: warps that compete for a pipe all advance at nearly the same
 * rate, where a fixed priority would starve some. */
#include "simt-sim.h"

struct state {
  uint64_t last_issue[SIMT_MAX_WARPS];
};

static void on_start(const struct simt_scheduler *scheduler, int warp) {
  ((struct state *)scheduler->state)->last_issue[warp] = scheduler->cycle;
}

static int pick(const struct simt_scheduler *scheduler) {
  struct state *state = scheduler->state;
  int picked = scheduler->last;
  if (!simt_contains(scheduler->eligible, picked)) {
    uint64_t least = UINT64_MAX;
    SIMT_FOR_EACH_WARP (warp, scheduler->eligible) {
      uint64_t key = state->last_issue[warp] * SIMT_MAX_WARPS + warp;
      if (key < least) least = key;
    }
    picked = (int)(least % SIMT_MAX_WARPS);
  }
  state->last_issue[picked] = scheduler->cycle;
  return picked;
}

const struct simt_policy gtw_policy = {
    .version = SIMT_POLICY_VERSION,
    .name = "gtw",
    .help =
        "Greedy-then-waiting: the same warp until it stalls, then the one that issued longest ago",
    .state_size = sizeof(struct state),
    .pick = pick,
    .on_start = on_start,
};
