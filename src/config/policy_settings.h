/* The loader's handling of policy.POLICY.NAME. These wait until loading ends, since a later file or
 * override may name the plugin that declares them. */
#ifndef CONFIG_POLICY_SETTINGS_H
#define CONFIG_POLICY_SETTINGS_H

#include "base/memory.h"
#include "base/yaml.h"
#include "config/config.h"

struct policy_assignment {
  char *key, *text;
  char *place; /* "file:line", or NULL for an override */
};

struct policy_settings {
  LIST(const struct simt_policy *) chosen; /* each value that sm.scheduler has had */
  LIST(struct policy_assignment) assignments;
};

bool is_policy_setting(const char *key);

bool policy_settings_choose(struct policy_settings *pending, const char *name,
                            struct config *config, struct simt_error *error);
void policy_settings_add(struct policy_settings *pending, const char *key, const char *text,
                         const struct yaml_value *place);

/* Checks them all, and stores those of the config's policy. */
bool policy_settings_apply(const struct policy_settings *pending, struct config *config,
                           struct simt_error *error);
void policy_settings_free(struct policy_settings *pending);

#endif
