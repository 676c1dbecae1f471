/* Writes one kernel's JSON straight to a stream. */
#include "report/json_kernel.h"
#include "base/digits.h"

#include "report/energy.h"
#include "report/json.h"
#include "report/measured.h"
#include "report/words.h"

#include <math.h>

#define NEXT ",\n    "

/* ---- Values ---- */

static void write_count(FILE *out, const char *before, uint64_t count) {
  fputs_unlocked(before, out);
  write_digits(out, count);
}

/* JSON has no NaN or infinity, and a buffer's sum may be either. A whole number keeps a point, for
 * readers that tell the types apart. */
static void write_real(FILE *out, const char *before, double value) {
  if (value >= 0 && value < 1e15 && value == floor(value)) {
    write_count(out, before, (uint64_t)value);
    fputs_unlocked(".0", out);
    return;
  }
  char text[32] = "null";
  if (isfinite(value)) strfromd(text, sizeof text, "%.15g", value);
  fputs_unlocked(before, out);
  fputs_unlocked(text, out);
  if (!strpbrk(text, ".en")) fputs_unlocked(".0", out);
}

static void write_text(FILE *out, const char *before, const char *text) {
  json_t *string = json_of_text(text);
  fputs_unlocked(before, out);
  json_dumpf(string, out, JSON_ENCODE_ANY);
  json_decref(string);
}

/* For the program's own words, which need no escapes. */
static void write_word(FILE *out, const char *before, const char *word) {
  const char *parts[] = {before, "\"", word, "\""};
  for (size_t i = 0; i < LENGTH(parts); i++) fputs_unlocked(parts[i], out);
}

static void write_sizes(FILE *out, const char *before, const uint32_t sizes[3]) {
  fputs_unlocked(before, out);
  for (size_t i = 0; i < 3; i++) write_count(out, i ? ", " : "[", sizes[i]);
  fputc_unlocked(']', out);
}

/* ---- Where the metrics go: a key with a dot names an inner object ---- */

static size_t group_length(const char *key) {
  const char *dot = strchr(key, '.');
  return dot ? (size_t)(dot - key) + 1 : 0;
}

/* Places the metric and the others of its group, whose object may be open already. */
static void place_group(struct kernel_writer *writer, const struct metrics *metrics, size_t first,
                        bool is_open, bool *is_placed) {
  const char *key = metrics->list.items[first].key;
  size_t length = group_length(key);
  for (size_t i = first; i < (length ? metrics->list.count : first + 1); i++) {
    if (strncmp(metrics->list.items[i].key, key, length) != 0) continue;
    struct json_slot slot = {.metric = i};
    size_t size = 0;
    FILE *text = open_memstream(&slot.before, &size);
    if (!is_open) fputs(writer->ends_in_group ? "}" NEXT : NEXT, text);
    if (!is_open && length) fprintf(text, "\"%.*s\": {", (int)length - 1, key);
    write_text(text, is_open ? ", " : "", metrics->list.items[i].key + length);
    fputs(": ", text);
    fclose(text);
    LIST_APPEND(writer->slots, slot);
    is_placed[i] = is_open = true;
  }
  writer->ends_in_group = length > 0;
}

/* These nest more deeply, and write_energy() has them. */
static bool is_about_energy(const struct metric *metric) {
  return strncmp(metric->key, "energy.", strlen("energy.")) == 0;
}

struct kernel_writer kernel_writer_of(const struct config *config) {
  struct kernel_writer writer = {.config = config};
  struct metrics metrics = metrics_of(config, &(struct kernel_result){0});
  bool *is_placed = allocate(metrics.list.count, sizeof *is_placed);
  size_t occupancy = 0;
  while (strcmp(metrics.list.items[occupancy].key, "occupancy.blocks_per_sm") != 0) occupancy++;
  place_group(&writer, &metrics, occupancy, true, is_placed);
  for (size_t i = 0; i < metrics.list.count; i++)
    if (!is_placed[i] && !is_about_energy(&metrics.list.items[i]))
      place_group(&writer, &metrics, i, false, is_placed);
  free(is_placed);
  free(metrics.list.items);
  return writer;
}

void kernel_writer_free(struct kernel_writer *writer) {
  for (size_t i = 0; i < writer->slots.count; i++) free(writer->slots.items[i].before);
  free(writer->slots.items);
}

/* ---- A kernel ---- */

static void write_warnings(FILE *out, const struct config *config,
                           const struct kernel_result *kernel) {
  struct words note = generation_note(config, kernel);
  fputs_unlocked(NEXT "\"warnings\": [", out);
  if (note.text[0]) write_word(out, "", note.text);
  for (size_t i = 0; i < kernel->kernel->warnings.count; i++)
    write_text(out, i || note.text[0] ? ", " : "", kernel->kernel->warnings.items[i]);
  fputc_unlocked(']', out);
}

/* Leaves the object open for its metrics. */
static void open_occupancy(FILE *out, const struct occupancy *occupancy) {
  fputs_unlocked(NEXT "\"occupancy\": {\"limited_by\": [", out);
  FOR_EACH_BIT (limit, occupancy->limited_by)
    write_word(out, limit == lowest_bit(occupancy->limited_by) ? "" : ", ", limit_names[limit]);
  fputs_unlocked("], \"block_limits\": {", out);
  for (size_t limit = 0, written = 0; limit < LIMIT_COUNT; limit++) {
    if (occupancy->blocks_by[limit] == UINT32_MAX) continue;
    write_word(out, written++ ? ", " : "", limit_names[limit]);
    write_count(out, ": ", occupancy->blocks_by[limit]);
  }
  fputc_unlocked('}', out);
}

static void write_metrics(FILE *out, const struct kernel_writer *writer,
                          const struct kernel_result *kernel) {
  struct metrics metrics = metrics_of(writer->config, kernel);
  for (size_t i = 0; i < writer->slots.count; i++) {
    const struct json_slot *slot = &writer->slots.items[i];
    const struct metric *metric = &metrics.list.items[slot->metric];
    if (metric->is_count)
      write_count(out, slot->before, (uint64_t)metric->value);
    else
      write_real(out, slot->before, metric->value);
  }
  if (writer->ends_in_group) fputc_unlocked('}', out);
  free(metrics.list.items);
}

void write_energy(FILE *out, const char *before, const struct config *config,
                  const struct kernel_result *kernel) {
  if (!has_energy_figures(config)) return;
  struct energy energy = energy_of_kernel(config, kernel);
  fputs_unlocked(before, out);
  write_real(out, "\"energy\": {\"joules\": ", energy.joules);
  write_real(out, ", \"watts\": ", energy.watts);
  for (size_t i = 0; i < ENERGY_UNITS; i++) {
    write_word(out, i ? ", " : ", \"by_unit\": {", energy_labels[i].name);
    write_real(out, ": ", energy.by_unit[i]);
  }
  fputs_unlocked("}}", out);
}

static void write_buffers(FILE *out, const struct kernel *kernel) {
  for (size_t i = 0; i < kernel->buffers.count; i++) {
    const struct buffer_digest *buffer = &kernel->buffers.items[i];
    fputs_unlocked(i ? "," : NEXT "\"buffers\": [", out);
    write_count(out, "\n      {\"arg\": ", buffer->arg);
    if (buffer->name) write_text(out, ", \"name\": ", buffer->name);
    fprintf(out, ", \"crc32\": \"%08x\"", buffer->crc32);
    write_real(out, ", \"sum\": ", buffer->sum);
    write_real(out, ", \"absolute_sum\": ", buffer->absolute_sum);
    fputs_unlocked(i + 1 < kernel->buffers.count ? "}" : "}]", out);
  }
}

static void write_comparison(FILE *out, const struct kernel_result *kernel) {
  struct comparison comparison = comparison_of(kernel, 1);
  if (comparison.timed) {
    write_real(out, NEXT "\"measured_microseconds\": ", comparison.measured);
    write_real(out, NEXT "\"time_error\": ", time_error(&comparison));
  }
  if (comparison.matching || comparison.differing)
    write_word(out, NEXT "\"results\": ", comparison.differing ? "differ" : "match");
}

void write_kernel_members(FILE *out, const struct kernel_writer *writer,
                          const struct kernel_result *kernel, const struct verdict *verdict) {
  const struct kernel *launch = kernel->kernel;
  write_text(out, "\n    \"name\": ", launch->name);
  write_count(out, NEXT "\"number\": ", kernel->number);
  write_word(out, NEXT "\"bound\": ", verdict->bound);
  write_text(out, NEXT "\"verdict\": ", verdict->text);
  write_warnings(out, writer->config, kernel);
  write_text(out, NEXT "\"file\": ", launch->file);
  write_sizes(out, NEXT "\"grid\": ", launch->grid);
  write_sizes(out, NEXT "\"block\": ", launch->block);
  write_count(out, NEXT "\"registers\": ", launch->registers);
  write_count(out, NEXT "\"shared_bytes\": ", launch->shared_bytes);
  write_count(out, NEXT "\"stream\": ", launch->stream & INT64_MAX);
  fputs_unlocked(NEXT "\"control_bits\": ", out);
  fputs_unlocked(kernel->used_control_bits ? "true" : "false", out);
  write_count(out, NEXT "\"start_cycle\": ", kernel->start_cycle);
  write_count(out, NEXT "\"end_cycle\": ", kernel->end_cycle);
  write_comparison(out, kernel);
  open_occupancy(out, &kernel->occupancy);
  write_metrics(out, writer, kernel);
  write_energy(out, NEXT, writer->config, kernel);
  write_buffers(out, launch);
}
