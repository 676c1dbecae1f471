/* CSV and JSON. */
#include "base/text.h"
#include "report/json.h"
#include "report/words.h"
#include "sweep/report.h"

#include <math.h>

/* A key keeps its name, so another column of that name gives way. */
static void write_column(FILE *stream, const struct sweep *sweep, const char *name, char end) {
  for (size_t i = 1; i < sweep->axes.count; i++)
    if (strcmp(sweep->axes.items[i].key, name) == 0) fputs("result.", stream);
  fprintf(stream, "%s%c", name, end);
}

static void write_field(FILE *stream, const char *text, char end) {
  csv_write_field(stream, text);
  fputc(end, stream);
}

static void write_header(FILE *stream, const struct sweep *sweep) {
  const char *before[] = {"status", "bound", "limited_by"};
  const char *after[] = {"message", "version", "build"};
  write_column(stream, sweep, "input", ',');
  for (size_t i = 1; i < sweep->axes.count; i++) write_field(stream, sweep->axes.items[i].key, ',');
  for (size_t i = 0; i < LENGTH(before); i++) write_column(stream, sweep, before[i], ',');
  for (size_t i = 0; i < sweep->counters.count; i++)
    write_column(stream, sweep, sweep->counters.items[i].key, ',');
  for (size_t i = 0; i < LENGTH(after); i++) write_column(stream, sweep, after[i], ',');
  write_column(stream, sweep, "command", '\n');
}

void sweep_write_csv(FILE *stream, const struct sweep *sweep) {
  write_header(stream, sweep);
  for (size_t index = 0; index < sweep->point_count; index++) {
    const struct point *point = &sweep->points[index];
    for (const struct axis *axis = sweep->axes.items; axis < axes_end(sweep); axis++)
      write_field(stream, axis_value(axis, index), ',');
    write_field(stream, outcome_names[point->outcome], ',');
    write_field(stream, point->bound, ',');
    write_field(stream, point->limited_by, ',');
    for (size_t i = 0; i < sweep->counters.count; i++) {
      if (!isnan(point->values[i]))
        fprintf(stream, sweep->counters.items[i].is_count ? "%.0f" : "%.9g", point->values[i]);
      fputc(',', stream);
    }
    write_field(stream, point->message, ',');
    fprintf(stream, "%s,crc-%08x,", PACKAGE_VERSION, sweep->build);
    char *command = point_command(sweep, index);
    write_field(stream, command, '\n');
    free(command);
  }
}

static json_t *json_of_keys(const struct sweep *sweep, size_t point) {
  json_t *keys = json_object();
  for (const struct axis *axis = sweep->axes.items + 1; axis < axes_end(sweep); axis++)
    json_object_set_new(keys, axis->key, json_of_text(axis_value(axis, point)));
  return keys;
}

static json_t *json_of_counters(const struct sweep *sweep, const struct point *point) {
  json_t *counters = json_object();
  for (size_t i = 0; i < sweep->counters.count; i++) {
    const struct metric *counter = &sweep->counters.items[i];
    double value = point->values[i];
    if (isnan(value)) continue;
    json_object_set_new(counters, counter->key,
                        counter->is_count ? json_integer((json_int_t)value) : json_real(value));
  }
  return counters;
}

static json_t *json_of_point(const struct sweep *sweep, size_t index) {
  const struct point *point = &sweep->points[index];
  const struct sweep_gpu *gpu = point_gpu(sweep, index);
  char *command = point_command(sweep, index);
  json_t *object = json_pack(
      "{so so ss ss ss so ss so so?}", "input", json_of_text(axis_value(sweep->axes.items, index)),
      "keys", json_of_keys(sweep, index), "status", outcome_names[point->outcome], "bound",
      point->bound, "limited_by", point->limited_by, "counters", json_of_counters(sweep, point),
      "message", point->message, "command", json_of_text(command), "settings",
      gpu->problem ? NULL : json_of_settings(&gpu->config));
  free(command);
  return object;
}

static void write_json(FILE *stream, json_t *value) {
  json_dumpf(value, stream, REPORT_JSON_FLAGS | JSON_ENCODE_ANY);
  json_decref(value);
}

/* One point at a time, since a large sweep's whole document would fill the memory. */
void sweep_write_json(FILE *stream, const struct sweep *sweep) {
  fprintf(stream, "{\"version\": \"%s\", \"build\": \"crc-%08x\", \"fastest\": ", PACKAGE_VERSION,
          sweep->build);
  size_t fastest = fastest_variant(sweep);
  write_json(stream, fastest == NO_POINT ? json_null() : json_of_keys(sweep, fastest));
  fputs(",\n\"means\": [", stream);
  for (size_t variant = 0; variant < sweep->variant_count; variant++) {
    fputs(variant ? ",\n" : "\n", stream);
    write_json(stream, json_pack("{so so?}", "keys", json_of_keys(sweep, variant), "speedup",
                                 json_real(mean_speedup(sweep, variant))));
  }
  fputs("],\n\"points\": [", stream);
  for (size_t point = 0; point < sweep->point_count; point++) {
    fputs(point ? ",\n" : "\n", stream);
    write_json(stream, json_of_point(sweep, point));
  }
  fputs("]}\n", stream);
}
