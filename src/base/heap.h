/* A priority queue of 64-bit keys, least first. Users pack a time above an identifier, so that
 * ties break the same way whatever the order of insertion. */
#ifndef BASE_HEAP_H
#define BASE_HEAP_H

#include "base/memory.h"

#include <stdint.h>

struct heap {
  LIST(uint64_t) keys;
};

static inline void heap_place(uint64_t *keys, size_t hole, uint64_t key) {
  for (; hole > 0 && keys[(hole - 1) / 2] > key; hole = (hole - 1) / 2)
    keys[hole] = keys[(hole - 1) / 2];
  keys[hole] = key;
}

static inline void heap_push(struct heap *heap, uint64_t key) {
  LIST_RESERVE(heap->keys, 1);
  heap_place(heap->keys.items, heap->keys.count++, key);
}

/* The hole sinks to the bottom without a branch to mispredict; the last key rises from there. */
static inline uint64_t heap_pop(struct heap *heap) {
  uint64_t *keys = heap->keys.items;
  uint64_t least = keys[0];
  size_t count = --heap->keys.count;
  size_t hole = 0;
  for (size_t child = 1; child < count; child = 2 * hole + 1) {
    child += keys[child + 1] < keys[child];
    keys[hole] = keys[child];
    hole = child;
  }
  heap_place(keys, hole, keys[count]);
  return least;
}

#endif
