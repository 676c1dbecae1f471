#include "memory/controller.h"

#include "memory/place.h"

struct controller *controller_create(const struct config *config, uint32_t slice,
                                     struct dram_account account) {
  struct controller *controller = allocate(1, sizeof *controller);
  controller->config = config;
  controller->next_event = NEVER;
  controller->buses = allocate(config->dram.buses, sizeof *controller->buses);
  for (uint32_t bus = 0; bus < config->dram.buses; bus++)
    dram_queue_init(&controller->buses[bus].queue, config, slice * config->dram.buses + bus,
                    account);
  return controller;
}

void controller_set_clock(struct controller *controller, const struct config *config) {
  controller->config = config;
  for (uint32_t bus = 0; bus < config->dram.buses; bus++)
    dram_queue_set_clock(&controller->buses[bus].queue, config);
}

void controller_destroy(struct controller *controller) {
  if (!controller) return;
  for (uint32_t bus = 0; bus < controller->config->dram.buses; bus++) {
    dram_queue_free(&controller->buses[bus].queue);
    free(controller->buses[bus].followers.items);
  }
  free(controller->buses);
  POOL_FREE(controller->transfers);
  POOL_FREE(controller->waiters);
  free(controller->fills.items);
  free(controller->releases.items);
  free(controller);
}

static uint32_t *bucket_of(struct controller *controller, uint64_t line) {
  return &controller->reads[hash_to_range(spread(line), READ_BUCKETS)];
}

static void await(struct controller *controller, struct pending_transfer *transfer,
                  struct request *request, uint32_t delay) {
  uint32_t waiter = POOL_TAKE(controller->waiters);
  controller->waiters.all.items[waiter] =
      (struct transfer_waiter){transfer->first_waiter, delay, request->sm, request->id};
  transfer->first_waiter = waiter + 1;
  request->waits++;
}

/* The newest queued read of any of these sectors, or NULL. */
static struct pending_transfer *find_read(struct controller *controller, uint64_t line,
                                          uint32_t sectors) {
  for (uint32_t link = *bucket_of(controller, line); link;) {
    struct pending_transfer *read = &controller->transfers.all.items[link - 1];
    if (read->line == line && read->request.sectors & sectors) return read;
    link = read->older;
  }
  return NULL;
}

void controller_add(struct controller *controller, uint64_t line, struct simt_dram_request transfer,
                    struct request *sender) {
  const struct config *config = controller->config;
  uint32_t ticket = POOL_TAKE(controller->transfers);
  struct pending_transfer *pending = &controller->transfers.all.items[ticket];
  transfer.row = place_in_channel(config, line) / (config->dram.row_size / LINE_BYTES);
  *pending = (struct pending_transfer){.request = transfer, .line = line};
  controller->in_flight++;
  if (!transfer.is_write) {
    pending->older = *bucket_of(controller, line);
    *bucket_of(controller, line) = ticket + 1;
  }
  struct dram_queue *queue =
      &controller->buses[hash_to_range(spread(transfer.row), config->dram.buses)].queue;
  struct pending_transfer *read =
      transfer.is_write ? find_read(controller, line, transfer.sectors) : NULL;
  bool has_place = false;
  if (read && !read->follower)
    read->follower = ticket + 1;
  else
    has_place = dram_queue_add(queue, (struct dram_entry){transfer, ticket});
  if (!has_place && transfer.is_write && sender) await(controller, pending, sender, 0);
  controller->next_event = min_u64(controller->next_event, queue->next_look);
}

void controller_await_reads(struct controller *controller, struct request *request,
                            uint32_t delay) {
  for (uint32_t sectors = request->sectors; sectors;) {
    struct pending_transfer *read = find_read(controller, request->line, sectors);
    if (!read) return;
    await(controller, read, request, delay);
    sectors &= ~read->request.sectors;
  }
}

static void release_waiters(struct controller *controller, struct pending_transfer *transfer,
                            uint64_t cycle) {
  const struct config *config = controller->config;
  uint64_t back = cycle + config->l2.latency - config->l1.latency;
  while (transfer->first_waiter) {
    struct transfer_waiter waiter = controller->waiters.all.items[transfer->first_waiter - 1];
    LIST_APPEND(controller->releases, (struct release){back + waiter.delay, waiter.sm, waiter.id});
    POOL_GIVE(controller->waiters, transfer->first_waiter - 1);
    transfer->first_waiter = waiter.next;
  }
}

static void finish_read(struct controller *controller, struct dram_bus *bus,
                        struct dram_move move) {
  struct pending_transfer *all = controller->transfers.all.items;
  struct pending_transfer *read = &all[move.ticket];
  uint64_t filled = move.cycle + dram_queue_latency(&bus->queue);
  LIST_APPEND(controller->fills, (struct fill){filled, read->line, (uint8_t)read->request.sectors});
  release_waiters(controller, read, filled);
  uint32_t *link = bucket_of(controller, read->line);
  while (*link != move.ticket + 1) link = &all[*link - 1].older;
  *link = read->older;
  if (!read->follower) return;
  all[read->follower - 1].request.arrival = filled;
  LIST_DROP_SERVED(bus->followers, bus->head);
  LIST_APPEND(bus->followers, read->follower - 1);
}

static void finish(struct controller *controller, struct dram_bus *bus, struct dram_move move) {
  struct pending_transfer *all = controller->transfers.all.items;
  if (!all[move.ticket].request.is_write) finish_read(controller, bus, move);
  if (move.admitted != NO_TICKET && all[move.admitted].request.is_write)
    release_waiters(controller, &all[move.admitted], move.cycle);
  POOL_GIVE(controller->transfers, move.ticket);
  controller->in_flight--;
}

static void add_follower(struct controller *controller, struct dram_bus *bus) {
  uint32_t ticket = bus->followers.items[bus->head++];
  struct pending_transfer *write = &controller->transfers.all.items[ticket];
  if (dram_queue_add(&bus->queue, (struct dram_entry){write->request, ticket}))
    release_waiters(controller, write, write->request.arrival);
}

/* Returns when it next has something to do. */
static uint64_t run_bus(struct controller *controller, struct dram_bus *bus, uint64_t until) {
  for (struct dram_move move;;) {
    uint64_t due =
        bus->head < bus->followers.count
            ? controller->transfers.all.items[bus->followers.items[bus->head]].request.arrival
            : NEVER;
    if (dram_queue_run(&bus->queue, min_u64(until, due), &move))
      finish(controller, bus, move);
    else if (due < until)
      add_follower(controller, bus);
    else
      return min_u64(due, bus->queue.next_look);
  }
}

void controller_run(struct controller *controller, uint64_t until) {
  if (controller->next_event >= until) return;
  controller->next_event = NEVER;
  for (uint32_t bus = 0; bus < controller->config->dram.buses; bus++)
    controller->next_event =
        min_u64(controller->next_event, run_bus(controller, &controller->buses[bus], until));
}
