#include "memory/dram.h"

#include "memory/line.h"

double dram_sector_cycles(const struct config *config) {
  return SECTOR_BYTES / (config->dram.bandwidth * 1000 / config->gpu.clock / config->l2.slices);
}

void dram_init(struct dram_channel *channel, const struct config *config, uint32_t index) {
  *channel = (struct dram_channel){
      .sector_ticks =
          ticks(dram_sector_cycles(config) * config->dram.buses / config->dram.efficiency),
      .turnaround_ticks = ticks(config->dram.turnaround * config->dram.buses),
      .activate_ticks = ticks(config->dram.activate_interval),
      .refresh_phase = hash_to_range(scramble(index), config->dram.refresh_interval)};
}

/* The banks take turns to refresh, evenly spaced. */
static uint64_t after_refresh(const struct dram_channel *channel, const struct config *config,
                              uint64_t turn, uint64_t cycle) {
  uint32_t interval = config->dram.refresh_interval;
  uint64_t since = (cycle + channel->refresh_phase + turn) % interval;
  return since < config->dram.refresh_cycles ? cycle + config->dram.refresh_cycles - since : cycle;
}

uint64_t dram_transfer(struct dram_channel *channel, const struct config *config, uint64_t cycle,
                       uint64_t line, unsigned sectors, bool is_write) {
  uint64_t row =
      line * LINE_BYTES >> lowest_bit((uint64_t)config->l2.interleave * config->l2.rounds);
  uint32_t index = hash_to_range(scramble(row), config->dram.banks);
  row = 2 * row + is_write + 1; /* writes are put off for too long to find a read's row open */
  struct dram_bank *bank = &channel->banks[index];
  if (bank->row != row || cycle > bank->opened + config->dram.row_hold) {
    uint64_t activate = port_book(&channel->activates, cycle, channel->activate_ticks);
    bank->opened = bank->row ? max_u64(activate, bank->opened + config->dram.row_cycle) : activate;
    bank->row = row;
  }
  uint64_t start = max_u64(cycle, bank->opened);
  if (config->dram.refresh_cycles)
    start =
        after_refresh(channel, config,
                      (uint64_t)index * config->dram.refresh_interval / config->dram.banks, start);

  bool meets_writes = !is_write && cycle < channel->writing_until;
  uint64_t cost = max_u32(sectors, config->dram.fetch_size / SECTOR_BYTES) *
                  (channel->sector_ticks + (meets_writes ? channel->turnaround_ticks : 0));
  start += port_book(&channel->buses[index % config->dram.buses], cycle, cost) - cycle;
  /* Reads and writes have the bus in turns, and a read may come at any point of the writes' turn.
   */
  uint32_t turn = 2 * config->dram.write_delay;
  if (is_write) channel->writing_until = cycle + turn;
  if (!meets_writes) return start;
  return start + turn - 1 - (cycle + channel->refresh_phase) % turn;
}
