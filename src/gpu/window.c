/* The main loop. Time goes by in windows so short that nothing which one SM does within a window
 * can come back to it, or reach another, before the window ends. So each SM runs the whole window
 * by itself, on any thread, and then L2 serves what they sent. The timing is the same as that of a
 * window run one cycle at a time. Cycles in which nothing happens are skipped. */
#include "gpu/chip.h"

#include <inttypes.h>

/* So many SMs stay in the host's cache from one window to the next. */
enum { WARM_SMS = 16 };

#define CYCLE_LIMIT (NEVER / 2)

static uint64_t longest_window(const struct chip *chip) {
  const struct config *config = chip->config;
  uint64_t launch = min_u64(config->gpu.launch_cycles, config->gpu.graph_launch_cycles);
  launch = min_u64(launch, config->gpu.dependent_launch_cycles);
  uint64_t hand_out = min_u64(config->gpu.block_turnaround, launch) + 1;
  uint64_t window =
      min_u64(min_u64(shortest_round_trip(chip->crossbar.config), hand_out), MAX_WINDOW);
  for (size_t i = 0; i < chip->launches.count; i++)
    if (blocks_in_cluster(chip->launches.items[i]->kernel) > 1)
      return min_u64(window, config->cluster.latency);
  return window;
}

static uint64_t sm_next_event(const struct sm *sm) {
  return min_u64(sm->next_event, sm->l1.terminal->next_reply);
}

static uint64_t next_known_event(const struct chip *chip) {
  uint64_t next = min_u64(dispatcher_next_event(chip), streams_next_end(chip));
  next = min_u64(next, l2_hooks_next_event(&chip->crossbar.l2));
  for (size_t i = 0; i < chip->used_sms.count; i++) {
    const struct sm *sm = &chip->sms[chip->used_sms.items[i]];
    next = min_u64(next, min_u64(sm_next_event(sm), sm->l1.terminal->next_request));
  }
  return next;
}

/* Replies are best collected on their SM's thread, and can wait for that unless the chip is idle.
 */
static uint64_t next_event(const struct chip *chip) {
  uint64_t next = next_known_event(chip);
  if (next <= chip->now) return next;
  for (size_t i = 0; i < chip->used_sms.count; i++) {
    struct terminal *terminal = &chip->crossbar.terminals[chip->used_sms.items[i]];
    terminal_collect(terminal);
    next = min_u64(next, terminal->next_reply);
  }
  return next;
}

static bool watches_all_sms(const struct observer *observer) {
  for (; observer; observer = observer->next)
    if (observer->sm == ALL_SMS &&
        (observer->on_span || observer->on_memory || observer->on_warp_end))
      return true;
  return false;
}

struct sm_job {
  struct chip *chip;
  uint64_t until;
  uint32_t sm_tasks;
  bool has_failed;
};

/* The source makes as many blocks in advance as the last window took, and half again. */
static bool make_blocks_ahead(struct chip *chip) {
  struct launch *launch = dispatcher_launch(chip);
  if (!launch) return true;
  launch->blocks_ahead =
      max_u64(launch->blocks_ahead * 7 / 8, launch->blocks_placed_lately * 3 / 2);
  launch->blocks_placed_lately = 0;
  return launch_make_blocks(launch, min_u64(launch->blocks_ahead, 2 * chip->config->gpu.sms) + 1,
                            chip->error);
}

static bool is_busy(const struct sm *sm, uint64_t until) {
  return sm->config && (sm_next_event(sm) < until || sm->l1.terminal->has_replies);
}

static void run_sm(struct chip *chip, struct sm *sm, uint64_t until, uint32_t thread) {
  if (sm->thread != thread) sm_move_to_thread(sm, thread, &chip->common[thread]);
  sm_run(sm, until, chip->busy_sms.count > WARM_SMS);
}

/* A task for each SM, or for several on a large chip, and one more for the source. */
static void run_task(void *context, uint32_t task, uint32_t thread) {
  struct sm_job *job = context;
  struct chip *chip = job->chip;
  if (task == job->sm_tasks) {
    job->has_failed = !make_blocks_ahead(chip);
    return;
  }
  for (uint32_t sm = task; sm < chip->config->gpu.sms; sm += job->sm_tasks)
    if (is_busy(&chip->sms[sm], job->until)) run_sm(chip, &chip->sms[sm], job->until, thread);
}

static void decode_copy(void *launch, uint32_t thread, uint32_t member) {
  (void)member;
  launch_program(launch, thread);
}

static bool run_sms_on_threads(struct chip *chip, uint64_t until) {
  for (size_t i = 0; i < chip->launches.count; i++) {
    struct launch *launch = chip->launches.items[i];
    const struct program *first = launch->programs[0], *last = launch->programs[chip->threads - 1];
    if (first && (!last || last->op_count < first->op_count))
      crew_run(chip->crew, chip->threads, decode_copy, launch);
  }
  struct sm_job job = {chip, until, min_u32(chip->config->gpu.sms, MAX_TASKS - 1), false};
  crew_run(chip->crew, job.sm_tasks + 1, run_task, &job);
  return !job.has_failed;
}

static bool run_sms(struct chip *chip, uint64_t until) {
  chip->busy_sms.count = 0;
  for (size_t i = 0; i < chip->used_sms.count; i++) {
    struct sm *sm = &chip->sms[chip->used_sms.items[i]];
    if (is_busy(sm, until)) LIST_APPEND(chip->busy_sms, sm);
  }
  if (chip->threads > 1 && chip->busy_sms.count >= 2 * SMS_PER_THREAD &&
      !watches_all_sms(chip->observers)) {
    if (!run_sms_on_threads(chip, until)) return false;
  } else {
    for (size_t i = 0; i < chip->busy_sms.count; i++)
      run_sm(chip, chip->busy_sms.items[i], until, 0);
  }
  for (size_t i = 0; i < chip->busy_sms.count; i++) {
    struct sm *sm = chip->busy_sms.items[i];
    if (sm->failure) {
      *chip->error = *sm->failure;
      return false;
    }
    dispatcher_collect(chip, sm);
  }
  return true;
}

static void report_counters(const struct chip *chip, const struct observer *observer,
                            uint64_t cycle) {
  struct counters total = chip->finished_counters;
  for (size_t i = 0; i < chip->launches.count; i++)
    launch_add_counters(chip->launches.items[i], &total);
  counters_add_memory(&total, &chip->crossbar.l2);
  total.slowed_cycles = clock_slowed_by(chip, cycle);
  observer->on_interval(observer->context, cycle, &total);
}

/* Reports the intervals that end in (before, now], and returns when the next one ends. */
static uint64_t report_intervals(const struct chip *chip, uint64_t before, uint64_t now) {
  uint64_t next = NEVER;
  for (const struct observer *observer = chip->observers; observer; observer = observer->next) {
    if (!observer->on_interval || !observer->interval) continue;
    uint64_t cycle = round_up(before + 1, observer->interval);
    for (; cycle <= now; cycle += observer->interval) report_counters(chip, observer, cycle);
    next = min_u64(next, cycle);
  }
  return next;
}

static void report_progress(const struct chip *chip, uint64_t now) {
  if (chip->launches.count == 0) return;
  const struct launch *launch = chip->launches.items[0];
  double done = (double)launch->blocks_ended / (double)dimensions_product(launch->kernel->grid);
  NOTIFY(chip, on_progress, now, launch->kernel, done);
}

static bool is_watched(const struct observer *observer) {
  while (observer && !observer->on_span) observer = observer->next;
  return observer;
}

/* An observer's interval can divide a window. Blocks are still placed only at its start, and memory
 * shared only at its end, so that the run does not depend on who watches it. */
static bool run_part_of_window(struct chip *chip, uint64_t end) {
  uint64_t now = chip->now;
  uint64_t until = min_u64(end, report_intervals(chip, now, now));
  if (chip->options.window) until = min_u64(until, now + chip->options.window);
  if (!run_sms(chip, until) || !memory_exchange(chip, until, until == end)) return false;
  report_intervals(chip, now, until);
  chip->now = until;
  return true;
}

bool chip_advance(struct chip *chip) {
  chip->is_stopped = chip->options.stop_when_seen && !is_watched(chip->observers);
  if (chip->is_stopped) return true;
  uint64_t now = chip->now;
  uint64_t next = next_event(chip);
  if (next == NEVER) return hang_report(chip);
  if (next > CYCLE_LIMIT)
    return fail(chip->error, SIMT_BAD_INPUT, "the run is longer than %" PRIu64 " cycles",
                CYCLE_LIMIT);
  if (next > now) {
    report_intervals(chip, now, next);
    chip->now = next;
    return true;
  }
  uint64_t end = now + longest_window(chip);
  if (!dispatcher_run(chip, end)) return false;
  while (chip->now < end)
    if (!run_part_of_window(chip, end)) return false;
  if (chip->observers) report_progress(chip, end);
  return memory_apply_effects(chip, end) && (end < chip->watch.next_look || hang_look(chip));
}

void chip_report_last_interval(const struct chip *chip) {
  for (const struct observer *observer = chip->observers; observer; observer = observer->next)
    if (observer->on_interval && observer->interval && chip->result->cycles % observer->interval)
      report_counters(chip, observer, chip->result->cycles);
}
