/* Where one launch's time went: the warps' states, the busy units, and the memory hierarchy. */
#include "report/code.h"
#include "report/energy.h"
#include "report/layout.h"
#include "view/page_parts.h"

#include <math.h>
#include <stdarg.h>

#define SMALLEST_BAR 0.005 /* as a share */
#define SETS_THE_PACE 0.6  /* of a unit's peak */

__attribute__((format(printf, 2, 3))) static void say(json_t *lines, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  json_array_append_new(lines, json_vsprintf(format, arguments));
  va_end(arguments);
}

/* As duration(), but a page can show a Greek letter. */
static struct words active_time(const struct config *config, const struct kernel_result *kernel) {
  struct words words = duration(rates_of(config, kernel).active_microseconds);
  const char *micro = strstr(words.text, "us");
  return micro ? words_of("%.*s\u00b5s", (int)(micro - words.text), words.text) : words;
}

static json_t *timing_of(const struct config *config, const struct kernel_result *kernel) {
  if (kernel->cycles == kernel->active_cycles) return json_string("");
  return json_sprintf("The first %s are the fixed cost of a launch. Rates, and shares of a peak, "
                      "are over the other %s (%s).",
                      counted(kernel->cycles - kernel->active_cycles, "cycle").text,
                      grouped(kernel->active_cycles).text, active_time(config, kernel).text);
}

/* Pairs of an index and its share, the largest first. It spoils `shares`. */
static json_t *ranked(double *shares, size_t count) {
  json_t *pairs = json_array();
  for (;;) {
    double share;
    size_t largest = take_largest(shares, count, &share);
    if (share < SMALLEST_BAR) return pairs;
    json_array_append_new(pairs, json_pack("[i f]", (int)largest, share));
  }
}

/* Why the longest stall need not name the unit that the verdict does. */
static json_t *stall_note(const struct kernel_result *kernel) {
  enum resource busiest = 0;
  for (enum resource resource = 0; resource < RESOURCE_COUNT; resource++)
    if (kernel->utilization[resource] > kernel->utilization[busiest]) busiest = resource;
  enum stall longest = main_stall(kernel->counters.stalls);
  if (kernel->utilization[busiest] < SETS_THE_PACE) return json_string("");
  bool loads_queue = busiest == RESOURCE_L1 && kernel->counters.shared.requests &&
                     (longest == STALL_LONG_SCOREBOARD || longest == STALL_LG_THROTTLE);
  return json_sprintf("A stall tells where a warp waits, which need not be what limits the kernel: "
                      "meanwhile other warps keep the %s %s busy.%s",
                      resource_words(busiest), percent(kernel->utilization[busiest]).text,
                      loads_queue ? " Global loads use that unit too, so they also wait their turn "
                                    "behind the shared-memory accesses."
                                  : "");
}

/* ---- Memory ---- */

/* Appends a level and returns its lines of text. `busy` is negative if it has no peak. */
static json_t *add_level(json_t *levels, const char *name, double busy) {
  json_t *lines = json_array();
  json_array_append_new(levels, json_pack("{ss so so*}", "name", name, "lines", lines, "busy",
                                          busy < 0 ? NULL : json_real(busy)));
  return lines;
}

static json_t *levels_of(const struct config *config, const struct kernel_result *kernel) {
  const struct counters *counters = &kernel->counters;
  struct rates rates = rates_of(config, kernel);
  json_t *levels = json_array();
  json_t *lines = add_level(levels, "Warps", -1);
  say(lines, "%s", counted(counters->l1.load_requests, "global load").text);
  say(lines, "%s", counted(counters->l1.store_requests, "global store").text);
  if (counters->l1.atomic_requests)
    say(lines, "%s", counted(counters->l1.atomic_requests, "global atomic").text);

  lines = add_level(levels, resource_words(RESOURCE_L1), kernel->utilization[RESOURCE_L1]);
  uint64_t reads = counters->l1.load_sectors + counters->l1.local_load_sectors;
  uint64_t hits = counters->l1.load_hits + counters->l1.local_load_hits;
  if (kernel->l1_bytes)
    say(lines, "L1 cache: %s%s", byte_size(kernel->l1_bytes).text,
        reads ? words_of(", %s of reads hit", percent(ratio(hits, reads)).text).text : "");
  else
    say(lines, "No L1 cache");
  if (counters->shared.requests)
    say(lines, "Shared memory: %s, %s of the work here",
        counted(counters->shared.requests, "request").text,
        percent(fmin(ratio(counters->shared.wavefronts, counters->l1.wavefronts), 1)).text);

  lines = add_level(levels, config->l2.size ? resource_words(RESOURCE_L2) : "No L2",
                    config->l2.size ? kernel->utilization[RESOURCE_L2] : -1);
  if (config->l2.size) say(lines, "%s", byte_size(config->l2.size).text);
  if (config->l2.size && counters->l2.read_sectors)
    say(lines, "%s of reads hit", percent(rates.l2_hit_rate).text);

  lines = add_level(levels, resource_words(RESOURCE_DRAM), kernel->utilization[RESOURCE_DRAM]);
  double speed = rates.dram_gb_per_s;
  say(lines, "%s GB/s",
      speed < 100 ? words_of("%.3g", speed).text : grouped((uint64_t)(speed + 0.5)).text);
  say(lines, "over the %s%s", active_time(config, kernel).text,
      kernel->cycles > kernel->active_cycles ? " after the launch cost" : "");
  return levels;
}

/* The bytes between two levels. */
static json_t *link_of(uint64_t read_sectors, uint64_t written_sectors, uint64_t atomic_sectors) {
  return json_pack("{so so so}", "read", json_of_count(read_sectors * SECTOR_BYTES), "written",
                   json_of_count(written_sectors * SECTOR_BYTES), "atomic",
                   json_of_count(atomic_sectors * SECTOR_BYTES));
}

static json_t *memory_notes(const struct config *config, const struct kernel_result *kernel) {
  const struct counters *counters = &kernel->counters;
  json_t *notes = json_array();
  uint64_t requests = global_requests(counters);
  if (requests)
    say(notes, "A global access touches %s on average, and asks for %s of the bytes in them.",
        averaged(ratio(global_sectors(counters), requests), "sector").text,
        percent(fmin(rates_of(config, kernel).sector_efficiency, 1)).text);
  if (!counters->shared.requests) return notes;
  uint64_t wavefronts = counters->shared.wavefronts, same_word = counters->shared.same_word;
  uint64_t conflicts = counters->shared.conflicts - same_word;
  say(notes,
      "A shared-memory access takes %s on average. Bank conflicts cause %s of the wavefronts%s.",
      averaged(ratio(wavefronts, counters->shared.requests), "wavefront").text,
      conflicts ? percent(ratio(conflicts, wavefronts)).text : "none",
      same_word
          ? words_of(", and atomics on one word %s", percent(ratio(same_word, wavefronts)).text)
                .text
          : "");
  return notes;
}

/* Null if the launch uses none of it. */
static json_t *memory_of(const struct config *config, const struct kernel_result *kernel) {
  const struct counters *counters = &kernel->counters;
  uint64_t reads = counters->l1.load_sectors + counters->l1.local_load_sectors;
  uint64_t writes = counters->l1.store_sectors + counters->l1.local_store_sectors;
  if (!reads && !writes && !counters->l1.atomic_sectors && !counters->shared.requests)
    return json_null();
  return json_pack(
      "{so s[ooo] so}", "levels", levels_of(config, kernel), "links",
      link_of(reads, writes, counters->l1.atomic_sectors),
      link_of(counters->l2.read_sectors, counters->l2.write_sectors, counters->l2.atomic_sectors),
      link_of(counters->dram.read_sectors, counters->dram.write_sectors, 0), "notes",
      memory_notes(config, kernel));
}

json_t *page_energy(const struct config *config, const struct kernel_result *kernel) {
  if (!has_energy_figures(config) || !kernel->cycles) return json_null();
  struct energy energy = energy_of_kernel(config, kernel);
  json_t *units = json_array();
  for (size_t i = 0; i < ENERGY_UNITS; i++)
    if (energy.by_unit[i] > 0)
      json_array_append_new(units, json_pack("{ss sf sf}", "name", energy_labels[i].help, "joules",
                                             energy.by_unit[i], "share",
                                             energy.by_unit[i] / energy.joules));
  return json_pack("{sf sf so}", "joules", energy.joules, "watts", energy.watts, "units", units);
}

void page_add_figures(json_t *object, const struct config *config,
                      const struct kernel_result *kernel) {
  double states[STALL_COUNT], units[RESOURCE_COUNT];
  for (enum stall state = 0; state < STALL_COUNT; state++)
    states[state] = ratio(kernel->counters.stalls[state], kernel->counters.resident_warp_cycles);
  memcpy(units, kernel->utilization, sizeof units);
  json_object_update_new(
      object, json_pack("{so so so so so so}", "timing", timing_of(config, kernel), "states",
                        ranked(states, STALL_COUNT), "units", ranked(units, RESOURCE_COUNT),
                        "stall_note", stall_note(kernel), "memory", memory_of(config, kernel),
                        "power", page_energy(config, kernel)));
}
