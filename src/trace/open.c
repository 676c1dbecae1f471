/* Tells the kinds of input apart: launch files by their suffix, and the rest by how they start. */
#include "trace/accelsim/accelsim.h"
#include "trace/launch/launch.h"
#include "trace/text/text.h"

#include <strings.h>
#include <sys/stat.h>

/* Looks under a compression suffix too. */
static bool has_suffix(const char *path, const char *suffix) {
  static const char *const compressions[] = {"", ".gz", ".xz", ".zst", ".zstd"};
  size_t length = strlen(suffix);
  for (const char *dot = strchr(path, '.'); dot; dot = strchr(dot + 1, '.'))
    for (size_t i = 0; i < LENGTH(compressions); i++)
      if (!strncasecmp(dot, suffix, length) && !strcasecmp(dot + length, compressions[i]))
        return true;
  return false;
}

struct workload *workload_open(const char *path, const struct workload_options *options,
                               struct simt_error *error) {
  if (has_suffix(path, ".yaml") || has_suffix(path, ".yml"))
    return launch_open(path, options, error);
  if (has_suffix(path, ".cu") || has_suffix(path, ".cubin") || has_suffix(path, ".sass")) {
    fail_at(error, path, 0,
            "code needs a grid and arguments; name it in a launch file (see doc/cuda.md)");
    return NULL;
  }
  struct stat status;
  if (has_suffix(path, ".tracez") || (stat(path, &status) == 0 && S_ISDIR(status.st_mode)))
    return accelsim_open_path(path, options, error);

  struct lines *lines = lines_open(path, error);
  if (!lines) return NULL;
  if (lines_fill(lines, error) && accelsim_recognises(lines))
    return accelsim_open(lines, options, error);
  return text_open(lines, options, error);
}
