/* The parts of the JSON report that are built as objects. */
#include "report/json.h"

#include "config/chosen.h"
#include "config/value.h"
#include "report/code.h"
#include "report/json_kernel.h"
#include "report/words.h"

static void set_owned_text(json_t *object, const char *key, char *text) {
  json_object_set_new(object, key, json_of_text(text));
  free(text);
}

json_t *json_of_settings(const struct config *config) {
  json_t *object = json_object();
  for (size_t i = 0; i < setting_count; i++)
    set_owned_text(object, settings[i].key, setting_format(&settings[i], config));
  struct policy_values values = policy_values_of(config);
  for (size_t i = 0; i < values.count; i++)
    set_owned_text(object, values.items[i].key,
                   format_text("%lld", (long long)values.items[i].value));
  return object;
}

json_t *json_of_run(const struct simulation *simulation) {
  const struct config *config = simulation->config;
  json_t *parameters = json_object();
  for (size_t i = 0; i < simulation->parameter_count; i++)
    json_object_set_new(parameters, simulation->parameters[i].name,
                        json_of_text(simulation->parameters[i].value));
  return json_pack("{so so sf ss so so so}", "gpu", json_of_text(config->name), "cycles",
                   json_of_count(simulation->result.cycles), "microseconds",
                   simulation->result.microseconds, "version", PACKAGE_VERSION, "input",
                   json_of_text(simulation->input), "parameters", parameters, "settings",
                   json_of_settings(config));
}

json_t *json_of_occupancy(const struct occupancy *occupancy) {
  json_t *limited_by = json_array(), *block_limits = json_object();
  FOR_EACH_BIT (limit, occupancy->limited_by)
    json_array_append_new(limited_by, json_string(limit_names[limit]));
  for (size_t limit = 0; limit < LIMIT_COUNT; limit++)
    if (occupancy->blocks_by[limit] != UINT32_MAX)
      json_object_set_new(block_limits, limit_names[limit],
                          json_of_count(occupancy->blocks_by[limit]));
  return json_pack("{si si so sf so}", "blocks_per_sm", occupancy->blocks_per_sm, "warps_per_sm",
                   occupancy->warps_per_sm, "limited_by", limited_by, "theoretical",
                   occupancy->theoretical, "block_limits", block_limits);
}

/* Adds what an instruction and a source line have alike. */
static json_t *with_totals(json_t *object, const struct instruction_result *result) {
  json_t *stalls = json_object();
  for (size_t i = 0; i < STALL_COUNT; i++)
    if (result->stalls[i])
      json_object_set_new(stalls, stall_labels[i].name, json_of_count(result->stalls[i]));
  json_object_set_new(object, "executed", json_of_count(result->stalls[STALL_SELECTED]));
  json_object_set_new(object, "stalls", stalls);
  if (result->sectors) json_object_set_new(object, "sectors", json_of_count(result->sectors));
  if (result->wavefronts)
    json_object_set_new(object, "wavefronts", json_of_count(result->wavefronts));
  return object;
}

static json_t *json_of_instructions(const struct kernel_result *kernel) {
  const struct instruction *code = kernel->kernel->instructions;
  json_t *array = json_array();
  for (uint32_t i = 0; i < kernel->kernel->instruction_count; i++) {
    const struct instruction_result *result = &kernel->instructions[i];
    if (!was_reached(result)) continue;
    json_t *object = json_pack("{so so so}", "pc", json_of_count(code[i].pc), "line",
                               json_of_count(code[i].line), "text", json_of_text(code[i].text));
    if (code[i].source_file) {
      json_object_set_new(object, "source_file", json_of_text(code[i].source_file));
      json_object_set_new(object, "source_line", json_of_count(code[i].source_line));
    }
    if (result->producer != NO_INSTRUCTION)
      json_object_set_new(object, "producer_pc", json_of_count(code[result->producer].pc));
    json_array_append_new(array, with_totals(object, result));
  }
  return array;
}

static json_t *json_of_lines(const struct kernel_result *kernel) {
  json_t *array = json_array();
  struct source_lines lines = source_lines_of(kernel);
  for (size_t i = 0; i < lines.list.count; i++) {
    const struct source_line *line = &lines.list.items[i];
    json_t *place = json_pack("{so si}", "file", json_of_text(line->file), "line", line->line);
    json_array_append_new(array, with_totals(place, &line->total));
  }
  free(lines.list.items);
  return array;
}

json_t *json_of_code(const struct kernel_result *kernel) {
  return json_pack("{so so}", "instructions", json_of_instructions(kernel), "lines",
                   json_of_lines(kernel));
}

json_t *json_of_kernel(const struct config *config, const struct kernel_result *kernel,
                       bool with_code) {
  struct kernel_writer writer = kernel_writer_of(config);
  struct verdict verdict = verdict_of(config, kernel);
  char *text = NULL;
  size_t size = 0;
  FILE *stream = open_memstream(&text, &size);
  fputc('{', stream);
  write_kernel_members(stream, &writer, kernel, &verdict);
  fputc('}', stream);
  fclose(stream);
  json_t *object = json_loadb(text, size, 0, NULL);
  if (with_code) json_object_update_new(object, json_of_code(kernel));
  free(text);
  kernel_writer_free(&writer);
  return object;
}
