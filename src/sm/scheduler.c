/* One cycle of a sub-core's scheduler: find the eligible warps, let the policy pick, and issue. */
#include "sm/sm.h"

#include <inttypes.h>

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
  uint64_t used = scheduler->wheel_used;
  uint64_t ahead = used >> entry | used << (-entry % WHEEL_CYCLES);
  return min_u64(ahead ? now + lowest_bit(ahead) : NEVER, scheduler->far_wake);
}

/* Each operand slot remembers the last register that it read from each bank, if the compiler marked
 * that for reuse. Returns whether it has this one, and notes it for the next instruction. */
static inline bool is_reused(struct scheduler *scheduler, unsigned slot, const struct op *op,
                             unsigned operand) {
  uint16_t *entry = &scheduler->reused[op->operands[operand].reuse_entry];
  uint16_t warp_and_register = (uint16_t)((slot + 1) << 8 | op->operands[operand].number);
  bool is_there = *entry == warp_and_register;
  bool is_marked = op->reuse >> operand & 1;
  scheduler->reuse_held += (unsigned)is_marked - (*entry != 0);
  *entry = is_marked ? warp_and_register : 0;
  return is_there;
}

/* Each bank gives one register a cycle. The scheduler does not see conflicts coming: reads that do
 * not fit in the instruction's window hold up whatever issues next.
 *
 *     cycle         now  +1   +2   +3   +4
 *     window        |--------------|
 *     bank 0        old  old  A    B    C      two reads too many: the next issue is at now + 3 */
static inline void read_registers(struct scheduler *scheduler, unsigned slot, const struct op *op,
                                  uint64_t now) {
  uint64_t reads[REGISTER_BANKS] = {op->bank_reads[0], op->bank_reads[1]};
  if (op->reuse | scheduler->reuse_held)
    for (unsigned operand = 0; operand < OPERAND_SLOTS; operand++) {
      bool is_saved = is_reused(scheduler, slot, op, operand);
      for (unsigned bank = 0; bank < REGISTER_BANKS; bank++)
        reads[bank] -= is_saved * op->operands[operand].reads[bank];
    }
  uint64_t reads_end = 0;
  for (unsigned bank = 0; bank < REGISTER_BANKS; bank++) {
    scheduler->bank_free[bank] = max_u64(scheduler->bank_free[bank], now) + reads[bank];
    reads_end = max_u64(reads_end, scheduler->bank_free[bank]);
  }
  uint64_t too_many = reads_end - min_u64(reads_end, now + op->read_window);
  scheduler->issue_free = now + max_u64(op->issue_interval, 1 + too_many);
}

/* For each warp of the set: counts[slot] += cycles. The host does 16 slots in one step. */
static inline void add_counts(uint32_t *counts, uint64_t warps, uint32_t cycles) {
  enum { AT_ONCE = 16 };
  static const uint32_t bits[AT_ONCE] = {0x1,    0x2,    0x4,    0x8,   0x10,  0x20,
                                         0x40,   0x80,   0x100,  0x200, 0x400, 0x800,
                                         0x1000, 0x2000, 0x4000, 0x8000};
  do {
#pragma omp simd
    for (unsigned slot = 0; slot < AT_ONCE; slot++)
      counts[slot] += (uint32_t)warps & bits[slot] ? cycles : 0;
    counts += AT_ONCE;
    warps >>= AT_ONCE;
  } while (warps);
}

/* How far a count has risen since it was last taken. */
static inline uint32_t take_count(uint32_t count, uint32_t *taken) {
  uint32_t risen = count - *taken;
  *taken = count;
  return risen;
}

/* One cycle of an SM. */
struct turn {
  struct sm *sm;
  uint64_t now;
  bool has_listeners; /* an observer, or a policy that counts or has on_issue */
};

/* Most instructions are arithmetic that needs only its pipe, with another like it next. This is all
 * that warp_issue() would do for them. Returns false, having done nothing, for any other. */
static inline bool issue_in_a_run(struct turn turn, struct scheduler *scheduler,
                                  struct resident_warp *warp, struct op *op, unsigned gate) {
  if (!op->is_in_a_run || warp->words == warp->words_end || warp->hold_from != NEVER ||
      (turn.has_listeners && turn.sm->is_observed) ||
      *warp->words % MAX_INSTRUCTIONS != warp->step.index + 1)
    return false;
  op->issues.lanes += count_bits(warp->step.mask);
  op->issues.in_runs++;
  scheduler_enter_pipe(scheduler, op, gate, turn.now);
  warp_read_step(warp);
  warp->accounted = turn.now + op->stall;
  scheduler_want_gates(scheduler, warp->slot, op + 1);
  scheduler_wake_soon(scheduler, warp->slot, turn.now + op->stall);
  return true;
}

static inline void issue(struct turn turn, struct scheduler *scheduler, unsigned slot) {
  struct sm *sm = turn.sm;
  struct resident_warp *warp = &scheduler->warps[slot];
  struct op *op = &warp->program->ops[warp->step.index];
  bool takes_second = scheduler->gates[op->gates[0]] > turn.now;
  op->issues.count++;
  op->issues.awake += turn.now - warp->accounted;
  op->issues.passed_over += take_count(scheduler->passed_over[slot], &warp->passed_over);
  op->issues.held += take_count(scheduler->held[slot], &warp->held);
  op->issues.by_second_gate += takes_second;

  scheduler->ready &= ~bit(slot);
  for (unsigned i = 0; i < 2; i++) scheduler->wanting[op->gates[i]][i] &= ~bit(slot);
  scheduler->view.last = (int)slot;
  scheduler->view.warps[slot].issued++;
  sm->last_progress = turn.now;
  if (turn.has_listeners && sm->policy->on_issue)
    sm->policy->on_issue(policy_view(sm, warp), (int)slot);
  read_registers(scheduler, slot, op, turn.now);
  unsigned gate = op->gates[takes_second];
  if (!issue_in_a_run(turn, scheduler, warp, op, gate)) warp_issue(sm, warp, op, gate);
}

/* The policy has picked no eligible warp. Returns as consult_policy() does. */
APART static bool take_refusal(struct sm *sm, struct scheduler *scheduler, int picked) {
  uint64_t eligible = scheduler->view.eligible;
  if (picked != SIMT_IDLE && picked != SIMT_WAIT)
    fail(sm_failure(sm), SIMT_BAD_INPUT,
         "policy %s picked warp %d, which is not eligible (SM %u, scheduler %u, cycle %" PRIu64
         ", eligible set 0x%" PRIx64 "); return a warp of `eligible` or SIMT_IDLE",
         sm->policy->name, picked, sm->index, scheduler->view.index, sm->now, eligible);
  add_counts(scheduler->passed_over, eligible, 1);
  if (picked == SIMT_IDLE && sm->now - sm->last_progress < IDLE_LIMIT) return true;
  scheduler->declined = eligible;
  scheduler->declined_at = sm->now;
  return false;
}

/* Returns false if the policy need not be asked again until a warp changes state. */
static inline bool consult_policy(struct turn turn, struct scheduler *scheduler,
                                  uint64_t eligible) {
  struct sm *sm = turn.sm;
  struct simt_scheduler *view = &scheduler->view;
  view->cycle = turn.now;
  view->eligible = eligible;
  if (turn.has_listeners && sm->policy->counters[0])
    view->counters = scheduler->warps[lowest_bit(eligible)].program->counters.policy;
  int picked = sm->policy->pick(view);
  if (turn.has_listeners && sm->is_observed) observe_contenders(sm, scheduler, eligible, picked);
  if ((unsigned)picked >= SIMT_MAX_WARPS || !(eligible >> picked & 1))
    return take_refusal(sm, scheduler, picked);
  add_counts(scheduler->passed_over, eligible & ~bit((unsigned)picked), 1);
  issue(turn, scheduler, (unsigned)picked);
  return true;
}

/* The warps that find both their gates shut. */
static uint64_t shut_out(struct scheduler *scheduler, uint64_t now) {
  uint64_t first = 0;
  uint64_t second = 0;
  uint64_t still_shut = 0;
  /* Mostly one gate is shut or none, and it is quicker to look at one than to tell which. */
  uint64_t gates = scheduler->maybe_shut;
  do {
    unsigned gate = lowest_bit(gates | bit(GATE_NONE));
    uint64_t all_if_shut = -(uint64_t)(scheduler->gates[gate] > now);
    first |= scheduler->wanting[gate][0] & all_if_shut;
    second |= scheduler->wanting[gate][1] & all_if_shut;
    still_shut |= (uint64_t)(scheduler->gates[gate] > now + 1) << gate;
  } while (gates &= gates - 1);
  scheduler->maybe_shut = still_shut;
  return first & second;
}

/* When the first of these gates opens that a warp is awake for. */
static uint64_t next_opening(const struct scheduler *scheduler, uint64_t gates, uint64_t now) {
  uint64_t next = NEVER;
  FOR_EACH_BIT (gate, scheduler->ready ? gates : 0) {
    uint64_t waiting =
        (scheduler->wanting[gate][0] | scheduler->wanting[gate][1]) & scheduler->ready;
    next = min_u64(next, waiting && scheduler->gates[gate] > now ? scheduler->gates[gate] : NEVER);
  }
  return next;
}

static inline void step(struct turn turn, struct scheduler *scheduler, uint64_t *next_step) {
  struct sm *sm = turn.sm;
  uint64_t now = turn.now;
  bool is_observed = turn.has_listeners && sm->is_observed;
  wake_warps(scheduler, now);
  if (is_observed) observe_gap(sm, scheduler);
  if (scheduler->declined) {
    add_counts(scheduler->passed_over, scheduler->declined,
               (uint32_t)(now - scheduler->declined_at - 1));
    scheduler->declined = 0;
  }
  *next_step = NEVER;

  uint64_t maybe_shut = scheduler->maybe_shut;
  uint64_t eligible = scheduler->ready & ~shut_out(scheduler, now);
  if (eligible && now < scheduler->issue_free) {
    add_counts(scheduler->held, eligible, 1);
    if (is_observed) observe_contenders(sm, scheduler, eligible, SIMT_IDLE);
  } else if (eligible && !consult_policy(turn, scheduler, eligible)) {
    eligible = 0;
  }
  uint64_t next = scheduler->ready & eligible ? now + 1
                                              : min_u64(next_opening(scheduler, maybe_shut, now),
                                                        next_wake(scheduler, now));
  *next_step = min_u64(*next_step, next);
}

static inline uint64_t run(struct turn turn, uint64_t until) {
  enum { USUAL_SCHEDULERS = 4 }; /* those that an SM lacks have no next step */
  struct sm *sm = turn.sm;
  uint32_t count = sm->config->sm.schedulers;
  for (;;) {
    uint64_t due = 0, next = NEVER;
    for (uint32_t i = 0; i < USUAL_SCHEDULERS; i++)
      due |= (uint64_t)(sm->next_step[i] == turn.now) << i;
    for (uint32_t i = USUAL_SCHEDULERS; i < count; i++)
      due |= (uint64_t)(sm->next_step[i] == turn.now) << i;
    FOR_EACH_BIT (i, due) step(turn, &sm->schedulers[i], &sm->next_step[i]);
    for (uint32_t i = 0; i < USUAL_SCHEDULERS; i++) next = min_u64(next, sm->next_step[i]);
    for (uint32_t i = USUAL_SCHEDULERS; i < count; i++) next = min_u64(next, sm->next_step[i]);
    uint64_t other = min_u64(sm->next_alarm, l1_next_release(&sm->l1));
    if (next >= min_u64(other, until) || sm->failure) return min_u64(next, other);
    sm->now = turn.now = next;
  }
}

/* The compiler makes two loops, and the usual one tests for no listeners. */
HOT uint64_t schedulers_run(struct sm *sm, uint64_t until) {
  if (sm->is_observed || sm->policy->on_issue || sm->policy->counters[0])
    return run((struct turn){sm, sm->now, .has_listeners = true}, until);
  return run((struct turn){sm, sm->now, .has_listeners = false}, until);
}
