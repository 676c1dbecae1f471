#include "base/process.h"
#include "report/words.h"
#include "sweep/quote.h"
#include "sweep/run.h"

#include <unistd.h>

/* A task starts in the folder that it was submitted from. Its own options come first, so that the
 * user's --threads wins. */
static char *task_command(const struct store *store, const struct slurm_job *job, uint32_t tasks) {
  char *program = realpath("/proc/self/exe", NULL);
  char *text = NULL;
  size_t size = 0;
  FILE *stream = open_memstream(&text, &size);
  fputs("--wrap=exec", stream);
  write_shell_word(stream, program ? program : "simt-sim");
  fprintf(stream,
          " sweep --shard \"$SLURM_ARRAY_TASK_ID/%u\" --threads \"${SLURM_CPUS_PER_TASK:-1}\""
          " --store",
          tasks);
  write_shell_word(stream, store->folder);
  for (size_t i = 0; i < job->sweep_arguments.count; i++)
    write_shell_word(stream, job->sweep_arguments.items[i]);
  fclose(stream);
  free(program);
  return text;
}

/* Returns what process_run() does. */
static int submit(const struct store *store, const struct slurm_job *job, uint32_t tasks) {
  struct words array = words_of("--array=0-%u", tasks - 1);
  char *logs = format_text("--output=%s/task-%%a.log", store->folder);
  char *command = task_command(store, job, tasks);
  const char *fixed[] = {"sbatch", "--wait", "--job-name=simt-sim", array.text, logs, command};
  const char **arguments = allocate(LENGTH(fixed) + job->options.count + 1, sizeof *arguments);
  memcpy(arguments, fixed, sizeof fixed);
  for (size_t i = 0; i < job->options.count; i++)
    arguments[LENGTH(fixed) + i] = job->options.items[i];
  int status = process_run((struct process){.arguments = arguments, .output = STDERR_FILENO});
  free(arguments);
  free(command);
  free(logs);
  return status;
}

bool sweep_run_slurm(struct sweep *sweep, const struct store *store, const struct slurm_job *job,
                     struct simt_error *error) {
  size_t pending = count_points(sweep, POINT_PENDING);
  if (pending == 0) return true;
  if (submit(store, job, (uint32_t)min_u64(job->tasks, pending)) < 0)
    return fail(error, SIMT_BAD_INPUT, "sbatch: %m; --slurm needs a machine that can submit jobs");
  store_load(store, sweep, true);
  pending = count_points(sweep, POINT_PENDING);
  return pending == 0 ||
         fail(error, SIMT_BAD_INPUT,
              "Slurm left %s undone; see above and the tasks' logs in %s (which the nodes must "
              "share), then run the same command to finish",
              counted(pending, "point").text, store->folder);
}
