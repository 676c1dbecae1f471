/* The SMs' clock drops to gpu.tensor_clock for as long as any kernel with tensor instructions runs,
 * other than for doubles. Time is still counted in their cycles, so L2 and DRAM then take fewer of
 * those. */
#include "config/clocks.h"
#include "gpu/chip.h"

static bool has_tensor_instructions(const struct kernel *kernel) {
  for (uint32_t i = 0; i < kernel->instruction_count; i++) {
    const struct instruction *instruction = &kernel->instructions[i];
    bool is_mma = instruction->class == OP_TENSOR || instruction->class == OP_WARPGROUP_MMA;
    if (is_mma && !instruction->multiplies_doubles) return true;
  }
  return false;
}

uint64_t clock_slowed_by(const struct chip *chip, uint64_t cycle) {
  const struct chip_clock *clock = &chip->clock;
  uint64_t until = clock->since;
  for (size_t i = 0; i < chip->launches.count; i++)
    if (chip->launches.items[i]->slows_clock)
      until = max_u64(until, min_u64(cycle, launch_end(chip->launches.items[i])));
  return clock->slowed_cycles + until - clock->since;
}

double clock_microseconds(const struct chip *chip, uint64_t cycle) {
  return microseconds_of(chip->config, cycle, clock_slowed_by(chip, cycle),
                         chip->finished_counters.warpgroup.passes);
}

void clock_tell_memory(struct chip *chip) {
  chip->crossbar.config = chip->clock.slowing ? &chip->clock.slowed_config : chip->config;
  l2_set_clock(&chip->crossbar.l2, chip->crossbar.config);
}

void clock_begin_launch(struct chip *chip, struct launch *launch) {
  struct chip_clock *clock = &chip->clock;
  launch->slowed_before = clock_slowed_by(chip, launch->start);
  launch->slows_clock = clock->slowed_config.gpu.clock < chip->config->gpu.clock &&
                        has_tensor_instructions(launch->kernel);
  if (!launch->slows_clock || clock->slowing++) return;
  clock->since = launch->start;
  clock_tell_memory(chip);
}

void clock_end_launch(struct chip *chip, const struct launch *launch, uint64_t end) {
  struct chip_clock *clock = &chip->clock;
  uint64_t slowed = clock_slowed_by(chip, end);
  if (!launch->slows_clock || --clock->slowing) return;
  clock->slowed_cycles = slowed;
  clock_tell_memory(chip);
}
