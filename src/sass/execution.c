/* One launch of a kernel. With timing, its blocks are executed where and when the model resumes
 * them; without, by untimed.c. */
#include "config/config.h"
#include "gpu/launch.h"
#include "sass/batch.h"
#include "sass/cluster.h"
#include "sass/code/decoder.h"

#include <stdarg.h>
#include <stdio.h>

enum { MAX_SHARED_BYTES = 16 << 20 };

__attribute__((format(printf, 3, 4))) static bool
refuse(const struct kernel *kernel, struct simt_error *error, const char *format, ...) {
  char reason[512];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(reason, sizeof reason, format, arguments);
  va_end(arguments);
  fail_at(error, kernel->launch_file, kernel->launch_line, "%s", reason);
  error->status = SIMT_REFUSED;
  return false;
}

static bool check_launch(const struct kernel_code *program, const struct kernel *kernel,
                         const struct config *config, struct simt_error *error) {
  const struct entry *entry = &program->entry;
  if (config->sm.warp_size != LANES)
    return refuse(kernel, error,
                  "CUDA code has warps of %d lanes, and this GPU's have %u; choose another GPU",
                  LANES, config->sm.warp_size);
  if (entry->cluster[0] && memcmp(entry->cluster, kernel->cluster, sizeof entry->cluster) != 0)
    return refuse(kernel, error, "%.300s was compiled for clusters of %u x %u x %u blocks",
                  entry->name, entry->cluster[0], entry->cluster[1], entry->cluster[2]);
  if (program->needs_cluster && !kernel->cluster[0])
    return refuse(kernel, error, "%.300s must be launched with the shape of its clusters",
                  entry->name);
  int64_t blocks;
  if (__builtin_mul_overflow((uint64_t)kernel->grid[0] * kernel->grid[1], kernel->grid[2], &blocks))
    return refuse(kernel, error, "a grid of %u x %u x %u blocks is too large: the limit is 2^63",
                  kernel->grid[0], kernel->grid[1], kernel->grid[2]);
  if (!launch_check_clusters(kernel, error)) return false;
  if (entry->max_threads && dimensions_product(kernel->block) > entry->max_threads)
    return refuse(kernel, error,
                  "%.300s was compiled for at most %u threads in a block (__launch_bounds__)",
                  entry->name, entry->max_threads);
  return true;
}

bool entry_needs_cooperative_launch(struct module *module, const struct entry *entry) {
  struct kernel_code *program = (struct kernel_code *)entry;
  if (!program->operations) code_decode(program, module);
  return program->uses_grid_workspace;
}

static void describe_kernel(const struct execution_request *request, struct kernel *kernel) {
  const struct entry *entry = request->entry;
  const struct kernel_code *program = (const struct kernel_code *)entry;
  kernel->name = entry->name;
  kernel->file = program->symbol->section->file;
  kernel->registers = entry->registers;
  kernel->barriers = entry->barriers;
  kernel->shared_bytes =
      (uint32_t)min_u64((uint64_t)entry->shared_bytes + request->dynamic_shared_bytes, UINT32_MAX);
  kernel->local_bytes = program->local_bytes;
  kernel->architecture = request->module->listing.architecture;
  kernel->is_machine_code = kernel->has_control_bits = true;
  kernel->fault = request->options.fault;
  kernel->instructions = program->instructions;
  kernel->instruction_count = program->count;
  kernel->code_identity = (uintptr_t)program;
}

struct execution *execution_create(const struct execution_request *request, struct kernel *kernel,
                                   const struct config *config, struct simt_error *error) {
  struct kernel_code *program = (struct kernel_code *)request->entry;
  if (!kernel->cluster[0]) memcpy(kernel->cluster, program->entry.cluster, sizeof kernel->cluster);
  if (!check_launch(program, kernel, config, error)) return NULL;
  if (!program->operations) code_decode(program, request->module);
  describe_kernel(request, kernel);
  struct execution *execution = allocate(1, sizeof *execution);
  *execution = (struct execution){.module = request->module,
                                  .program = program,
                                  .kernel = kernel,
                                  .config = config,
                                  .options = request->options,
                                  .dynamic_shared_bytes = request->dynamic_shared_bytes,
                                  .bank = allocate(round_up(program->banks[0].size, 4), 1)};
  if (program->entry.parameter_bytes)
    memcpy(execution->bank + program->parameter_base, request->parameters,
           program->entry.parameter_bytes);
  return execution;
}

static void number_threads(struct execution *execution) {
  const uint32_t *size = execution->kernel->block;
  execution->thread_indices = allocate_aligned(3 * execution->warp_count, sizeof(union row));
  uint32_t place[3] = {0};
  for (uint32_t thread = 0; thread < execution->warp_count * LANES; thread++) {
    for (unsigned axis = 0; axis < 3; axis++)
      execution->thread_indices[thread / LANES * 3 + axis].u[thread % LANES] = place[axis];
    for (unsigned axis = 0; ++place[axis] == size[axis] && axis < 2; axis++) place[axis] = 0;
  }
}

/* The decoded operations point into their kernel's own bank 0, which one launch at a time has. */
static void bind_constants(struct execution *execution) {
  struct kernel_code *program = execution->program;
  write_driver_constants(execution);
  if (program->is_bound) {
    execution->operations = code_copy_operations(program, execution->bank);
    return;
  }
  program->is_bound = true;
  memcpy(program->banks[0].bytes, execution->bank, program->banks[0].size);
  execution->operations = program->operations;
}

static bool begin(struct execution *execution, struct simt_error *error) {
  const struct kernel *kernel = execution->kernel;
  uint64_t plane = (uint64_t)kernel->block[0] * kernel->block[1];
  if (min_u64(plane, UINT32_MAX) * kernel->block[2] > MAX_BLOCK_WARPS * LANES ||
      kernel->shared_bytes > MAX_SHARED_BYTES)
    return refuse(
        kernel, error,
        "CUDA code is executed with at most %d threads and %d MiB of shared memory in a block",
        MAX_BLOCK_WARPS * LANES, MAX_SHARED_BYTES >> 20);
  execution->warp_count = (uint32_t)divide_up(dimensions_product(kernel->block), LANES);
  execution->shared_start = first_shared_address(execution->module);
  execution->shared_end = execution->shared_start + kernel->shared_bytes;
  if (execution->program->uses_reserved_shared) {
    execution->shared_start = 0;
    execution->shared_end = (uint32_t)round_up(kernel->shared_bytes, 16) + RESERVED_SHARED_BYTES;
  }
  if (blocks_in_cluster(kernel) > 1) execution->rank_bits = ~(uint32_t)OFFSET_IN_BLOCK;
  if (kernel->is_cooperative)
    execution->grid_workspace = global_allocate_apart(execution->module->memory,
                                                      GRID_WORKSPACE_BYTES, "the grid's barrier");
  execution->site_count = kernel->timed_on ? kernel->timed_on->gpu.sms : 1;
  if (kernel->timed_on) execution->config = kernel->timed_on;
  execution->running = allocate(execution->site_count, sizeof *execution->running);
  number_threads(execution);
  bind_constants(execution);
  return true;
}

void execution_destroy(struct execution *execution) {
  if (!execution) return;
  untimed_destroy(execution->untimed);
  add_warnings(execution);
  cluster_release(execution->newest_cluster);
  if (execution->grid_workspace) global_free(execution->module->memory, execution->grid_workspace);
  if (execution->operations == execution->program->operations)
    execution->program->is_bound = false;
  else
    free((void *)execution->operations);
  free(execution->running);
  free(execution->thread_indices);
  free(execution->bank);
  free(execution);
}

/* It gets its memory once it is on an SM. */
struct timed_block {
  struct block block;
  struct execution *execution;
  struct block_place place;
  struct machine *machine;
};

static bool resume(struct block *block, uint32_t warp, struct site *site, struct batch *batch,
                   struct simt_error *error) {
  struct timed_block *timed = (struct timed_block *)block;
  if (!timed->machine)
    timed->machine = machine_start(timed->execution, sm_memory_of(site, true), &timed->place);
  timed->machine->error = error;
  return take_batch(timed->machine, warp, batch);
}

static void destroy_block(struct block *block) {
  struct timed_block *timed = (struct timed_block *)block;
  if (timed->machine)
    machine_end(timed->machine);
  else
    cluster_release(timed->place.cluster);
  free(timed);
}

static bool follows_fault(const struct execution *execution) {
  return execution->options.fault && execution->options.fault->fault;
}

bool execution_next_block(struct execution *execution, struct block **block,
                          struct simt_error *error) {
  *block = NULL;
  if (follows_fault(execution)) return true;
  if (!execution->operations && !begin(execution, error)) return false;
  if (!execution->kernel->timed_on) return untimed_next_block(execution, block, error);
  if (execution->next_block == dimensions_product(execution->kernel->grid)) return true;
  struct timed_block *timed = allocate(1, sizeof *timed);
  struct block_place place = next_block_place(execution);
  *timed = (struct timed_block){
      {place.index, execution->warp_count, .destroy = destroy_block, .resume = resume},
      execution,
      place,
      NULL};
  *block = &timed->block;
  return true;
}

bool execution_run(struct execution *execution, struct simt_error *error) {
  if (follows_fault(execution) || (begin(execution, error) && untimed_run_all(execution, error)))
    return true;
  if (error->fault && execution->options.fault) *execution->options.fault = *error;
  return follows_fault(execution);
}
