#include "trace/launch/launch.h"

struct workload *launch_open(const char *path, const struct workload_options *options,
                             struct simt_error *error) {
  (void)options;
  fail_at(error, path, 0, "launch files are not supported yet");
  return NULL;
}
