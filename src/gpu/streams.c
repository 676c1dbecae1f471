/* Kernels of one stream run in order, and different streams overlap. */
#include "gpu/chip.h"

/* How many launches the GPU knows of at a time. A later one waits, whatever its stream. */
enum { LAUNCH_QUEUE = 64 };

/* Reads on, up to a command that needs the GPU to be idle. */
static bool read_commands(struct chip *chip) {
  while (chip->launches.count < LAUNCH_QUEUE) {
    struct command *command = &chip->held;
    if (!chip->is_holding && !chip->workload->next_command(chip->workload, command, chip->error))
      return false;
    chip->is_holding = command->kind == COMMAND_END ||
                       (command->kind != COMMAND_KERNEL && chip->launches.count > 0);
    if (chip->is_holding) break;
    if (command->kind == COMMAND_COPY_TO_DEVICE)
      l2_copy_in(&chip->crossbar.l2, command->address, command->bytes);
    if (command->kind != COMMAND_KERNEL) continue;

    uint32_t index = (uint32_t)chip->result->kernels.count;
    struct launch *launch = launch_create(chip->config, command->kernel, index, chip->error);
    if (!launch) return false;
    LIST_APPEND(chip->launches, launch);
    LIST_APPEND(chip->result->kernels, (struct kernel_result){.kernel = command->kernel});
  }
  return true;
}

static bool is_first_of_stream(const struct chip *chip, size_t position) {
  for (size_t i = 0; i < position; i++)
    if (chip->launches.items[i]->kernel->stream == chip->launches.items[position]->kernel->stream)
      return false;
  return true;
}

static bool begin_launches(struct chip *chip, uint64_t now) {
  if (!read_commands(chip)) return false;
  for (size_t i = 0; i < chip->launches.count; i++) {
    struct launch *launch = chip->launches.items[i];
    if (launch->start != NEVER || !is_first_of_stream(chip, i)) continue;
    launch_begin(launch, now);
    if (!launch_make_blocks(launch, 1, chip->error)) return false;
    NOTIFY(chip, on_kernel_start, launch->index, launch->kernel, launch->first_active);
  }
  return true;
}

static size_t first_to_end(const struct chip *chip, uint64_t *end) {
  size_t first = 0;
  *end = NEVER;
  for (size_t i = 0; i < chip->launches.count; i++) {
    uint64_t own = launch_end(chip->launches.items[i]);
    if (own < *end) first = i;
    *end = min_u64(*end, own);
  }
  return first;
}

uint64_t streams_next_end(const struct chip *chip) {
  uint64_t end;
  first_to_end(chip, &end);
  return end;
}

bool streams_advance(struct chip *chip, uint64_t now) {
  if (chip->result->kernels.count == 0 && !begin_launches(chip, 0)) return false;
  for (;;) {
    uint64_t end;
    size_t first = first_to_end(chip, &end);
    if (end > now) return true;
    struct launch **place = &chip->launches.items[first];
    struct kernel_result *result = &chip->result->kernels.items[(*place)->index];
    *result = launch_result(*place, &chip->crossbar);
    counters_add(&chip->finished_counters, &result->counters);
    chip->result->cycles = end;
    launch_destroy(*place);
    memmove(place, place + 1, (--chip->launches.count - first) * sizeof *place);
    if (!begin_launches(chip, end)) return false;
  }
}
