#include "gpu/launch.h"

/* The driver's rule is not published; this one is read off launches on an H100. It leaves room for
 * about twice the resident blocks, within half of the array, and for the resident ones in any case.
 */
static uint32_t choose_carve_out(const struct config *config, const struct launch *launch) {
  const struct numbers *sizes = &config->shared.carve_outs;
  uint64_t resident = launch->occupancy.blocks_per_sm;
  uint64_t roomy = 2 * resident - (resident < 4) + (launch->kernel->shared_bytes ? 0 : 2);
  uint64_t wanted = min_u64(roomy, config->sm.max_blocks) * launch->occupancy.block_shared_bytes;
  wanted = max_u64(min_u64(wanted, config->l1.size / 2),
                   resident * launch->occupancy.block_shared_bytes);
  for (uint32_t i = 0; i < sizes->count; i++)
    if (sizes->items[i] >= wanted || i + 1 == sizes->count) return sizes->items[i];
  return 0;
}

static uint32_t l1_bytes(const struct launch *launch) {
  const struct config *config = launch->config;
  return config->l1.size -
         min_u32(config->l1.size, choose_carve_out(config, launch) + config->l1.reserved);
}

struct launch *launch_create(const struct config *config, struct kernel *kernel, uint32_t index,
                             struct simt_error *error) {
  struct block_shape shape = {dimensions_product(kernel->block), kernel->registers,
                              kernel->shared_bytes};
  struct occupancy occupancy = occupancy_of(config, shape);
  if (occupancy.blocks_per_sm == 0) {
    occupancy_refuse(config, shape, error);
    fail_at(error, kernel->launch_file ? kernel->launch_file : kernel->file, kernel->launch_line,
            "%s", error->message);
    error->status = SIMT_REFUSED;
    return NULL;
  }
  struct launch *launch = allocate(1, sizeof *launch);
  *launch = (struct launch){.config = config,
                            .kernel = kernel,
                            .index = index,
                            .occupancy = occupancy,
                            .start = NEVER,
                            .first_active = NEVER};
  return launch;
}

void launch_destroy(struct launch *launch) {
  for (size_t i = launch->made_head; i < launch->made.count; i++)
    launch->made.items[i]->destroy(launch->made.items[i]);
  for (uint32_t shard = 0; shard < MAX_SHARDS; shard++) program_destroy(launch->programs[shard]);
  free(launch->made.items);
  free(launch->presence);

  free(launch);
}

void launch_begin(struct launch *launch, uint64_t start) {
  launch->start = start;
  launch->end = launch->first_active = start + launch->config->gpu.launch_cycles;
  launch->presence = allocate(launch->config->gpu.sms, sizeof *launch->presence);
}

bool launch_make_blocks(struct launch *launch, size_t count, struct simt_error *error) {
  LIST_DROP_SERVED(launch->made, launch->made_head);
  while (!launch->is_all_made && launch->made.count - launch->made_head < count) {
    struct block *block = NULL;
    if (!launch->kernel->next_block(launch->kernel, &block, error)) return false;
    if (block) LIST_APPEND(launch->made, block);
    launch->is_all_made = !block;
  }
  return true;
}

struct arrival launch_take_block(struct launch *launch, uint32_t sm, uint32_t shard) {
  struct program **program = &launch->programs[shard];
  if (!*program) *program = program_create(launch->config, launch->kernel, launch->index);
  program_update(*program);
  struct presence *presence = &launch->presence[sm];
  if (!presence->was_used)
    *presence = (struct presence){.l1_bytes = l1_bytes(launch), .was_used = true};
  launch->blocks_placed++;
  launch->blocks_placed_lately++;
  return (struct arrival){
      .block = launch->made.items[launch->made_head++], .program = *program, .presence = presence};
}

uint64_t launch_end(const struct launch *launch) {
  if (launch_has_blocks(launch) || launch->blocks_ended < launch->blocks_placed) return NEVER;
  uint64_t end = launch->end;
  for (uint32_t shard = 0; shard < MAX_SHARDS; shard++) {
    const struct program *program = launch->programs[shard];
    if (program) end = max_u64(end, program->requests_in_flight ? NEVER : program->last_reply);
  }
  return end;
}

void launch_add_counters(const struct launch *launch, struct counters *total) {
  for (uint32_t shard = 0; shard < MAX_SHARDS; shard++)
    if (launch->programs[shard]) program_add_counters(launch->programs[shard], total);
}

struct kernel_result launch_result(const struct launch *launch, const struct crossbar *crossbar) {
  const struct kernel *kernel = launch->kernel;
  uint64_t end = launch_end(launch);
  struct kernel_result result = {
      .kernel = kernel,
      .occupancy = launch->occupancy,
      .start_cycle = launch->start,
      .end_cycle = end,
      .cycles = end - launch->start,
      .active_cycles = end - launch->first_active,
      .l1_bytes = l1_bytes(launch),
      .used_control_bits = launch->config->sm.control_bits && kernel->has_control_bits,
      .instructions = allocate(kernel->instruction_count, sizeof *result.instructions),
  };
  for (uint32_t sm = 0; sm < launch->config->gpu.sms; sm++)
    result.sms_used += launch->presence[sm].was_used;
  for (uint32_t i = 0; i < kernel->instruction_count; i++)
    result.instructions[i].producer = NO_INSTRUCTION;
  struct blames blames = {0};
  for (uint32_t shard = 0; shard < MAX_SHARDS; shard++)
    if (launch->programs[shard])
      program_add_results(launch->programs[shard], result.instructions, &blames);
  blames_settle(&blames, result.instructions);
  launch_add_counters(launch, &result.counters);
  find_utilization(launch, crossbar, &result);
  return result;
}
