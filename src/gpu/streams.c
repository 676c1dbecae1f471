/* The queue of commands. Those of one stream run in order, and different streams overlap. */
#include "config/clocks.h"
#include "gpu/chip.h"
#include "gpu/launch_choice.h"

/* How many launches, and commands of any kind, the GPU knows of at a time. The host waits to
 * submit a later one, whatever its stream. */
enum { LAUNCH_QUEUE = 64, COMMAND_QUEUE = 256 };

static bool waits_for_every_stream(const struct command *command) {
  return command->kind == COMMAND_SYNC || command->kind == COMMAND_COPY_TO_DEVICE;
}

static bool must_follow(const struct command *later, const struct queued_command *earlier) {
  const struct command *other = &earlier->command;
  if (later->stream == other->stream || later->after == earlier->number ||
      waits_for_every_stream(later))
    return true;
  return (later->stream_kind == STREAM_DEFAULT && other->stream_kind == STREAM_BLOCKING) ||
         (later->stream_kind == STREAM_BLOCKING && other->stream_kind == STREAM_DEFAULT);
}

static bool run_untimed(struct kernel *kernel, struct simt_error *error) {
  if (kernel->run_untimed) return kernel->run_untimed(kernel, error);
  for (struct block *block; kernel->next_block(kernel, &block, error); block->destroy(block))
    if (!block) return true;
  return false;
}

/* Kernels lie far apart in memory, and begin at different places in the instruction caches. */
static uint64_t first_code_line(struct chip *chip, const struct kernel *kernel) {
  enum { LINES_APART = (1 << 30) + 97 };
  uint32_t *place = number_map_at(&chip->code_places, kernel->code_identity);
  if (*place == 0) *place = ++chip->codes;
  return (*place - UINT64_C(1)) * LINES_APART;
}

static bool begin(struct chip *chip, struct queued_command *queued) {
  struct launch *launch = queued->launch;
  const struct command *command = &queued->command;
  if (!launch) {
    if (command->kind == COMMAND_COPY_TO_DEVICE)
      l2_copy_in(&chip->crossbar.l2, command->address, command->bytes);
    uint64_t end =
        command->kind == COMMAND_TRANSFER ? transfer_begin(chip, queued) : chip->last_end;
    LIST_APPEND(chip->ending, (struct command_end){queued->number, end});
    if (command->kind != COMMAND_KERNEL) return true;
    NOTIFY(chip, on_progress, chip->now, command->kernel, 0);
    return run_untimed(command->kernel, chip->error);
  }
  launch->is_cold = chip->options.is_cold || launch->kernel->is_cold;
  if (launch->is_cold) l2_empty(&chip->crossbar.l2);
  launch_begin(launch, chip->last_end);
  LIST_APPEND(chip->launches, launch);
  if (!launch_make_blocks(launch, 1, chip->error)) return false;
  launch->first_code_line = first_code_line(chip, launch->kernel);
  clock_begin_launch(chip, launch);
  NOTIFY(chip, on_kernel_start, launch->index, launch->kernel, launch->first_active);
  return true;
}

static bool add_launch(struct chip *chip, struct queued_command *queued) {
  struct kernel *kernel = queued->command.kernel;
  uint64_t number = kernel->number = ++chip->launches_given;
  queued->command.stream = kernel->stream;
  if (chip->options.launches)
    kernel->is_untimed = !launch_is_chosen(chip->options.launches, number, kernel->name);
  if (kernel->is_untimed) {
    chip->result->untimed_launches++;
    return true;
  }
  queued->launch =
      launch_create(chip->config, kernel, (uint32_t)chip->result->kernels.count, chip->error);
  if (!queued->launch) return false;
  queued->launch->command_number = queued->number;
  LIST_APPEND(chip->result->kernels, (struct kernel_result){.kernel = kernel, .number = number});
  chip->queued_launches++;
  return true;
}

bool streams_enqueue(struct chip *chip, const struct command *command) {
  struct queued_command queued = {.command = *command, .number = ++chip->commands_given};
  queued.command.blocks_host |= waits_for_every_stream(command);
  if (command->kind == COMMAND_KERNEL && !add_launch(chip, &queued)) return false;
  for (size_t i = 0; i < chip->queue.count; i++)
    queued.blockers += must_follow(&queued.command, &chip->queue.items[i]);
  LIST_APPEND(chip->queue, queued);
  return queued.blockers || begin(chip, &chip->queue.items[chip->queue.count - 1]);
}

bool streams_hold_host(const struct chip *chip) {
  size_t count = chip->queue.count;
  return count == COMMAND_QUEUE || chip->queued_launches == LAUNCH_QUEUE ||
         (count > 0 && chip->queue.items[count - 1].command.blocks_host);
}

static struct command_end earlier(struct command_end a, struct command_end b) {
  return a.cycle < b.cycle || (a.cycle == b.cycle && a.number < b.number) ? a : b;
}

static struct command_end first_to_end(const struct chip *chip) {
  struct command_end first = {.cycle = NEVER};
  for (size_t i = 0; i < chip->ending.count; i++) first = earlier(first, chip->ending.items[i]);
  for (size_t i = 0; i < chip->launches.count; i++) {
    const struct launch *launch = chip->launches.items[i];
    first = earlier(first, (struct command_end){launch->command_number, launch_end(launch)});
  }
  return first;
}

uint64_t streams_next_end(const struct chip *chip) { return first_to_end(chip).cycle; }

static void finish_launch(struct chip *chip, struct launch *launch) {
  struct kernel_result result = launch_result(launch, &chip->crossbar);
  result.counters.slowed_cycles = clock_slowed_by(chip, result.end_cycle) - launch->slowed_before;
  result.microseconds = microseconds_of(chip->config, result.cycles, result.counters.slowed_cycles,
                                        result.counters.warpgroup.passes);
  clock_end_launch(chip, launch, result.end_cycle);
  counters_add(&chip->finished_counters, &result.counters);
  result_finish_kernel(chip->result, launch->index, result);
  LIST_REMOVE_ITEM(chip->launches, launch);
  chip->queued_launches--;
  launch_destroy(launch);
}

static void forget_end(struct chip *chip, uint64_t number) {
  size_t place = 0;
  while (chip->ending.items[place].number != number) place++;
  LIST_REMOVE(chip->ending, place);
}

bool streams_complete_next(struct chip *chip) {
  struct command_end end = first_to_end(chip);
  size_t place = 0;
  while (chip->queue.items[place].number != end.number) place++;
  struct queued_command done = chip->queue.items[place];
  LIST_REMOVE(chip->queue, place);
  if (done.launch)
    finish_launch(chip, done.launch);
  else
    forget_end(chip, done.number);
  if (done.command.kind == COMMAND_TRANSFER) transfer_finish(chip, &done, end.cycle);
  chip->result->cycles = chip->last_end = end.cycle;
  chip->result->slowed_cycles = clock_slowed_by(chip, end.cycle);
  chip->result->microseconds = clock_microseconds(chip, end.cycle);
  uint64_t at_full_clock = (uint64_t)llround(chip->result->microseconds * chip->config->gpu.clock);
  if (!command_complete(&done.command, at_full_clock, chip->error)) return false;

  for (; place < chip->queue.count; place++) {
    struct queued_command *later = &chip->queue.items[place];
    if (!must_follow(&later->command, &done) || --later->blockers) continue;
    if (later->launch) later->launch->follows_kernel = done.launch;
    if (!begin(chip, later)) return false;
  }
  return true;
}

void streams_free(struct chip *chip) {
  for (size_t i = 0; i < chip->queue.count; i++)
    if (chip->queue.items[i].launch) launch_destroy(chip->queue.items[i].launch);
  free(chip->code_places.slots);
  free(chip->queue.items);
  free(chip->ending.items);
  free(chip->launches.items);
}
