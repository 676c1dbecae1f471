/* The screen of text about one kernel. */
#include "config/chosen.h"
#include "report/energy.h"
#include "report/evidence.h"
#include "report/layout.h"
#include "report/measured.h"
#include "report/report.h"
#include "report/verdict.h"
#include "report/words.h"

#include <math.h>

enum { TOP_RESOURCES = 3, TOP_SPENDERS = 3, BUFFER_NAME_WIDTH = 15 };
/* Lanes that share words use more bytes than their sectors have. From here on that is said. */
#define SHARED_BYTES_USE 1.05

static void print_launch(FILE *out, const struct config *config,
                         const struct kernel_result *kernel) {
  const struct kernel *launch = kernel->kernel;
  const struct occupancy *occupancy = &kernel->occupancy;
  struct rates rates = rates_of(config, kernel);
  if (kernel->cycles > kernel->active_cycles)
    print_row(out, "Cycles", "%s active, after a fixed launch cost of %s",
              grouped(kernel->active_cycles).text,
              grouped(kernel->cycles - kernel->active_cycles).text);
  print_row(out, "Launch", "%s of %s", counted(dimensions_product(launch->grid), "block").text,
            shape_words(block_shape_of(launch)).text);
  struct words waves = rates.waves > 1 ? words_of("%.2f waves", rates.waves)
                                       : words_of("%s of a wave", percent(rates.waves).text);
  print_row(out, "Residency", "%s an SM, limited by %s; %s",
            counted(occupancy->blocks_per_sm, "block").text,
            limit_words(occupancy->limited_by).text, waves.text);
  print_row(out, "Occupancy", "%s achieved, %s in theory; %.2f eligible warps a scheduler",
            percent(rates.achieved_occupancy).text, percent(occupancy->theoretical).text,
            rates.eligible_warps);
  print_row(out, "Issue", "%s, %.3g of %u lanes active; IPC %.2f",
            counted(kernel->counters.warp_instructions, "warp instruction").text, rates.lanes,
            config->sm.warp_size, rates.ipc);
}

static void print_busiest(FILE *out, const struct kernel_result *kernel) {
  double shares[RESOURCE_COUNT], share;
  memcpy(shares, kernel->utilization, sizeof shares);
  char text[256] = "";
  for (size_t rank = 0; rank < TOP_RESOURCES; rank++) {
    enum resource resource = (enum resource)take_largest(shares, RESOURCE_COUNT, &share);
    if (rank > 0 && share < WORTH_SHOWING) break;
    append_text(text, sizeof text, "%s%s %s", rank ? ", " : "", resource_words(resource),
                percent(share).text);
  }
  print_row(out, "Busiest", "%s", text);
}

static void print_level(FILE *out, const char *level, uint64_t reads, uint64_t writes,
                        const char *about_reads, double utilization) {
  if (reads + writes == 0) return;
  print_row(out, level, "%s read%s, %s written; %s of peak", byte_size(reads * SECTOR_BYTES).text,
            reads ? about_reads : "", byte_size(writes * SECTOR_BYTES).text,
            percent(utilization).text);
}

static void print_accesses(FILE *out, const struct config *config,
                           const struct kernel_result *kernel) {
  const struct counters *counters = &kernel->counters;
  struct rates rates = rates_of(config, kernel);
  if (counters->shared.requests)
    print_row(out, "Shared", "%s of %.1f wavefronts; %s lost to %s",
              counted(counters->shared.requests, "request").text,
              ratio(counters->shared.wavefronts, counters->shared.requests),
              percent(ratio(counters->shared.conflicts, counters->shared.wavefronts)).text,
              conflicts_are_atomics(counters) ? "atomics on one word" : "bank conflicts");
  if (has_scattered_constants(counters))
    print_row(out, "Constant", "%s of %.1f addresses",
              counted(counters->constant.requests, "load").text,
              ratio(counters->constant.addresses, counters->constant.requests));
  uint64_t requests = global_requests(counters);
  struct words use =
      rates.sector_efficiency > SHARED_BYTES_USE
          ? words_of("a byte serves %.1f lanes", rates.sector_efficiency)
          : words_of("%s of their bytes used", percent(fmin(rates.sector_efficiency, 1)).text);
  if (requests)
    print_row(out, "Global", "%s of %.1f sectors; %s", counted(requests, "request").text,
              ratio(global_sectors(counters), requests), use.text);
  if (counters->l1.atomic_requests)
    print_row(out, "Atomics", "%s of %.1f sectors; %s of peak",
              counted(counters->l1.atomic_requests, "request").text,
              ratio(counters->l1.atomic_sectors, counters->l1.atomic_requests),
              percent(kernel->utilization[RESOURCE_ATOMICS]).text);
  if (counters->transactions.bytes_32 + counters->transactions.bytes_64 +
      counters->transactions.bytes_128)
    print_row(out, "Transfers", "%s of 32 B, %s of 64 B, %s of 128 B",
              grouped(counters->transactions.bytes_32).text,
              grouped(counters->transactions.bytes_64).text,
              grouped(counters->transactions.bytes_128).text);
}

static void print_levels(FILE *out, const struct config *config,
                         const struct kernel_result *kernel) {
  const struct counters *counters = &kernel->counters;
  uint64_t l1_reads = counters->l1.load_sectors + counters->l1.local_load_sectors;
  double l1_hit_rate = ratio(counters->l1.load_hits + counters->l1.local_load_hits, l1_reads);
  if (kernel->l1_bytes)
    print_level(out, "L1", l1_reads, counters->l1.store_sectors + counters->l1.local_store_sectors,
                words_of(" (%s hits)", percent(l1_hit_rate).text).text,
                kernel->utilization[RESOURCE_L1]);
  if (config->l2.size)
    print_level(out, "L2", counters->l2.read_sectors, counters->l2.write_sectors,
                words_of(" (%s hits)", percent(rates_of(config, kernel).l2_hit_rate).text).text,
                kernel->utilization[RESOURCE_L2]);
  print_level(out, "DRAM", counters->dram.read_sectors, counters->dram.write_sectors, "",
              kernel->utilization[RESOURCE_DRAM]);
}

void print_energy(FILE *out, const struct config *config, const struct kernel_result *kernel) {
  if (!has_energy_figures(config) || kernel->cycles == 0) return;
  struct energy energy = energy_of_kernel(config, kernel);
  char text[256] = "";
  for (size_t rank = 0; rank < TOP_SPENDERS; rank++) {
    double joules;
    size_t unit = take_largest(energy.by_unit, ENERGY_UNITS, &joules);
    if (joules < WORTH_SHOWING * energy.joules) break;
    append_text(text, sizeof text, "%s %s %s", rank ? "," : ":", energy_labels[unit].help,
                percent(joules / energy.joules).text);
  }
  if (config->energy.limit > 0 && energy.watts > config->energy.limit)
    append_text(text, sizeof text,
                ". That is over the board's %.0f W, so in a long run it would lower its clock",
                config->energy.limit);
  print_row(out, "Energy", "%s at %.0f W%s", energy_words(energy.joules).text, energy.watts, text);
}

static void print_prefetches(FILE *out, const char *level,
                             const struct prefetch_counters *counters) {
  if (counters->sectors)
    print_row(out, "Prefetch", "%s fetched %s ahead, of which %s were used", level,
              counted(counters->sectors, "sector").text,
              percent((double)counters->hits / (double)counters->sectors).text);
}

static void print_dram_rows(FILE *out, const struct counters *counters) {
  double transfers = (double)(counters->dram.row_hits + counters->dram.row_misses);
  if (transfers > 0)
    print_row(out, "DRAM rows", "%s of transfers hit, after %.0f cycles in the queue on average",
              percent((double)counters->dram.row_hits / transfers).text,
              (double)counters->dram.queue_cycles / transfers);
}

static void print_policy_counters(FILE *out, const struct config *config,
                                  const struct counters *counters) {
  struct policy_counters list = policy_counters_of(config);
  for (const struct policy_counter *item = list.items; item < list.items + list.count;) {
    char text[1024] = "";
    const struct simt_policy *policy = item->policy;
    for (size_t i = 0; i < policy_counter_count(policy); i++, item++)
      append_text(text, sizeof text, "%s %s %s", i ? "," : ":", item->key + strlen("policy."),
                  grouped(counters->policy[item->index]).text);
    print_row(out, "Policy", "%s%s", policy->name, text);
  }
}

static void print_buffers(FILE *out, const struct kernel *kernel) {
  for (size_t i = 0; i < kernel->buffers.count; i++) {
    const struct buffer_digest *buffer = &kernel->buffers.items[i];
    fprintf(out, "%s%-*s", i ? "" : "\n", LABEL_WIDTH, i ? "" : "Buffers");
    print_cell(out, buffer->name ? buffer->name : words_of("argument %u", buffer->arg).text,
               BUFFER_NAME_WIDTH);
    fprintf(out, " CRC-32 %08x  sum %.10g\n", buffer->crc32, buffer->sum);
  }
}

void print_kernel(FILE *out, const struct config *config, const struct kernel_result *kernel) {
  print_row(out, NULL, "%s", verdict_of(config, kernel).text);
  print_notes(out, config, kernel, 1);
  fputc('\n', out);
  struct comparison comparison = comparison_of(kernel, 1);
  print_comparison(out, &comparison);
  print_launch(out, config, kernel);
  print_busiest(out, kernel);
  print_accesses(out, config, kernel);
  print_levels(out, config, kernel);
  print_energy(out, config, kernel);
  print_prefetches(out, "L1", &kernel->counters.l1.prefetch);
  print_prefetches(out, "L2", &kernel->counters.l2.prefetch);
  print_dram_rows(out, &kernel->counters);
  print_policy_counters(out, config, &kernel->counters);
  print_stalls(out, kernel);
  print_buffers(out, kernel->kernel);
}
