/* One DRAM bus with its banks and its controller, for when a scheduler is chosen. Requests wait in
 * a queue, and the policy picks among those whose next command can issue: a transfer if the row is
 * open, or else closing the bank's row and opening theirs.
 *
 * It leaves out bank groups, ranks and the command bus, whose cost is in dram.efficiency. A refresh
 * holds up only the opening of rows. */
#ifndef MEMORY_DRAM_QUEUE_H
#define MEMORY_DRAM_QUEUE_H

#include "base/memory.h"
#include "config/config.h"
#include "memory/port.h"

enum { MAX_DRAM_QUEUE = 64 };
#define NO_TICKET UINT32_MAX

struct dram_counters {
  uint64_t row_hits, row_misses, queue_cycles;
};

/* What the queues of one slice report to. */
struct dram_account {
  struct dram_counters *counters;
  uint64_t *policy_counters; /* of all policies */
  struct simt_error **failure;
};

/* A ticket is the caller's name for a request. */
struct dram_entry {
  struct simt_dram_request request;
  uint32_t ticket;
};

struct dram_queue {
  const struct config *config;
  struct dram_account account;
  uint64_t sector_ticks, turn_ticks, activate_ticks[2];
  uint32_t open_cycles, close_cycles;

  uint64_t next_look; /* nothing can happen before this cycle */
  uint32_t answers;   /* of the policy, since the last transfer */
  struct port bus, activates;
  struct bank_times {
    uint64_t opened;    /* when the row began to open */
    uint64_t last_used; /* when its last transfer ended, or its opening */
    bool is_fresh;      /* the row has had no transfer yet */
  } times[MAX_DRAM_BANKS];

  struct simt_channel view;
  struct simt_bank banks[MAX_DRAM_BANKS];
  struct simt_dram_request requests[MAX_DRAM_QUEUE];
  uint32_t tickets[MAX_DRAM_QUEUE];
  LIST(struct dram_entry) backlog; /* from backlog_head on */
  size_t backlog_head;
};

void dram_queue_init(struct dram_queue *queue, const struct config *config, uint32_t index,
                     struct dram_account account);
void dram_queue_set_clock(struct dram_queue *queue, const struct config *config);
void dram_queue_free(struct dram_queue *queue);

/* What a load's latency comes to from the start of its transfer, beyond l2.latency. */
uint32_t dram_queue_latency(const struct dram_queue *queue);

/* Takes a request, whose bank it fills in, once the queue has been run up to its arrival. Returns
 * false if it must wait for a place. */
bool dram_queue_add(struct dram_queue *queue, struct dram_entry entry);

struct dram_move {
  uint64_t cycle;
  uint32_t ticket;
  uint32_t admitted; /* the request that got its place, or NO_TICKET */
};

/* Runs until the next transfer, or returns false if none starts before `until`. */
bool dram_queue_run(struct dram_queue *queue, uint64_t until, struct dram_move *transfer);

#endif
