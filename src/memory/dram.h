/* One DRAM channel. */
#ifndef MEMORY_DRAM_H
#define MEMORY_DRAM_H

#include "config/config.h"
#include "memory/port.h"

struct dram_channel {
  struct port bus;
  uint64_t sector_ticks, busy_ticks;
};

void dram_init(struct dram_channel *channel, const struct config *config, uint32_t index);

/* Returns the cycle in which the transfer starts. */
uint64_t dram_transfer(struct dram_channel *channel, const struct config *config, uint64_t cycle,
                       uint64_t line, unsigned sectors, bool is_write);

#endif
