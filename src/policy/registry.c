#include "policy/registry.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/nearest.h"

#include <dlfcn.h>
#include <string.h>
#include <strings.h>

extern const struct simt_policy lrr_policy, gto_policy, gtw_policy, gty_policy, oldest_policy,
    two_level_policy, swl_policy, ccws_policy, barrier_aware_policy, random_policy;

const struct simt_policy *const built_in_policies[] = {
    &lrr_policy,           &gto_policy,       &gtw_policy, &gty_policy,
    &oldest_policy,        &two_level_policy, &swl_policy, &ccws_policy,
    &barrier_aware_policy, &random_policy,    NULL};

enum { MAX_STATE_SIZE = 1 << 20, LONGEST_NAME = 64 };

size_t policy_setting_count(const struct simt_policy *policy) {
  size_t count = 0;
  while (count < SIMT_MAX_POLICY_SETTINGS && policy->settings[count].name) count++;
  return count;
}

size_t policy_counter_count(const struct simt_policy *policy) {
  size_t count = 0;
  while (count < SIMT_MAX_POLICY_COUNTERS && policy->counters[count]) count++;
  return count;
}

bool policy_is_path(const char *name) {
  const char *dot = strrchr(name, '.');
  return strchr(name, '/') || (dot && strcmp(dot, ".so") == 0);
}

/* Names become parts of dotted keys and of column names. */
static bool check_name(const char *path, const char *name, struct simt_error *error) {
  size_t length = strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-");
  return (length > 0 && length <= LONGEST_NAME && !name[length]) ||
         fail_at(error, path, 0, "the name '%.80s' must be 1 to %d letters, digits, '_' or '-'",
                 name, LONGEST_NAME);
}

static bool check_plugin(const char *path, const struct simt_policy *policy,
                         struct simt_error *error) {
  if (policy->version != SIMT_POLICY_VERSION)
    return fail_at(error, path, 0,
                   "the plugin has policy interface version %d, and this simt-sim has %d; set "
                   ".version = SIMT_POLICY_VERSION and rebuild it against this simt-sim.h",
                   policy->version, SIMT_POLICY_VERSION);
  if (!policy->name || !policy->pick)
    return fail_at(error, path, 0, "simt_policy needs a .name and a .pick function");
  if (policy->state_size > MAX_STATE_SIZE)
    return fail_at(error, path, 0, ".state_size may be at most %d bytes", MAX_STATE_SIZE);
  for (size_t i = 0; i < policy_setting_count(policy); i++) {
    const struct simt_policy_setting *setting = &policy->settings[i];
    if (!check_name(path, setting->name, error)) return false;
    if (setting->initial < setting->minimum || setting->initial > setting->maximum)
      return fail_at(error, path, 0, "setting '%s' needs .minimum <= .initial <= .maximum",
                     setting->name);
  }
  for (size_t i = 0; i < policy_counter_count(policy); i++)
    if (!check_name(path, policy->counters[i], error)) return false;
  return check_name(path, policy->name, error);
}

static const struct simt_policy *open_plugin(const char *path, struct simt_error *error) {
  /* Without a slash, dlopen() would search the system's libraries instead. */
  char *file = format_text("%s%s", strchr(path, '/') ? "" : "./", path);
  void *library = dlopen(file, RTLD_NOW | RTLD_LOCAL);
  free(file);
  if (!library) {
    fail(error, SIMT_BAD_INPUT, "%s; a plugin is a shared object, built with cc -shared -fPIC",
         dlerror());
    return NULL;
  }
  const struct simt_policy *policy = dlsym(library, "simt_policy");
  if (!policy)
    fail_at(error, path, 0, "not a plugin: define 'const struct simt_policy simt_policy' in it");
  if (policy && check_plugin(path, policy, error)) return policy;
  dlclose(library);
  return NULL;
}

const struct simt_policy *policy_open(const char *name, struct simt_error *error) {
  if (policy_is_path(name)) return open_plugin(name, error);
  struct nearest nearest = {.typed = name};
  for (const struct simt_policy *const *policy = built_in_policies; *policy; policy++) {
    if (strcasecmp((*policy)->name, name) == 0) return *policy;
    nearest_offer(&nearest, (*policy)->name);
  }
  fail(error, SIMT_BAD_INPUT, "unknown scheduler '%s'%s", name,
       nearest.hint[0] ? nearest.hint
                       : "; give a plugin's path, or a name from 'simt-sim list schedulers'");
  return NULL;
}
