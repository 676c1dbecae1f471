#include "sm/sm.h"

/* Each warp slot has its own local memory, above every global address. */
static uint64_t local_base(const struct sm *sm, const struct warp *warp) {
  uint64_t slot = (uint64_t)sm->index * sm->warp_count + (uint64_t)(warp - sm->warps);
  return bit(62) + slot * ((uint64_t)MAX_LOCAL_BYTES * MAX_LANES + 0x5580);
}

/* The tag stage looks up one line in each of its banks at a time. */
static unsigned tag_passes(const struct line_access *lines, unsigned count, unsigned banks) {
  if (count <= 1 || banks == 1) return count;
  uint8_t in_bank[MAX_TAG_BANKS] = {0};
  unsigned most = 0;
  unsigned shift = lowest_bit(banks);
  for (unsigned i = 0; i < count; i++) {
    uint64_t folded = lines[i].line;
    folded ^= folded >> shift;
    folded ^= folded >> 2 * shift;
    folded ^= folded >> 4 * shift;
    most = max_u32(most, ++in_bank[folded & (banks - 1)]);
  }
  return most;
}

static void count_access(struct counters *counters, const struct op *op, const struct step *step,
                         unsigned sectors) {
  uint64_t bytes = (uint64_t)count_bits(step->mask) * op->width;
  if (step->space == SPACE_LOCAL) {
    *(op->class == OP_LOAD ? &counters->l1.local_load_sectors
                           : &counters->l1.local_store_sectors) += sectors;
  } else if (op->class == OP_LOAD || op->class == OP_ASYNC_COPY) {
    counters->l1.load_requests++;
    counters->l1.load_sectors += sectors;
    counters->l1.load_bytes += bytes;
  } else if (op->class == OP_STORE) {
    counters->l1.store_requests++;
    counters->l1.store_sectors += sectors;
    counters->l1.store_bytes += bytes;
  } else {
    counters->l1.atomic_requests++;
    counters->l1.atomic_sectors += sectors;
  }
}

static void count_transactions(struct counters *counters, const struct line_access *lines,
                               unsigned count) {
  for (unsigned i = 0; i < count; i++) {
    unsigned sectors = count_bits(lines[i].sectors);
    ++*(sectors == 1   ? &counters->transactions.bytes_32
        : sectors == 2 ? &counters->transactions.bytes_64
                       : &counters->transactions.bytes_128);
  }
}

/* The what-if of perfect coalescing: the same bytes, side by side from the first lane's. */
static struct step packed(const struct step *step, unsigned width) {
  uint64_t addresses[MAX_LANES];
  unsigned lanes = step_addresses(step, addresses);
  return (struct step){.mask = low_bits(lanes),
                       .form = FORM_STRIDED,
                       .base = addresses[0] / SECTOR_BYTES * SECTOR_BYTES,
                       .stride = (int32_t)width};
}

static unsigned coalesce(const struct sm *sm, const struct warp *warp, const struct op *op,
                         struct line_access *lines) {
  const struct config *config = sm->config;
  const struct step *step = &warp->step;
  bool serial = op->class == OP_ATOMIC || op->class == OP_REDUCTION;
  if (step->space == SPACE_LOCAL)
    return coalesce_local(step, op->width, local_base(sm, warp), config->sm.warp_size, lines);
  unsigned count = config->lsu.coalescing == COALESCE_SECTORS || serial
                       ? coalesce_lines(step, op->width, serial, lines)
                       : coalesce_half_warps(config->lsu.coalescing, step, op->width, lines);
  if (config->ideal.coalesced && !serial &&
      count > divide_up((uint64_t)count_bits(step->mask) * op->width, LINE_BYTES) + 1) {
    struct step ideal = packed(step, op->width);
    count = coalesce_lines(&ideal, op->width, false, lines);
  }
  return count;
}

/* Queues the lines of a global or local access. It takes the slower of the tag and data stages. */
static void prepare_lines(struct sm *sm, struct warp *warp, struct op *op, struct access *access) {
  const struct config *config = sm->config;
  struct counters *counters = &warp->program->counters;
  LIST_RESERVE(sm->lsu.lines, MAX_LINE_ACCESSES);
  struct line_access *lines = sm->lsu.lines.items + sm->lsu.lines.count;
  unsigned count = coalesce(sm, warp, op, lines);
  sm->lsu.lines.count += count;
  access->lines_left = (uint16_t)count;

  unsigned sectors = 0;
  for (unsigned i = 0; i < count; i++) sectors += count_bits(lines[i].sectors);
  if (sm->l1.cache.set_count && count > 1)
    for (unsigned i = 0; i < count; i++) cache_prefetch_line(&sm->l1.cache, lines[i].line);
  op->result.sectors += sectors;
  count_access(counters, op, &warp->step, sectors);
  if (config->lsu.coalescing != COALESCE_SECTORS) count_transactions(counters, lines, count);

  unsigned transfer =
      (unsigned)divide_up((uint64_t)count_bits(warp->step.mask) * op->width, LINE_BYTES);
  unsigned passes =
      max_u32(bank_passes(lines, count), tag_passes(lines, count, config->l1.tag_banks));
  access->passes = (uint16_t)max_u32(passes, transfer);
}

static unsigned count_shared_passes(const struct sm *sm, struct warp *warp, struct op *op) {
  struct step step = warp->step;
  if (op->matrices) step.mask &= low_bits(8U * op->matrices);
  bool serial = (op->class == OP_ATOMIC || op->class == OP_REDUCTION) && !op->merges_lanes;
  struct shared_passes passes = shared_passes(sm->config->shared.banks, &step, op->width,
                                              op->class == OP_LOAD && !op->matrices, serial);
  if (sm->config->ideal.no_bank_conflicts) passes.needed = passes.fewest;
  struct counters *counters = &warp->program->counters;
  counters->shared.requests++;
  counters->shared.wavefronts += passes.needed;
  counters->shared.conflicts += passes.needed - passes.fewest;
  op->result.wavefronts += passes.needed;
  return passes.needed;
}

/* A constant load is replayed for each distinct address. */
static unsigned fetch_constants(struct sm *sm, const struct step *step, uint64_t *ready) {
  uint64_t addresses[MAX_LANES];
  addresses[0] = step->base;
  bool is_uniform = step->form == FORM_STRIDED && step->stride == 0;
  unsigned lanes = is_uniform ? 1 : step_addresses(step, addresses);
  unsigned distinct = 0;
  for (unsigned i = 0; i < lanes; i++) {
    unsigned first = 0;
    while (addresses[first] != addresses[i]) first++;
    if (first < i) continue;
    distinct++;
    if (!sm->config->constant.size) continue;
    *ready = max_u64(*ready, fetch_constant(&sm->fetch, &sm->fetch.loads, sm->config,
                                            (uint32_t)addresses[i], sm->now) +
                                 sm->config->constant.latency);
  }
  return distinct;
}

static bool is_control(const struct op *op, const struct access *access) {
  return op->class == OP_SPECIAL || op->class == OP_BARRIER ||
         (op->class == OP_LOAD && access->space == SPACE_CONSTANT);
}

static bool is_far(const struct op *op, const struct access *access) {
  return op->class <= OP_ASYNC_COPY &&
         (access->space == SPACE_GLOBAL || access->space == SPACE_LOCAL);
}

static uint32_t latency_of(const struct config *config, const struct op *op,
                           const struct access *access) {
  switch (op->class) {
  case OP_SHUFFLE: return config->lsu.shuffle_latency;
  case OP_SPECIAL: return config->lsu.special_latency;
  case OP_BARRIER: return config->sm.barrier_latency;
  case OP_FENCE: return config->lsu.fence_latency;
  case OP_STORE:
  case OP_REDUCTION: return 1;
  default: break;
  }
  return access->space == SPACE_SHARED     ? config->shared.latency
         : access->space == SPACE_CONSTANT ? config->constant.latency
                                           : config->l1.latency;
}

static void finish(struct sm *sm, uint32_t index) {
  const struct access *access = &sm->lsu.accesses.all.items[index];
  struct warp *warp = access->warp;
  const struct op *op = &warp->program->ops[access->op];
  enum stall reason = is_far(op, access) ? STALL_LONG_SCOREBOARD : STALL_SHORT_SCOREBOARD;
  const uint16_t *writes = &warp->program->signals.items[op->first_signal + op->wait_count];
  for (unsigned i = 0; i < op->write_count; i++)
    signal_settle(&warp->signals[writes[i]], access->ready, access->op, reason);
  if (op->class == OP_ASYNC_COPY)
    signal_settle(&warp->signals[access->copy_signal], access->ready, access->op, reason);
  if (op->class == OP_FENCE) signal_settle(&warp->hold, access->ready, access->op, STALL_MEMBAR);
  if (access->arrives) barrier_arrive(sm, access);
  if (sm->is_observed) observe_memory(sm, warp, access->op, access->issued, access->ready);
  warp->results_in = max_u64(warp->results_in, access->ready);
  warp->accesses--;
  POOL_GIVE(sm->lsu.accesses, index);
  if (warp->is_parked) warp_resolve(sm, warp);
}

void lsu_reply(struct sm *sm, uint32_t index, uint64_t ready) {
  struct access *access = &sm->lsu.accesses.all.items[index];
  access->ready = max_u64(access->ready, ready);
  if (--access->replies_left == 0 && access->has_passed) finish(sm, index);
}

/* The queue admits an instruction once the one a queue's length before it has left. */
static void update_gate(const struct sm *sm, struct scheduler *scheduler) {
  const struct memory_queue *queue = &scheduler->queue;
  uint64_t depth = sm->config->lsu.queue_depth;
  scheduler->gates[GATE_MEMORY_QUEUE] =
      queue->entered - queue->timed >= depth
          ? NEVER
          : queue->leaves[(queue->entered - depth) & sm->lsu.queue_mask];
}

/* Books the pipeline for an access whose lines have all been looked up. */
static void pass(struct sm *sm, uint32_t index) {
  const struct config *config = sm->config;
  struct access *access = &sm->lsu.accesses.all.items[index];
  struct warp *warp = access->warp;
  const struct op *op = &warp->program->ops[access->op];
  struct scheduler *scheduler = warp->scheduler;
  struct memory_queue *queue = &scheduler->queue;

  uint64_t leaves =
      max_u64(access->earliest, queue->leaves[(queue->timed - 1) & sm->lsu.queue_mask]);
  uint64_t more_passes = access->passes - 1U;
  uint64_t last_pass;
  if (is_control(op, access)) {
    uint64_t replays = more_passes * config->constant.replay_cycles;
    uint64_t cost =
        config->lsu.control_interval * divide_up(max_u32(op->width, 1), WORD_BYTES) + replays;
    leaves = max_u64(leaves, port_book(&sm->lsu.control, sm->now, cost * TICKS_PER_CYCLE));
    last_pass = leaves + replays;
  } else {
    uint64_t start = port_book(&sm->lsu.data, sm->now, access->passes * sm->lsu.wavefront_ticks);
    warp->program->counters.l1.wavefronts += access->passes;
    leaves = max_u64(leaves, start);
    last_pass = max_u64(leaves + more_passes * sm->lsu.wavefront_ticks / TICKS_PER_CYCLE,
                        access->earliest + more_passes * config->lsu.scheduler_wavefront_cycles);
  }
  queue->leaves[queue->timed++ & sm->lsu.queue_mask] = leaves;
  update_gate(sm, scheduler);
  if (scheduler->ready) scheduler_wake(sm, scheduler, max_u64(sm->now + 1, leaves));

  enum stall reason = is_far(op, access) ? STALL_LONG_SCOREBOARD : STALL_SHORT_SCOREBOARD;
  const uint16_t *reads =
      &warp->program->signals.items[op->first_signal + op->wait_count + op->write_count];
  for (unsigned i = 0; i < op->read_count; i++)
    signal_settle(&warp->signals[reads[i]], leaves + op->interval + config->lsu.read_latency,
                  access->op, reason);

  access->ready = max_u64(access->ready, last_pass + latency_of(config, op, access));
  access->has_passed = true;
  if (access->replies_left == 0)
    finish(sm, index);
  else if (warp->is_parked && op->read_count)
    warp_resolve(sm, warp);
}

static void advance(struct sm *sm) {
  struct lsu *lsu = &sm->lsu;
  while (lsu->queue_head < lsu->queue.count) {
    uint32_t index = lsu->queue.items[lsu->queue_head];
    struct access *access = &lsu->accesses.all.items[index];
    uint64_t cycle = max_u64(max_u64(sm->now, access->earliest), port_free_cycle(&lsu->data));
    for (; access->lines_left; access->lines_left--, lsu->line_head++)
      if (!l1_access(sm, index, &lsu->lines.items[lsu->line_head], cycle)) goto blocked;
    lsu->queue_head++;
    pass(sm, index);
  }
blocked:
  LIST_DROP_SERVED(lsu->queue, lsu->queue_head);
  LIST_DROP_SERVED(lsu->lines, lsu->line_head);
}

void lsu_issue(struct sm *sm, struct warp *warp, struct op *op) {
  const struct step *step = &warp->step;
  struct program *program = warp->program;
  struct scheduler *scheduler = warp->scheduler;
  uint32_t index = POOL_TAKE(sm->lsu.accesses);
  struct access *access = &sm->lsu.accesses.all.items[index];
  bool has_addresses = op->class <= OP_ASYNC_COPY && step->form != FORM_NONE && step->mask;
  *access = (struct access){
      .warp = warp, .issued = sm->now, .op = step->index, .passes = 1, .space = op->space};
  if (has_addresses) access->space = step->space;
  if (has_addresses && step->space == SPACE_SHARED)
    access->passes = (uint16_t)max_u32(count_shared_passes(sm, warp, op), 1);
  else if (has_addresses && step->space == SPACE_CONSTANT)
    access->passes = (uint16_t)fetch_constants(sm, step, &access->ready);
  else if (has_addresses)
    prepare_lines(sm, warp, op, access);

  const uint16_t *held = &program->signals.items[op->first_signal + op->wait_count];
  for (unsigned i = 0; i < op->write_count + op->read_count; i++) warp->signals[held[i]].unknown++;
  if (op->class == OP_ASYNC_COPY) {
    access->copy_signal = (uint16_t)(program->first_copy_signal + warp->copy_groups % COPY_GROUPS);
    warp->signals[access->copy_signal].unknown++;
  }
  access->arrives = op->class == OP_BARRIER && step->mask;
  if (access->arrives && step->form == FORM_STRIDED) {
    access->barrier = step->base % NAMED_BARRIERS;
    access->barrier_warps = (uint16_t)divide_up((uint32_t)step->stride, sm->config->sm.warp_size);
  }
  if (op->class == OP_FENCE || (access->arrives && !op->arrives_only)) {
    warp->hold.unknown++;
    warp->hold_from = sm->now + (program->uses_control_bits ? sm->config->sm.barrier_delay : 0);
  }
  warp->accesses++;

  uint64_t cycles =
      max_u32(op->interval, access->passes * sm->config->lsu.scheduler_wavefront_cycles);
  access->earliest = port_book(&scheduler->queue.drain, sm->now, cycles * TICKS_PER_CYCLE);
  scheduler->queue.entered++;
  update_gate(sm, scheduler);
  bool is_blocked = sm->lsu.queue_head < sm->lsu.queue.count;
  LIST_APPEND(sm->lsu.queue, index);
  if (!is_blocked) advance(sm);
}

void lsu_receive(struct sm *sm) {
  while (sm->l1.terminal->next_reply <= sm->now) l1_receive(sm);
  advance(sm);
}

void lsu_free(struct lsu *lsu) {
  POOL_FREE(lsu->accesses);
  free(lsu->queue.items);
  free(lsu->lines.items);
}
