#include "policy/block_policy.h"

/* Modern GPUs (Gilman et al., 2020): the SM with the most room, taking equals in turn. */
static uint32_t spread_out(const struct sm_choice *choice) {
  uint16_t most = 0;
  for (uint32_t sm = 0; sm < choice->sms; sm++)
    most = choice->room[sm] > most ? choice->room[sm] : most;
  if (most == 0) return NO_SM;
  uint32_t sm = choice->last;
  do sm = sm + 1 == choice->sms ? 0 : sm + 1;
  while (choice->room[sm] != most);
  return sm;
}

static uint32_t fill_first(const struct sm_choice *choice) {
  for (uint32_t sm = 0; sm < choice->sms; sm++)
    if (choice->room[sm]) return sm;
  return NO_SM;
}

/* The third, refill_when_empty, spreads too: the dispatcher shows it no room on an SM from when a
 * block ends there until the last has. */
block_policy_function *const block_policies[BLOCK_POLICY_COUNT] = {
    [BLOCKS_SPREAD] = spread_out,
    [BLOCKS_FILL_FIRST] = fill_first,
    [BLOCKS_REFILL_WHEN_EMPTY] = spread_out,
};
