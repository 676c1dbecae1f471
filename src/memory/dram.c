#include "memory/dram.h"

#include "base/line.h"

double dram_sector_cycles(const struct config *config) {
  return SECTOR_BYTES / (config->dram.bandwidth * 1000 / config->gpu.clock / config->l2.slices);
}

void dram_set_clock(struct dram_channel *channel, const struct config *config, uint32_t index) {
  channel->sector_ticks =
      ticks(dram_sector_cycles(config) * config->dram.buses / config->dram.efficiency);
  channel->turnaround_ticks = ticks(config->dram.turnaround * config->dram.buses);
  channel->activate_ticks[false] = ticks(config->dram.activate_interval);
  channel->activate_ticks[true] =
      ticks(config->dram.activate_interval + config->dram.write_recovery);
  channel->phase = hash_to_range(scramble(index), config->dram.refresh_interval);
}

/* Returns when the row is open. */
static uint64_t open_row(struct dram_channel *channel, const struct config *config, uint64_t cycle,
                         uint64_t row, bool is_write) {
  uint32_t index = hash_to_range(scramble(row), config->dram.banks);
  struct dram_bank *bank = &channel->banks[is_write][index];
  if (bank->row != row + 1 || cycle > bank->opened + config->dram.row_hold) {
    uint64_t activate = port_book(&channel->activates, cycle, channel->activate_ticks[is_write]);
    bank->opened = bank->row ? max_u64(activate, bank->opened + config->dram.row_cycle) : activate;
    bank->row = row + 1;
  }
  return max_u64(cycle, bank->opened);
}

uint64_t dram_after_refresh(const struct config *config, uint64_t cycle, uint64_t phase) {
  if (config->dram.refresh_cycles == 0) return cycle;
  uint64_t refreshing_for = (cycle + phase) % config->dram.refresh_interval;
  return cycle + config->dram.refresh_cycles - min_u64(refreshing_for, config->dram.refresh_cycles);
}

HOT uint64_t dram_transfer(struct dram_channel *channel, const struct config *config,
                           uint64_t cycle, uint64_t line, unsigned sectors, bool is_write) {
  uint64_t row = line * LINE_BYTES >> lowest_bit(config->l2.interleave);
  uint64_t span = row >> lowest_bit(config->l2.rounds);
  /* Banks refresh in turn, and the channels in step: neighbouring addresses are late together. */
  uint64_t start = dram_after_refresh(config, open_row(channel, config, cycle, row, is_write),
                                      scramble(span) >> 32);

  bool meets_writes = !is_write && cycle < channel->writing_until;
  uint64_t cost = max_u32(sectors, config->dram.fetch_size / SECTOR_BYTES) *
                  (channel->sector_ticks + (meets_writes ? channel->turnaround_ticks : 0));
  uint32_t bus = hash_to_range(spread(span >> (config->l2.partitions - 1)), config->dram.buses);
  start += port_book(&channel->buses[bus], cycle, cost) - cycle;

  /* Reads and writes have the bus in turns, and a read may come at any point of the writes' turn.
   */
  uint32_t turn = 2 * config->dram.write_delay;
  if (is_write) channel->writing_until = cycle + turn;
  return meets_writes ? start + turn - 1 - (cycle + channel->phase) % turn : start;
}
