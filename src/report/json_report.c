/* Writes the JSON report a kernel at a time, so that its memory does not grow with the run. Each
 * member has a line, and so has each instruction, source line and buffer. */
#include "report/json.h"
#include "report/json_kernel.h"
#include "report/measured.h"
#include "report/report.h"
#include "report/totals.h"

static void print_value(FILE *out, const json_t *value) {
  char *text = json_dumps(value, REPORT_JSON_FLAGS | JSON_ENCODE_ANY);
  fputs(text, out);
  free(text);
}

/* Takes over the object. */
static void print_members(FILE *out, json_t *object, const char *indent) {
  const char *key, *separator = "";
  json_t *value;
  json_object_foreach(object, key, value) {
    fprintf(out, "%s\n%s\"%s\": ", separator, indent, key);
    separator = ",";
    if (!json_is_object(json_array_get(value, 0))) {
      print_value(out, value);
      continue;
    }
    for (size_t i = 0; i < json_array_size(value); i++) {
      fprintf(out, "%c\n%s  ", i ? ',' : '[', indent);
      print_value(out, json_array_get(value, i));
    }
    fputc(']', out);
  }
  json_decref(object);
}

static json_t *json_of_explanation(const struct explanation *explanation) {
  json_t *what_ifs = json_array();
  for (size_t i = 0; i < explanation->what_ifs.count; i++) {
    const struct what_if *what_if = &explanation->what_ifs.items[i];
    json_t *object = json_pack("{ss ss ss* so*}", "name", what_if->name.text, "question",
                               what_if->question.text, "skipped", what_if->skipped, "reason",
                               what_if->failure[0] ? json_of_text(what_if->failure) : NULL);
    if (!what_if->skipped)
      json_object_update_new(object, json_pack("{sI sf}", "cycles", (json_int_t)what_if->cycles,
                                               "speedup", what_if->speedup));
    json_array_append_new(what_ifs, object);
  }
  return json_pack("{ss ss so}", "cause", explanation->cause, "conclusion", explanation->conclusion,
                   "what_ifs", what_ifs);
}

/* A flag for each kernel. */
static bool *kernels_with_code(const struct result *result) {
  size_t count = result->kernels.count;
  const struct kernel_result **order = kernels_by_cycles(result);
  bool *with_code = allocate(count, sizeof *with_code);
  for (size_t i = 0; i < count && i < MAX_KERNELS_WITH_CODE; i++)
    with_code[order[i] - result->kernels.items] = !order[i]->shares_instructions;
  free(order);
  return with_code;
}

static json_t *json_of_groups(const struct simulation *simulation) {
  size_t count;
  struct kernel_group *groups = kernels_by_name(&simulation->result, &count);
  json_t *array = json_array();
  for (const struct kernel_group *group = groups; group < groups + count; group++)
    json_array_append_new(array, json_pack("{so so so so}", "name",
                                           json_of_text(group->longest->kernel->name), "launches",
                                           json_of_count(group->launches), "cycles",
                                           json_of_count(group->cycles), "longest",
                                           json_of_count(group->longest->number)));
  free(groups);
  return array;
}

static json_t *json_of_transfers(const struct result *result) {
  json_t *array = json_array();
  for (enum transfer_kind kind = 0; kind < TRANSFER_KINDS; kind++) {
    struct transfer_total total = transfer_total_of(result, kind);
    if (total.count == 0) continue;
    json_array_append_new(array,
                          json_pack("{ss so so so}", "kind", transfer_labels[kind].name, "count",
                                    json_of_count(total.count), "bytes", json_of_count(total.bytes),
                                    "cycles", json_of_count(total.cycles)));
  }
  return array;
}

/* NULL if nothing was captured. */
static json_t *json_of_comparison(const struct simulation *simulation) {
  const struct result *result = &simulation->result;
  struct comparison all = comparison_of(result->kernels.items, result->kernels.count);
  if (!has_comparison(&all)) return NULL;
  json_t *object = json_pack("{so so}", "matching", json_of_count(all.matching), "differing",
                             json_of_count(all.differing));
  if (all.timed)
    json_object_update_new(object, json_pack("{sf sf sf}", "microseconds", all.measured,
                                             "time_error", time_error(&all), "mean_time_error",
                                             all.absolute_errors / (double)all.timed));
  return object;
}

/* `summaries` has a place for each code, so that its launches need not go through it again. */
static struct verdict verdict_in_run(const struct config *config,
                                     const struct kernel_result *kernel,
                                     struct code_summary **summaries) {
  if (!kernel->shares_instructions) return verdict_of(config, kernel);
  struct code_summary **summary = &summaries[kernel->code];
  if (!*summary) {
    *summary = allocate(1, sizeof **summary);
    **summary = code_summary_of(config, kernel);
  }
  return verdict_with(config, kernel, *summary);
}

static void print_kernels(FILE *out, const struct report *report) {
  const struct config *config = report->simulation->config;
  const struct result *result = &report->simulation->result;
  const uint64_t *alone = report->explanation ? report->explanation->cycles_alone : NULL;
  struct kernel_writer writer = kernel_writer_of(config);
  struct code_summary **summaries = allocate(result->codes.count, sizeof *summaries);
  bool *with_code = kernels_with_code(result);
  for (size_t i = 0; i < result->kernels.count; i++) {
    const struct kernel_result *kernel = &result->kernels.items[i];
    struct verdict verdict = verdict_in_run(config, kernel, summaries);
    fputs(i ? ", {" : "{", out);
    write_kernel_members(out, &writer, kernel, &verdict);
    json_t *more = with_code[i] || kernel == report->chosen ? json_of_code(kernel) : json_object();
    if (alone)
      json_object_update_new(more, json_pack("{so sf}", "cycles_alone", json_of_count(alone[i]),
                                             "slowdown", ratio(kernel->cycles, alone[i])));
    if (json_object_size(more)) fputc(',', out);
    print_members(out, more, "    ");
    fputs("\n  }", out);
  }
  for (size_t i = 0; i < result->codes.count; i++) free(summaries[i]);
  free(summaries);
  free(with_code);
  kernel_writer_free(&writer);
}

void print_json_report(FILE *out, const struct report *report) {
  const struct simulation *simulation = report->simulation;
  json_t *run = json_of_run(simulation);
  json_object_set_new(run, "kernel_cycles", json_of_count(kernel_cycles_of(&simulation->result)));
  json_object_set_new(run, "untimed_launches", json_of_count(simulation->result.untimed_launches));
  json_object_set_new(run, "transfers", json_of_transfers(&simulation->result));
  json_object_set_new(run, "groups", json_of_groups(simulation));
  json_t *comparison = json_of_comparison(simulation);
  if (comparison) json_object_set_new(run, "measured", comparison);
  if (report->explanation)
    json_object_set_new(run, "explain", json_of_explanation(report->explanation));
  fputc('{', out);
  print_members(out, run, "  ");
  struct kernel_result whole = whole_run(&simulation->result);
  write_energy(out, ",\n  ", simulation->config, &whole);
  fputs(",\n  \"kernels\": [", out);
  print_kernels(out, report);
  fputs("]\n}\n", out);
}
