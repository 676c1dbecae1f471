/* Reads one YAML document into a tree whose values know their file and line. Aliases and `<<` are
 * expanded, and a key that appears twice is an error. A byte-order mark and CRLF are accepted. */
#ifndef BASE_YAML_H
#define BASE_YAML_H

#include "base/error.h"

enum {
  YAML_MAX_BYTES = 16 << 20,
  YAML_MAX_DEPTH = 32,
  YAML_MAX_ANCHORS = 1000,
  YAML_MAX_VALUES = 1000000 /* with aliases expanded */
};

enum yaml_kind { YAML_SCALAR, YAML_LIST, YAML_MAP };

struct yaml_value {
  enum yaml_kind kind;
  const char *file;
  uint64_t line;            /* of its key, if it has one */
  char *key;                /* NULL unless it is in a map */
  char *text;               /* of a scalar: empty if nothing was written. NULL for the others */
  struct yaml_value *items; /* of a list or map, in the file's order */
  size_t count;
};

/* Both return the root, or NULL. An empty document is an empty map. `name` is for messages. */
struct yaml_value *yaml_read_file(const char *path, struct simt_error *error);
struct yaml_value *yaml_read_text(const char *name, const char *text, size_t size,
                                  struct simt_error *error);
void yaml_release(struct yaml_value *root); /* NULL is allowed */

/* NULL if `map` lacks the key, or is NULL or not a map. */
const struct yaml_value *yaml_find(const struct yaml_value *map, const char *key);

/* Fails, naming the value's key, if it is of another kind. */
bool yaml_expect(const struct yaml_value *value, enum yaml_kind kind, struct simt_error *error);

/* Fails unless it is a map with only these keys (ending with NULL), and suggests the nearest. */
bool yaml_check_keys(const struct yaml_value *map, const char *const *keys,
                     struct simt_error *error);

/* Bad input at a value's line. Returns false. */
#define YAML_FAIL(error, value, ...) fail_at(error, (value)->file, (value)->line, __VA_ARGS__)

#endif
