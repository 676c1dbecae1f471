#include "config/clocks.h"
#include "gpu/chip.h"

#include <omp.h>

enum { DEFAULT_THREADS_LIMIT = 16 };

uint32_t gpu_threads(const struct config *config, uint32_t wanted) {
  uint32_t threads =
      wanted ? wanted : min_u32((uint32_t)omp_get_max_threads(), DEFAULT_THREADS_LIMIT);
  return min_u32(min_u32(threads, MAX_CREW), (uint32_t)divide_up(config->gpu.sms, SMS_PER_THREAD));
}

static bool traces_memory(const struct observer *observer) {
  while (observer && !observer->on_traffic) observer = observer->next;
  return observer;
}

static void power_on(struct chip *chip) {
  chip->sms = allocate_aligned(chip->config->gpu.sms, sizeof *chip->sms);
  bool is_traced = traces_memory(chip->observers);
  crossbar_init(&chip->crossbar, chip->config, is_traced ? 1 : chip->threads);
  if (is_traced) l2_hooks_trace(&chip->crossbar.l2);
  clock_tell_memory(chip);
  dispatcher_init(&chip->dispatcher, chip->config);
}

static void power_off(struct chip *chip) {
  for (uint32_t sm = 0; sm < chip->config->gpu.sms; sm++) sm_free(&chip->sms[sm]);
  chip->used_sms.count = 0;
  free(chip->sms);
  dispatcher_free(&chip->dispatcher);
  crossbar_free(&chip->crossbar);
}

struct chip *gpu_create(const struct config *config, const struct run_options *options,
                        struct result *result, struct simt_error *error) {
  uint32_t threads = gpu_threads(config, options->threads);
  struct chip *chip = allocate(1, sizeof *chip);
  *result = (struct result){0};
  *chip = (struct chip){.config = config,
                        .options = *options,
                        .observers = options->observers,
                        .result = result,
                        .error = error,
                        .threads = threads,
                        .clock.slowed_config = config_under_tensor_load(config),
                        .crew = crew_create(threads)};
  power_on(chip);
  return chip;
}

void gpu_destroy(struct chip *chip) {
  power_off(chip);
  streams_free(chip);
  for (uint32_t thread = 0; thread < chip->threads; thread++)
    if (chip->common[thread]) chip->common[thread]->destroy(chip->common[thread]);
  crew_destroy(chip->crew);
  free(chip->used_sms.items);
  free(chip->busy_sms.items);
  free(chip->publishers.items);
  free(chip);
}

void chip_prepare_sm(struct chip *chip, uint32_t index) {
  struct sm *sm = &chip->sms[index];
  if (sm->config) return;
  sm_init(sm, chip->config, index, &chip->crossbar.terminals[index],
          chip->dispatcher.sm_states[index]);
  sm->observers = chip->observers;
  sm->site.common = &chip->common[0];
}

/* A fault resets the whole GPU, and a program goes on with the error. */
static bool survive_fault(struct chip *chip) {
  if (!chip->error->fault || !chip->launches.items[0]->kernel->fault) return false;
  *chip->launches.items[0]->kernel->fault = *chip->error;
  power_off(chip);
  power_on(chip);
  for (size_t i = 0; i < chip->launches.count; i++)
    launch_abandon(chip->launches.items[i], chip->now);
  return true;
}

/* Time passes only once no command is known to have ended. */
static bool run_while_host_waits(struct chip *chip) {
  while (streams_hold_host(chip) && !chip->is_stopped)
    if (!(streams_next_end(chip) <= chip->now ? streams_complete_next(chip)
                                              : chip_advance(chip) || survive_fault(chip)))
      return false;
  return true;
}

bool gpu_submit(struct chip *chip, const struct command *command) {
  return streams_enqueue(chip, command) && run_while_host_waits(chip);
}

bool gpu_finish(struct chip *chip) {
  if (!gpu_submit(chip, &(struct command){.kind = COMMAND_SYNC})) return false;
  if (!chip->is_stopped) chip_report_last_interval(chip);
  result_find_overlaps(chip->result);
  return true;
}

static bool submit_all(struct chip *chip, struct workload *workload) {
  for (struct command command; !chip->is_stopped;) {
    if (!workload->next_command(workload, &command, chip->error)) return false;
    if (command.kind == COMMAND_END) return gpu_finish(chip);
    if (!gpu_submit(chip, &command)) return false;
  }
  return true;
}

bool gpu_run(const struct config *config, struct workload *workload,
             const struct run_options *options, struct result *result, struct simt_error *error) {
  struct chip *chip = gpu_create(config, options, result, error);
  bool succeeded = submit_all(chip, workload);
  gpu_destroy(chip);
  if (!succeeded) result_free(result);
  return succeeded;
}
