/* Executes a launch without timing. The resident blocks' warps take turns of one batch each, and go
 * straight to memory. Their clock follows the longest batch of each round. */
#include "gpu/hang.h"
#include "gpu/launch.h"
#include "sass/batch.h"
#include "sass/cluster.h"

enum { CYCLES_PER_WORD = 4, ROUNDS_BEFORE_LULL = 64 };
/* So many rounds give a warp at a barrier its turn, if others that repeat ever open it. */
enum { STUCK_ROUNDS = 4096 };

/* A block in progress. */
struct resident {
  struct machine *machine; /* NULL if the place is free */
  uint64_t number;         /* in the order of their starts */
  uint64_t start;
  uint64_t words;
};

struct untimed_run {
  struct site site;
  struct site_state *common;
  struct execution *execution;
  bool keeps_steps;
  struct resident *residents;
  uint32_t capacity, running;
  LIST(struct block *)
  finished; /* by number, from the next to be handed out; NULL until they are */
  size_t finished_head;
  uint64_t blocks_handed_out;
  uint64_t changes_seen, quiet_rounds, stuck_rounds;
};

static void wake_nobody(struct site *site, uint32_t slot) { (void)site, (void)slot; }

/* Blocks that cannot see each other need not be resident together. */
static struct untimed_run *create(struct execution *execution, bool keeps_steps,
                                  struct simt_error *error) {
  struct occupancy occupancy;
  if (!launch_check(execution->config, execution->kernel, &occupancy, error)) return NULL;
  uint64_t fit = (uint64_t)occupancy.blocks_per_sm * execution->config->gpu.sms;
  struct untimed_run *run = allocate(1, sizeof *run);
  *run = (struct untimed_run){
      .site.wake = wake_nobody,
      .site.common = &run->common,
      .execution = execution,
      .keeps_steps = keeps_steps,
      .capacity = (uint32_t)min_u64(
          execution->program->sees_other_blocks ? fit : blocks_in_cluster(execution->kernel),
          dimensions_product(execution->kernel->grid))};
  run->residents = allocate(run->capacity, sizeof *run->residents);
  sm_memory_of(&run->site, false);
  return run;
}

void untimed_destroy(struct untimed_run *run) {
  if (!run) return;
  for (uint32_t i = 0; i < run->capacity; i++)
    if (run->residents[i].machine) machine_end(run->residents[i].machine);
  for (size_t i = run->finished_head; i < run->finished.count; i++) free(run->finished.items[i]);
  run->site.state->destroy(run->site.state);
  if (run->common) run->common->destroy(run->common);
  free(run->finished.items);
  free(run->residents);
  free(run);
}

static void destroy_block(struct block *block) { free(block); }

/* One allocation of the exact size, since many may wait for an earlier one. */
static struct block *copy_block(const struct machine *machine) {
  uint32_t warps = machine->execution->warp_count;
  size_t bytes = sizeof(struct block) + warps * sizeof(struct steps);
  for (uint32_t i = 0; i < warps; i++)
    bytes += machine->batches[i].next.steps.words.count * sizeof(uint32_t);
  struct block *block = reallocate(NULL, 1, bytes);
  *block =
      (struct block){machine->index, warps, (struct steps *)(block + 1), .destroy = destroy_block};
  uint32_t *next = (uint32_t *)(block->warps + warps);
  for (uint32_t i = 0; i < warps; i++) {
    const struct steps *steps = &machine->batches[i].next.steps;
    size_t count = steps->words.count;
    block->warps[i] = (struct steps){.words = {next, count, count}, .mask = steps->mask};
    next = mempcpy(next, steps->words.items, count * sizeof *next);
  }
  return block;
}

static void start_block(struct untimed_run *run, struct resident *resident) {
  struct execution *execution = run->execution;
  uint64_t number = execution->next_block;
  struct block_place place = next_block_place(execution);
  *resident = (struct resident){machine_start(execution, sm_memory_of(&run->site, false), &place),
                                number, .start = run->site.now};
  if (run->keeps_steps) LIST_APPEND(run->finished, NULL);
  run->running++;
}

static void end_block(struct untimed_run *run, struct resident *resident) {
  struct machine *machine = resident->machine;
  if (run->keeps_steps)
    run->finished.items[run->finished_head + resident->number - run->blocks_handed_out] =
        copy_block(machine);
  machine_end(machine);
  resident->machine = NULL;
  run->running--;
}

struct round {
  uint64_t longest;    /* batch, in words */
  uint64_t first_wake; /* of the warps that sleep */
  bool may_end;        /* some warp is neither at a barrier nor going round in circles */
};

static bool take_turn(struct untimed_run *run, struct resident *resident, uint32_t index,
                      struct round *round, struct simt_error *error) {
  const struct warp *warp = resident->machine->warps[index];
  if (warp && warp->wake > run->site.now) {
    round->first_wake = min_u64(round->first_wake, warp->wake);
    round->may_end |= warp->repetition.lull != run->site.lull || !warp->repetition.is_found;
    return true;
  }
  struct machine *machine = resident->machine;
  struct warp_batches *batches = &machine->batches[index];
  size_t before = batches->next.steps.words.count =
      warp && run->keeps_steps ? batches->next.steps.words.count : 0;
  machine->error = error;
  run_warp(machine, index, before + BATCH_WORDS);
  size_t words = batches->next.steps.words.count - before;
  bool has_ended = !(machine->live_warps & 1U << index);
  resident->words += words;
  round->longest = max_u64(round->longest, words + 1);
  round->may_end |= has_ended || !batches->pause.is_endless;
  run->site.changes += has_ended;
  return !machine->failed;
}

/* A block that keeps its steps is charged for all its warps' words, which bounds its memory. */
static bool check_watchdog(const struct untimed_run *run, const struct resident *resident,
                           struct simt_error *error) {
  const struct execution *execution = run->execution;
  uint64_t cycles = max_u64(run->site.now - resident->start,
                            run->keeps_steps ? CYCLES_PER_WORD * resident->words : 0);
  if (cycles <= watchdog_cycles(execution->config)) return true;
  fail_as_endless(execution->config, execution->kernel, resident->machine->index, error);
  execution_describe_waits(execution, error);
  return false;
}

static bool run_block(struct untimed_run *run, uint32_t place, struct round *round,
                      struct simt_error *error) {
  struct resident *resident = &run->residents[place];
  const struct machine *machine = resident->machine;
  FOR_EACH_BIT (index, machine->live_warps) {
    if (machine->waiting_warps & 1U << index) continue;
    if (!take_turn(run, resident, index, round, error)) return false;
  }
  if (machine->live_warps) return check_watchdog(run, resident, error);
  end_block(run, resident);
  return true;
}

static bool run_round(struct untimed_run *run, struct simt_error *error) {
  struct execution *execution = run->execution;
  struct site *site = &run->site;
  struct round round = {.first_wake = NEVER};
  for (uint32_t place = 0; place < run->capacity; place++) {
    if (!run->residents[place].machine &&
        execution->next_block < dimensions_product(execution->kernel->grid))
      start_block(run, &run->residents[place]);
    if (run->residents[place].machine && !run_block(run, place, &round, error)) return false;
  }
  bool is_quiet = site->changes == run->changes_seen;
  run->changes_seen = site->changes;
  run->stuck_rounds = is_quiet && !round.may_end ? run->stuck_rounds + 1 : 0;
  if (run->stuck_rounds == STUCK_ROUNDS) {
    fail_as_deadlock(execution->kernel, error);
    execution_describe_waits(execution, error);
    return false;
  }
  if (round.longest)
    site->now += CYCLES_PER_WORD * round.longest;
  else if (round.first_wake != NEVER)
    site->now = round.first_wake;
  run->quiet_rounds = is_quiet ? run->quiet_rounds + 1 : 0;
  if (run->quiet_rounds <= ROUNDS_BEFORE_LULL)
    site->lull = run->quiet_rounds == ROUNDS_BEFORE_LULL ? site->now : 0;
  return true;
}

static bool has_work(const struct untimed_run *run) {
  return run->running ||
         run->execution->next_block < dimensions_product(run->execution->kernel->grid);
}

bool untimed_run_all(struct execution *execution, struct simt_error *error) {
  struct untimed_run *run = execution->untimed = create(execution, false, error);
  while (run && has_work(run))
    if (!run_round(run, error)) return false;
  return run;
}

bool untimed_next_block(struct execution *execution, struct block **block,
                        struct simt_error *error) {
  if (!execution->untimed) execution->untimed = create(execution, true, error);
  struct untimed_run *run = execution->untimed;
  if (!run) return false;
  LIST_DROP_SERVED(run->finished, run->finished_head);
  while (run->finished_head == run->finished.count || !run->finished.items[run->finished_head]) {
    if (!has_work(run)) return true;
    if (!run_round(run, error)) return false;
  }
  *block = run->finished.items[run->finished_head++];
  run->blocks_handed_out++;
  return true;
}
