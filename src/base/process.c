#include "base/process.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

int process_run(struct process process) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  if (process.folder) posix_spawn_file_actions_addchdir_np(&actions, process.folder);
  if (process.input)
    posix_spawn_file_actions_adddup2(&actions, process.input, STDIN_FILENO);
  else
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  if (process.output) posix_spawn_file_actions_adddup2(&actions, process.output, STDOUT_FILENO);
  if (process.errors) posix_spawn_file_actions_adddup2(&actions, process.errors, STDERR_FILENO);
  pid_t child = 0;
  int problem = posix_spawnp(&child, process.arguments[0], &actions, NULL,
                             (char *const *)process.arguments, environ);
  posix_spawn_file_actions_destroy(&actions);
  errno = problem;
  int status = 0;
  return problem || TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) < 0 ? -1 : status;
}
