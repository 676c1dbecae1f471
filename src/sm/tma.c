#include "sm/sm.h"

/* Requests are booked on the SM's port no further ahead than this, so that L1's get their turn. */
enum { CYCLES_AHEAD = 32 };

void tma_free(struct tma *tma) {
  for (size_t i = 0; i < tma->jobs.all.count; i++)
    if (tma->jobs.all.items[i].copy) effect_drop(&tma->jobs.all.items[i].copy->done);
  POOL_FREE(tma->jobs);
  free(tma->order.items);
}

/* When the engine has a tensor map. It keeps those that it fetched last. */
static uint64_t fetch_map(struct sm *sm, uint64_t address, uint32_t kernel_index) {
  struct tma *tma = &sm->tma;
  for (const struct cached_map *map = tma->maps; map < tma->maps + CACHED_MAPS; map++)
    if (map->address == address && map->kernel_index == kernel_index) return map->ready;
  struct cached_map *map = &tma->maps[tma->next_map++ % CACHED_MAPS];
  *map = (struct cached_map){address, sm->now + sm->config->tma.map_latency, kernel_index};
  return map->ready;
}

static void describe_copy(struct sm *sm, struct resident_warp *warp, struct tma_job *job) {
  const struct step *step = &warp->step;
  warp->program->counters.tma.copies++;
  warp->program->requests_in_flight++;
  if (step->form != FORM_STRIDED) return;
  if (!step->is_ordered) {
    job->run = (struct bulk_run){step->base, (uint32_t)step->stride};
    return;
  }
  job->copy = (struct bulk_copy *)*warp->batch.effects++;
  if (job->copy->map)
    job->ready = max_u64(job->ready, fetch_map(sm, job->copy->map, warp->program->kernel_index));
}

/* A group holds its place in the warp's ring, and the instruction's dependence counter. */
static void hold_group(struct resident_warp *warp, const struct op *op, struct tma_job *job) {
  job->warp = warp;
  job->group_signal =
      (uint16_t)(warp->program->first_bulk_signal + warp->bulk_groups++ % COPY_GROUPS);
  warp->signals[job->group_signal].unknown++;
  if (op->wait_counter != NO_COUNTER) warp->signals[op->wait_counter].unknown++;
  warp->accesses++;
}

static void release_group(struct sm *sm, const struct tma_job *job, uint64_t ready) {
  struct resident_warp *warp = job->warp;
  uint8_t counter = job->program->ops[job->op].wait_counter;
  signal_settle(&warp->signals[job->group_signal], ready, job->op, STALL_LONG_SCOREBOARD);
  if (counter != NO_COUNTER)
    signal_settle(&warp->signals[counter], ready, job->op, STALL_LONG_SCOREBOARD);
  warp->results_in = max_u64(warp->results_in, ready);
  warp->accesses--;
  if (warp->is_parked) warp_resolve(sm, warp);
}

void tma_issue(struct sm *sm, struct resident_warp *warp, const struct op *op) {
  struct tma *tma = &sm->tma;
  uint32_t index = POOL_TAKE(tma->jobs);
  struct tma_job *job = &tma->jobs.all.items[index];
  *job = (struct tma_job){
      .program = warp->program, .op = warp->step.index, .ready = sm->now + sm->config->tma.latency};
  if (op->class == OP_BULK_COMMIT)
    hold_group(warp, op, job);
  else
    describe_copy(sm, warp, job);
  LIST_APPEND(tma->order, index);
  sm_set_alarm(sm, sm->now + 1);
}

static void finish(struct sm *sm, uint32_t index) {
  struct tma_job *job = &sm->tma.jobs.all.items[index];
  uint64_t ready = max_u64(job->ready, sm->now + 1);
  if (job->warp) {
    release_group(sm, job, ready + sm->config->tma.commit_latency);
  } else {
    struct program *program = own_copy(sm, job->program);
    program->requests_in_flight--;
    program->last_reply = max_u64(program->last_reply, ready + 1);
    if (job->copy) live_schedule(sm, ready, &job->copy->done);
  }
  job->copy = NULL;
  POOL_GIVE(sm->tma.jobs, index);
}

void tma_take_bytes(struct sm *sm, uint64_t cycle, uint32_t bytes) {
  port_book(&sm->l1.terminal->in, cycle, ticks(bytes / sm->config->tma.width));
}

/* Zeros for what is outside a tensor take as long as bytes from L2. */
static void fill_outside(struct sm *sm, struct tma_job *job, uint32_t bytes) {
  tma_take_bytes(sm, sm->tma.cycle, bytes);
  job->ready = max_u64(job->ready, port_free_cycle(&sm->l1.terminal->in));
  job->ready = max_u64(job->ready, sm->tma.cycle + shortest_round_trip(sm->config));
}

static void send_piece(struct sm *sm, uint32_t index, enum bulk_kind kind, uint32_t bytes) {
  static const enum request_kind requests[] = {[BULK_LOAD] = REQUEST_READ,
                                               [BULK_PREFETCH] = REQUEST_READ,
                                               [BULK_STORE] = REQUEST_WRITE,
                                               [BULK_REDUCTION] = REQUEST_REDUCTION};
  struct tma *tma = &sm->tma;
  struct tma_job *job = &tma->jobs.all.items[index];
  unsigned first = job->run.address % LINE_BYTES;
  uint32_t words = (uint32_t)(low_bits((unsigned)divide_up(first + bytes, WORD_BYTES)) &
                              ~low_bits(first / WORD_BYTES));
  struct request request = {.cycle = tma->cycle,
                            .line = job->run.address / LINE_BYTES,
                            .kind = requests[kind],
                            .words = requests[kind] == REQUEST_READ ? 0 : words,
                            .sectors = sectors_touched(words),
                            .may_merge = kind == BULK_LOAD};
  struct program *program = own_copy(sm, job->program);
  *(request.kind == REQUEST_READ ? &program->counters.tma.load_bytes
                                 : &program->counters.tma.store_bytes) += bytes;
  job->replies_left += kind == BULK_LOAD;
  tma->requests++;
  l1_send_bulk(sm, program, request, kind == BULK_LOAD ? index + 1 : 0);
  tma->cycle = port_free_cycle(&sm->l1.terminal->out);
}

/* Returns false if the job has no more to send. */
static bool send_next(struct sm *sm, uint32_t index) {
  struct tma_job *job = &sm->tma.jobs.all.items[index];
  if (job->run.bytes == 0) {
    if (!job->copy || job->next_run == job->copy->runs.list.count) return false;
    job->run = job->copy->runs.list.items[job->next_run++];
  }
  enum bulk_kind kind = job->program->ops[job->op].bulk_kind;
  uint32_t bytes = min_u32(job->run.bytes, LINE_BYTES - job->run.address % LINE_BYTES);
  job->run.bytes -= bytes;
  if (job->run.address == OUTSIDE_TENSOR) {
    if (kind == BULK_LOAD) fill_outside(sm, job, bytes);
    sm->tma.cycle++;
  } else {
    send_piece(sm, index, kind, bytes);
    job->run.address += bytes;
  }
  return true;
}

void tma_run(struct sm *sm) {
  struct tma *tma = &sm->tma;
  tma->cycle = max_u64(tma->cycle, sm->now);
  while (tma->order_head < tma->order.count && tma->requests < sm->config->tma.max_requests) {
    uint32_t index = tma->order.items[tma->order_head];
    struct tma_job *job = &tma->jobs.all.items[index];
    if (job->next_run == 0) tma->cycle = max_u64(tma->cycle, job->ready);
    if (tma->cycle > sm->now + CYCLES_AHEAD) {
      sm_set_alarm(sm, tma->cycle);
      break;
    }
    if (send_next(sm, index)) continue;
    tma->order_head++;
    job->is_sent = true;
    job->ready = max_u64(job->ready, tma->cycle);
    if (job->replies_left == 0) finish(sm, index);
  }
  LIST_DROP_SERVED(tma->order, tma->order_head);
}

void tma_reply(struct sm *sm, uint32_t job_number, const struct request *reply) {
  if (sm->tma.requests-- == sm->config->tma.max_requests) sm_set_alarm(sm, sm->now + CYCLES_AHEAD);
  /* The port was booked at L1's rate, and the engine has its own. */
  struct terminal *terminal = sm->l1.terminal;
  terminal->in.free -= reply_sectors(reply) * terminal->crossbar->reply_sector_ticks;
  if (job_number) tma_take_bytes(sm, reply->cycle, reply_sectors(reply) * SECTOR_BYTES);
  if (!job_number) return;
  struct tma_job *job = &sm->tma.jobs.all.items[job_number - 1];
  job->ready = max_u64(job->ready, reply->cycle);
  if (--job->replies_left == 0 && job->is_sent) finish(sm, job_number - 1);
}
