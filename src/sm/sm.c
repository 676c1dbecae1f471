/* The SM's event loop, and the comings and goings of blocks. */
#include "sm/sm.h"

void sm_init(struct sm *sm, const struct config *config, uint32_t index, struct terminal *terminal,
             void *block_policy_state) {
  uint32_t slots = (uint32_t)divide_up(config->sm.max_warps, config->sm.schedulers);
  *sm = (struct sm){
      .next_event = NEVER,
      .next_arrival = NEVER,
      .next_alarm = NEVER,
      .config = config,
      .policy = config->chosen[DECISION_WARPS].policy,
      .index = index,
      .warp_count = slots * config->sm.schedulers,
  };
  sm->schedulers = allocate_aligned(config->sm.schedulers, sizeof *sm->schedulers);
  sm->warps = allocate_aligned(sm->warp_count, sizeof *sm->warps);
  sm->seats = allocate(config->sm.max_blocks, sizeof *sm->seats);
  for (uint32_t i = 0; i < MAX_SCHEDULERS; i++) sm->next_step[i] = NEVER;
  for (uint32_t i = 0; i < config->sm.schedulers; i++) {
    struct scheduler *scheduler = &sm->schedulers[i];
    scheduler->warps = &sm->warps[(size_t)i * slots];
    scheduler->far_wake = NEVER;
    scheduler->queues[GATE_GLOBAL_QUEUE - FIRST_QUEUE].depth = config->lsu.global_queue;
    scheduler->queues[GATE_SHARED_QUEUE - FIRST_QUEUE].depth = config->lsu.shared_queue;
    scheduler->queues[GATE_CONTROL_QUEUE - FIRST_QUEUE].depth = config->control.queue;
    scheduler->occupied = ~low_bits(slots);
    scheduler->view.last = SIMT_IDLE;
    scheduler->view.sm = index;
    scheduler->view.index = i;
    scheduler->sm = sm;
  }
  lsu_init(&sm->lsu, config);
  l1_init(&sm->l1, config, terminal);
  fetch_init(&sm->fetch, config);
  live_init(sm);
  policies_init(sm, block_policy_state);
}

void sm_free(struct sm *sm) {
  if (!sm->config) return;
  live_free(sm);
  tma_free(&sm->tma);
  for (uint32_t i = 0; i < sm->config->sm.max_blocks; i++)
    if (sm->seats[i].arrival.block) sm->seats[i].arrival.block->destroy(sm->seats[i].arrival.block);
  for (size_t i = 0; i < sm->arrivals.count; i++)
    sm->arrivals.items[i].block->destroy(sm->arrivals.items[i].block);
  for (uint32_t i = 0; i < sm->warp_count; i++) free(sm->warps[i].many_signals);
  policies_free(sm);
  if (sm->site.state) sm->site.state->destroy(sm->site.state);
  lsu_free(&sm->lsu);
  l1_free(&sm->l1);
  fetch_free(&sm->fetch);
  free(sm->schedulers);
  free(sm->warps);
  free(sm->seats);
  free(sm->arrivals.items);
  free(sm->finished.items);
  free(sm->leaving.items);
  free(sm->failure);
}

struct simt_error *sm_failure(struct sm *sm) {
  if (!sm->failure) sm->failure = allocate(1, sizeof *sm->failure);
  return sm->failure;
}

void sm_send_block(struct sm *sm, struct arrival arrival) {
  LIST_APPEND(sm->arrivals, arrival);
  sm->next_arrival = sm->arrivals.items[0].cycle;
  sm->next_event = min_u64(sm->next_event, arrival.cycle);
}

void sm_move_to_thread(struct sm *sm, uint32_t thread, struct site_state **common) {
  sm->thread = thread;
  sm->site.common = common;
  for (struct seat *seat = sm->seats; seat < sm->seats + sm->config->sm.max_blocks; seat++) {
    if (!seat->arrival.block) continue;
    seat->arrival.program = own_copy(sm, seat->arrival.program);
    for (uint32_t i = 0; i < sm->config->sm.schedulers; i++)
      FOR_EACH_BIT (slot, seat->warps[i])
        sm->schedulers[i].warps[slot].program = seat->arrival.program;
  }
}

static void free_warp_slots(struct sm *sm) {
  size_t kept = 0;
  for (size_t i = 0; i < sm->leaving.count; i++) {
    const struct seat *seat = &sm->seats[sm->leaving.items[i]];
    if (seat->end > sm->now)
      sm->leaving.items[kept++] = sm->leaving.items[i];
    else
      for (uint32_t n = 0; n < sm->config->sm.schedulers; n++)
        sm->schedulers[n].occupied &= ~seat->warps[n];
  }
  sm->leaving.count = kept;
}

/* Warps go round the schedulers in turn, past any that has more than another. */
static struct scheduler *choose_scheduler(struct sm *sm) {
  uint32_t count = sm->config->sm.schedulers;
  struct scheduler *best = &sm->schedulers[sm->next_scheduler];
  for (uint32_t i = 1, next = sm->next_scheduler; i < count; i++) {
    next = next + 1 == count ? 0 : next + 1;
    if (count_bits(sm->schedulers[next].occupied) < count_bits(best->occupied))
      best = &sm->schedulers[next];
  }
  sm->next_scheduler = best->view.index + 1 == count ? 0 : best->view.index + 1;
  return best;
}

static void start_warp(struct sm *sm, struct seat *seat, uint32_t index) {
  struct scheduler *scheduler = choose_scheduler(sm);
  unsigned slot = lowest_bit(~scheduler->occupied);
  struct resident_warp *warp = &scheduler->warps[slot];
  struct program *program = seat->arrival.program;
  bool has_many_signals = program->signal_count > DEPENDENCE_COUNTERS;
  if (has_many_signals && warp->signal_capacity < program->signal_count) {
    free(warp->many_signals);
    warp->many_signals = allocate_aligned(program->signal_count, sizeof *warp->signals);
    warp->signal_capacity = program->signal_count;
  }
  const struct block *block = seat->arrival.block;
  const struct steps *steps = block->refill || block->resume ? NULL : &block->warps[index];
  bool has_words = steps && steps->words.count;
  uint64_t start = port_book(&sm->warp_launch, sm->now, ticks(sm->config->sm.warp_interval));
  /* The slot's signals are all in the past, since its last warp waited for its results. */
  *warp = (struct resident_warp){.words = has_words ? steps->words.items : NULL,
                                 .words_end =
                                     has_words ? steps->words.items + steps->words.count : NULL,
                                 .program = program,
                                 .signals = has_many_signals ? warp->many_signals : warp->counters,
                                 .many_signals = warp->many_signals,
                                 .signal_capacity = warp->signal_capacity,
                                 .accounted = start,
                                 .start = start,
                                 .scheduler = scheduler,
                                 .passed_over = scheduler->passed_over[slot],
                                 .held = scheduler->held[slot],
                                 .hold_from = NEVER,
                                 .code_line = UINT32_MAX,
                                 .slot = (uint8_t)slot,
                                 .seat = seat,
                                 .index = index};
  seat->warps[scheduler->view.index] |= bit(slot);
  scheduler->occupied |= bit(slot);
  scheduler->view.resident |= bit(slot);
  scheduler->view.warps[slot] = (struct simt_warp){.age = sm->next_age++, .block = &seat->view};
  if (sm->policies.stalls) sm->policies.stalls[warp - sm->warps] = (struct simt_stalls){0};
  if (sm->policy->on_start) sm->policy->on_start(policy_view(sm, warp), (int)slot);
  warp_start(sm, warp);
}

static void start_block(struct sm *sm, const struct arrival *arrival) {
  free_warp_slots(sm);
  if (sm->kernel_index != arrival->program->kernel_index + 1 && sm->running_blocks == 0) {
    cache_reset(&sm->l1.cache, arrival->presence->l1_bytes);
    fetch_begin_launch(&sm->fetch, arrival->presence->is_cold);
    sm->next_scheduler = 0;
  }
  sm->kernel_index = arrival->program->kernel_index + 1;
  sm->running_blocks++;
  sm->site.changes++;
  sm->last_progress = sm->now;
  struct presence *presence = arrival->presence;
  if (presence->blocks++ == 0) presence->covered = max_u64(presence->covered, sm->now);

  uint32_t warps = arrival->block->warp_count;
  struct seat *seat = &sm->seats[arrival->seat];
  *seat = (struct seat){.view = {.index = arrival->block->index,
                                 .age = sm->next_age,
                                 .warps = warps,
                                 .kernel = arrival->program->kernel_index,
                                 .slots = seat->warps},
                        .arrival = *arrival,
                        .unfinished = warps,
                        .end = sm->now + 1};
  seat->arrival.program = own_copy(sm, arrival->program);
  for (uint32_t i = 0; i < warps; i++) start_warp(sm, seat, i);
  if (sm->config->sm.rotates_first_warp && warps % sm->config->sm.schedulers == 0)
    sm->next_scheduler = (sm->next_scheduler + 1) % sm->config->sm.schedulers;
}

void sm_warp_finished(struct sm *sm, struct resident_warp *warp) {
  struct seat *seat = warp->seat;
  struct counters *counters = &warp->program->counters;
  counters->resident_warp_cycles += warp->accounted - warp->start;
  if (sm->observers) observe_warp_end(sm, warp);
  sm->site.changes++;
  seat->end = max_u64(seat->end, warp->accounted);
  if (--seat->unfinished) return;

  struct presence *presence = seat->arrival.presence;
  counters->blocks++;
  counters->sm_active_cycles += seat->end - min_u64(seat->end, presence->covered);
  presence->covered = max_u64(presence->covered, seat->end);
  presence->blocks--;
  sm->running_blocks--;
  seat->arrival.block->destroy(seat->arrival.block);
  seat->arrival.block = NULL;
  LIST_APPEND(sm->finished, seat->arrival.seat);
  LIST_APPEND(sm->leaving, seat->arrival.seat);
}

static void start_blocks(struct sm *sm) {
  struct arrival *arrivals = sm->arrivals.items;
  size_t started = 0;
  while (started < sm->arrivals.count && arrivals[started].cycle == sm->now)
    start_block(sm, &arrivals[started++]);
  sm->arrivals.count -= started;
  memmove(arrivals, arrivals + started, sm->arrivals.count * sizeof *arrivals);
  sm->next_arrival = sm->arrivals.count ? arrivals[0].cycle : NEVER;
  if (sm->has_intervals) policies_tick(sm);
}

HOT void sm_run(struct sm *sm, uint64_t until, bool is_cold) {
  terminal_collect(sm->l1.terminal);
  uint64_t next_reply = sm->l1.terminal->next_reply;
  uint64_t now = min_u64(sm->next_event, next_reply);
  if (now >= until) return;
  sm->is_observed = observe_is_wanted(sm);
  if (sm->site.has_published) sm->site.state->forget_stores(sm->site.state);
  sm->site.has_published = false;
  if (is_cold) sm_prefetch(sm, until);
  while (now < until && !sm->failure) {
    sm->now = now;
    if (now == sm->next_arrival) start_blocks(sm);
    if (now == l1_next_release(&sm->l1)) l1_release_stores(&sm->l1, now);
    if (now == next_reply) {
      lsu_receive(sm);
      sm->last_progress = now;
      next_reply = sm->l1.terminal->next_reply;
    }
    if (now == sm->next_alarm) {
      live_ring_alarms(sm);
      if (sm->has_intervals) policies_tick(sm);
    }
    uint64_t from_outside = min_u64(sm->next_arrival, next_reply);
    now = min_u64(schedulers_run(sm, min_u64(from_outside, until)), from_outside);
  }
  sm->next_event = now;
}
