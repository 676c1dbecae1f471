/* Evaluates an expression for all the lanes of a warp. Most values are the same in every lane or
 * rise evenly with it, and those cost no more than one lane would. */
#ifndef TRACE_TEXT_VALUES_H
#define TRACE_TEXT_VALUES_H

#include "base/expression.h"
#include "trace/steps.h"

#define IRREGULAR INT64_MIN

/* Lane n has base + n * stride, or lanes[n] if the stride is IRREGULAR. */
struct value {
  union {
    int64_t base;
    const int64_t *lanes;
  };
  int64_t stride;
};

struct evaluation {
  const struct expression *nodes;
  const struct value *variables;
  unsigned lane_count;
  const char *fault; /* set if a lane in the mask had one */
};

/* An irregular result is in `room` or in a variable's own lanes. Lanes outside the mask get
 * arbitrary values. */
struct value evaluate(struct evaluation *evaluation, uint32_t root, uint64_t mask,
                      int64_t room[MAX_LANES]);

/* Each lane's value, written out in `room` unless the value has its own lanes. */
const int64_t *value_lanes(struct value value, unsigned lane_count, int64_t room[MAX_LANES]);

/* The lanes whose value is not zero. Bits past the last lane are arbitrary. */
uint64_t value_truth(struct value value, unsigned lane_count);

/* Whether a value is regular and so small that no lane's wraps: its lanes are then in order. */
static inline bool value_is_ordered(struct value value) {
  return ((uint64_t)value.base + bit(60)) >> 61 == 0 &&
         ((uint64_t)value.stride + bit(54)) >> 55 == 0;
}

static inline int64_t value_at(struct value value, unsigned lane) {
  if (value.stride == IRREGULAR) return value.lanes[lane];
  return (int64_t)((uint64_t)value.base + lane * (uint64_t)value.stride);
}

#endif
