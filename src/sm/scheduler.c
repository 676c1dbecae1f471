/* One cycle of a sub-core's scheduler: find the eligible warps, let the policy pick, and issue. */
#include "sm/sm.h"

#include <inttypes.h>

/* A policy that idles this long, with nothing else happening on the SM, is no longer asked. */
enum { IDLE_LIMIT = 200000 };

static void wake_warps(struct scheduler *scheduler, uint64_t now) {
  unsigned entry = now % WHEEL_CYCLES;
  scheduler->ready |= scheduler->wheel[entry];
  scheduler->wheel[entry] = 0;
  scheduler->wheel_used &= ~bit(entry);
  if (now < scheduler->far_wake) return;
  scheduler->far_wake = NEVER;
  FOR_EACH_BIT (slot, scheduler->far) {
    uint64_t wake = scheduler->warps[slot].accounted;
    if (wake > now) {
      scheduler->far_wake = min_u64(scheduler->far_wake, wake);
    } else {
      scheduler->ready |= bit(slot);
      scheduler->far &= ~bit(slot);
    }
  }
}

static uint64_t next_wake(const struct scheduler *scheduler, uint64_t now) {
  unsigned entry = now % WHEEL_CYCLES;
  uint64_t ahead = scheduler->wheel_used >> entry | scheduler->wheel_used
                                                        << (-entry % WHEEL_CYCLES);
  return min_u64(ahead ? now + lowest_bit(ahead) : NEVER, scheduler->far_wake);
}

/* Each bank gives one register a cycle, unless the reuse cache has it. The scheduler does not see
 * conflicts coming: reads that do not fit in their window hold up whatever issues next. */
static void read_registers(const struct sm *sm, struct scheduler *scheduler, unsigned slot,
                           const struct op *op) {
  uint64_t reads[REGISTER_BANKS] = {0};
  for (unsigned i = 0; i < OPERAND_SLOTS; i++) {
    const struct operand *operand = &op->operands[i];
    uint16_t name = (uint16_t)((slot + 1) << 8 | operand->number);
    bool is_read = scheduler->reused[operand->reuse_entry] != name;
    scheduler->reused[operand->reuse_entry] = op->reuse >> i & 1 ? name : 0;
    for (unsigned bank = 0; bank < REGISTER_BANKS; bank++)
      reads[bank] += is_read * operand->reads[bank];
  }
  for (unsigned bank = 0; bank < REGISTER_BANKS; bank++) {
    uint64_t free = max_u64(scheduler->bank_free[bank], sm->now) + reads[bank];
    scheduler->bank_free[bank] = free;
    uint64_t window = max_u64(sm->config->sm.register_read_window, op->interval);
    if (free > sm->now + window)
      scheduler->issue_free = max_u64(scheduler->issue_free, free - window + 1);
  }
}

static void issue(struct sm *sm, struct scheduler *scheduler, unsigned slot) {
  struct warp *warp = &scheduler->warps[slot];
  struct op *op = &warp->program->ops[warp->step.index];
  struct contender *contender = &scheduler->contenders[slot];
  uint64_t passed_over = contender->passed_over - 1; /* it was counted for this cycle too */
  uint64_t *stalls = op->result.stalls;
  stalls[STALL_SELECTED]++;
  stalls[STALL_NOT_SELECTED] += passed_over;
  stalls[STALL_DISPATCH] += contender->held;
  stalls[op->throttle] += sm->now - warp->accounted - passed_over - contender->held;

  scheduler->ready &= ~bit(slot);
  scheduler->issue_free = sm->now + sm->config->sm.issue_interval;
  scheduler->view.last = (int)slot;
  scheduler->view.warps[slot].issued++;
  sm->last_progress = sm->now;
  if (sm->policy->on_issue) sm->policy->on_issue(policy_view(sm, warp), (int)slot);
  if (op->reads_banks) read_registers(sm, scheduler, slot, op);
  warp_issue(sm, warp, op, op->gates[scheduler->gates[op->gates[0]] > sm->now]);
}

/* Returns the cycle in which to ask again, should nothing else happen first. */
static uint64_t consult_policy(struct sm *sm, struct scheduler *scheduler, uint64_t eligible) {
  struct simt_scheduler *view = &scheduler->view;
  view->cycle = sm->now;
  view->eligible = eligible;
  view->counters = scheduler->warps[lowest_bit(eligible)].program->counters.policy;
  int picked = sm->policy->pick(view);
  if (sm->is_observed) observe_contenders(sm, scheduler, eligible, picked);
  if (picked >= 0 && picked < SIMT_MAX_WARPS && eligible >> picked & 1) {
    issue(sm, scheduler, (unsigned)picked);
    return scheduler->ready ? sm->now + 1 : NEVER;
  }
  if (picked != SIMT_IDLE && picked != SIMT_WAIT)
    fail(sm_failure(sm), SIMT_BAD_INPUT,
         "policy %s picked warp %d, which is not eligible (SM %u, scheduler %u, cycle %" PRIu64
         ", eligible set 0x%" PRIx64 "); return a warp of `eligible` or SIMT_IDLE",
         sm->policy->name, picked, sm->index, view->index, sm->now, eligible);
  if (picked == SIMT_IDLE && sm->now - sm->last_progress < IDLE_LIMIT) return sm->now + 1;
  scheduler->declined = eligible;
  scheduler->declined_at = sm->now;
  return NEVER;
}

void scheduler_step(struct sm *sm, struct scheduler *scheduler) {
  uint64_t now = sm->now;
  wake_warps(scheduler, now);
  FOR_EACH_BIT (slot, scheduler->declined)
    scheduler->contenders[slot].passed_over += (uint32_t)(now - scheduler->declined_at - 1);
  if (sm->is_observed) observe_gap(sm, scheduler);
  scheduler->declined = 0;

  bool is_held = now < scheduler->issue_free;
  uint64_t eligible = 0;
  uint64_t next = NEVER;
  FOR_EACH_BIT (slot, scheduler->ready) {
    struct contender *contender = &scheduler->contenders[slot];
    uint64_t opens =
        min_u64(scheduler->gates[contender->gates[0]], scheduler->gates[contender->gates[1]]);
    bool is_open = opens <= now;
    eligible |= (uint64_t)is_open << slot;
    *(is_held ? &contender->held : &contender->passed_over) += is_open;
    next = min_u64(next, is_open ? NEVER : opens);
  }

  sm->next_step[scheduler->view.index] = NEVER;
  if (eligible && !is_held) {
    next = min_u64(next, consult_policy(sm, scheduler, eligible));
  } else if (eligible) {
    if (sm->is_observed) observe_contenders(sm, scheduler, eligible, SIMT_IDLE);
    next = now + 1;
  }
  scheduler_wake(sm, scheduler, min_u64(next, next_wake(scheduler, now)));
}
