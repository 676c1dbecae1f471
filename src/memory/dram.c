#include "memory/dram.h"

#include "memory/line.h"

void dram_init(struct dram_channel *channel, const struct config *config, uint32_t index) {
  (void)index;
  double bytes_per_cycle = config->dram.bandwidth * 1000 / config->gpu.clock / config->l2.slices;
  *channel = (struct dram_channel){.sector_ticks = ticks(SECTOR_BYTES / bytes_per_cycle)};
}

uint64_t dram_transfer(struct dram_channel *channel, const struct config *config, uint64_t cycle,
                       uint64_t line, unsigned sectors, bool is_write) {
  (void)line;
  uint64_t cost = sectors * channel->sector_ticks;
  channel->busy_ticks += cost;
  if (is_write) cost += ticks(config->dram.turnaround);
  return port_book(&channel->bus, cycle, (uint64_t)((double)cost / config->dram.efficiency));
}
