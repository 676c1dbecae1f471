#include "memory/dram_queue.h"

#include "base/line.h"
#include "memory/dram.h"

#include <inttypes.h>

static double in_cycles(const struct config *config, double nanoseconds) {
  return nanoseconds * config->gpu.clock / 1000;
}

/* The settings are for a whole channel, which its buses divide. */
void dram_queue_set_clock(struct dram_queue *queue, const struct config *config) {
  uint32_t buses = config->dram.buses;
  queue->config = config;
  queue->sector_ticks = ticks(dram_sector_cycles(config) * buses / config->dram.efficiency);
  queue->turn_ticks = ticks(in_cycles(config, config->dram.t_turn));
  queue->activate_ticks[false] = ticks(config->dram.activate_interval * buses);
  queue->activate_ticks[true] =
      ticks((config->dram.activate_interval + config->dram.write_recovery) * buses);
  queue->open_cycles = (uint32_t)lround(in_cycles(config, config->dram.t_rcd));
  queue->close_cycles = (uint32_t)lround(in_cycles(config, config->dram.t_rp));
}

void dram_queue_init(struct dram_queue *queue, const struct config *config, uint32_t index,
                     struct dram_account account) {
  const struct chosen_policy *chosen = &config->chosen[DECISION_DRAM];
  *queue = (struct dram_queue){
      .account = account,
      .next_look = NEVER,
      .view = {.index = index,
               .bank_count = max_u32(config->dram.banks / config->dram.buses, 1),
               .requests = queue->requests,
               .banks = queue->banks,
               .settings = chosen->settings,
               .counters = account.policy_counters + first_counter(chosen),
               .state = policy_new_state(chosen->policy->state_size)}};
  dram_queue_set_clock(queue, config);
}

void dram_queue_free(struct dram_queue *queue) {
  free(queue->view.state);
  free(queue->backlog.items);
}

/* dram.latency is that of a load which finds its bank closed. */
uint32_t dram_queue_latency(const struct dram_queue *queue) {
  uint32_t beyond_l2 = queue->config->dram.latency - queue->config->l2.latency;
  return beyond_l2 - min_u32(beyond_l2, queue->open_cycles);
}

/* ---- The queue ---- */

static void admit(struct dram_queue *queue, const struct dram_entry *entry, uint64_t now) {
  const struct simt_dram_request *request = &entry->request;
  struct simt_bank *bank = &queue->banks[request->bank];
  /* The controller has closed a row that no request wanted for a while. */
  if (!bank->requests && now > queue->times[request->bank].last_used + queue->config->dram.row_hold)
    bank->is_open = false;
  uint32_t place = queue->view.count++;
  queue->requests[place] = *request;
  queue->tickets[place] = entry->ticket;
  bank->requests |= bit(place);
  if (request->is_write) queue->view.writes |= bit(place);
  if (bank->is_open && bank->row == request->row) queue->view.row_hits |= bit(place);
  queue->next_look = now;
}

bool dram_queue_add(struct dram_queue *queue, struct dram_entry entry) {
  entry.request.bank = hash_to_range(scramble(entry.request.row), queue->view.bank_count);
  if (queue->view.count < queue->config->dram.queue) {
    admit(queue, &entry, entry.request.arrival);
    return true;
  }
  LIST_DROP_SERVED(queue->backlog, queue->backlog_head);
  LIST_APPEND(queue->backlog, entry);
  queue->view.backlog++;
  return false;
}

/* Takes a place out of a set, and moves the later ones down. */
static uint64_t without(uint64_t set, unsigned place) {
  return (set & low_bits(place)) | (set >> 1 & ~low_bits(place));
}

static void leave(struct dram_queue *queue, unsigned place) {
  struct simt_channel *view = &queue->view;
  size_t later = --view->count - place;
  memmove(queue->requests + place, queue->requests + place + 1, later * sizeof *queue->requests);
  memmove(queue->tickets + place, queue->tickets + place + 1, later * sizeof *queue->tickets);
  view->writes = without(view->writes, place);
  view->row_hits = without(view->row_hits, place);
  for (struct simt_bank *bank = queue->banks; bank < queue->banks + view->bank_count; bank++)
    bank->requests = without(bank->requests, place);
}

/* ---- Commands ---- */

static uint64_t turn_cost(const struct dram_queue *queue, bool is_write) {
  return is_write == queue->view.is_writing ? 0 : queue->turn_ticks;
}

static uint64_t can_transfer(const struct dram_queue *queue, uint32_t bank, bool is_write) {
  return max_u64(queue->times[bank].opened + queue->open_cycles,
                 (queue->bus.free + turn_cost(queue, is_write)) / TICKS_PER_CYCLE);
}

/* When the bank can start to close its row, if it has one, and to open another. */
static uint64_t can_open(const struct dram_queue *queue, uint32_t bank, uint64_t now) {
  const struct config *config = queue->config;
  const struct bank_times *times = &queue->times[bank];
  uint64_t closing = queue->banks[bank].is_open ? queue->close_cycles : 0;
  uint64_t cycled = times->opened + max_u64(config->dram.row_cycle, closing) - closing;
  uint64_t cycle = max_u64(now, port_free_cycle(&queue->activates));
  if (times->last_used) cycle = max_u64(cycle, max_u64(cycled, times->last_used));
  /* The banks of a bus refresh in turn. */
  uint64_t phase =
      (uint64_t)config->dram.refresh_interval * (2 * bank + 1) / 2 / queue->view.bank_count;
  return dram_after_refresh(config, cycle, phase);
}

static void open_row(struct dram_queue *queue, const struct simt_dram_request *request,
                     uint64_t now) {
  struct simt_bank *bank = &queue->banks[request->bank];
  uint64_t opened = now + (bank->is_open ? queue->close_cycles : 0);
  port_book(&queue->activates, now, queue->activate_ticks[request->is_write]);
  queue->times[request->bank] =
      (struct bank_times){opened, opened + max_u32(queue->open_cycles, 1), true};
  bank->is_open = true;
  bank->row = request->row;
  queue->view.row_hits &= ~bank->requests;
  FOR_EACH_BIT (place, bank->requests)
    if (queue->requests[place].row == bank->row) queue->view.row_hits |= bit(place);
}

static struct dram_move move_data(struct dram_queue *queue, unsigned place, uint64_t now) {
  const struct simt_dram_request *request = &queue->requests[place];
  struct bank_times *times = &queue->times[request->bank];
  struct dram_counters *counters = queue->account.counters;
  ++*(times->is_fresh ? &counters->row_misses : &counters->row_hits);
  counters->queue_cycles += now - request->arrival;
  uint32_t sectors =
      max_u32(count_bits(request->sectors), queue->config->dram.fetch_size / SECTOR_BYTES);
  queue->bus.free += turn_cost(queue, request->is_write);
  port_book(&queue->bus, now, sectors * queue->sector_ticks);
  queue->view.is_writing = request->is_write;
  times->is_fresh = false;
  times->last_used = port_free_cycle(&queue->bus);
  queue->answers = 0;

  struct dram_move transfer = {now, queue->tickets[place], NO_TICKET};
  leave(queue, place);
  if (queue->view.backlog) {
    queue->view.backlog--;
    transfer.admitted = queue->backlog.items[queue->backlog_head].ticket;
    admit(queue, &queue->backlog.items[queue->backlog_head++], now);
  }
  return transfer;
}

/* ---- Choosing ---- */

static void offer(struct dram_queue *queue, uint64_t requests, uint64_t from) {
  if (from <= queue->view.cycle)
    queue->view.ready |= requests;
  else if (requests)
    queue->next_look = min_u64(queue->next_look, from);
}

/* Finds the requests that are ready, and when the next of the others will be. */
static void survey(struct dram_queue *queue) {
  struct simt_channel *view = &queue->view;
  view->cycle = queue->next_look;
  view->ready = 0;
  queue->next_look = NEVER;
  for (uint32_t bank = 0; bank < view->bank_count; bank++) {
    uint64_t hits = queue->banks[bank].requests & view->row_hits;
    uint64_t misses = queue->banks[bank].requests & ~hits;
    if (misses) offer(queue, misses, can_open(queue, bank, view->cycle));
    if (hits & view->writes) offer(queue, hits & view->writes, can_transfer(queue, bank, true));
    if (hits & ~view->writes) offer(queue, hits & ~view->writes, can_transfer(queue, bank, false));
  }
}

/* Returns a ready request, or a negative number to let time pass. */
static int consult_policy(struct dram_queue *queue) {
  const struct simt_policy *policy = queue->config->chosen[DECISION_DRAM].policy;
  const struct simt_channel *view = &queue->view;
  int answer = policy->serve(view);
  bool is_ready = answer < MAX_DRAM_QUEUE && simt_contains(view->ready, answer);
  if (!is_ready && answer != SIMT_IDLE && answer != SIMT_WAIT)
    policy_blame(queue->account.failure, policy,
                 "chose request %d, which is not ready (DRAM bus %u, cycle %" PRIu64
                 ", ready set 0x%" PRIx64 "); return a request of `ready` or SIMT_WAIT",
                 answer, view->index, view->cycle, view->ready);
  if (++queue->answers == IDLE_LIMIT)
    policy_blame(queue->account.failure, policy,
                 "has moved no data in %d turns (DRAM bus %u, cycle %" PRIu64
                 "); it must choose a request of `row_hits` in the end",
                 IDLE_LIMIT, view->index, view->cycle);
  if (is_ready)
    queue->next_look = view->cycle;
  else if (answer == SIMT_IDLE || queue->next_look == NEVER)
    queue->next_look = view->cycle + 1;
  return is_ready ? answer : SIMT_WAIT;
}

bool dram_queue_run(struct dram_queue *queue, uint64_t until, struct dram_move *transfer) {
  const struct simt_channel *view = &queue->view;
  while (queue->next_look < until && !*queue->account.failure) {
    survey(queue);
    int place = view->ready ? consult_policy(queue) : SIMT_WAIT;
    if (simt_contains(view->row_hits, place)) {
      *transfer = move_data(queue, (unsigned)place, view->cycle);
      return true;
    }
    if (place >= 0) open_row(queue, &queue->requests[place], view->cycle);
  }
  return false;
}
