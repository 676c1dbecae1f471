/* A scheduler's bounded queue to a unit that the whole SM shares. */
#ifndef SM_QUEUE_H
#define SM_QUEUE_H

#include "config/config.h"
#include "memory/port.h"

struct queue {
  uint32_t depth;
  uint32_t untimed;                 /* instructions in it whose leaving is not yet known */
  uint32_t next;                    /* the place in `leaves` for the first of those */
  uint64_t last;                    /* when the one before leaves */
  uint64_t leaves[MAX_QUEUE_DEPTH]; /* the latest `depth` known times, in a ring */
};

/* Instructions leave in order, so this returns `cycle` or later. */
static inline uint64_t queue_leave(struct queue *queue, uint64_t cycle) {
  queue->untimed--;
  queue->leaves[queue->next] = queue->last = max_u64(cycle, queue->last);
  queue->next = queue->next + 1 == queue->depth ? 0 : queue->next + 1;
  return queue->last;
}

/* It admits an instruction once the one a queue's length before has left. */
static inline uint64_t queue_opens(const struct queue *queue) {
  if (queue->untimed >= queue->depth) return NEVER;
  uint32_t place = queue->next + queue->untimed;
  return queue->leaves[place < queue->depth ? place : place - queue->depth];
}

#endif
