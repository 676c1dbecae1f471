/* Executes launches of traces/hardware and compares them with what the H100 computed and counted.
 * CASES, a pattern such as "{apps,micro}/launches/s*", replaces the quick choice below. */
#include "support/execute.h"

#include <fnmatch.h>
#include <glob.h>
#include <math.h>
#include <stdio.h>

static const char quick_cases[] =
    "*/launches/{cholesky-*,compaction-ballot-p50,fp64-rational-d8,gelu-half8-*,hashinsert-*,"
    "histogram-shared-v4,localarray-mode64-s12,photon-transport-b32,pipe-hmma-ilp1-w1,"
    "pipeline-copy-s2,radixsort-*,scan-shuffle-b128,vecadd-b128}";

/* These depend on the order of atomics, approximate functions or the tensor cores' rounding. */
static const char inexact_cases[] =
    "@(nbody|blackscholes|softmax|gelu|photon|wmma|pipeline-mma|*-mufu|pipe-hmma|"
    "asian|attention|decode|fftshared|layernorm|rmsnorm|bilateral|neuron|skinning)-*";

static const char *results(const char *launch_path, const char *name) {
  int set_length = (int)(strrchr(launch_path, '/') - launch_path);
  return file_text(until_test_ends(format_text("%.*s/../h100/%s", set_length, launch_path, name)));
}

/* The cell of a CSV table in the row that starts with `key`. */
static const char *cell(const char *table, const char *key, const char *column) {
  const char *heading = strstr(table, until_test_ends(format_text(",%s", column)));
  const char *found = strstr(table, until_test_ends(format_text("\n%s,", key)));
  ck_assert_msg(heading && found, "%s has no %s", key, column);
  for (const char *at = table; at <= heading; at++)
    if (*at == ',') found = strchr(found, ',') + 1;
  return found;
}

static unsigned compare_buffer(const char *outputs, const char *name,
                               const struct buffer_digest *buffer) {
  const char *key = until_test_ends(format_text("%s,%u", name, buffer->arg));
  if (buffer->crc32 == strtoul(cell(outputs, key, "crc32"), NULL, 16)) return 0;
  bool inexact =
      *cell(outputs, key, "repeatable") == '0' || fnmatch(inexact_cases, name, FNM_EXTMATCH) == 0;
  double miss = fabs(buffer->sum - strtod(cell(outputs, key, "sum"), NULL)) /
                strtod(cell(outputs, key, "abs_sum"), NULL);
  if (inexact && miss <= (strstr(name, "photon") ? 1e-2 : 1e-4)) return 0;
  fprintf(stderr, "%s: argument %u differs, its sum by %.2g\n", name, buffer->arg, miss);
  return 1;
}

static unsigned compare_case(const char *path) {
  const char *file = basename(path);
  const char *name = until_test_ends(format_text("%.*s", (int)strcspn(file, "."), file));
  struct executed run = execute_launch_file(path, NULL);
  const struct executed_kernel *kernel = &run.kernels[0];
  const char *outputs = results(path, "outputs.csv");
  unsigned differences = 0;
  for (size_t i = 0; i < kernel->buffer_count; i++)
    differences += compare_buffer(outputs, name, &kernel->buffers[i]);

  double counted = strtod(cell(results(path, "counters.csv"), name, "smsp__inst_executed"), NULL);
  double miss = (double)kernel->warp_instructions / counted - 1;
  /* Their paths depend on approximate functions, and on the order in which keys take slots. The
   * card's own two counts of bloom differ by 0.24%. */
  double allowed = strstr(name, "photon")       ? 0.01
                   : strstr(name, "hashinsert") ? 0.05
                   : strstr(name, "bloom")      ? 0.003
                                                : 0.002;
  if (fabs(miss) <= allowed) return differences;
  fprintf(stderr, "%s: warp instructions are %+.2f%% off\n", name, 100 * miss);
  return differences + 1;
}

START_TEST(launches_match_the_card) {
  const char *cases = getenv("CASES");
  const char *pattern = until_test_ends(
      format_text("%s/%s.yaml", source_path("traces/hardware"), cases ? cases : quick_cases));
  glob_t found;
  ck_assert_int_eq(glob(pattern, GLOB_BRACE, NULL, &found), 0);
  unsigned differences = 0;
  for (size_t i = 0; i < found.gl_pathc; i++) differences += compare_case(found.gl_pathv[i]);
  globfree(&found);
  ck_assert_uint_eq(differences, 0);
}
END_TEST

TEST_MAIN("corpus", launches_match_the_card)
