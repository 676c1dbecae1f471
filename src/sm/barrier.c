/* Block barriers. One opens once it has the warps that it expects: by default, all of the block
 * that have not ended. */
#include "sm/sm.h"

static void open_barrier(struct sm *sm, struct seat *seat, unsigned number) {
  struct barrier *barrier = &seat->barriers[number];
  uint64_t release = max_u64(barrier->release, sm->now + 1);
  *barrier = (struct barrier){0};
  port_book(&sm->lsu.data, sm->now, sm->config->sm.barrier_wavefronts * sm->lsu.wavefront_ticks);
  seat->barriers_in_use &= ~(uint32_t)bit(number);

  /* Resolving a warp can end it and open further barriers, so all are released first. */
  uint64_t released[MAX_SCHEDULERS] = {0};
  for (uint32_t i = 0; i < sm->config->sm.schedulers; i++) {
    struct scheduler *scheduler = &sm->schedulers[i];
    FOR_EACH_BIT (slot, seat->warps[i] & scheduler->view.at_barrier) {
      struct resident_warp *warp = &scheduler->warps[slot];
      if (warp->barrier != number) continue;
      released[i] |= bit(slot);
      seat->view.at_barrier--;
      signal_settle(&warp->hold, release, warp->hold.producer, STALL_BARRIER);
    }
    scheduler->view.at_barrier &= ~released[i];
  }
  for (uint32_t i = 0; i < sm->config->sm.schedulers; i++)
    FOR_EACH_BIT (slot, released[i])
      if (sm->schedulers[i].warps[slot].is_parked) warp_resolve(sm, &sm->schedulers[i].warps[slot]);
}

/* A trace that lacks what else its warps waited for may have barriers that do not pair up as they
 * did when it was made. If all its warps are waiting, one opens regardless. */
static bool is_stuck_trace(const struct seat *seat) {
  return seat->view.at_barrier == seat->view.warps &&
         seat->arrival.program->kernel->has_unseen_waits;
}

void barrier_check(struct sm *sm, struct seat *seat) {
  FOR_EACH_BIT (number, seat->barriers_in_use) {
    const struct barrier *barrier = &seat->barriers[number];
    uint32_t expected = barrier->expected ? barrier->expected : seat->view.warps;
    if (barrier->arrived >= expected || is_stuck_trace(seat)) open_barrier(sm, seat, number);
  }
}

void barrier_arrive(struct sm *sm, struct resident_warp *warp, const struct op *op,
                    uint64_t release) {
  const struct step *step = &warp->step;
  bool is_named = step->form == FORM_STRIDED;
  uint8_t number = is_named ? step->base % BLOCK_BARRIERS : 0;
  struct seat *seat = warp->seat;
  struct barrier *barrier = &seat->barriers[number];
  barrier->arrived++;
  barrier->expected =
      is_named ? (uint32_t)divide_up((uint32_t)step->stride, sm->config->sm.warp_size) : 0;
  barrier->release = max_u64(barrier->release, release);
  seat->barriers_in_use |= (uint32_t)bit(number);
  if (!op->arrives_only) {
    warp->barrier = number;
    warp->hold.unknown++;
    warp->hold.producer = step->index;
    warp->hold_from =
        sm->now + (warp->program->uses_control_bits ? sm->config->sm.barrier_delay : 0);
    warp->scheduler->view.at_barrier |= bit(warp->slot);
    seat->view.at_barrier++;
    if (sm->policy->on_barrier) sm->policy->on_barrier(policy_view(sm, warp), warp->slot);
    if (warp->scheduler->declined) scheduler_wake(sm, warp->scheduler, sm->now + 1);
  }
  barrier_check(sm, seat);
}
