/* Compares simulated launches with a card's times and results. */
#include "report/measured.h"

#include "report/layout.h"
#include "report/metrics.h"
#include "report/words.h"

#include <math.h>

static void comparison_add(struct comparison *comparison, const struct kernel_result *kernel) {
  const struct kernel *launch = kernel->kernel;
  if (launch->measured_microseconds > 0) {
    double simulated = kernel->microseconds;
    comparison->timed++;
    comparison->measured += launch->measured_microseconds;
    comparison->simulated += simulated;
    comparison->absolute_errors += fabs(simulated / launch->measured_microseconds - 1);
  }
  comparison->matching += launch->results == RESULTS_MATCH;
  if (launch->results == RESULTS_DIFFER && comparison->differing++ == 0)
    comparison->first_differing = kernel->number;
}

struct comparison comparison_of(const struct kernel_result *kernels, size_t count) {
  struct comparison comparison = {0};
  for (size_t i = 0; i < count; i++) comparison_add(&comparison, &kernels[i]);
  return comparison;
}

void print_comparison(FILE *out, const struct comparison *comparison) {
  struct words each = words_of(", and %.1f%% for the average launch",
                               100 * comparison->absolute_errors * ratio(1, comparison->timed));
  if (comparison->timed)
    print_row(out, "Measured", "%s on the card; the error is %+.1f%%%s",
              duration(comparison->measured).text, 100 * time_error(comparison),
              comparison->timed > 1 ? each.text : "");
  uint64_t checked = comparison->matching + comparison->differing;
  if (checked == 1)
    print_row(out, "Results", "%s the card's", comparison->differing ? "differ from" : "match");
  else if (comparison->differing)
    print_row(out, "Results", "differ from the card's in %s of %s launches, first in number %ju",
              grouped(comparison->differing).text, grouped(checked).text,
              (uintmax_t)comparison->first_differing);
  else if (checked)
    print_row(out, "Results", "match the card's in the %s launches that were checked",
              grouped(checked).text);
}
