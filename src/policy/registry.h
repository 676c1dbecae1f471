/* The warp policies: built in by name, or plugins by path. */
#ifndef POLICY_REGISTRY_H
#define POLICY_REGISTRY_H

#include "simt-sim.h"

extern const struct simt_policy *const built_in_policies[]; /* ends with NULL */

/* A path has a slash or ends in .so. */
bool policy_is_path(const char *name);

/* NULL on failure. A plugin is never unloaded. */
const struct simt_policy *policy_open(const char *name, struct simt_error *error);

size_t policy_setting_count(const struct simt_policy *policy);
size_t policy_counter_count(const struct simt_policy *policy);

#endif
