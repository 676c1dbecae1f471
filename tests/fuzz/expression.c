/* An expression over `lane` must give each lane of a warp what it gives that lane alone. */
#include "fuzz.h"
#include "trace/text/values.h"

enum { LANES = 8, FIRST_VALUE = -2 };

static bool find(const void *constant, const char *name, size_t length, struct expression *leaf) {
  *leaf = (struct expression){.kind = EXPRESSION_VARIABLE};
  if (constant)
    *leaf = (struct expression){EXPRESSION_CONSTANT, .value = *(const int64_t *)constant};
  return strncmp(name, "lane", length) == 0;
}

static void compare_lanes(const char *text, const struct expression_pool *pool, uint32_t root) {
  struct value variable = {.base = FIRST_VALUE, .stride = 1};
  struct evaluation evaluation = {pool->nodes.items, &variable, LANES, NULL};
  int64_t room[MAX_LANES];
  struct value value = evaluate(&evaluation, root, low_bits(LANES), room);
  for (unsigned lane = 0; lane < LANES && !evaluation.fault; lane++) {
    struct simt_error error;
    int64_t constant = value_at(variable, lane);
    int64_t alone;
    if (!expression_parse_constant(&(const char *){text},
                                   &(struct expression_names){find, &constant}, &alone, &error) ||
        alone != value_at(value, lane))
      abort();
  }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  char *text = strndup((const char *)data, size);
  struct simt_error error;
  struct expression_pool pool = {0};
  uint32_t root;
  if (expression_parse(&(const char *){text}, &(struct expression_names){find, NULL}, &pool, &root,
                       &error))
    compare_lanes(text, &pool, root);
  free(pool.nodes.items);
  free(text);
  return 0;
}
