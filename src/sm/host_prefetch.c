/* A chip's SMs do not fit in the host's caches, so each starts its window cold. Asking for what it
 * will need all at once, a level of pointers at a time, overlaps the misses. This is only for
 * speed: nothing here changes the model's state. */
#include "sm/sm.h"

enum { MOST_REPLIES = 256, WARP_BYTES = offsetof(struct resident_warp, start) };

/* The replies that are due are the top of the heap. */
static unsigned find_due_replies(const struct terminal *terminal, uint64_t until, uint16_t *ids) {
  const uint64_t *keys = terminal->replies.keys.items;
  size_t size = terminal->replies.keys.count;
  if (terminal->next_reply >= until) return 0;
  prefetch_bytes(keys, size * sizeof *keys);
  uint32_t places[MOST_REPLIES + 1];
  places[0] = 0;
  unsigned count = 1;
  unsigned next = 0;
  for (; next < count && count + 2 <= MOST_REPLIES; next++) {
    ids[next] = (uint16_t)keys[places[next]];
    for (uint32_t child = 2 * places[next] + 1, end = child + 2; child < end && child < size;
         child++) {
      places[count] = child;
      count += keys[child] >> 16 < until;
    }
  }
  return next;
}

void sm_prefetch(const struct sm *sm, uint64_t until) {
  const struct l1 *l1 = &sm->l1;
  prefetch_bytes(&sm->lsu, sizeof sm->lsu + sizeof sm->l1);
  uint32_t scheduler_count = sm->config->sm.schedulers;
  for (uint32_t i = 0; i < scheduler_count; i++) {
    const struct scheduler *scheduler = &sm->schedulers[i];
    prefetch_bytes(scheduler, offsetof(struct scheduler, passed_over[16]));
    __builtin_prefetch(scheduler->held);
    for (unsigned queue = 0; queue < QUEUE_COUNT; queue++)
      prefetch_bytes(&scheduler->queues[queue], 2 * HOST_LINE);
    prefetch_bytes(&scheduler->view, offsetof(struct simt_scheduler, warps[16]));
  }
  if (sm->lsu.is_blocked)
    prefetch_bytes(&sm->lsu.lines.items[sm->lsu.line_head],
                   min_u64(sm->lsu.lines.count - sm->lsu.line_head, MOST_REPLIES) *
                       sizeof *sm->lsu.lines.items);
  uint16_t ids[MOST_REPLIES];
  unsigned replies = find_due_replies(l1->terminal, until, ids);
  for (unsigned i = 0; i < replies; i++) {
    __builtin_prefetch(&l1->terminal->served.items[ids[i]]);
    __builtin_prefetch(&l1->misses.all.items[ids[i]]);
  }
  if (replies > 4) {
    prefetch_bytes(l1->waiters.all.items,
                   min_u64(l1->waiters.all.count, 8 * replies) * sizeof(struct waiter));
  }

  const struct resident_warp *warps[MAX_SCHEDULERS * SIMT_MAX_WARPS + MOST_REPLIES];
  unsigned count = 0;
  for (uint32_t i = 0; i < scheduler_count; i++) {
    const struct scheduler *scheduler = &sm->schedulers[i];
    FOR_EACH_BIT (slot, scheduler->view.resident & ~scheduler->view.awaiting_data)
      prefetch_bytes(warps[count++] = &scheduler->warps[slot], WARP_BYTES);
  }
  for (unsigned i = 0; i < replies; i++) {
    const struct miss *miss = &l1->misses.all.items[ids[i]];
    if (!miss->first.access) continue;
    for (struct waiter waiter = miss->first;; waiter = l1->waiters.all.items[waiter.next - 1]) {
      const struct queued_access *access = &sm->lsu.accesses.all.items[waiter.access - 1];
      __builtin_prefetch(access);
      __builtin_prefetch(&access->has_passed);
      if (!waiter.next) break;
    }
    if (count == 0 || warps[count - 1] != &sm->warps[miss->warp])
      prefetch_bytes(warps[count++] = &sm->warps[miss->warp], WARP_BYTES);
  }
  for (unsigned i = 0; i < count; i++) {
    if (warps[i]->signals != warps[i]->counters) prefetch_bytes(warps[i]->signals, 4 * HOST_LINE);
    prefetch_bytes(warps[i]->words, 2 * HOST_LINE);
  }
}
