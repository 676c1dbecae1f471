/* The table of a run with several kernels: a row for each launch or, if they are many, for each
 * name. */
#include "report/layout.h"
#include "report/metrics.h"
#include "report/report.h"
#include "report/verdict.h"
#include "report/words.h"

enum { MAX_ROWS = 16, NAME_WIDTH = 21 };

struct row {
  const struct kernel_result *longest; /* of its launches */
  uint64_t launches, cycles;
};

static int compare_names(const void *left, const void *right) {
  const struct row *a = left, *b = right;
  int by_name = strcmp(a->longest->kernel->name, b->longest->kernel->name);
  return by_name ? by_name : (a->longest > b->longest) - (a->longest < b->longest);
}

static int compare_cycles(const void *left, const void *right) {
  const struct row *a = left, *b = right;
  return a->cycles == b->cycles ? compare_names(a, b) : a->cycles < b->cycles ? 1 : -1;
}

/* Returns how many rows are left, longest first. */
static size_t merge_by_name(struct row *rows, size_t count) {
  qsort(rows, count, sizeof *rows, compare_names);
  struct row *last = rows;
  for (const struct row *next = rows + 1; next < rows + count; next++) {
    if (strcmp(last->longest->kernel->name, next->longest->kernel->name) != 0) {
      *++last = *next;
      continue;
    }
    if (next->longest->cycles > last->longest->cycles) last->longest = next->longest;
    last->launches++;
    last->cycles += next->cycles;
  }
  count = (size_t)(last - rows) + 1;
  qsort(rows, count, sizeof *rows, compare_cycles);
  return count;
}

void print_kernel_table(FILE *out, const struct simulation *simulation) {
  const struct result *result = &simulation->result;
  size_t count = result->kernels.count;
  struct row *rows = allocate(count, sizeof *rows);
  for (size_t i = 0; i < count; i++)
    rows[i] = (struct row){&result->kernels.items[i], 1, result->kernels.items[i].cycles};
  bool is_merged = count > MAX_ROWS;
  if (is_merged) count = merge_by_name(rows, count);

  static const char figures[] = " %13s %5s %5s %5s  %s\n";
  fprintf(out, "%6s %-*s", is_merged ? "count" : "#", NAME_WIDTH, "kernel");
  fprintf(out, figures, "cycles", "share", "IPC", "occ.", "bound by");
  for (size_t i = 0; i < count && i < MAX_ROWS; i++) {
    const struct kernel_result *kernel = rows[i].longest;
    struct rates rates = rates_of(simulation->config, kernel);
    fprintf(out, "%6s ", grouped(is_merged ? rows[i].launches : i + 1).text);
    print_cell(out, kernel->kernel->name, NAME_WIDTH);
    fprintf(out, figures, grouped(rows[i].cycles).text,
            percent(ratio(rows[i].cycles, result->cycles)).text, words_of("%.2f", rates.ipc).text,
            percent(rates.achieved_occupancy).text, verdict_of(simulation->config, kernel).bound);
  }
  if (count > MAX_ROWS) fprintf(out, "%7sand %s more\n", "", grouped(count - MAX_ROWS).text);
  fputc('\n', out);
  if (is_merged) fputs("The last three columns are those of each kernel's longest launch.\n", out);
  fputs("--kernel NAME or --kernel NUMBER reports one launch in full.\n", out);
  free(rows);
}
