/* A port, link or channel is not a queue that ticks: it is the time at which it is next free.
 * Book it in order of arrival. Costs are in ticks, so that a unit may run on another clock. */
#ifndef MEMORY_PORT_H
#define MEMORY_PORT_H

#include "base/bits.h"

#include <math.h>

enum { TICKS_PER_CYCLE = 1024 };

/* Later than any cycle that a run reaches, and small enough to pack with an identifier. */
#define NEVER ((UINT64_C(1) << 40) - 1)

struct port {
  uint64_t free; /* in ticks */
};

static inline uint64_t ticks(double cycles) { return (uint64_t)ceil(cycles * TICKS_PER_CYCLE); }

static inline uint64_t port_free_cycle(const struct port *port) {
  return port->free / TICKS_PER_CYCLE;
}

/* Takes the port for `cost` ticks, from `cycle` or as soon after as it is free. Returns the cycle
 * in which that starts. */
static inline uint64_t port_book(struct port *port, uint64_t cycle, uint64_t cost) {
  uint64_t start = max_u64(port->free, cycle * TICKS_PER_CYCLE);
  port->free = start + cost;
  return start / TICKS_PER_CYCLE;
}

#endif
