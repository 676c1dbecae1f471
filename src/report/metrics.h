/* Every number of a report as one flat list, so that text, JSON and CSV cannot disagree. */
#ifndef REPORT_METRICS_H
#define REPORT_METRICS_H

#include "base/line.h"
#include "gpu/result.h"

/* What follows from a kernel's counters. */
struct rates {
  double microseconds, active_microseconds;
  double ipc;            /* for each SM that got work */
  double lanes;          /* active in the average instruction */
  double eligible_warps; /* on a scheduler, while its SM has a block */
  double warps_per_sm, achieved_occupancy;
  double waves;       /* blocks, over those that fit on the chip at once */
  double sm_activity; /* share of the time in which the SMs used had a block */
  double l1_hit_rate, l2_hit_rate;
  double sector_efficiency; /* global bytes asked for, over those in the sectors touched */
  double dram_gb_per_s;
};

struct rates rates_of(const struct config *config, const struct kernel_result *kernel);

struct metric {
  char key[96]; /* its dotted path in a kernel's JSON: "cycles", "l1.hit_rate", "policy.NAME" */
  double value;
  bool is_count; /* a whole number */
};

/* The keys and their order are always the same, but for the energy on GPUs that have figures, and
 * the policy's counters. Those come last. */
struct metrics {
  LIST(struct metric) list; /* free(list.items) releases it */
};

struct metrics metrics_of(const struct config *config, const struct kernel_result *kernel);

/* Of global loads and stores together. */
static inline uint64_t global_requests(const struct counters *counters) {
  return counters->l1.load_requests + counters->l1.store_requests;
}

static inline uint64_t global_sectors(const struct counters *counters) {
  return counters->l1.load_sectors + counters->l1.store_sectors;
}

static inline uint64_t global_bytes_used(const struct counters *counters) {
  return counters->l1.load_bytes + counters->l1.store_bytes;
}

/* Most of shared memory's extra passes are lanes' atomics on one word, which no padding helps. */
static inline bool conflicts_are_atomics(const struct counters *counters) {
  return 2 * counters->shared.same_word > counters->shared.conflicts;
}

/* The value of an entry of counter_table. */
static inline uint64_t counter_value(const struct counters *counters, size_t index) {
  uint64_t value;
  memcpy(&value, (const char *)counters + counter_table[index].offset, sizeof value);
  return value;
}

/* 0 if the whole is. */
static inline double ratio(uint64_t part, uint64_t whole) {
  return whole ? (double)part / (double)whole : 0;
}

#endif
