/* L1 writes through. A sector counts as present from the moment that it is requested; a load that
 * finds it still on its way is a hit, as in Nsight Compute, and waits for that request. */
#include "sm/sm.h"

void l1_init(struct l1 *l1, const struct config *config, struct terminal *terminal) {
  cache_init(&l1->cache, config->l1.size, config->l1.ways, config->l1.index);
  l1->terminal = terminal;
}

void l1_free(struct l1 *l1) {
  cache_free(&l1->cache);
  POOL_FREE(l1->misses);
  POOL_FREE(l1->waiters);
  free(l1->held_stores.items);
}

APART static struct simt_origin origin_of(const struct sm *sm, const struct queued_access *access) {
  const struct resident_warp *warp = access->warp;
  return (struct simt_origin){.kernel = warp->program->kernel_index,
                              .pc = warp->program->ops[access->op].pc,
                              .sm = sm->index,
                              .scheduler = warp->scheduler->view.index,
                              .warp = warp->slot,
                              .lines_left = access->lines_left - 1U};
}

/* Tells L1's policies of the access that is about to look a line up. */
APART static void describe(struct sm *sm, const struct queued_access *access,
                           enum simt_access_kind kind, const struct line_access *line) {
  struct counters *counters = &access->warp->program->counters;
  cache_hooks_describe(sm->l1.cache.hooks, sm->now, sm->l1.reads,
                       (struct simt_access){.address = line->line * LINE_BYTES,
                                            .sectors = line->sectors,
                                            .kind = kind,
                                            .origin = origin_of(sm, access)},
                       (struct hook_counters){counters->policy, &counters->l1.prefetch});
}

/* Gives the request its id. */
static inline struct request enter(struct sm *sm, uint32_t index, struct request request,
                                   bool is_awaited) {
  struct l1 *l1 = &sm->l1;
  struct queued_access *access = &sm->lsu.accesses.all.items[index];
  bool is_read = request.kind == REQUEST_READ;
  request.id = (uint16_t)POOL_TAKE(l1->misses);
  l1->misses.all.items[request.id] = (struct miss){.program = access->warp->program,
                                                   .line = request.line,
                                                   .first.access = is_awaited ? index + 1 : 0,
                                                   .warp = (uint16_t)(access->warp - sm->warps),
                                                   .is_write = !is_read,
                                                   .sectors = is_read ? request.sectors : 0};
  if (l1->terminal->origins) terminal_note_origin(l1->terminal, request.id, origin_of(sm, access));
  access->replies_left += is_awaited;
  access->warp->program->requests_in_flight++;
  ++*(is_read ? &l1->reads : &l1->writes);
  return request;
}

/* An ordered access takes effect, for all its lanes, as its first request leaves. */
static inline void send(struct sm *sm, uint32_t index, struct request request) {
  struct queued_access *access = &sm->lsu.accesses.all.items[index];
  uint64_t leaves = terminal_send(sm->l1.terminal, request);
  if (!access->effect) return;
  live_post(sm, leaves, access->effect);
  access->effect = NULL;
}

void l1_send_bulk(struct sm *sm, struct program *program, struct request request,
                  uint32_t job_number) {
  struct l1 *l1 = &sm->l1;
  request.id = (uint16_t)POOL_TAKE(l1->misses);
  l1->misses.all.items[request.id] = (struct miss){.program = program,
                                                   .bulk_job = job_number,
                                                   .is_bulk = true,
                                                   .is_write = request.kind != REQUEST_READ};
  program->requests_in_flight++;
  if (l1->terminal->origins)
    terminal_note_origin(
        l1->terminal, request.id,
        (struct simt_origin){.kernel = program->kernel_index, .sm = sm->index, .warp = SIMT_IDLE});
  terminal_send(l1->terminal, request);
}

static void await(struct sm *sm, uint16_t request, uint32_t access) {
  struct l1 *l1 = &sm->l1;
  struct miss *miss = &l1->misses.all.items[request];
  uint32_t waiter = POOL_TAKE(l1->waiters);
  l1->waiters.all.items[waiter] = (struct waiter){access + 1, miss->first.next};
  miss->first.next = waiter + 1;
  sm->lsu.accesses.all.items[access].replies_left++;
}

static void await_earlier_requests(struct sm *sm, struct cache_line *line, uint8_t sectors,
                                   uint32_t access) {
  for (unsigned left; (left = sectors & line->awaited);) {
    unsigned sector = lowest_bit(left);
    const struct miss *miss = &sm->l1.misses.all.items[line->requests[sector]];
    if (miss->line == line->number && miss->sectors >> sector & 1) {
      await(sm, line->requests[sector], access);
      sectors &= (uint8_t)~miss->sectors;
    } else {
      line->awaited &= (uint8_t)~bit(sector);
    }
  }
}

static struct cache_line *allocate_line(struct sm *sm, const struct resident_warp *warp,
                                        uint64_t number) {
  struct cache_line victim = {0};
  struct cache_line *line =
      cache_insert(&sm->l1.cache, number, sm->policy->on_eviction ? &victim : NULL);
  sm->l1.has_lines = true;
  line->owner = (uint16_t)(warp - sm->warps);
  if (sm->policy->on_eviction && victim.valid) {
    const struct resident_warp *owner = &sm->warps[victim.owner];
    if (owner->scheduler->view.resident & bit(owner->slot))
      sm->policy->on_eviction(policy_view(sm, owner), owner->slot, victim.number * LINE_BYTES);
  }
  return line;
}

/* Asks L2 for sectors. `line` is where they go, if anywhere. */
static inline void fetch(struct sm *sm, uint32_t index, struct request request, bool is_awaited,
                         struct cache_line *line) {
  request = enter(sm, index, request, is_awaited);
  send(sm, index, request);
  if (!line) return;
  line->valid |= request.sectors;
  line->awaited |= request.sectors;
  FOR_EACH_BIT (sector, request.sectors) line->requests[sector] = request.id;
}

/* A prefetch is dropped if the SM may have no more misses in flight. */
APART static void prefetch(struct sm *sm, uint32_t index, uint64_t cycle) {
  struct cache *cache = &sm->l1.cache;
  const struct queued_access *access = &sm->lsu.accesses.all.items[index];
  struct simt_prefetch wanted[SIMT_MAX_PREFETCHES];
  unsigned count = cache_hooks_predict(cache->hooks, wanted);
  for (unsigned i = 0; i < count && sm->l1.reads < sm->config->l1.max_reads; i++) {
    uint64_t number = wanted[i].address / LINE_BYTES;
    struct cache_line *line = cache_peek(cache, number);
    uint8_t missing = sectors_fetched((uint8_t)wanted[i].sectors, sm->config->l1.fetch_size);
    if (line) missing &= (uint8_t)~line->valid;
    if (!missing) continue;
    describe(sm, access, SIMT_PREFETCH, &(struct line_access){.line = number, .sectors = missing});
    if (!line) line = allocate_line(sm, access->warp, number);
    if (line == &cache->hooks->outside) continue;
    fetch(
        sm, index,
        (struct request){.cycle = cycle, .line = number, .kind = REQUEST_READ, .sectors = missing},
        false, line);
    cache_hooks_prefetched(cache, line, missing);
  }
}

static bool load(struct sm *sm, uint32_t index, const struct line_access *wanted, uint64_t cycle) {
  struct l1 *l1 = &sm->l1;
  const struct queued_access *access = &sm->lsu.accesses.all.items[index];
  struct resident_warp *warp = access->warp;
  struct program *program = warp->program;
  uint8_t missing = wanted->sectors;
  bool is_cached = l1->cache.set_count && !program->ops[access->op].skips_l1 && !access->is_ordered;
  bool has_hooks = is_cached && l1->cache.hooks;
  if (has_hooks) describe(sm, access, SIMT_LOAD, wanted);
  struct cache_line *line = is_cached ? cache_find(&l1->cache, wanted->line) : NULL;
  uint8_t valid = line ? line->valid : 0;
  missing &= (uint8_t)~valid;
  /* Words that the SM has stored are there, though the rest of their sector is not. */
  if (line && line->written) missing &= sectors_touched(wanted->words & ~line->written);
  if (sm->config->ideal.perfect_l1 && !access->is_ordered) missing = 0;
  if (missing && l1->reads >= sm->config->l1.max_reads) return false;

  *(access->is_local ? &program->counters.l1.local_load_hits : &program->counters.l1.load_hits) +=
      count_bits(wanted->sectors & ~missing);
  if (line) await_earlier_requests(sm, line, wanted->sectors, index);

  if (missing && is_cached) {
    if (sm->policy->on_miss && (warp->scheduler->view.resident & bit(warp->slot)))
      sm->policy->on_miss(policy_view(sm, warp), warp->slot, wanted->line * LINE_BYTES);
    if (!line) line = allocate_line(sm, warp, wanted->line);
    missing = sectors_fetched(missing, sm->config->l1.fetch_size) & (uint8_t)~valid;
  }
  if (missing)
    fetch(sm, index,
          (struct request){.cycle = cycle,
                           .line = wanted->line,
                           .kind = REQUEST_READ,
                           .sectors = missing,
                           .may_merge = program->ops[access->op].class == OP_ASYNC_COPY},
          true, line);
  if (has_hooks && !sm->config->ideal.perfect_l1) prefetch(sm, index, cycle);
  return true;
}

static void update_own_copy(struct sm *sm, const struct queued_access *access, const struct op *op,
                            const struct line_access *stored) {
  bool keeps = op->class == OP_STORE && !op->skips_l1 &&
               (sm->config->l1.stores == STORES_ALLOCATE || access->is_local);
  if (sm->l1.cache.hooks)
    describe(sm, access, op->class == OP_STORE ? SIMT_STORE : SIMT_ATOMIC, stored);
  struct cache_line *line = cache_find(&sm->l1.cache, stored->line);
  if (keeps && !line) {
    line = allocate_line(sm, access->warp, stored->line);
    line->written = stored->words;
    line->valid = sectors_covered(stored->words);
  } else if (keeps) {
    line->written |= stored->words;
    line->valid |= sectors_covered(line->written);
  } else if (line) {
    line->valid = line->awaited = 0;
    line->written = 0;
  }
}

static void release_oldest(struct l1 *l1, uint64_t cycle) {
  struct request *held = l1->held_stores.items;
  held->cycle = min_u64(held->cycle, cycle);
  terminal_send(l1->terminal, *held);
  memmove(held, held + 1, --l1->held_stores.count * sizeof *held);
}

void l1_release_stores(struct l1 *l1, uint64_t cycle) {
  while (l1_next_release(l1) <= cycle) release_oldest(l1, cycle);
}

/* A store merges with one of its own warp's, or with another's that has only just come. */
static bool merge_store(struct sm *sm, const struct resident_warp *warp,
                        const struct line_access *line, uint64_t cycle) {
  struct l1 *l1 = &sm->l1;
  for (size_t i = 0; i < l1->held_stores.count; i++) {
    struct request *held = &l1->held_stores.items[i];
    if (held->line != line->line) continue;
    const struct miss *miss = &l1->misses.all.items[held->id];
    uint64_t age = cycle + sm->config->l1.write_hold - held->cycle;
    bool may_join = &sm->warps[miss->warp] == warp || age < sm->config->l1.write_sharing;
    if (!may_join || own_copy(sm, miss->program) != warp->program) continue;
    held->words |= line->words;
    held->sectors |= line->sectors;
    return true;
  }
  return false;
}

HOT bool l1_access(struct sm *sm, uint32_t index, const struct line_access *line, uint64_t cycle) {
  const struct config *config = sm->config;
  struct l1 *l1 = &sm->l1;
  const struct queued_access *access = &sm->lsu.accesses.all.items[index];
  const struct op *op = &access->warp->program->ops[access->op];
  l1_release_stores(l1, cycle);
  if (op->class == OP_LOAD || op->class == OP_ASYNC_COPY) return load(sm, index, line, cycle);

  bool is_merged =
      op->class == OP_STORE && !access->is_ordered && merge_store(sm, access->warp, line, cycle);
  if (!is_merged && l1->writes >= config->l1.max_writes) return false;
  if (l1->cache.set_count) update_own_copy(sm, access, op, line);
  if (is_merged) return true;

  enum request_kind kind = op->class == OP_STORE    ? REQUEST_WRITE
                           : op->class == OP_ATOMIC ? REQUEST_ATOMIC
                                                    : REQUEST_REDUCTION;
  struct request request = enter(sm, index,
                                 (struct request){.cycle = cycle,
                                                  .line = line->line,
                                                  .words = line->words,
                                                  .kind = kind,
                                                  .sectors = line->sectors,
                                                  .is_float = op->is_float},
                                 kind == REQUEST_ATOMIC);
  bool is_whole_line = line->words == UINT32_MAX && op->width >= WORD_BYTES;
  if (kind != REQUEST_WRITE || is_whole_line || config->l1.write_buffer == 0 ||
      access->is_ordered) {
    send(sm, index, request);
    return true;
  }
  if (l1->held_stores.count == config->l1.write_buffer) release_oldest(l1, cycle);
  request.cycle += config->l1.write_hold;
  LIST_APPEND(l1->held_stores, request);
  return true;
}

void l1_await_writes(struct sm *sm, uint32_t index, uint64_t cycle) {
  struct l1 *l1 = &sm->l1;
  while (l1->held_stores.count) release_oldest(l1, cycle);
  for (size_t id = 0; id < l1->misses.all.count; id++)
    if (l1->misses.all.items[id].is_write) await(sm, (uint16_t)id, index);
}

void l1_empty(struct l1 *l1) {
  if (l1->has_lines)
    cache_reset(&l1->cache, (uint64_t)l1->cache.set_count * l1->cache.ways * LINE_BYTES);
  l1->has_lines = false;
}

static void count_reply(struct program *program, const struct request *reply) {
  struct counters *counters = &program->counters;
  if (reply->is_merged) {
    counters->l2.merged_sectors += count_bits(reply->sectors);
    return;
  }
  *(reply->kind == REQUEST_READ    ? &counters->l2.read_sectors
    : reply->kind == REQUEST_WRITE ? &counters->l2.write_sectors
                                   : &counters->l2.atomic_sectors) += count_bits(reply->sectors);
  counters->l2.requests++;
  if (reply->kind == REQUEST_READ) counters->l2.read_hits += reply->hits;
  counters->l2.link_sectors += reply->link_sectors;
  counters->dram.read_sectors += reply->dram_reads;
  counters->dram.write_sectors += reply->dram_writes;
  traffic_add(&program->traffic, program->config, reply);
}

HOT void l1_receive(struct sm *sm) {
  struct l1 *l1 = &sm->l1;
  const struct request *reply = terminal_receive(l1->terminal);
  struct miss *miss = &l1->misses.all.items[reply->id];
  struct program *program = own_copy(sm, miss->program);
  uint64_t ready = reply->cycle + sm->config->l1.latency;
  count_reply(program, reply);
  if (reply->kind == REQUEST_READ && !miss->is_bulk)
    port_book(&sm->lsu.data, sm->now, count_bits(reply->sectors) * sm->lsu.fill_ticks);
  program->requests_in_flight--;
  program->last_reply = max_u64(program->last_reply, ready);
  if (miss->is_bulk)
    tma_reply(sm, miss->bulk_job, reply);
  else
    --*(reply->kind == REQUEST_READ ? &l1->reads : &l1->writes);
  miss->sectors = 0;
  miss->is_write = false;
  POOL_GIVE(l1->misses, reply->id);
  if (miss->first.access) lsu_reply(sm, miss->first.access - 1, ready);
  for (uint32_t next = miss->first.next; next;) {
    struct waiter waiter = l1->waiters.all.items[next - 1];
    POOL_GIVE(l1->waiters, next - 1);
    lsu_reply(sm, waiter.access - 1, ready);
    next = waiter.next;
  }
}
