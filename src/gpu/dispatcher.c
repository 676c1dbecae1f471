/* Hands out blocks at a bounded rate for the whole chip. It works out where each kernel's next
 * block would fit, and the block policy chooses. */
#include "gpu/chip.h"
#include "gpu/cluster.h"

#include <inttypes.h>

enum { SEAT_BITS = 12, SM_BITS = 12 };

void dispatcher_init(struct dispatcher *dispatcher, const struct config *config) {
  const struct chosen_policy *chosen = &config->chosen[DECISION_BLOCKS];
  uint32_t sms = config->gpu.sms;
  *dispatcher = (struct dispatcher){
      .blocks = allocate(sms, sizeof *dispatcher->blocks),
      .loads = allocate(sms, sizeof *dispatcher->loads),
      .tenants = allocate((size_t)sms * config->sm.max_blocks, sizeof *dispatcher->tenants),
      .sm_states = allocate(sms, sizeof *dispatcher->sm_states),
  };
  for (uint32_t sm = 0; sm < sms; sm++)
    dispatcher->sm_states[sm] = policy_new_state(chosen->policy->sm_state_size);
  dispatcher->view = (struct simt_dispatcher){.sms = sms,
                                              .blocks = dispatcher->blocks,
                                              .settings = chosen->settings,
                                              .state = policy_new_state(chosen->policy->state_size),
                                              .sm_states = dispatcher->sm_states};
}

static void withdraw(struct dispatcher *dispatcher, size_t index) {
  struct offer *offer = &dispatcher->offers.items[index];
  for (uint32_t sm = 0; sm < dispatcher->view.sms; sm++)
    dispatcher->vacancies -= offer->room[sm] > 0;
  free(offer->resident);
  free(offer->room);
  free(offer->space);
  LIST_REMOVE(dispatcher->offers, index);
  LIST_REMOVE(dispatcher->kernels, index);
}

void dispatcher_free(struct dispatcher *dispatcher) {
  while (dispatcher->offers.count) withdraw(dispatcher, 0);
  for (uint32_t sm = 0; sm < dispatcher->view.sms; sm++) free(dispatcher->sm_states[sm]);
  free((void *)dispatcher->sm_states);
  free(dispatcher->view.state);
  free(dispatcher->offers.items);
  free(dispatcher->kernels.items);
  free(dispatcher->departures.keys.items);
  free(dispatcher->blocks);
  free(dispatcher->loads);
  free(dispatcher->tenants);
}

/* ---- Room ---- */

static uint32_t fitting(uint32_t capacity, uint32_t used, uint32_t each) {
  return each ? (capacity - min_u32(used, capacity)) / each : UINT32_MAX;
}

static void set_room(struct dispatcher *dispatcher, const struct offer *offer, uint32_t sm,
                     uint32_t room) {
  dispatcher->vacancies -= offer->room[sm] > 0;
  dispatcher->vacancies += room > 0;
  offer->room[sm] = (uint16_t)room;
}

/* The policy sees room only where a whole cluster fits. */
static void set_cluster_room(struct dispatcher *dispatcher, const struct offer *offer, uint32_t sm,
                             uint32_t room) {
  struct sm_range gpc = gpc_around(offer->launch->config, sm);
  uint32_t allowed = offer->launch->config->cluster.max_blocks - offer->resident[sm];
  offer->space[sm] = (uint16_t)min_u32(room, allowed);
  bool fits = cluster_fits(offer->space, gpc, blocks_in_cluster(offer->launch->kernel));
  for (sm = gpc.first; sm < gpc.end; sm++)
    set_room(dispatcher, offer, sm, fits ? offer->space[sm] : 0);
}

/* The kernel's occupancy bounds its own blocks; other kernels' blocks count by what they take. */
static void update_room(struct dispatcher *dispatcher, const struct offer *offer, uint32_t sm) {
  const struct config *config = offer->launch->config;
  const struct occupancy *shape = &offer->launch->occupancy;
  const struct load *load = &dispatcher->loads[sm];
  uint32_t room = shape->blocks_per_sm - offer->resident[sm];
  if (dispatcher->blocks[sm] > offer->resident[sm]) {
    room = min_u32(room, config->sm.max_blocks - dispatcher->blocks[sm]);
    room = min_u32(room, fitting(config->sm.max_warps, load->warps, shape->block_warps));
    room =
        min_u32(room, fitting(config->registers.per_sm, load->registers, shape->block_registers));
    room = min_u32(room,
                   fitting(config->shared.per_sm, load->shared_bytes, shape->block_shared_bytes));
    room = min_u32(room, fitting(config->sm.barriers, load->barriers, shape->block_barriers));
  }
  (offer->space ? set_cluster_room : set_room)(dispatcher, offer, sm, room);
}

/* `change` is 1 for a block that comes, and -1 for one that goes. */
static void count_tenant(struct dispatcher *dispatcher, uint32_t sm, const struct tenant *tenant,
                         int change) {
  struct load *load = &dispatcher->loads[sm];
  dispatcher->blocks[sm] = (uint16_t)(dispatcher->blocks[sm] + change);
  load->warps += (uint32_t)change * tenant->load.warps;
  load->registers += (uint32_t)change * tenant->load.registers;
  load->shared_bytes += (uint32_t)change * tenant->load.shared_bytes;
  load->barriers += (uint32_t)change * tenant->load.barriers;
  for (size_t i = 0; i < dispatcher->offers.count; i++) {
    const struct offer *offer = &dispatcher->offers.items[i];
    if (offer->launch->index == tenant->kernel)
      offer->resident[sm] = (uint16_t)(offer->resident[sm] + change);
    update_room(dispatcher, offer, sm);
  }
}

/* ---- Comings and goings ---- */

/* The kernel that will be ready first, of those not yet offered; or NULL. */
static struct launch *next_to_offer(const struct chip *chip) {
  struct launch *first = NULL;
  for (size_t i = 0; i < chip->launches.count; i++) {
    struct launch *launch = chip->launches.items[i];
    if (launch->is_offered || !launch_has_blocks(launch)) continue;
    if (!first || launch->first_active < first->first_active) first = launch;
  }
  return first;
}

static void add_offer(struct dispatcher *dispatcher, struct launch *launch) {
  uint32_t sms = dispatcher->view.sms;
  const struct occupancy *shape = &launch->occupancy;
  struct offer offer = {launch, allocate(sms, sizeof *offer.resident),
                        allocate(sms, sizeof *offer.room), NULL};
  if (blocks_in_cluster(launch->kernel) > 1) offer.space = allocate(sms, sizeof *offer.space);
  launch->is_offered = true;
  LIST_APPEND(dispatcher->offers, offer);
  LIST_APPEND(dispatcher->kernels,
              (struct simt_kernel){.number = launch->index,
                                   .stream = launch->kernel->stream,
                                   .blocks = dimensions_product(launch->kernel->grid),
                                   .blocks_per_sm = shape->blocks_per_sm,
                                   .block_warps = shape->block_warps,
                                   .block_registers = shape->block_registers,
                                   .block_shared_bytes = shape->block_shared_bytes,
                                   .resident = offer.resident,
                                   .room = offer.room,
                                   .last_sm = sms - 1});
  for (uint32_t sm = 0; sm < sms; sm++) update_room(dispatcher, &offer, sm);
}

static uint64_t next_departure(const struct dispatcher *dispatcher) {
  const struct heap *departures = &dispatcher->departures;
  return departures->keys.count ? departures->keys.items[0] >> (SM_BITS + SEAT_BITS) : NEVER;
}

static void depart(struct dispatcher *dispatcher, const struct config *config) {
  uint64_t key = heap_pop(&dispatcher->departures);
  uint32_t sm = (uint32_t)(key >> SEAT_BITS & low_bits(SM_BITS));
  struct tenant *tenant =
      &dispatcher->tenants[(size_t)sm * config->sm.max_blocks + (key & low_bits(SEAT_BITS))];
  count_tenant(dispatcher, sm, tenant, -1);
  *tenant = (struct tenant){0};
}

static bool place(struct chip *chip, size_t offer, uint32_t sm) {
  const struct config *config = chip->config;
  struct dispatcher *dispatcher = &chip->dispatcher;
  struct launch *launch = dispatcher->offers.items[offer].launch;
  const struct occupancy *shape = &launch->occupancy;
  struct tenant *seats = &dispatcher->tenants[(size_t)sm * config->sm.max_blocks];
  uint32_t seat = 0;
  while (seats[seat].load.warps) seat++;
  seats[seat] = (struct tenant){{shape->block_warps, shape->block_registers,
                                 shape->block_shared_bytes, shape->block_barriers},
                                launch->index};
  count_tenant(dispatcher, sm, &seats[seat], 1);
  dispatcher->kernels.items[offer].placed++;
  dispatcher->kernels.items[offer].last_sm = sm;

  chip_prepare_sm(chip, sm);
  if (chip->sms[sm].kernel_index == 0 && chip->sms[sm].arrivals.count == 0)
    LIST_APPEND(chip->used_sms, sm);
  struct arrival arrival = launch_take_block(launch, sm);
  arrival.cycle = port_book(&dispatcher->port, dispatcher->now, ticks(config->gpu.block_interval));
  arrival.seat = seat;
  NOTIFY(chip, on_block_start, launch->index, arrival.block->index, sm, arrival.cycle);
  sm_send_block(&chip->sms[sm], arrival);

  if (!launch_make_blocks(launch, 1, chip->error)) return false;
  if (!launch_has_blocks(launch)) withdraw(dispatcher, offer);
  return true;
}

/* The policy has chosen the SM of the first block. */
static bool place_cluster(struct chip *chip, size_t offer, uint32_t sm) {
  const struct offer *offered = &chip->dispatcher.offers.items[offer];
  uint32_t blocks = blocks_in_cluster(offered->launch->kernel);
  uint32_t sms[MAX_CLUSTER_BLOCKS];
  sms[0] = sm;
  if (blocks > 1) cluster_choose_sms(chip->config, offered->space, blocks, sms);
  size_t offers = chip->dispatcher.offers.count; /* a trace may end within a cluster */
  for (uint32_t rank = 0; rank < blocks && chip->dispatcher.offers.count == offers; rank++)
    if (!place(chip, offer, sms[rank])) return false;
  return true;
}

/* ---- The policy ---- */

static bool has_room(const struct simt_dispatcher *view, struct simt_placement answer) {
  return answer.kernel >= 0 && (uint32_t)answer.kernel < view->kernel_count && answer.sm >= 0 &&
         (uint32_t)answer.sm < view->sms && view->kernels[answer.kernel].room[answer.sm];
}

static bool consult_policy(struct chip *chip) {
  const struct simt_policy *policy = chip->config->chosen[DECISION_BLOCKS].policy;
  struct dispatcher *dispatcher = &chip->dispatcher;
  struct simt_dispatcher *view = &dispatcher->view;
  view->cycle = dispatcher->now;
  view->kernels = dispatcher->kernels.items;
  view->kernel_count = (uint32_t)dispatcher->kernels.count;
  view->counters = dispatcher->offers.items[0].launch->policy_counters;
  struct simt_placement answer = policy->place(view);
  /* A cooperative kernel's blocks wait for each other, so none may be held back. */
  if ((answer.sm == SIMT_IDLE || answer.sm == SIMT_WAIT) &&
      dispatcher->offers.items[0].launch->kernel->is_cooperative) {
    struct simt_placement anywhere = simt_roomiest(view, 0, NULL);
    if (anywhere.sm >= 0) answer = anywhere;
  }
  if (has_room(view, answer)) {
    dispatcher->next_try = dispatcher->now;
    dispatcher->idle_answers = 0;
    return place_cluster(chip, (size_t)answer.kernel, (uint32_t)answer.sm);
  }
  if (answer.sm == SIMT_IDLE && dispatcher->idle_answers < IDLE_LIMIT) {
    dispatcher->idle_answers++;
    dispatcher->next_try = dispatcher->now + 1;
  }
  return answer.sm == SIMT_IDLE || answer.sm == SIMT_WAIT ||
         fail(chip->error, SIMT_BAD_INPUT,
              "policy %s chose SM %d for kernels[%d], which has no room there (cycle %" PRIu64
              "); return an SM whose `room` is above 0, or SIMT_WAIT",
              policy->name, answer.sm, answer.kernel, view->cycle);
}

bool dispatcher_check(const struct chip *chip) {
  const struct dispatcher *dispatcher = &chip->dispatcher;
  for (size_t i = 0; i < chip->used_sms.count; i++)
    if (chip->sms[chip->used_sms.items[i]].running_blocks) return true;
  return dispatcher->vacancies == 0 ||
         fail(chip->error, SIMT_BAD_INPUT,
              "deadlock: policy %s places no more blocks of %.300s after cycle %" PRIu64
              ", though there is room; it must choose an SM in the end",
              chip->config->chosen[DECISION_BLOCKS].policy->name,
              dispatcher->offers.items[0].launch->kernel->name, dispatcher->now);
}

/* ---- Time ---- */

struct launch *dispatcher_launch(const struct chip *chip) {
  const struct dispatcher *dispatcher = &chip->dispatcher;
  return dispatcher->offers.count ? dispatcher->offers.items[0].launch : next_to_offer(chip);
}

static uint64_t next_attempt(const struct dispatcher *dispatcher, const struct launch *coming) {
  uint64_t cycle = coming ? coming->first_active : NEVER;
  if (dispatcher->offers.count)
    cycle = min_u64(cycle, min_u64(dispatcher->next_try, next_departure(dispatcher)));
  return max_u64(max_u64(cycle, dispatcher->now), port_free_cycle(&dispatcher->port));
}

uint64_t dispatcher_next_event(const struct chip *chip) {
  return next_attempt(&chip->dispatcher, next_to_offer(chip));
}

bool dispatcher_expects_change(const struct chip *chip) {
  const struct dispatcher *dispatcher = &chip->dispatcher;
  return next_to_offer(chip) ||
         (dispatcher->offers.count &&
          (next_departure(dispatcher) != NEVER || port_free_cycle(&dispatcher->port) > chip->now));
}

bool dispatcher_run(struct chip *chip, uint64_t until) {
  struct dispatcher *dispatcher = &chip->dispatcher;
  struct launch *coming = next_to_offer(chip);
  dispatcher->now = max_u64(dispatcher->now, chip->now);
  for (uint64_t now; (now = next_attempt(dispatcher, coming)) < until;) {
    dispatcher->now = now;
    dispatcher->next_try = NEVER;
    while (next_departure(dispatcher) <= now) depart(dispatcher, chip->config);
    for (; coming && coming->first_active <= now; coming = next_to_offer(chip))
      add_offer(dispatcher, coming);
    if (dispatcher->vacancies && !consult_policy(chip)) return false;
  }
  return true;
}

void dispatcher_collect(struct chip *chip, struct sm *sm) {
  for (size_t i = 0; i < sm->finished.count; i++) {
    const struct seat *seat = &sm->seats[sm->finished.items[i]];
    struct launch **launch = chip->launches.items;
    while ((*launch)->index != seat->arrival.program->kernel_index) launch++;
    (*launch)->blocks_ended++;
    (*launch)->end = max_u64((*launch)->end, seat->end);
    uint64_t known = seat->end + chip->config->gpu.block_turnaround;
    heap_push(&chip->dispatcher.departures,
              (known << SM_BITS | sm->index) << SEAT_BITS | seat->arrival.seat);
    NOTIFY(chip, on_block_end, (*launch)->index, seat->view.index, sm->index, seat->arrival.cycle,
           seat->end);
  }
  sm->finished.count = 0;
  if (sm->has_news && chip->dispatcher.vacancies) chip->dispatcher.next_try = chip->now;
  sm->has_news = false;
}
