/* The text report of a run: its heading, notes, transfers and what-ifs. */
#include "base/text.h"
#include "report/energy.h"
#include "report/layout.h"
#include "report/measured.h"
#include "report/report.h"
#include "report/totals.h"
#include "report/verdict.h"
#include "report/words.h"
#include "sass/sass.h"

enum { MAX_NOTES = 5, MAX_NAME_WIDTH = 60 };

struct notes {
  char *shown[MAX_NOTES];
  size_t count; /* those left out too */
};

static void print_note(FILE *out, struct notes *notes, const char *label, const char *text) {
  for (size_t i = 0; i < notes->count && i < MAX_NOTES; i++)
    if (strcmp(notes->shown[i], text) == 0) return;
  if (notes->count == 0) fputc('\n', out);
  if (notes->count < MAX_NOTES) {
    print_row(out, label, "%s", text);
    notes->shown[notes->count] = copy_text(text);
  }
  notes->count++;
}

void print_notes(FILE *out, const struct config *config, const struct kernel_result *kernels,
                 size_t count) {
  struct notes notes = {0};
  for (const struct kernel_result *kernel = kernels; kernel < kernels + count; kernel++) {
    struct words note = generation_note(config, kernel);
    if (note.text[0]) print_note(out, &notes, "Note", note.text);
    for (size_t i = 0; i < kernel->kernel->warnings.count; i++)
      print_note(out, &notes, "Warning", kernel->kernel->warnings.items[i]);
  }
  if (notes.count > MAX_NOTES)
    print_row(out, "", "and %s more, which --json lists", grouped(notes.count - MAX_NOTES).text);
  for (size_t i = 0; i < MAX_NOTES; i++) free(notes.shown[i]);
}

static char *short_name(const char *name) {
  char *plain = plain_name(name);
  char *shortened = shortened_text(plain, MAX_NAME_WIDTH);
  free(plain);
  return shortened;
}

static void print_heading(FILE *out, const struct config *config, const char *subject,
                          uint64_t cycles, double microseconds) {
  char *name = short_name(subject);
  print_row(out, NULL, "%s on %s: %s, %s", name, config->name, counted(cycles, "cycle").text,
            duration(microseconds).text);
  fputc('\n', out);
  free(name);
}

static void print_kernels(FILE *out, const struct simulation *simulation) {
  const struct result *result = &simulation->result;
  print_heading(out, simulation->config, counted(result->kernels.count, "kernel").text,
                result->cycles, result->microseconds);
  const struct kernel_result *longest = longest_kernel(result);
  if (!longest) return;
  char *name = short_name(longest->kernel->name);
  print_row(out, NULL, "Most time goes to %s (number %ju). %s", name, (uintmax_t)longest->number,
            verdict_of(simulation->config, longest).text);
  free(name);
  print_notes(out, simulation->config, result->kernels.items, result->kernels.count);
  fputc('\n', out);
  print_kernel_table(out, simulation);
  struct comparison comparison = comparison_of(result->kernels.items, result->kernels.count);
  if (has_comparison(&comparison) || has_energy_figures(simulation->config)) fputc('\n', out);
  print_comparison(out, &comparison);
  struct kernel_result run = whole_run(result);
  print_energy(out, simulation->config, &run);
}

/* What a program did besides the kernels that were timed. */
static void print_rest_of_run(FILE *out, const struct simulation *simulation) {
  const struct result *result = &simulation->result;
  if (result->transfers.count || result->untimed_launches) fputc('\n', out);
  const char *label = "Transfers";
  for (enum transfer_kind kind = 0; kind < TRANSFER_KINDS; kind++) {
    struct transfer_total total = transfer_total_of(result, kind);
    if (total.count == 0) continue;
    print_row(out, label, "%s: %s, of %s in all; %s, or %s of the run", transfer_labels[kind].help,
              grouped(total.count).text, byte_size(total.bytes).text,
              duration(ratio(total.cycles, simulation->config->gpu.clock)).text,
              percent(ratio(total.cycles, result->cycles)).text);
    label = "";
  }
  if (result->untimed_launches)
    print_row(out, "Untimed", "%s more, which no figure includes",
              grouped(result->untimed_launches).text);
}

static void print_explanation(FILE *out, const struct report *report) {
  const struct explanation *explanation = report->explanation;
  enum { QUESTION_WIDTH = 54 };
  fprintf(out, "\n%-*s %15s %7s\n", QUESTION_WIDTH + 2, "What if", "cycles", "speed");
  for (size_t i = 0; i < explanation->what_ifs.count; i++) {
    const struct what_if *what_if = &explanation->what_ifs.items[i];
    fputs("  ", out);
    print_cell(out, what_if->question.text, QUESTION_WIDTH);
    if (what_if->skipped)
      fprintf(out, " %23s\n", what_if->skipped);
    else
      fprintf(out, " %15s %6.2fx\n", grouped(what_if->cycles).text, what_if->speedup);
    if (!what_if->failure[0]) continue;
    fputs("    ", out);
    print_wrapped(out, strlen("    "), what_if->failure);
  }
  if (explanation->cycles_alone) print_slowdowns(out, report);
  fputc('\n', out);
  print_row(out, NULL, "%s", explanation->conclusion);
}

void print_text_report(FILE *out, const struct report *report) {
  const struct simulation *simulation = report->simulation;
  const struct kernel_result *kernel =
      simulation->result.kernels.count == 1 ? simulation->result.kernels.items : report->chosen;
  if (kernel) {
    print_heading(out, simulation->config, kernel->kernel->name, kernel->cycles,
                  kernel->microseconds);
    print_kernel(out, simulation->config, kernel);
  } else {
    print_kernels(out, simulation);
  }
  print_rest_of_run(out, simulation);
  if (report->explanation) print_explanation(out, report);
}
