/* Works out a kernel's rates, and lists all its figures by name. */
#include "report/metrics.h"

#include "config/chosen.h"
#include "report/energy.h"

static void add(struct metrics *metrics, const char *group, const char *name, double value,
                bool is_count) {
  LIST_RESERVE(metrics->list, 1);
  struct metric *metric = &metrics->list.items[metrics->list.count++];
  metric->value = value;
  metric->is_count = is_count;
  char *end = stpcpy(metric->key, group);
  size_t length = strnlen(name, (size_t)(metric->key + sizeof metric->key - end) - 1);
  *(char *)mempcpy(end, name, length) = '\0';
}

static void add_count(struct metrics *metrics, const char *key, uint64_t value) {
  add(metrics, "", key, (double)value, true);
}

static void add_real(struct metrics *metrics, const char *key, double value) {
  add(metrics, "", key, value, false);
}

struct rates rates_of(const struct config *config, const struct kernel_result *kernel) {
  const struct counters *counters = &kernel->counters;
  uint64_t sm_cycles = kernel->active_cycles * kernel->sms_used;
  uint64_t eligible = counters->stalls[STALL_SELECTED] + counters->stalls[STALL_NOT_SELECTED];
  uint64_t dram_bytes = (counters->dram.read_sectors + counters->dram.write_sectors) * SECTOR_BYTES;
  double warps = ratio(counters->resident_warp_cycles, counters->sm_active_cycles);
  double active_time = kernel->microseconds * ratio(kernel->active_cycles, kernel->cycles);
  return (struct rates){
      .active_microseconds = active_time,
      .microseconds = kernel->microseconds,
      .ipc = ratio(counters->warp_instructions, sm_cycles),
      .lanes = ratio(counters->thread_instructions, counters->warp_instructions),
      .eligible_warps = ratio(eligible, counters->sm_active_cycles * config->sm.schedulers),
      .warps_per_sm = warps,
      .achieved_occupancy = warps / config->sm.max_warps,
      .waves = ratio(counters->blocks, (uint64_t)kernel->occupancy.blocks_per_sm * config->gpu.sms),
      .sm_activity = ratio(counters->sm_active_cycles, sm_cycles),
      .l1_hit_rate = ratio(counters->l1.load_hits, counters->l1.load_sectors),
      .l2_hit_rate = ratio(counters->l2.read_hits, counters->l2.read_sectors),
      .sector_efficiency =
          ratio(global_bytes_used(counters), global_sectors(counters) * SECTOR_BYTES),
      .dram_gb_per_s = active_time > 0 ? (double)dram_bytes / active_time / 1000 : 0};
}

static void add_energy(struct metrics *metrics, struct energy energy) {
  add_real(metrics, "energy.joules", energy.joules);
  add_real(metrics, "energy.watts", energy.watts);
  for (size_t i = 0; i < ENERGY_UNITS; i++)
    add(metrics, "energy.by_unit.", energy_labels[i].name, energy.by_unit[i], false);
}

struct metrics metrics_of(const struct config *config, const struct kernel_result *kernel) {
  struct metrics metrics = {0};
  LIST_RESERVE(metrics.list, counter_count + RESOURCE_COUNT);
  struct rates rates = rates_of(config, kernel);
  add_count(&metrics, "cycles", kernel->cycles);
  add_count(&metrics, "active_cycles", kernel->active_cycles);
  add_count(&metrics, "overlapped_cycles", kernel->overlapped_cycles);
  add_real(&metrics, "microseconds", rates.microseconds);
  add_real(&metrics, "ipc", rates.ipc);
  add_real(&metrics, "lanes_per_instruction", rates.lanes);
  add_real(&metrics, "eligible_warps_per_scheduler", rates.eligible_warps);
  add_count(&metrics, "sms_used", kernel->sms_used);
  add_real(&metrics, "waves", rates.waves);
  add_count(&metrics, "occupancy.blocks_per_sm", kernel->occupancy.blocks_per_sm);
  add_count(&metrics, "occupancy.warps_per_sm", kernel->occupancy.warps_per_sm);
  add_real(&metrics, "occupancy.theoretical", kernel->occupancy.theoretical);
  add_real(&metrics, "occupancy.achieved", rates.achieved_occupancy);
  for (size_t i = 0; i < counter_count; i++)
    add_count(&metrics, counter_table[i].key, counter_value(&kernel->counters, i));
  add_count(&metrics, "l1.size_bytes", kernel->l1_bytes);
  add_real(&metrics, "l1.hit_rate", rates.l1_hit_rate);
  add_real(&metrics, "l1.sector_efficiency", rates.sector_efficiency);
  add_real(&metrics, "l2.hit_rate", rates.l2_hit_rate);
  add_real(&metrics, "dram.gb_per_s", rates.dram_gb_per_s);
  for (size_t i = 0; i < RESOURCE_COUNT; i++)
    add(&metrics, "utilization.", resource_labels[i].name, kernel->utilization[i], false);
  if (has_energy_figures(config)) add_energy(&metrics, energy_of_kernel(config, kernel));
  struct policy_counters counters = policy_counters_of(config);
  for (size_t i = 0; i < counters.count; i++)
    add_count(&metrics, counters.items[i].key, kernel->counters.policy[counters.items[i].index]);
  return metrics;
}
