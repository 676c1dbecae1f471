/* The one stream that every source feeds the model: a workload yields commands, a kernel yields
 * blocks, and each warp of a block yields steps. A source embeds these structs at the start of
 * its own and fills in the functions. */
#ifndef TRACE_TRACE_H
#define TRACE_TRACE_H

#include "base/error.h"
#include "base/files_read.h"
#include "trace/steps.h"

struct block {
  uint64_t index; /* linear in the grid, x fastest */
  uint32_t warp_count;
  struct steps *warps; /* a warp may have no steps at all */
  /* NULL if `warps` holds everything. Otherwise it is called when a warp's words are used up (at
   * first too), and replaces them with the next batch: none once the warp has ended. Different
   * blocks are refilled from different threads at the same time. */
  bool (*refill)(struct block *block, uint32_t warp, struct simt_error *error);
  void (*destroy)(struct block *block);
};

/* A buffer argument after its kernel has run. */
struct buffer_digest {
  uint32_t arg;
  const char *name; /* or NULL */
  uint32_t crc32;
  double sum, absolute_sum;
};

struct kernel {
  const char *name;
  const char *file;        /* the trace or listing that the instructions' lines refer to */
  const char *launch_file; /* where the launch is stated, for messages */
  uint64_t launch_line;
  uint32_t grid[3], block[3];
  uint32_t registers;    /* per thread */
  uint32_t shared_bytes; /* per block, static and dynamic, without what the system reserves */
  uint32_t local_bytes;  /* per thread, if known */
  uint64_t stream;
  uint32_t architecture; /* 90 for sm_90; 0 for a text trace */
  bool has_control_bits;

  /* next_block() may add to these, and so move them. Kernels may share one array. */
  struct instruction *instructions;
  uint32_t instruction_count;

  /* Complete once next_block() has found no more blocks. */
  LIST(char *) warnings;
  LIST(struct buffer_digest) buffers;

  /* Sets *block to the next block, or to NULL after the last: then the source lets go of its open
   * files and work memory. One thread calls this at a time, but not always the same one. Kernels
   * of different streams may be asked in turns; one stream's are asked to their end in order. */
  bool (*next_block)(struct kernel *kernel, struct block **block, struct simt_error *error);
};

enum command_kind { COMMAND_END, COMMAND_KERNEL, COMMAND_SYNC, COMMAND_COPY_TO_DEVICE };

struct command {
  enum command_kind kind;
  struct kernel *kernel;   /* the workload's: it lives, with its strings, until that is closed */
  uint64_t address, bytes; /* of a copy */
};

struct workload {
  /* The model reads up to a few dozen commands ahead of the kernel that is running. */
  bool (*next_command)(struct workload *workload, struct command *command,
                       struct simt_error *error);
  void (*close)(struct workload *workload);
};

struct parameter {
  const char *name, *value;
};

/* What a source may know of the run. */
struct workload_options {
  const struct parameter *parameters; /* --param: one that the input lacks is an error */
  size_t parameter_count;
  uint32_t sms, warp_size;
  uint32_t architecture;    /* the GPU's, to compile CUDA source for; 0 if it has none */
  struct files_read *files; /* notes each file read besides the input; outlives the workload */
};

/* Opens a text trace, a launch file, or an Accel-Sim list, folder or kernel; "-" is stdin. */
struct workload *workload_open(const char *path, const struct workload_options *options,
                               struct simt_error *error);

static inline uint64_t dimensions_product(const uint32_t sizes[3]) {
  return (uint64_t)sizes[0] * sizes[1] * sizes[2];
}

#endif
