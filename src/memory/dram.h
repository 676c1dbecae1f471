/* The quick model of one DRAM channel, which has no queue (dram_queue.h has the other).
 * A transfer needs the bus, and its row open in a bank that is not refreshing.
 * Requests are taken in order of arrival, but one that waits for its bank holds up no other. */
#ifndef MEMORY_DRAM_H
#define MEMORY_DRAM_H

#include "config/config.h"
#include "memory/port.h"

struct dram_channel {
  struct port buses[MAX_DRAM_BUSES], activates;
  uint64_t sector_ticks, turnaround_ticks, activate_ticks[2];

  uint64_t writing_until; /* reads before this cycle find the bus turned round */
  uint64_t phase;         /* of its turns of writing */
  /* For reads, then for writes: those are put off for too long to find a read's row open. */
  struct dram_bank {
    uint64_t row;    /* that is open, plus one */
    uint64_t opened; /* when */
  } banks[2][MAX_DRAM_BANKS];
};

/* The time that a sector takes at the pins. */
double dram_sector_cycles(const struct config *config);

/* The first cycle from `cycle` on in which a bank with this phase is not refreshing. */
uint64_t dram_after_refresh(const struct config *config, uint64_t cycle, uint64_t phase);

/* A channel starts as all zeros, and then needs this. */
void dram_set_clock(struct dram_channel *channel, const struct config *config, uint32_t index);

/* Returns the cycle in which the transfer starts. */
uint64_t dram_transfer(struct dram_channel *channel, const struct config *config, uint64_t cycle,
                       uint64_t line, unsigned sectors, bool is_write);

#endif
