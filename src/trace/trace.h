/* The one stream that every source feeds the model: a workload yields commands, a kernel yields
 * blocks, and each warp of a block yields steps. A source embeds these structs at the start of
 * its own and fills in the functions. */
#ifndef TRACE_TRACE_H
#define TRACE_TRACE_H

#include "base/error.h"
#include "base/files_read.h"
#include "trace/live.h"
#include "trace/steps.h"

struct config;

struct block {
  uint64_t index; /* linear in the grid, x fastest */
  uint32_t warp_count;
  struct steps *warps; /* a warp may have no steps at all */
  /* NULL if `warps` holds everything. Otherwise it is called when a warp's words are used up (at
   * first too), and replaces them with the next batch: none once the warp has ended. Different
   * blocks are refilled from different threads at the same time. */
  bool (*refill)(struct block *block, uint32_t warp, struct simt_error *error);
  void (*destroy)(struct block *block);
  /* If not NULL, the SM takes its steps from this alone: see live.h. */
  bool (*resume)(struct block *block, uint32_t warp, struct site *site, struct batch *batch,
                 struct simt_error *error);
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
  uint32_t cluster[3];   /* in blocks; all 0 if none is stated. Blocks come cluster by cluster */
  uint32_t registers;    /* per thread */
  uint32_t shared_bytes; /* per block, static and dynamic, without what the system reserves */
  uint32_t local_bytes;  /* per thread, if known */
  uint32_t barriers;     /* named barriers that a block takes, if known */
  uint64_t stream;
  uint32_t architecture; /* that it was compiled for: 90 for sm_90; 0 if none */
  bool is_machine_code;  /* it has a layout to fetch and real operands, which a text trace lacks */
  bool has_control_bits;
  bool is_cooperative;    /* all its blocks must be resident at once */
  bool is_cold;           /* it starts with empty caches, whatever the options of the run */
  bool is_in_graph;       /* which launches it with a shorter gap */
  bool is_untimed;        /* it takes no time and is not reported; the model may change this */
  uint64_t number;        /* of the launch, from 1, untimed ones too; the model sets it */
  bool overlaps_previous; /* a programmatic dependent launch */
  /* Set by the model, which can resume blocks, before it asks for one. */
  const struct config *timed_on;
  /* It was traced elsewhere, and lacks part of what its warps waited for there. */
  bool has_unseen_waits;
  /* If not NULL, a fault goes here and ends the kernels that are running, but not the run. */
  struct simt_error *fault;

  /* Of a kernel that was captured on a real GPU. */
  double measured_microseconds; /* 0 if unknown */
  enum { RESULTS_UNCHECKED, RESULTS_MATCH, RESULTS_DIFFER } results;

  /* next_block() may add to these, and so move them. Kernels may share one array. */
  struct instruction *instructions;
  uint32_t instruction_count;
  uint64_t code_identity; /* the same for launches of the same machine code */

  /* Complete once next_block() has found no more blocks. */
  LIST(char *) warnings;
  LIST(struct buffer_digest) buffers;

  /* Sets *block to the next block, or to NULL after the last: then the source lets go of its open
   * files and work memory. One thread calls this at a time, but not always the same one. Kernels
   * of different streams may be asked in turns; one stream's are asked to their end in order. */
  bool (*next_block)(struct kernel *kernel, struct block **block, struct simt_error *error);
  /* Stands in for all of next_block() if the kernel is untimed. NULL if it has no effects. */
  bool (*run_untimed)(struct kernel *kernel, struct simt_error *error);
  /* With blocks that are resumed: adds a line to the message for each thing that warps wait for. */
  void (*describe_waits)(const struct kernel *kernel, struct simt_error *error);
};

enum transfer_kind {
  TRANSFER_TO_DEVICE,
  TRANSFER_TO_HOST,
  TRANSFER_ON_DEVICE,
  TRANSFER_ON_HOST,
  TRANSFER_FILL,
  TRANSFER_KINDS
};

enum command_kind {
  COMMAND_END,
  COMMAND_KERNEL,
  COMMAND_MARK,     /* a point in a stream, which takes no time */
  COMMAND_TRANSFER, /* a copy or fill; the source moves the bytes when it is done */
  /* The host waits for every stream before these two. */
  COMMAND_SYNC,
  COMMAND_COPY_TO_DEVICE /* of a trace: it leaves its bytes in L2, and takes no time */
};

/* CUDA's default stream and its blocking streams wait for each other's earlier commands. */
enum stream_kind { STREAM_INDEPENDENT, STREAM_BLOCKING, STREAM_DEFAULT };

/* What the source does once a command is done. `cycle` tells the time, as if the clock had never
 * dropped; it is 0 in a run without timing. */
struct callback {
  bool (*call)(void *context, uint64_t cycle, struct simt_error *error); /* or NULL */
  void *context;
};

/* Commands are numbered from 1, in the order that they are given. */
struct command {
  enum command_kind kind;
  struct kernel
      *kernel; /* the workload's: it lives until that is closed or, if untimed, it is done */
  uint64_t address, bytes; /* that a copy or transfer writes */
  enum transfer_kind transfer;
  bool is_pageable; /* the host's side of the transfer is not pinned */
  uint64_t stream;  /* of what is not a kernel */
  enum stream_kind stream_kind;
  uint64_t after;   /* an earlier command of any stream that must be done first, or 0 */
  bool blocks_host; /* the next command is not asked for until this one is done */
  struct callback on_done;
};

/* Whoever takes a command calls this when it is done. */
static inline bool command_complete(const struct command *command, uint64_t cycle,
                                    struct simt_error *error) {
  return !command->on_done.call || command->on_done.call(command->on_done.context, cycle, error);
}

struct workload {
  /* The model reads up to a few hundred commands ahead of the kernel that is running. */
  bool (*next_command)(struct workload *workload, struct command *command,
                       struct simt_error *error);
  void (*close)(struct workload *workload);
  struct callback save; /* writes the files that the input asks for: once all else has succeeded */
};

struct parameter {
  const char *name, *value;
};

/* What a source may know of the run. */
struct workload_options {
  const struct parameter *parameters; /* --param: one that the input lacks is an error */
  size_t parameter_count;
  const struct config *config; /* the whole GPU, for a source that executes code */
  uint32_t sms, warp_size;
  uint32_t threads;         /* that it may use for large jobs of its own; 0 is 1 */
  uint32_t architecture;    /* the GPU's, to compile CUDA source for; 0 if it has none */
  struct files_read *files; /* notes each file read besides the input; outlives the workload */
};

/* Opens a text trace, a launch file, or an Accel-Sim list, folder or kernel; "-" is stdin. */
struct workload *workload_open(const char *path, const struct workload_options *options,
                               struct simt_error *error);

static inline uint64_t dimensions_product(const uint32_t sizes[3]) {
  return (uint64_t)sizes[0] * sizes[1] * sizes[2];
}

enum { MAX_CLUSTER_BLOCKS = 16 };

static inline uint32_t blocks_in_cluster(const struct kernel *kernel) {
  return kernel->cluster[0] ? (uint32_t)dimensions_product(kernel->cluster) : 1;
}

/* The index of the block that comes after `number` others. */
static inline uint64_t block_in_cluster_order(const struct kernel *kernel, uint64_t number) {
  uint64_t rank = number % blocks_in_cluster(kernel), cluster = number / blocks_in_cluster(kernel);
  uint64_t index = 0, stride = 1;
  for (unsigned axis = 0; axis < 3; stride *= kernel->grid[axis++]) {
    uint32_t size = max_u32(kernel->cluster[axis], 1), clusters = kernel->grid[axis] / size;
    index += (cluster % clusters * size + rank % size) * stride;
    cluster /= clusters;
    rank /= size;
  }
  return index;
}

#endif
