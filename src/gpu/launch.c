#include "gpu/launch.h"

#include "gpu/cluster.h"

#include <inttypes.h>

/* Adds the launch's place to the reason. */
static bool refuse(const struct kernel *kernel, struct simt_error *error) {
  fail_at(error, kernel->launch_file ? kernel->launch_file : kernel->file, kernel->launch_line,
          "%s", error->message);
  error->status = SIMT_REFUSED;
  return false;
}

bool launch_check_clusters(const struct kernel *kernel, struct simt_error *error) {
  const uint32_t *size = kernel->cluster;
  if (!(size[0] | size[1] | size[2])) return true;
  bool fits = dimensions_product(size) <= MAX_CLUSTER_BLOCKS;
  for (unsigned axis = 0; axis < 3; axis++)
    fits = fits && size[axis] - 1 < MAX_CLUSTER_BLOCKS && kernel->grid[axis] % size[axis] == 0;
  return fits ||
         fail(error, SIMT_REFUSED,
              "clusters of %u x %u x %u blocks: they must divide the grid, and have at most %d",
              size[0], size[1], size[2], MAX_CLUSTER_BLOCKS) ||
         refuse(kernel, error);
}

bool launch_check(const struct config *config, const struct kernel *kernel,
                  struct occupancy *occupancy, struct simt_error *error) {
  struct block_shape shape = block_shape_of(kernel);
  *occupancy = occupancy_of(config, shape);
  if (!launch_check_clusters(kernel, error)) return false;
  uint32_t together = blocks_in_cluster(kernel);
  uint64_t resident = resident_clusters(config, occupancy->blocks_per_sm, together) * together;
  if (occupancy->blocks_per_sm == 0)
    occupancy_refuse(config, shape, error);
  else if (resident == 0)
    fail(error, SIMT_REFUSED, "no GPC of this GPU has an SM for each of a cluster's %u blocks",
         together);
  else if (kernel->is_cooperative && dimensions_product(kernel->grid) > resident)
    fail(error, SIMT_REFUSED,
         "the blocks of a cooperative launch must all be resident, and this GPU holds %" PRIu64,
         resident);
  else
    return true;
  return refuse(kernel, error);
}

struct launch *launch_create(const struct config *config, struct kernel *kernel, uint32_t index,
                             struct simt_error *error) {
  struct occupancy occupancy;
  if (!launch_check(config, kernel, &occupancy, error)) return NULL;
  kernel->timed_on = config;
  struct launch *launch = allocate(1, sizeof *launch);
  *launch = (struct launch){.config = config,
                            .kernel = kernel,
                            .index = index,
                            .occupancy = occupancy,
                            .start = NEVER,
                            .first_active = NEVER};
  return launch;
}

static void drop_blocks(struct launch *launch) {
  for (; launch->made_head < launch->made.count; launch->made_head++)
    launch->made.items[launch->made_head]->destroy(launch->made.items[launch->made_head]);
}

void launch_destroy(struct launch *launch) {
  drop_blocks(launch);
  for (uint32_t thread = 0; thread < MAX_CREW; thread++) program_destroy(launch->programs[thread]);
  free(launch->made.items);
  free(launch->presence);
  free(launch);
}

void launch_begin(struct launch *launch, uint64_t start) {
  launch->start = start;
  const struct config *config = launch->config;
  uint32_t cost =
      launch->kernel->is_in_graph ? config->gpu.graph_launch_cycles : config->gpu.launch_cycles;
  if (launch->kernel->overlaps_previous && launch->follows_kernel)
    cost = min_u32(cost, config->gpu.dependent_launch_cycles);
  if (launch->kernel->measured_microseconds > 0) cost += config->gpu.profiled_launch_cycles;
  launch->end = launch->first_active = start + cost;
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

struct program *launch_program(struct launch *launch, uint32_t thread) {
  struct program **program = &launch->programs[thread];
  if (!*program) {
    *program = program_create(launch->config, launch->kernel, launch->index);
    (*program)->first_code_line = launch->first_code_line;
    (*program)->copies = launch->programs;
  }
  program_update(*program);
  return *program;
}

struct arrival launch_take_block(struct launch *launch, uint32_t sm) {
  struct presence *presence = &launch->presence[sm];
  if (!presence->was_used)
    *presence = (struct presence){
        .l1_bytes = occupancy_l1_bytes(launch->config, block_shape_of(launch->kernel)),
        .was_used = true,
        .is_cold = launch->is_cold};
  launch->blocks_placed++;
  launch->blocks_placed_lately++;
  return (struct arrival){.block = launch->made.items[launch->made_head++],
                          .program = launch_program(launch, 0),
                          .presence = presence};
}

void launch_abandon(struct launch *launch, uint64_t cycle) {
  drop_blocks(launch);
  launch->is_all_made = true;
  launch->blocks_ended = launch->blocks_placed;
  launch->end = max_u64(launch->end, cycle);
  for (uint32_t thread = 0; thread < MAX_CREW; thread++)
    if (launch->programs[thread]) launch->programs[thread]->requests_in_flight = 0;
}

uint64_t launch_end(const struct launch *launch) {
  if (launch_has_blocks(launch) || launch->blocks_ended < launch->blocks_placed) return NEVER;
  uint64_t end = launch->end, in_flight = 0;
  for (uint32_t thread = 0; thread < MAX_CREW; thread++) {
    const struct program *program = launch->programs[thread];
    if (!program) continue;
    end = max_u64(end, program->last_reply);
    in_flight += program->requests_in_flight;
  }
  return in_flight ? NEVER : end;
}

void launch_add_counters(const struct launch *launch, struct counters *total) {
  uint64_t *of_blocks = total->policy + first_counter(&launch->config->chosen[DECISION_BLOCKS]);
  for (size_t i = 0; i < SIMT_MAX_POLICY_COUNTERS; i++) of_blocks[i] += launch->policy_counters[i];
  for (uint32_t thread = 0; thread < MAX_CREW; thread++)
    if (launch->programs[thread]) program_add_counters(launch->programs[thread], total);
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
      .l1_bytes = occupancy_l1_bytes(launch->config, block_shape_of(launch->kernel)),
      .used_control_bits = launch->config->sm.control_bits && kernel->has_control_bits,
      .instructions = allocate(kernel->instruction_count, sizeof *result.instructions),
  };
  for (uint32_t sm = 0; sm < launch->config->gpu.sms; sm++)
    result.sms_used += launch->presence[sm].was_used;
  for (uint32_t i = 0; i < kernel->instruction_count; i++)
    result.instructions[i].producer = NO_INSTRUCTION;
  struct blames blames = {0};
  for (uint32_t thread = 0; thread < MAX_CREW; thread++)
    if (launch->programs[thread])
      program_add_results(launch->programs[thread], result.instructions, &blames);
  blames_settle(&blames, result.instructions);
  launch_add_counters(launch, &result.counters);
  counters_add_memory(&result.counters, &crossbar->l2);
  l2_hooks_clear_counters(&crossbar->l2);
  find_utilization(launch, crossbar, &result);
  return result;
}
