/* A slice's side of DRAM, for when a scheduler is chosen. A transfer is then timed only when the
 * policy picks it, so this keeps track of which requests wait for which transfers. */
#ifndef MEMORY_CONTROLLER_H
#define MEMORY_CONTROLLER_H

#include "memory/dram_queue.h"
#include "memory/request.h"

/* One thing fewer for a request to wait for: its reply is back no earlier than `cycle`. */
struct release {
  uint64_t cycle;
  uint16_t sm, id;
};

/* Sectors that are on their way from DRAM, and reach the slice at `cycle`. */
struct fill {
  uint64_t cycle, line;
  uint8_t sectors;
};

/* Links are indexes plus one, so that 0 is none. */
struct pending_transfer {
  struct simt_dram_request request;
  uint64_t line;
  uint32_t first_waiter;
  uint32_t older;    /* the next read in its bucket */
  uint32_t follower; /* a write that needs what this reads */
};

struct transfer_waiter {
  uint32_t next;
  uint32_t delay; /* from when the slice has what it waits for, to its reply */
  uint16_t sm, id;
};

struct dram_bus {
  struct dram_queue queue;
  LIST(uint32_t)
  followers; /* tickets that join the queue once their data is there, from `head` on */
  size_t head;
};

enum { READ_BUCKETS = 512 };

struct controller {
  const struct config *config;
  struct dram_bus *buses;
  uint64_t next_event;
  uint32_t in_flight;
  POOL(struct pending_transfer) transfers;
  POOL(struct transfer_waiter) waiters;
  uint32_t reads[READ_BUCKETS]; /* by a hash of the line, the newest first */

  /* What running it brings about. The owner takes these. */
  LIST(struct fill) fills;
  LIST(struct release) releases;
};

struct controller *controller_create(const struct config *config, uint32_t slice,
                                     struct dram_account account);
void controller_set_clock(struct controller *controller, const struct config *config);
void controller_destroy(struct controller *controller);

/* Queues a transfer of one of the slice's lines. A write that completes partly written
 * sectors first waits for their read. A `sender` waits for a write to get a place. */
void controller_add(struct controller *controller, uint64_t line, struct simt_dram_request transfer,
                    struct request *sender);

/* Has the request wait for the queued reads of its sectors. */
void controller_await_reads(struct controller *controller, struct request *request, uint32_t delay);

void controller_run(struct controller *controller, uint64_t until);

#endif
