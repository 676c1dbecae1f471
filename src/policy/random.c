/* The choice is a hash of the seed, the scheduler and the cycle, so a run can be repeated. */
#include "simt-sim.h"

enum { SEED };

static int pick(const struct simt_scheduler *scheduler) {
  uint64_t place = (uint64_t)scheduler->sm << 32 | scheduler->index;
  uint64_t stream = simt_mix(simt_mix((uint64_t)scheduler->settings[SEED]) + place);
  uint64_t left = scheduler->eligible;
  uint64_t skipped = simt_mix(stream + scheduler->cycle) % (uint64_t)__builtin_popcountll(left);
  for (; skipped > 0; skipped--) left &= left - 1;
  return __builtin_ctzll(left);
}

const struct simt_policy random_policy = {
    .version = SIMT_POLICY_VERSION,
    .name = "random",
    .help = "Any ready warp, with equal chance",
    .settings = {{"seed", "The same seed gives the same run", 1, 0, INT64_MAX}},
    .pick = pick,
};
