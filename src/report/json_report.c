/* Writes the JSON report a kernel at a time, so that its memory does not grow with the run. Each
 * member has a line, and so has each instruction, source line and buffer. */
#include "report/json.h"
#include "report/report.h"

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
    json_t *object = json_pack("{ss ss ss*}", "name", what_if->name.text, "question",
                               what_if->question.text, "skipped", what_if->skipped);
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
    with_code[order[i] - result->kernels.items] = true;
  free(order);
  return with_code;
}

void print_json_report(FILE *out, const struct report *report) {
  const struct simulation *simulation = report->simulation;
  json_t *run = json_of_run(simulation);
  if (report->explanation)
    json_object_set_new(run, "explain", json_of_explanation(report->explanation));
  fputc('{', out);
  print_members(out, run, "  ");

  fputs(",\n  \"kernels\": [", out);
  bool *with_code = kernels_with_code(&simulation->result);
  for (size_t i = 0; i < simulation->result.kernels.count; i++) {
    const struct kernel_result *kernel = &simulation->result.kernels.items[i];
    fputs(i ? ", {" : "{", out);
    print_members(
        out, json_of_kernel(simulation->config, kernel, with_code[i] || kernel == report->chosen),
        "    ");
    fputs("\n  }", out);
  }
  free(with_code);
  fputs("]\n}\n", out);
}
