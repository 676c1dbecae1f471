/* The state of one run, which the files of this folder share. */
#ifndef GPU_CHIP_H
#define GPU_CHIP_H

#include "gpu/gpu.h"
#include "gpu/launch.h"

/* What a block takes of an SM, or what all its blocks take. */
struct load {
  uint32_t blocks, warps, registers, shared_bytes;
};

/* The block dispatcher's own record of the SMs. It learns of a block's end only after
 * gpu.block_turnaround, which is what lets the SMs run ahead. */
struct dispatcher {
  struct port port;
  uint64_t now;
  bool is_waiting;        /* for a block to end */
  struct heap departures; /* cycle << 24 | SM << 12 | seat */
  struct load *loads;     /* by SM */
  struct tenant {
    struct load load; /* all zero if the seat is free */
    uint32_t kernel;
  } * tenants;               /* by SM and seat */
  uint32_t kernel;           /* whose blocks are being handed out, plus one */
  struct occupancy shape;    /* of that kernel */
  uint16_t *resident, *room; /* its blocks on each SM, and how many more would fit */
  uint32_t last_sm;
};

struct busy_sm {
  struct sm *sm;
  uint32_t shard;
};

struct chip {
  const struct config *config;
  struct workload *workload;
  struct observer *observers;
  struct result *result;
  struct simt_error *error;
  struct crew *crew;
  uint32_t threads, shards;

  struct sm *sms; /* each is set up when it gets its first block */
  LIST(uint32_t) used_sms;
  LIST(struct busy_sm) busy_sms; /* in this window */
  struct crossbar crossbar;
  struct dispatcher dispatcher;

  LIST(struct launch *) launches; /* read and not finished, in the input's order */
  struct command held;            /* a command that waits for all of those to finish */
  bool is_holding;
  struct counters finished_counters;
};

#define NOTIFY(chip, event, ...)                                                                   \
  for (struct observer *observer = (chip)->observers; observer; observer = observer->next)         \
    if (observer->event) observer->event(observer->context, __VA_ARGS__)

static inline uint32_t shard_of(const struct chip *chip, uint32_t sm) { return sm % chip->shards; }

/* streams.c: which kernels may run */

/* Finishes the kernels that have ended by `now`, and starts those that waited for them. */
bool streams_advance(struct chip *chip, uint64_t now);
/* The earliest end of a kernel that is known, or NEVER. */
uint64_t streams_next_end(const struct chip *chip);

/* dispatcher.c: which SM gets each block, and when */

void dispatcher_init(struct dispatcher *dispatcher, const struct config *config);
void dispatcher_free(struct dispatcher *dispatcher);
/* The kernel whose blocks go next, or NULL. */
struct launch *dispatcher_launch(const struct chip *chip);
/* Sends off the blocks that start before `until`. */
bool dispatcher_run(struct chip *chip, uint64_t until);
/* Takes note of the blocks that an SM has finished. */
void dispatcher_collect(struct chip *chip, struct sm *sm);
uint64_t dispatcher_next_event(const struct chip *chip);

#endif
