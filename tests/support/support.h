/* What the Check programs share. Each is a list of tests and then, for example,
 *
 *     TEST_MAIN("cache", hits_after_a_miss, evicts_the_oldest)
 *
 * Every program has a scratch folder, which is removed when it ends. */
#ifndef TESTS_SUPPORT_H
#define TESTS_SUPPORT_H

#include "base/bits.h"
#include "base/error.h"
#include "base/memory.h"

#include <check.h>
#include <string.h>

int run_tests(const char *name, const TTest *const *tests, size_t count);

#define TEST_MAIN(name, ...)                                                                       \
  int main(void) {                                                                                 \
    const TTest *tests[] = {__VA_ARGS__};                                                          \
    return run_tests(name, tests, LENGTH(tests));                                                  \
  }

/* The strings that these return last until the test ends: do not free them. */
const char *source_path(const char *name);  /* in the source tree */
const char *scratch_path(const char *name); /* in the scratch folder, which starts empty */
const char *scratch_file(const char *name, const char *text); /* writes it; returns its path */
const char *file_text(const char *path);
const char *until_test_ends(char *text); /* takes over what format_text() and the like return */

/* A seeded generator for property tests: a number from 0 to bound - 1. */
uint64_t random_below(uint64_t *seed, uint64_t bound);

#define assert_contains(text, part)                                                                \
  do {                                                                                             \
    const char *whole_ = (text), *part_ = (part);                                                  \
    ck_assert_msg(strstr(whole_, part_), "\"%.1500s\" lacks \"%s\"", whole_, part_);               \
  } while (0)

/* `call` fills in `error` when it fails; the message is then shown. */
#define assert_succeeds(call, error) ck_assert_msg(call, "%s", (error).message)

/* Within a share of the expected value: 0.05 for 5%. */
#define assert_near(value, expected, share)                                                        \
  ck_assert_double_eq_tol((double)(value), (double)(expected), (share) * (double)(expected) + 1e-9)

#endif
