/* A window of one SM's warps, kept in memory for the terminal and the page to draw. */
#ifndef VIEW_RECORDING_H
#define VIEW_RECORDING_H

#include "view/watch.h"

struct completion {
  uint64_t issued, done;
};

/* The warps that used one of the SM's slots, one after the other. */
struct recorded_slot {
  LIST(struct warp_span) spans; /* in order; equal neighbours are joined */
  LIST(struct completion) completions;
};

struct recording {
  struct watch watch;
  LIST(struct recorded_slot) slots;
  uint64_t until; /* where the last span ends; 0 if there are none */
};

/* Then give the run `&recording->watch.observer`. */
bool recording_start(struct recording *recording, const struct config *config, struct window window,
                     uint64_t span_limit, struct simt_error *error);

/* After the run: gives each memory instruction its latency, or 0 if it ends after the window. */
bool recording_finish(struct recording *recording, struct simt_error *error);

void recording_free(struct recording *recording);

#define FOR_EACH_SPAN(span, slot)                                                                  \
  for (const struct warp_span *span = (slot)->spans.items;                                         \
       span && span < (slot)->spans.items + (slot)->spans.count; span++)

/* Runs the body for each recorded span, slot by slot. */
#define FOR_EACH_RECORDED(span, recording)                                                         \
  for (size_t slot_ = 0; slot_ < (recording)->slots.count; slot_++)                                \
    FOR_EACH_SPAN (span, &(recording)->slots.items[slot_])

static inline const struct instruction *span_instruction(const struct recording *recording,
                                                         const struct warp_span *span) {
  return watched_instruction(&recording->watch, span->warp.kernel, span->instruction);
}

#endif
