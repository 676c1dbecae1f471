/* What the SMs did to memory in a window reaches L2, and the other SMs: see trace/live.h. */
#include "gpu/chip.h"

enum { SM_BITS = 12, USUAL_EFFECT_BYTES = 640 };

static void run_share(void *context, uint32_t share, uint32_t member) {
  (void)member;
  struct chip *chip = context;
  exchange_serve(&chip->crossbar, share);
  for (size_t i = 0; i < chip->publishers.count; i++) {
    const struct site_state *state = chip->publishers.items[i];
    state->publish(state, share, chip->crossbar.shares);
  }
}

static void find_publishers(struct chip *chip) {
  for (size_t i = 0; i < chip->used_sms.count; i++) {
    struct site *site = &chip->sms[chip->used_sms.items[i]].site;
    if (!site->has_stores) continue;
    LIST_APPEND(chip->publishers, site->state);
    site->has_stores = false;
    site->has_published = true;
  }
}

bool memory_exchange(struct chip *chip, uint64_t until, bool ends_window) {
  struct crossbar *crossbar = &chip->crossbar;
  size_t senders = exchange_begin(crossbar, chip->now, until);
  chip->publishers.count = 0;
  if (ends_window) find_publishers(chip);
  if (crossbar->shares > 1 && senders + chip->publishers.count >= 2 * SMS_PER_THREAD)
    crew_run(chip->crew, crossbar->shares, run_share, chip);
  else
    for (uint32_t share = 0; share < crossbar->shares; share++) run_share(chip, share, 0);
  exchange_end(crossbar);

  struct l2_hooks *hooks = crossbar->l2.hooks;
  if (!hooks) return true;
  for (size_t i = 0; i < hooks->trace.count; i++) NOTIFY(chip, on_traffic, &hooks->trace.items[i]);
  hooks->trace.count = 0;
  return l2_hooks_check(&crossbar->l2, chip->error);
}

static void offer_effect(struct heap *due, const struct sm *sm, uint64_t until) {
  if (sm->effects_applied == sm->effects.count) return;
  const struct timed_effect *next = &sm->effects.items[sm->effects_applied];
  if (next->cycle >= until) return;
  prefetch_bytes(next->effect, USUAL_EFFECT_BYTES); /* from the core that made it */
  heap_push(due, next->cycle << SM_BITS | sm->index);
}

bool memory_apply_effects(struct chip *chip, uint64_t until) {
  uint64_t keys[MAX_SMS];
  struct heap due = {{keys, 0, MAX_SMS}}; /* the next effect of each SM */
  for (size_t i = 0; i < chip->used_sms.count; i++)
    offer_effect(&due, &chip->sms[chip->used_sms.items[i]], until);
  while (due.keys.count) {
    struct sm *sm = &chip->sms[heap_pop(&due) & low_bits(SM_BITS)];
    struct effect *effect = sm->effects.items[sm->effects_applied++].effect;
    if (!effect->apply(effect, chip->error)) return false;
    LIST_DROP_SERVED(sm->effects, sm->effects_applied);
    offer_effect(&due, sm, until);
  }
  return true;
}
