/* Writes the CSV tables and the memory trace. */
#include "view/tables.h"

#include "base/digits.h"
#include "base/text.h"
#include "config/clocks.h"
#include "report/energy.h"
#include "report/metrics.h"

#include <inttypes.h>

static void write_column(FILE *stream, uint64_t number) {
  putc_unlocked(',', stream);
  write_digits(stream, number);
}

/* Energy is a sum of costs, so an interval's is the difference of two totals'. */
static void write_energy_gained(const struct interval_table *table, uint64_t cycle,
                                const struct counters *total) {
  struct energy before = energy_of(table->config, &table->total, table->cycle);
  struct energy after = energy_of(table->config, total, cycle);
  double joules = after.joules - before.joules;
  double seconds =
      1e-6 * (microseconds_of(table->config, cycle, total->slowed_cycles, total->warpgroup.passes) -
              microseconds_of(table->config, table->cycle, table->total.slowed_cycles,
                              table->total.warpgroup.passes));
  fprintf(table->stream, ",%.6g,%.6g", joules, seconds > 0 ? joules / seconds : 0);
  for (size_t i = 0; i < ENERGY_UNITS; i++)
    fprintf(table->stream, ",%.6g", after.by_unit[i] - before.by_unit[i]);
}

static void write_interval(void *context, uint64_t cycle, const struct counters *total) {
  struct interval_table *table = context;
  const struct counters *before = &table->total;
  if (cycle == table->cycle && memcmp(total, before, sizeof *total) == 0) return;
  write_number(table->stream, table->cycle, ',');
  write_digits(table->stream, cycle);
  for (size_t i = 0; i < counter_count; i++)
    write_column(table->stream, counter_value(total, i) - counter_value(before, i));
  for (size_t i = 0; i < table->policies.count; i++) {
    size_t index = table->policies.items[i].index;
    write_column(table->stream, total->policy[index] - before->policy[index]);
  }
  if (has_energy_figures(table->config)) write_energy_gained(table, cycle, total);
  putc_unlocked('\n', table->stream);
  table->cycle = cycle;
  table->total = *total;
}

void interval_table_start(struct interval_table *table, FILE *stream, const struct config *config,
                          uint64_t interval) {
  *table = (struct interval_table){
      .observer = {.context = table, .interval = interval, .on_interval = write_interval},
      .stream = stream,
      .config = config,
      .policies = policy_counters_of(config)};
  fputs("start_cycle,end_cycle", stream);
  for (size_t i = 0; i < counter_count; i++) fprintf(stream, ",%s", counter_table[i].key);
  for (size_t i = 0; i < table->policies.count; i++)
    fprintf(stream, ",%s", table->policies.items[i].key);
  if (has_energy_figures(config)) {
    fputs(",energy.joules,energy.watts", stream);
    for (size_t i = 0; i < ENERGY_UNITS; i++)
      fprintf(stream, ",energy.by_unit.%s", energy_labels[i].name);
  }
  fputc('\n', stream);
}

static void write_warp(void *stream, const struct warp_id *warp, uint64_t start, uint64_t end) {
  const uint64_t fields[] = {warp->kernel + 1, warp->block, warp->warp, warp->sm,
                             warp->scheduler,  warp->slot,  start};
  for (size_t i = 0; i < LENGTH(fields); i++) write_number(stream, fields[i], ',');
  write_number(stream, end, '\n');
}

void warp_table_start(struct observer *observer, FILE *stream) {
  *observer = (struct observer){.context = stream, .sm = ALL_SMS, .on_warp_end = write_warp};
  fputs("kernel,block,warp,sm,scheduler,slot,start_cycle,end_cycle\n", stream);
}

static void write_event(FILE *stream, const struct memory_event *event) {
  FOR_EACH_BIT (sector, event->sectors)
    fprintf(stream, "%s 0x%" PRIx64 "\n", event->is_write ? "ST" : "LD",
            event->address + (uint64_t)sector * SECTOR_BYTES);
}

static void write_l2_event(void *stream, const struct memory_event *event) {
  if (!event->is_dram) write_event(stream, event);
}

static void write_dram_event(void *stream, const struct memory_event *event) {
  if (event->is_dram) write_event(stream, event);
}

void memory_trace_start(struct observer *observer, FILE *stream, bool is_of_l2) {
  *observer = (struct observer){.context = stream,
                                .on_traffic = is_of_l2 ? write_l2_event : write_dram_event};
}
