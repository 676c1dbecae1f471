/* simt-sim [run]: simulate and report. */
#include "cli/cli.h"

struct run_arguments {
  struct common_options common;
  const char *input;
};

static error_t parse_option(int key, char *argument, struct argp_state *state) {
  struct run_arguments *arguments = state->input;
  switch (key) {
  case ARGP_KEY_INIT: state->child_inputs[0] = &arguments->common; return 0;
  case ARGP_KEY_END: cli_require_config(state, &arguments->common); return 0;
  default: return cli_parse_input(key, argument, state, &arguments->input);
  }
}

int run_command(int argc, char **argv) {
  static const struct argp parser = {.parser = parse_option,
                                     .args_doc = "INPUT",
                                     .doc = "Simulate INPUT on a GPU, cycle by cycle.",
                                     .children = simulation_options};
  struct run_arguments arguments = {0};
  cli_parse(&parser, argc, argv, &arguments);
  struct simt_error error;
  fail_at(&error, arguments.input, 0, "this build has no timing model");
  common_options_free(&arguments.common);
  return cli_fail(&error);
}
