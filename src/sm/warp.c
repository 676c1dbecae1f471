/* A warp's way from one issue to the next. Each cycle of it is charged to one state, and to the
 * instruction that is waiting. */
#include "sm/sm.h"

static inline void charge(struct sm *sm, struct resident_warp *warp, uint64_t until,
                          enum stall state, uint32_t producer) {
  if (until <= warp->accounted) return;
  struct op *op = &warp->program->ops[warp->step.index];
  op->result.stalls[state] += until - warp->accounted;
  if (producer != NO_INSTRUCTION)
    program_blame(warp->program, op, producer, until - warp->accounted);
  if (sm->is_observed)
    observe_span(sm, warp,
                 (struct warp_span){.until = until, .state = state, .producer = producer});
  warp->accounted = until;
}

static inline void charge_signal(struct sm *sm, struct resident_warp *warp,
                                 const struct signal *signal) {
  charge(sm, warp, signal->ready, signal->reason, signal->producer);
}

static bool refill(struct sm *sm, struct resident_warp *warp) {
  struct block *block = warp->seat->arrival.block;
  struct simt_error error;
  if (!block->refill) return false;
  if (!block->refill(block, warp->index, &error)) {
    *sm_failure(sm) = error;
    return false;
  }
  const struct steps *steps = &block->warps[warp->index];
  if (steps->words.count == 0) return false;
  warp->words = steps->words.items;
  warp->words_end = warp->words + steps->words.count;
  return true;
}

/* Returns false if the warp has no step: it has ended, or its next instruction is all it knows. */
static bool take_more_steps(struct sm *sm, struct resident_warp *warp) {
  if (!warp->seat->arrival.block->resume) {
    warp->is_ending = !refill(sm, warp);
    return !warp->is_ending;
  }
  warp->is_ending = warp->batch.is_last;
  warp->is_paused = !warp->is_ending;
  if (warp->is_paused) warp->step.index = warp->batch.pause.instruction;
  return false;
}

/* Returns false if the warp has ended. */
static inline bool read_step(struct sm *sm, struct resident_warp *warp) {
  if (warp->words == warp->words_end && !take_more_steps(sm, warp)) return !warp->is_ending;
  warp_read_step(warp);
  return true;
}

static inline void fetch(struct sm *sm, struct resident_warp *warp, const struct op *op) {
  uint32_t line = op->pc / CODE_LINE_BYTES;
  if (line == warp->code_line) return;
  warp->code_line = line;
  if (sm->config->code.size && warp->program->kernel->is_machine_code)
    charge(sm, warp,
           max_u64(fetch_code(&sm->fetch, sm->config, warp->program->first_code_line, line,
                              warp->accounted),
                   warp->next_line_from),
           STALL_NO_INSTRUCTION, NO_INSTRUCTION);
}

/* A warp that has run out of instructions leaves the barriers at once, and its slot once its
 * results are in. */
static void end(struct sm *sm, struct resident_warp *warp) {
  struct simt_scheduler *view = &warp->scheduler->view;
  if (view->resident & bit(warp->slot)) {
    view->resident &= ~bit(warp->slot);
    if (view->last == warp->slot) view->last = SIMT_IDLE;
    warp->seat->view.warps--;
    barrier_check(sm, warp->seat);
    if (warp->scheduler->declined) scheduler_wake(sm, warp->scheduler, sm->now + 1);
  }
  if (warp->accesses) {
    warp->is_parked = true;
    return;
  }
  if (view->warps[warp->slot].issued) {
    uint32_t exit_cycles = warp->program->kernel->is_machine_code ? sm->config->sm.exit_latency : 0;
    charge(sm, warp, max_u64(warp->results_in, warp->accounted + exit_cycles), STALL_DRAIN,
           NO_INSTRUCTION);
  }
  sm_warp_finished(sm, warp);
}

/* DEPBAR waits for all groups of asynchronous copies but the newest few. */
static const struct signal *latest_copy_group(const struct resident_warp *warp, const struct op *op,
                                              const struct signal *latest) {
  for (uint32_t age = op->wait_limit + 1U; age < COPY_GROUPS && age <= warp->copy_groups; age++) {
    const struct signal *signal =
        &warp->signals[warp->program->first_copy_signal + (warp->copy_groups - age) % COPY_GROUPS];
    if (signal->unknown) return NULL;
    if (signal->ready > latest->ready) latest = signal;
  }
  return latest;
}

/* The signal that is ready last, or NULL if some are not yet timed. */
static inline const struct signal *latest_signal(const struct resident_warp *warp,
                                                 const struct op *op) {
  static const struct signal none = {0};
  const struct signal *latest = &none;
  const uint16_t *waits = &warp->program->signals.items[op->first_signal];
  uint64_t ready = 0;
  unsigned unknown = 0;
  for (unsigned i = 0; i < op->wait_count; i++) {
    const struct signal *signal = &warp->signals[waits[i]];
    unknown |= signal->unknown;
    latest = signal->ready > ready ? signal : latest;
    ready = max_u64(ready, signal->ready);
  }
  if (unknown) return NULL;
  if (op->class == OP_WAIT_COUNT && warp->program->has_copies)
    return latest_copy_group(warp, op, latest);
  return latest;
}

/* Returns false if the warp must be parked, until its results are in or something wakes it. */
static bool sit_out_pause(struct sm *sm, struct resident_warp *warp) {
  const struct pause *pause = &warp->batch.pause;
  if (pause->awaited == AWAITS_ALL ||
      (pause->awaited == AWAITS_COUNTERS && !warp->program->uses_control_bits)) {
    if (warp->accesses) return false;
    charge(sm, warp, warp->results_in, STALL_LONG_SCOREBOARD, NO_INSTRUCTION);
  }
  if (pause->can_wake && pause->until > sm->now) {
    sm_set_alarm(sm, pause->until);
    return false;
  }
  if (pause->is_barrier)
    charge(sm, warp, pause->until, STALL_BARRIER, NO_INSTRUCTION);
  else if (pause->until)
    charge(sm, warp, pause->until + sm->config->sm.wake_latency, STALL_SLEEPING, NO_INSTRUCTION);
  return true;
}

static inline void resolve(struct sm *sm, struct resident_warp *warp) {
  struct scheduler *scheduler = warp->scheduler;
  /* Only arithmetic may go on past a barrier, and only for a few cycles. */
  if (warp->hold_from != NEVER &&
      (warp->accounted >= warp->hold_from || warp->is_ending ||
       !class_has(warp->program->ops[warp->step.index].class, KEEPS_TO_WARP))) {
    warp->is_parked = warp->hold.unknown;
    if (warp->is_parked) return;
    warp->hold_from = NEVER;
    charge_signal(sm, warp, &warp->hold);
  }
  if (warp->is_ending) {
    warp->is_parked = false;
    end(sm, warp);
    return;
  }

  const struct op *op = &warp->program->ops[warp->step.index];
  const struct signal *latest = latest_signal(warp, op);
  if (op->is_asynchronous && latest) latest = asynchronous_wait(sm, warp, op, latest);
  if (latest && warp->is_paused && !sit_out_pause(sm, warp)) latest = NULL;
  uint64_t own = bit(warp->slot);
  warp->is_parked = !latest;
  if (!latest) {
    scheduler->view.awaiting_data |= own;
    return;
  }
  scheduler->view.awaiting_data &= ~own;
  scheduler->view.next_is_load = (scheduler->view.next_is_load & ~own) | (op->is_load ? own : 0);
  charge_signal(sm, warp, latest);
  if (op->has_constant)
    charge(sm, warp,
           fetch_constant(&sm->fetch, &sm->fetch.operands, sm->config, op->constant_address,
                          warp->accounted),
           STALL_IMC_MISS, NO_INSTRUCTION);
  if (op->gates[0] == GATE_GLOBAL_QUEUE && sm->l1.cache.set_count)
    cache_prefetch_whole_set(&sm->l1.cache, warp->step.base / LINE_BYTES);
  scheduler_sleep(sm, scheduler, warp, op);
}

HOT void warp_resolve(struct sm *sm, struct resident_warp *warp) { resolve(sm, warp); }

void warp_start(struct sm *sm, struct resident_warp *warp) {
  if (warp->seat->arrival.block->resume && !live_resume(sm, warp)) return;
  if (read_step(sm, warp)) fetch(sm, warp, &warp->program->ops[warp->step.index]);
  warp_resolve(sm, warp);
}

static inline uint64_t enter_pipe(struct sm *sm, struct scheduler *own, const struct op *op,
                                  unsigned pipe) {
  uint64_t start = scheduler_enter_pipe(own, op, pipe, sm->now);
  if (sm->config->sm.shared_pipes & bit(pipe)) {
    for (uint32_t i = 0; i < sm->config->sm.schedulers; i++) {
      sm->schedulers[i].pipe_free[pipe] = own->pipe_free[pipe];
      scheduler_set_gate(&sm->schedulers[i], pipe, sm->now, own->gates[pipe]);
    }
  }
  return start;
}

static inline void execute(struct sm *sm, struct resident_warp *warp, const struct op *op,
                           unsigned gate) {
  uint64_t start = gate < PIPE_COUNT ? enter_pipe(sm, warp->scheduler, op, gate) : sm->now;
  uint64_t ready = gate == GATE_CONTROL_QUEUE ? control_issue(sm, warp, op) : start + op->latency;
  if (op->empties_l1 && warp->step.mask) l1_empty(&sm->l1);
  warp->copy_groups += op->class == OP_COPY_COMMIT;
  /* A warp's end waits even for a constant load that no counter guards. */
  if (gate == GATE_CONTROL_QUEUE && op->class == OP_LOAD)
    warp->results_in = max_u64(warp->results_in, ready);
  if (op->is_asynchronous) asynchronous_issue(sm, warp, op, start);
  if (op->write_count + op->read_count == 0) return;
  const uint16_t *held = &warp->program->signals.items[op->first_signal + op->wait_count];
  for (unsigned i = 0; i < op->write_count + op->read_count; i++)
    signal_raise(&warp->signals[held[i]], i < op->write_count ? ready : start + op->interval,
                 warp->step.index, op->result_wait);
  warp->results_in = max_u64(warp->results_in, ready);
}

/* The wait after a branch, or after lanes have waited for each other. */
static void redirect(struct sm *sm, struct resident_warp *warp, const struct op *op,
                     uint32_t index) {
  const struct config *config = sm->config;
  uint32_t ahead = warp->program->ops[warp->step.index].pc - op->pc;
  bool is_taken =
      ahead == 0 || ahead > INSTRUCTION_BYTES || !warp->program->kernel->is_machine_code;
  uint64_t resolved = sm->now + (is_taken ? op->latency : 0) +
                      (op->class == OP_CONVERGE ? config->sm.convergence_latency : 0);
  charge(sm, warp, resolved, STALL_BRANCH_RESOLVING, index);
  if (!is_taken || config->code.jump_cycles == 0) return;
  uint64_t fetched = port_book(&warp->scheduler->fetch, sm->now, ticks(config->code.jump_interval));
  uint64_t queued = fetched - sm->now;
  charge(sm, warp, resolved + queued + config->code.jump_cycles, STALL_NO_INSTRUCTION,
         NO_INSTRUCTION);
  fetch(sm, warp, &warp->program->ops[warp->step.index]);
  warp->next_line_from = warp->accounted + config->code.jump_cycles + 1;
}

HOT void warp_issue(struct sm *sm, struct resident_warp *warp, struct op *op, unsigned gate) {
  uint64_t now = sm->now;
  uint32_t index = warp->step.index;
  if (warp->is_paused) {
    if (!live_resume(sm, warp)) return;
    warp_read_step(warp);
  }
  op->issues.lanes += count_bits(warp->step.mask);
  warp->accounted = now + 1;
  if (sm->is_observed) observe_issue(sm, warp, op, gate);
  if (gate == GATE_GLOBAL_QUEUE || gate == GATE_SHARED_QUEUE) {
    lsu_issue(sm, warp, op);
  } else {
    execute(sm, warp, op, gate);
  }

  if (read_step(sm, warp)) {
    charge(sm, warp, now + op->stall, STALL_WAIT, index);
    if (op->may_redirect) redirect(sm, warp, op, index);
    fetch(sm, warp, &warp->program->ops[warp->step.index]);
  }
  resolve(sm, warp);
}
