/* simt-sim list: the names that --config, --scheduler and --set take. */
#include "base/nearest.h"
#include "cli/cli.h"
#include "config/load.h"
#include "policy/registry.h"
#include "report/layout.h"
#include "report/words.h"

#include <inttypes.h>

enum topic { TOPIC_GPUS, TOPIC_SCHEDULERS, TOPIC_SETTINGS, TOPIC_COUNT };
static const char *const topic_names[] = {"gpus", "schedulers", "settings", NULL};

enum format { FORMAT_TEXT, FORMAT_NAMES = 0x100, FORMAT_MARKDOWN };

struct list_arguments {
  struct common_options common;
  enum topic topic;
  enum format format;
};

static bool list_gpus(enum format format, struct simt_error *error) {
  for (const struct embedded_file *file = shipped_gpus; file->name; file++) {
    struct words name = words_of("%.*s", (int)strcspn(file->name, "."), file->name);
    struct config config;
    if (format == FORMAT_NAMES)
      puts(name.text);
    else if (config_load(&config, name.text, NULL, 0, error))
      printf("%-10s %-20s %7s of %2u warps, %4u MHz\n", name.text, config.name,
             counted(config.gpu.sms, "SM").text, config.sm.max_warps, config.gpu.clock);
    else
      return false;
  }
  return true;
}

static void list_schedulers(enum format format) {
  enum { NAME_WIDTH = 15 };
  for (const struct simt_policy *const *policy = built_in_policies; *policy; policy++) {
    if (format == FORMAT_NAMES) {
      puts((*policy)->name);
      continue;
    }
    print_cell(stdout, (*policy)->name, NAME_WIDTH);
    print_wrapped(stdout, NAME_WIDTH, (*policy)->help);
  }
}

/* `value` is NULL for a setting that every GPU must state. */
static void print_setting(enum format format, const char *key, const char *value, const char *range,
                          const char *help) {
  if (format == FORMAT_NAMES) {
    puts(key);
  } else if (format == FORMAT_MARKDOWN) {
    printf("| `%s` | %s | %s | %s |\n", key, value ? value : "required", range, help);
  } else {
    print_row(stdout, NULL, "%s%s%s", key, value ? ": " : "", value ? value : "");
    char *text = format_text("%s (%s)", help, range);
    fputs("    ", stdout);
    print_wrapped(stdout, 4, text);
    free(text);
  }
}

static void list_policy_settings(enum format format, const struct simt_policy *policy,
                                 const int64_t *values) {
  for (size_t i = 0; i < policy_setting_count(policy); i++) {
    const struct simt_policy_setting *setting = &policy->settings[i];
    print_setting(format, words_of("policy.%s.%s", policy->name, setting->name).text,
                  words_of("%" PRId64, values ? values[i] : setting->initial).text,
                  words_of("%" PRId64 " to %" PRId64, setting->minimum, setting->maximum).text,
                  setting->help ? setting->help : "");
  }
}

static bool list_settings(const struct list_arguments *arguments, struct simt_error *error) {
  struct config config;
  bool has_gpu = arguments->common.config;
  if (has_gpu && !cli_load_config(&arguments->common, &config, error)) return false;
  if (arguments->format == FORMAT_MARKDOWN)
    printf("| Key | %s | Values | Meaning |\n|---|---|---|---|\n", has_gpu ? "Value" : "Default");
  for (const struct setting *setting = settings; setting < settings + setting_count; setting++) {
    char *range = setting_range(setting),
         *value = has_gpu ? setting_format(setting, &config) : NULL;
    print_setting(arguments->format, setting->key, value ? value : setting->initial, range,
                  setting->help);
    free(range);
    free(value);
  }
  if (has_gpu) list_policy_settings(arguments->format, config.policy, config.policy_settings);
  for (size_t i = 0; !has_gpu && built_in_policies[i]; i++)
    list_policy_settings(arguments->format, built_in_policies[i], NULL);
  return true;
}

static error_t parse_option(int key, char *argument, struct argp_state *state) {
  struct list_arguments *arguments = state->input;
  switch (key) {
  case ARGP_KEY_INIT: state->child_inputs[0] = &arguments->common; break;
  case FORMAT_NAMES:
  case FORMAT_MARKDOWN: arguments->format = (enum format)key; break;
  case ARGP_KEY_NO_ARGS: argp_error(state, "list what? gpus, schedulers or settings"); break;
  case ARGP_KEY_ARG:
    if (state->arg_num > 0) return ARGP_ERR_UNKNOWN;
    while (arguments->topic < TOPIC_COUNT && strcmp(argument, topic_names[arguments->topic]) != 0)
      arguments->topic++;
    if (arguments->topic == TOPIC_COUNT)
      argp_error(state, "lists gpus, schedulers or settings, not '%s'%s", argument,
                 nearest_of(argument, topic_names).hint);
    break;
  case ARGP_KEY_END:
    if (arguments->common.overrides.count) cli_require_config(state, &arguments->common);
    if (arguments->format == FORMAT_MARKDOWN && arguments->topic != TOPIC_SETTINGS)
      argp_error(state, "--markdown is for settings only");
    break;
  default: return ARGP_ERR_UNKNOWN;
  }
  return 0;
}

int list_command(int argc, char **argv) {
  static const struct argp_option options[] = {
      {"names", FORMAT_NAMES, NULL, 0, "Print only the names, one a line", 0},
      {"markdown", FORMAT_MARKDOWN, NULL, 0, "Print the settings as a Markdown table", 0},
      {0}};
  static const struct argp parser = {
      .options = options,
      .parser = parse_option,
      .args_doc = "gpus|schedulers|settings",
      .doc = "List the shipped GPUs, the warp policies or the settings. Settings show their "
             "defaults or, with --config, that GPU's values.\v"
             "Examples:\n"
             "  simt-sim list gpus\n"
             "  simt-sim list settings --config h100",
      .children = gpu_options};
  struct list_arguments arguments = {0};
  cli_parse(&parser, argc, argv, &arguments);
  struct simt_error error;
  bool done = true;
  if (arguments.topic == TOPIC_GPUS) done = list_gpus(arguments.format, &error);
  if (arguments.topic == TOPIC_SCHEDULERS) list_schedulers(arguments.format);
  if (arguments.topic == TOPIC_SETTINGS) done = list_settings(&arguments, &error);
  common_options_free(&arguments.common);
  return done ? SIMT_OK : cli_fail(&error);
}
