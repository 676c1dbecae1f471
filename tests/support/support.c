#include "support/support.h"

#include <ftw.h>
#include <stdio.h>
#include <sys/stat.h>

static char scratch_folder[] = "/tmp/simt-sim-test-XXXXXX";
static LIST(char *) kept_texts;

const char *until_test_ends(char *text) {
  LIST_APPEND(kept_texts, text);
  return text;
}

const char *source_path(const char *name) {
  return until_test_ends(format_text("%s/%s", SOURCE_DIR, name));
}

const char *scratch_path(const char *name) {
  return until_test_ends(format_text("%s/%s", scratch_folder, name));
}

const char *scratch_file(const char *name, const char *text) {
  const char *path = scratch_path(name);
  FILE *file = fopen(path, "w");
  ck_assert_msg(file, "cannot write %s", path);
  fputs(text, file);
  ck_assert_int_eq(fclose(file), 0);
  return path;
}

const char *file_text(const char *path) {
  FILE *file = fopen(path, "r");
  ck_assert_msg(file, "cannot read %s", path);
  char *text = NULL;
  size_t size = 0;
  bool is_empty = getdelim(&text, &size, '\0', file) < 0;
  fclose(file);
  until_test_ends(text);
  return is_empty ? "" : text;
}

uint64_t random_below(uint64_t *seed, uint64_t bound) {
  *seed = *seed * 6364136223846793005U + 1442695040888963407U; /* Knuth's MMIX generator */
  return (*seed ^ *seed >> 32) % bound;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
  (void)status, (void)kind;
  return walk->level ? remove(path) : 0;
}

static void empty_scratch_folder(void) {
  nftw(scratch_folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

int run_tests(const char *name, const TTest *const *tests, size_t count) {
  if (!mkdtemp(scratch_folder)) return EXIT_FAILURE;
  TCase *all = tcase_create(name);
  tcase_set_timeout(all, 300); /* only there to end a hang */
  tcase_add_checked_fixture(all, empty_scratch_folder, NULL);
  for (size_t i = 0; i < count; i++) tcase_add_test(all, tests[i]);
  Suite *suite = suite_create(name);
  suite_add_tcase(suite, all);
  SRunner *runner = srunner_create(suite);
  srunner_run_all(runner, CK_ENV);
  int failed = srunner_ntests_failed(runner);
  srunner_free(runner);
  empty_scratch_folder();
  remove(scratch_folder);
  return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
