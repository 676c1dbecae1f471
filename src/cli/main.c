/* Picks the command. */
#include "base/huge_pages.h"
#include "base/nearest.h"
#include "cli/cli.h"

#include <errno.h>
#include <signal.h>
#include <unistd.h>

SIMT_API const char *argp_program_version = PACKAGE_STRING;

static const struct subcommand {
  const char *name;
  int (*main)(int argc, char **argv);
} subcommands[] = {
    {"run", run_command},           {"exec", exec_command},       {"occupancy", occupancy_command},
    {"timeline", timeline_command}, {"export", export_command},   {"sweep", sweep_command},
    {"list", list_command},         {"capture", capture_command},
};

/* Runs at exit, since argp exits by itself after --help. */
static void check_standard_output(void) {
  if (fflush(stdout) == 0 && !ferror(stdout)) return;
  fprintf(stderr, "simt-sim: cannot write to standard output: %s\n", strerror(errno));
  _exit(SIMT_BAD_INPUT);
}

/* Without a command, the first word is INPUT: but one that names no file may be a slip. */
static bool is_mistyped_command(const char *word) {
  if (word[0] == '-' || strpbrk(word, "./") || access(word, F_OK) == 0) return false;
  struct nearest nearest = {.typed = word};
  for (size_t i = 0; i < LENGTH(subcommands); i++) nearest_offer(&nearest, subcommands[i].name);
  if (nearest.hint[0]) fprintf(stderr, "simt-sim: no command or file '%s'%s\n", word, nearest.hint);
  return nearest.hint[0];
}

int main(int argc, char **argv) {
  huge_pages_for_process();
  argp_err_exit_status = SIMT_BAD_USAGE;
  setenv("ARGP_HELP_FMT", "no-dup-args-note", false);
  atexit(check_standard_output);
  signal(SIGXFSZ, SIG_IGN); /* a file-size limit is then an error like a full disk */
  for (size_t i = 0; argc > 1 && i < LENGTH(subcommands); i++) {
    if (strcmp(argv[1], subcommands[i].name) != 0) continue;
    static char name[32]; /* argp names the program by its first argument */
    snprintf(name, sizeof name, "simt-sim %s", subcommands[i].name);
    argv[1] = name;
    return subcommands[i].main(argc - 1, argv + 1);
  }
  if (argc > 1 && is_mistyped_command(argv[1])) return SIMT_BAD_USAGE;
  argv[0] = "simt-sim";
  return run_command(argc, argv);
}
