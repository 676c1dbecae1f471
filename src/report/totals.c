/* Sums, sorts and groups the launches of a run. */
#include "report/totals.h"

static int longest_first(const void *left, const void *right) {
  const struct kernel_result *a = *(const struct kernel_result *const *)left;
  const struct kernel_result *b = *(const struct kernel_result *const *)right;
  return a->cycles == b->cycles ? (a > b) - (a < b) : a->cycles < b->cycles ? 1 : -1;
}

static const struct kernel_result **kernels_in_order(const struct result *result,
                                                     int (*compare)(const void *, const void *)) {
  const struct kernel_result **order = allocate(result->kernels.count, sizeof *order);
  for (size_t i = 0; i < result->kernels.count; i++) order[i] = &result->kernels.items[i];
  qsort(order, result->kernels.count, sizeof *order, compare);
  return order;
}

const struct kernel_result **kernels_by_cycles(const struct result *result) {
  return kernels_in_order(result, longest_first);
}

static int compare_names(const void *left, const void *right) {
  const struct kernel_group *a = left, *b = right;
  int by_name = strcmp(a->longest->kernel->name, b->longest->kernel->name);
  return by_name ? by_name : (a->longest > b->longest) - (a->longest < b->longest);
}

static int compare_cycles(const void *left, const void *right) {
  const struct kernel_group *a = left, *b = right;
  return a->cycles == b->cycles ? compare_names(a, b) : a->cycles < b->cycles ? 1 : -1;
}

struct kernel_group group_of_one(const struct kernel_result *kernel) {
  double measured = kernel->kernel->measured_microseconds;
  return (struct kernel_group){
      kernel,  1, kernel->cycles, kernel->microseconds, measured > 0 ? kernel->microseconds : 0,
      measured};
}

struct kernel_group *kernels_by_name(const struct result *result, size_t *count) {
  size_t launches = result->kernels.count;
  struct kernel_group *groups = allocate(launches, sizeof *groups), *last = groups;
  for (size_t i = 0; i < launches; i++) groups[i] = group_of_one(&result->kernels.items[i]);
  qsort(groups, launches, sizeof *groups, compare_names);
  for (const struct kernel_group *next = groups + 1; next < groups + launches; next++) {
    if (strcmp(last->longest->kernel->name, next->longest->kernel->name) != 0) {
      *++last = *next;
      continue;
    }
    if (next->longest->cycles > last->longest->cycles) last->longest = next->longest;
    last->launches++;
    last->cycles += next->cycles;
    last->microseconds += next->microseconds;
    last->captured_microseconds += next->captured_microseconds;
    last->measured_microseconds += next->measured_microseconds;
  }
  *count = launches ? (size_t)(last - groups) + 1 : 0;
  qsort(groups, *count, sizeof *groups, compare_cycles);
  return groups;
}

const struct kernel_result *longest_kernel(const struct result *result) {
  size_t count;
  struct kernel_group *groups = kernels_by_name(result, &count);
  const struct kernel_result *longest = count ? groups->longest : NULL;
  free(groups);
  return longest;
}

static int earliest_first(const void *left, const void *right) {
  const struct kernel_result *a = *(const struct kernel_result *const *)left;
  const struct kernel_result *b = *(const struct kernel_result *const *)right;
  return (a->start_cycle > b->start_cycle) - (a->start_cycle < b->start_cycle);
}

uint64_t kernel_cycles_of(const struct result *result) {
  const struct kernel_result **order = kernels_in_order(result, earliest_first);
  uint64_t cycles = 0, counted_until = 0;
  for (size_t i = 0; i < result->kernels.count; i++) {
    uint64_t end = max_u64(order[i]->end_cycle, counted_until);
    cycles += end - max_u64(order[i]->start_cycle, counted_until);
    counted_until = end;
  }
  free(order);
  return cycles;
}

/* A copy on the device both reads and writes its memory, and one on the host does neither. */
static uint64_t transfer_sectors(const struct result *result) {
  uint64_t sectors = 0;
  for (size_t i = 0; i < result->transfers.count; i++) {
    const struct transfer_result *transfer = &result->transfers.items[i];
    uint64_t sides = transfer->kind == TRANSFER_ON_DEVICE ? 2 : transfer->kind != TRANSFER_ON_HOST;
    sectors += sides * divide_up(transfer->bytes, SECTOR_BYTES);
  }
  return sectors;
}

struct kernel_result whole_run(const struct result *result) {
  const struct kernel_result *longest = longest_kernel(result);
  struct kernel_result run = longest ? *longest : (struct kernel_result){0};
  run.transfer_sectors = transfer_sectors(result);
  run.start_cycle = run.active_cycles = run.overlapped_cycles = 0;
  run.cycles = run.end_cycle = result->cycles;
  run.microseconds = result->microseconds;
  run.counters = (struct counters){0};
  double busy_cycles[RESOURCE_COUNT] = {0};
  for (size_t i = 0; i < result->kernels.count; i++) {
    const struct kernel_result *kernel = &result->kernels.items[i];
    counters_add(&run.counters, &kernel->counters);
    run.active_cycles += kernel->active_cycles;
    run.overlapped_cycles += kernel->overlapped_cycles;
    run.sms_used = max_u32(run.sms_used, kernel->sms_used);
    for (size_t j = 0; j < RESOURCE_COUNT; j++)
      busy_cycles[j] += kernel->utilization[j] * (double)kernel->active_cycles;
  }
  for (size_t j = 0; j < RESOURCE_COUNT; j++)
    run.utilization[j] = busy_cycles[j] * ratio(1, run.active_cycles);
  run.active_cycles = min_u64(run.active_cycles, run.cycles); /* streams overlap */
  run.overlapped_cycles = min_u64(run.overlapped_cycles, run.active_cycles);
  run.counters.slowed_cycles = result->slowed_cycles;
  return run;
}

struct transfer_total transfer_total_of(const struct result *result, enum transfer_kind kind) {
  struct transfer_total total = {0};
  for (size_t i = 0; i < result->transfers.count; i++) {
    const struct transfer_result *transfer = &result->transfers.items[i];
    if (transfer->kind != kind) continue;
    total.count++;
    total.bytes += transfer->bytes;
    total.cycles += transfer->end_cycle - transfer->start_cycle;
  }
  return total;
}
