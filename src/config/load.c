#include "config/load.h"

#include "base/lines.h"
#include "base/memory.h"
#include "base/nearest.h"
#include "base/yaml.h"
#include "config/policy_settings.h"
#include "policy/registry.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

struct loader {
  struct config *config;
  struct simt_error *error;
  struct policy_settings policies;
  const struct yaml_value **entries; /* by setting: where the present file gives it */
  bool *has_value;                   /* by setting */
};

/* A YAML file, and the chain of those that extend it. */
struct source {
  const char *path;
  const struct embedded_file *shipped; /* or else a file, with its `identity` */
  struct stat identity;
  const struct source *child;
};

/* ---- Assignments ---- */

/* Puts the place before the message. */
static bool blame(const struct yaml_value *place, struct simt_error *error) {
  return YAML_FAIL(error, place, "%s", error->message);
}

static bool is_section(const char *key) {
  size_t length = strlen(key);
  for (size_t i = 0; i < setting_count; i++)
    if (strncmp(settings[i].key, key, length) == 0 && settings[i].key[length] == '.') return true;
  return false;
}

static bool fail_unknown(const char *key, struct simt_error *error) {
  if (is_section(key))
    return fail(error, SIMT_BAD_INPUT,
                "'%s' is a group of settings; name one, or indent its 'key: value' lines", key);
  struct nearest nearest = {.typed = key};
  nearest_offer(&nearest, "extends");
  for (size_t i = 0; i < setting_count; i++) nearest_offer(&nearest, settings[i].key);
  return fail(error, SIMT_BAD_INPUT, "unknown setting '%.200s'%s", key,
              nearest.hint[0] ? nearest.hint : "; 'simt-sim list settings' shows them");
}

/* A path as seen from the folder of `file`. The caller frees it. */
static char *beside(const char *file, const char *path) {
  const char *slash = strrchr(file, '/');
  if (!slash || path[0] == '/') return copy_text(path);
  return format_text("%.*s/%s", (int)(slash - file), file, path);
}

/* `place` is NULL for an override. A message names no place. */
static bool assign(struct loader *loader, const char *key, const char *text,
                   const struct yaml_value *place) {
  const struct setting *setting = setting_find(key);
  if (!setting) return fail_unknown(key, loader->error);
  size_t index = (size_t)(setting - settings);
  if (place && loader->entries[index])
    return fail(loader->error, SIMT_BAD_INPUT, "'%s' is also given on line %zu; keep one", key,
                (size_t)loader->entries[index]->line);
  loader->entries[index] = place;
  loader->has_value[index] = true;
  if (setting->offset != offsetof(struct config, sm.scheduler))
    return setting_parse(setting, text, loader->config, loader->error);

  char *name = place && policy_is_path(text) ? beside(place->file, text) : copy_text(text);
  bool ok = setting_parse(setting, name, loader->config, loader->error) &&
            policy_settings_choose(&loader->policies, name, loader->config, loader->error);
  free(name);
  return ok;
}

static bool apply_override(struct loader *loader, const char *override) {
  char *copy = copy_text(override);
  char *text = copy;
  const char *key = trim_space(strsep(&text, "="));
  bool ok = true;
  if (!text)
    ok = fail(loader->error, SIMT_BAD_USAGE, "write a setting as KEY=VALUE, not '%s'", key);
  else if (is_policy_setting(key))
    policy_settings_add(&loader->policies, key, trim_space(text), NULL);
  else
    ok = assign(loader, key, trim_space(text), NULL);
  /* A faulty plugin is a bad file; anything else is a slip on the command line. */
  if (!ok && !(text && strcmp(key, "sm.scheduler") == 0 && policy_is_path(text)))
    loader->error->status = SIMT_BAD_USAGE;
  free(copy);
  return ok;
}

/* ---- Files ---- */

/* A scalar's text, or a list as an override would give it. NULL for anything else. */
static char *entry_text(const struct yaml_value *entry) {
  if (entry->kind == YAML_SCALAR) return copy_text(entry->text);
  if (entry->kind == YAML_MAP || entry->count > 4 * (size_t)MAX_NUMBERS) return NULL;
  char *text = copy_text("[");
  for (size_t i = 0; text && i < entry->count; i++) {
    const char *item = entry->items[i].text;
    char *longer = item ? format_text("%s%s%s", text, i ? ", " : "", item) : NULL;
    free(text);
    text = longer;
  }
  char *closed = text ? format_text("%s]", text) : NULL;
  free(text);
  return closed;
}

static bool apply_map(struct loader *loader, const struct yaml_value *map, const char *prefix);

static bool apply_entry(struct loader *loader, const struct yaml_value *entry, const char *key) {
  if (entry->kind == YAML_MAP && (entry->count > 0 || is_section(key)) && !setting_find(key))
    return apply_map(loader, entry, key);
  /* A group whose lines are all commented out. */
  if (entry->text && !*entry->text && is_section(key)) return true;

  char *text = entry_text(entry);
  bool ok = true;
  if (!text)
    ok = setting_find(key) ? fail(loader->error, SIMT_BAD_INPUT,
                                  "'%s' takes a single value or a short list of them", key)
                           : fail_unknown(key, loader->error);
  else if (is_policy_setting(key))
    policy_settings_add(&loader->policies, key, text, entry);
  else
    ok = assign(loader, key, text, entry);
  free(text);
  return ok || blame(entry, loader->error);
}

static bool apply_map(struct loader *loader, const struct yaml_value *map, const char *prefix) {
  bool ok = true;
  for (size_t i = 0; ok && i < map->count; i++) {
    const struct yaml_value *entry = &map->items[i];
    if (!prefix && strcmp(entry->key, "extends") == 0) continue;
    char *key = prefix ? format_text("%.200s.%s", prefix, entry->key) : copy_text(entry->key);
    ok = apply_entry(loader, entry, key);
    free(key);
  }
  return ok;
}

static bool same_source(const struct source *a, const struct source *b) {
  if (a->shipped || b->shipped) return a->shipped == b->shipped;
  return a->identity.st_dev == b->identity.st_dev && a->identity.st_ino == b->identity.st_ino;
}

static void copy_stem(char stem[MAX_TEXT], const char *name) {
  snprintf(stem, MAX_TEXT, "%.*s", (int)strcspn(name, "."), name);
}

/* The file at source->path, or else the shipped GPU called `name`. So a user's a100.yaml may
 * extend the shipped one. */
static bool locate(struct source *source, const char *name, struct simt_error *error) {
  const struct source *child = source->child;
  if (!(child && child->shipped) && stat(source->path, &source->identity) == 0 &&
      !S_ISDIR(source->identity.st_mode) && !(child && same_source(source, child)))
    return true;
  char typed[MAX_TEXT];
  copy_stem(typed, name);
  struct nearest nearest = {.typed = typed};
  for (const struct embedded_file *gpu = shipped_gpus; gpu->name; gpu++) {
    char stem[MAX_TEXT];
    copy_stem(stem, gpu->name);
    if (strcasecmp(gpu->name, name) == 0 || strcasecmp(stem, name) == 0) {
      source->shipped = gpu;
      return true;
    }
    nearest_offer(&nearest, stem);
  }
  if (child && same_source(source, child)) return true; /* reported as a cycle */
  return fail(error, SIMT_BAD_INPUT, "%s: no such file or shipped GPU%s", source->path,
              nearest.hint[0] ? nearest.hint : "; 'simt-sim list gpus' shows them");
}

static bool check_chain(const struct source *source, struct simt_error *error) {
  size_t depth = 0;
  for (const struct source *child = source->child; child; child = child->child, depth++)
    if (same_source(source, child))
      return fail(error, SIMT_BAD_INPUT, "'extends' goes round in a cycle, back to %s",
                  child->path);
  return depth <= MAX_EXTENDS_DEPTH ||
         fail(error, SIMT_BAD_INPUT, "'extends' may be at most %d deep", MAX_EXTENDS_DEPTH);
}

static bool apply_source(struct loader *loader, const struct source *source);

static bool apply_parent(struct loader *loader, const struct source *child,
                         const struct yaml_value *extends) {
  if (!yaml_expect(extends, YAML_SCALAR, loader->error)) return false;
  if (!*extends->text) return YAML_FAIL(loader->error, extends, "'extends' names no GPU");
  char *path = beside(child->path, extends->text);
  struct source parent = {.path = path, .child = child};
  bool found = locate(&parent, extends->text, loader->error) && check_chain(&parent, loader->error);
  bool ok = found ? apply_source(loader, &parent) : blame(extends, loader->error);
  free(path);
  return ok;
}

static bool apply_source(struct loader *loader, const struct source *source) {
  const struct embedded_file *gpu = source->shipped;
  struct yaml_value *root = gpu ? yaml_read_text(gpu->name, gpu->text, gpu->size, loader->error)
                                : yaml_read_file(source->path, loader->error);
  const struct yaml_value *extends = yaml_find(root, "extends");
  bool ok = root && yaml_expect(root, YAML_MAP, loader->error) &&
            (!extends || apply_parent(loader, source, extends)) && apply_map(loader, root, NULL);
  for (size_t i = 0; i < setting_count; i++) loader->entries[i] = NULL;
  yaml_release(root);
  return ok;
}

/* ---- The whole ---- */

static bool apply_defaults(struct loader *loader, const char *gpu) {
  size_t missing = 0;
  for (size_t i = 0; i < setting_count; i++) {
    const struct setting *setting = &settings[i];
    if (loader->has_value[i]) continue;
    if (setting->initial && !assign(loader, setting->key, setting->initial, NULL)) return false;
    if (!setting->initial && ++missing <= 8)
      fail(loader->error, SIMT_BAD_INPUT, "%s%s%s", missing > 1 ? loader->error->message : "",
           missing > 1 ? ", " : "", setting->key);
  }
  return missing == 0 ||
         fail_at(loader->error, gpu, 0,
                 "required settings are missing (%s%s); add them, or start from a similar GPU "
                 "with a line such as 'extends: a100'",
                 loader->error->message, missing > 8 ? ", ..." : "");
}

bool config_load(struct config *config, const char *gpu, const char *const *overrides,
                 size_t override_count, struct simt_error *error) {
  memset(config, 0, sizeof *config);
  struct loader loader = {.config = config,
                          .error = error,
                          .entries = allocate(setting_count, sizeof(const struct yaml_value *)),
                          .has_value = allocate(setting_count, sizeof *loader.has_value)};
  struct source source = {.path = gpu};
  bool ok = locate(&source, gpu, error) && apply_source(&loader, &source);
  for (size_t i = 0; ok && i < override_count; i++) ok = apply_override(&loader, overrides[i]);
  ok = ok && apply_defaults(&loader, gpu) &&
       policy_settings_apply(&loader.policies, config, error) &&
       (config_check(config, error) || fail_at(error, gpu, 0, "%s", error->message));
  policy_settings_free(&loader.policies);
  free(loader.entries);
  free(loader.has_value);
  return ok;
}
