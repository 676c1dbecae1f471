/* The tables of a run with several kernels: a row for each launch or, if they are many, for each
 * name. */
#include "base/text.h"
#include "report/layout.h"
#include "report/measured.h"
#include "report/report.h"
#include "report/totals.h"
#include "report/verdict.h"
#include "sass/sass.h"

enum { MAX_ROWS = 16, NUMBER_WIDTH = 6, NAME_WIDTH = 21 };

struct table {
  const struct result *result;
  bool is_merged;
  struct kernel_group *rows;
  size_t count, shown;
  char *names[MAX_ROWS];
};

static struct table table_of(const struct result *result) {
  struct table table = {result, result->kernels.count > MAX_ROWS, .count = result->kernels.count};
  table.rows = table.is_merged ? kernels_by_name(result, &table.count)
                               : allocate(table.count, sizeof *table.rows);
  table.shown = min_u64(table.count, MAX_ROWS);
  for (size_t i = 0; i < table.shown; i++) {
    const struct kernel_result *launch = &result->kernels.items[i];
    if (!table.is_merged) table.rows[i] = group_of_one(launch);
    char *name = plain_name(table.rows[i].longest->kernel->name);
    table.names[i] = shortened_text(name, PAGE_WIDTH - NUMBER_WIDTH - 1);
    free(name);
  }
  return table;
}

static void table_free(struct table *table) {
  for (size_t i = 0; i < table->shown; i++) free(table->names[i]);
  free(table->rows);
}

static bool is_in_row(const struct table *table, size_t row, const struct kernel_result *launch) {
  const struct kernel_result *longest = table->rows[row].longest;
  return table->is_merged ? strcmp(launch->kernel->name, longest->kernel->name) == 0
                          : launch == longest;
}

static void start_heading(FILE *out, const struct table *table) {
  fprintf(out, "%*s %-*s", NUMBER_WIDTH, table->is_merged ? "count" : "#", NAME_WIDTH, "kernel");
}

/* Templates may differ only near the end of their names, so a long one gets a line to itself.
 * Overloads, and names that are too long even so, are told apart by a launch's number. */
static void start_row(FILE *out, const struct table *table, size_t row) {
  const struct kernel_group *group = &table->rows[row];
  const char *name = table->names[row];
  bool has_twin = false;
  for (size_t i = 0; table->is_merged && i < table->shown; i++)
    has_twin |= i != row && strcmp(table->names[i], name) == 0;
  fprintf(out, "%*s ", NUMBER_WIDTH,
          grouped(table->is_merged ? group->launches : group->longest->number).text);
  bool has_own_line = has_twin || text_width(name) > NAME_WIDTH;
  if (has_own_line) fprintf(out, "%s\n%*s ", name, NUMBER_WIDTH, "");
  struct words example = words_of("  as number %ju", (uintmax_t)group->longest->number);
  print_cell(out, has_twin ? example.text : has_own_line ? "" : name, NAME_WIDTH);
}

static void end_table(FILE *out, const struct table *table) {
  if (table->count == table->shown) return;
  uint64_t cycles = 0;
  for (size_t i = table->shown; i < table->count; i++) cycles += table->rows[i].cycles;
  fprintf(out, "%*s and %s more, with %s of the time\n", NUMBER_WIDTH, "",
          grouped(table->count - table->shown).text,
          percent(ratio(cycles, table->result->cycles)).text);
}

static struct words error_words(const struct kernel_group *row) {
  if (row->measured_microseconds <= 0) return words_of("-");
  struct comparison comparison = {.measured = row->measured_microseconds,
                                  .simulated = row->captured_microseconds};
  return words_of("%+.0f%%", 100 * time_error(&comparison));
}

/* For a captured run, the error against the card's time takes the place of the IPC. */
void print_kernel_table(FILE *out, const struct simulation *simulation) {
  static const char figures[] = " %13s %5s %5s %5s  %s\n";
  const struct result *result = &simulation->result;
  struct table table = table_of(result);
  bool is_captured = false;
  for (size_t i = 0; i < table.shown; i++) is_captured |= table.rows[i].measured_microseconds > 0;
  start_heading(out, &table);
  fprintf(out, figures, "cycles", "share", is_captured ? "error" : "IPC", "occ.", "bound by");
  uint64_t total_cycles = 0;
  for (size_t i = 0; i < table.shown; i++) {
    const struct kernel_group *row = &table.rows[i];
    struct rates rates = rates_of(simulation->config, row->longest);
    struct words figure = is_captured ? error_words(row) : words_of("%.2f", rates.ipc);
    total_cycles += row->cycles;
    start_row(out, &table, i);
    fprintf(out, figures, grouped(row->cycles).text,
            percent(ratio(row->cycles, result->cycles)).text, figure.text,
            percent(rates.achieved_occupancy).text,
            verdict_of(simulation->config, row->longest).bound);
  }
  end_table(out, &table);
  fputc('\n', out);
  if (total_cycles > result->cycles)
    fputs("Streams overlap, so the shares add up to over 100%.\n", out);
  if (table.is_merged)
    fprintf(out, "The last %s columns are those of each kernel's longest launch.\n",
            is_captured ? "two" : "three");
  fputs("--kernel NAME or --kernel NUMBER reports one launch in full.\n", out);
  table_free(&table);
}

void print_slowdowns(FILE *out, const struct report *report) {
  static const char figures[] = " %16s %16s %9s\n";
  const struct result *result = &report->simulation->result;
  struct table table = table_of(result);
  fputc('\n', out);
  start_heading(out, &table);
  fprintf(out, figures, "cycles", "alone", "slowdown");
  for (size_t row = 0; row < table.shown; row++) {
    uint64_t cycles = table.rows[row].cycles, alone = 0;
    for (size_t i = 0; i < result->kernels.count; i++)
      if (is_in_row(&table, row, &result->kernels.items[i]))
        alone += report->explanation->cycles_alone[i];
    start_row(out, &table, row);
    fprintf(out, figures, grouped(cycles).text, grouped(alone).text,
            words_of("%.2fx", ratio(cycles, alone)).text);
  }
  end_table(out, &table);
  table_free(&table);
}
