/* Restates the times of L2 and DRAM when a clock changes. */
#include "config/clocks.h"

#include "base/bits.h"

#include <math.h>

#define AT(field) offsetof(struct config, field)

/* Times that are spent in L2 and on the way there. */
static const size_t l2_times[] = {AT(code.miss_latency), AT(constant.second_miss_latency),
                                  AT(lsu.fence_latency), AT(l2.sector_latency),
                                  AT(l2.link_latency),   AT(l2.atomic_interval),
                                  AT(l2.update_latency)};
static const size_t dram_times[] = {
    AT(dram.turnaround), AT(dram.write_delay), AT(dram.activate_interval), AT(dram.write_recovery),
    AT(dram.row_cycle),  AT(dram.row_hold),    AT(dram.refresh_interval),  AT(dram.refresh_cycles)};

/* Keeps sums of times within 32 bits, however far apart the clocks are set. */
#define LONGEST_TIME 1e8

static bool is_among(const struct setting *setting, const size_t *offsets, size_t count) {
  for (size_t i = 0; i < count; i++)
    if (offsets[i] == setting->offset) return true;
  return false;
}

bool setting_fixes_clocks(const struct setting *setting) {
  return setting->offset == AT(l2.latency) || setting->offset == AT(dram.latency);
}

static double cycles_per_l2_clock(const struct config *config) {
  return config->l2.clock ? (double)config->gpu.clock / config->l2.clock : 1;
}

/* What took any time still takes a cycle. */
static uint32_t scale_whole(uint32_t cycles, double factor) {
  return cycles ? (uint32_t)lround(fmin(fmax(cycles * factor, 1), LONGEST_TIME)) : 0;
}

static void scale(struct config *config, const struct setting *setting, double factor) {
  void *field = (char *)config + setting->offset;
  if (setting->type == SETTING_REAL)
    *(double *)field = fmin(*(double *)field * factor, LONGEST_TIME);
  else
    *(uint32_t *)field = scale_whole(*(uint32_t *)field, factor);
}

/* A load's latency is the sum of a part for each level that it reaches:
 *
 *     |-- l1.latency --|                                      the SM's clock
 *     |------------- l2.latency -------------|                then L2's
 *     |-------------------- dram.latency --------------------|   then nanoseconds */
void config_follow_clocks(struct config *config, const struct config *measured,
                          const bool *is_restated) {
  double l2_factor = cycles_per_l2_clock(config) / cycles_per_l2_clock(measured);
  double dram_factor = (double)config->gpu.clock / measured->gpu.clock;
  uint32_t l1_part = min_u32(measured->l1.latency, measured->l2.latency);
  uint32_t to_l2 = l1_part + scale_whole(measured->l2.latency - l1_part, l2_factor);
  uint32_t before_dram = min_u32(measured->l2.latency, measured->dram.latency);
  uint32_t to_dram = to_l2 + scale_whole(measured->dram.latency - before_dram, dram_factor);
  if (l2_factor == 1 && dram_factor == 1) return;

  for (size_t i = 0; i < setting_count; i++) {
    const struct setting *setting = &settings[i];
    if (is_restated && is_restated[i]) continue;
    if (setting->offset == AT(l2.latency)) config->l2.latency = to_l2;
    if (setting->offset == AT(dram.latency)) config->dram.latency = to_dram;
    if (is_among(setting, l2_times, LENGTH(l2_times))) scale(config, setting, l2_factor);
    if (is_among(setting, dram_times, LENGTH(dram_times))) scale(config, setting, dram_factor);
  }
}

struct config config_under_tensor_load(const struct config *config) {
  struct config slowed = *config;
  if (config->gpu.tensor_clock)
    slowed.gpu.clock = min_u32(config->gpu.clock, config->gpu.tensor_clock);
  config_follow_clocks(&slowed, config, NULL);
  return slowed;
}

double microseconds_of(const struct config *config, uint64_t cycles, uint64_t slowed,
                       uint64_t mma_passes) {
  double time = (double)(cycles - slowed) / config->gpu.clock;
  if (slowed == 0) return time;
  time += (double)slowed / config->gpu.tensor_clock;
  if (config->warpgroup.clock == 0 || config->warpgroup.clock > config->gpu.tensor_clock)
    return time;
  double busy =
      (double)mma_passes * config->warpgroup.pass_cycles / config->gpu.sms / config->sm.schedulers;
  return time + busy / config->warpgroup.clock - busy / config->gpu.tensor_clock;
}
