/* Executes a launch file without the timing model. */
#ifndef TESTS_SUPPORT_EXECUTE_H
#define TESTS_SUPPORT_EXECUTE_H

#include "support/support.h"
#include "trace/trace.h"

enum { KEPT_KERNELS = 16, KEPT_BUFFERS = 8 };

struct executed_kernel {
  uint32_t grid[3], block[3], shared_bytes;
  uint64_t stream, warp_instructions;
  bool follows_sync;
  size_t buffer_count;
  struct buffer_digest buffers[KEPT_BUFFERS];
};

struct executed {
  struct simt_error error; /* its status is SIMT_OK if all went well */
  size_t kernel_count;
  struct executed_kernel kernels[KEPT_KERNELS];
};

/* For a GPU of 10 SMs and sm_86. `parameter` is "NAME=VALUE" or NULL. */
struct executed try_launch_file(const char *path, const char *parameter);

/* The same, but a failure fails the test. */
struct executed execute_launch_file(const char *path, const char *parameter);

#endif
