#include "view/recording.h"

static struct recorded_slot *slot_of(struct recording *recording, const struct warp_id *warp) {
  while (recording->slots.count <= warp->slot)
    LIST_APPEND(recording->slots, (struct recorded_slot){0});
  return &recording->slots.items[warp->slot];
}

static bool record_span(void *view, const struct warp_span *span) {
  struct recording *recording = view;
  struct recorded_slot *slot = slot_of(recording, &span->warp);
  recording->until = max_u64(recording->until, span->until);
  if (slot->spans.count &&
      watch_join(&recording->watch, &slot->spans.items[slot->spans.count - 1], span))
    return false;
  LIST_APPEND(slot->spans, *span);
  return true;
}

static void record_memory(void *view, const struct warp_id *warp, uint32_t instruction,
                          uint64_t issued, uint64_t done) {
  (void)instruction;
  struct recorded_slot *slot = slot_of(view, warp);
  LIST_APPEND(slot->completions, (struct completion){issued, done});
}

bool recording_start(struct recording *recording, const struct config *config, struct window window,
                     uint64_t span_limit, struct simt_error *error) {
  *recording = (struct recording){.watch = {.window = window,
                                            .span_limit = span_limit,
                                            .view = recording,
                                            .on_span = record_span,
                                            .on_memory = record_memory}};
  return watch_start(&recording->watch, config, error);
}

static int compare_with_span(const void *completion, const void *span) {
  uint64_t issued = ((const struct completion *)completion)->issued;
  uint64_t from = ((const struct warp_span *)span)->from;
  return (issued > from) - (issued < from);
}

bool recording_finish(struct recording *recording, struct simt_error *error) {
  for (size_t i = 0; i < recording->slots.count; i++) {
    struct recorded_slot *slot = &recording->slots.items[i];
    for (size_t j = 0; slot->spans.count && j < slot->completions.count; j++) {
      const struct completion *completion = &slot->completions.items[j];
      struct warp_span *issue = bsearch(completion, slot->spans.items, slot->spans.count,
                                        sizeof *issue, compare_with_span);
      if (issue) issue->latency = (uint32_t)(completion->done - completion->issued);
    }
  }
  return watch_finish(&recording->watch, error);
}

void recording_free(struct recording *recording) {
  for (size_t i = 0; i < recording->slots.count; i++) {
    free(recording->slots.items[i].spans.items);
    free(recording->slots.items[i].completions.items);
  }
  free(recording->slots.items);
  watch_free(&recording->watch);
}
