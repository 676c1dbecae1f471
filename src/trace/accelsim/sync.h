/* What the warps of a traced block, or of a cluster of them, wait for in each other.
 *
 * A trace has each operation on an mbarrier, but not when a wait ended. So the operations are first
 * played without timing, which ties each arrival and each wait to a phase. In the timed run a warp
 * then sleeps until its phase has had all its arrivals. */
#ifndef TRACE_ACCELSIM_SYNC_H
#define TRACE_ACCELSIM_SYNC_H

#include "trace/bulk.h"
#include "trace/trace.h"

#include <stdatomic.h>

enum { NO_PHASE = 0 };

/* In a cluster, a shared address has its block's rank above the offset. */
enum { RANK_SHIFT = 24, OWN_RANK = 0x7f };

enum sync_kind {
  SYNC_BARRIER,        /* `address` is its number, and `count` its warps, or 0 for all */
  SYNC_BARRIER_ARRIVE, /* likewise */
  SYNC_INIT,           /* `count` arrivals end each phase */
  SYNC_ARRIVE,         /* `count` arrivals, and `bytes` more to come; fewer if it is negative */
  SYNC_DROP,           /* likewise, and later phases expect that many fewer */
  SYNC_TEST,           /* waits while the barrier's parity is `count` */
  SYNC_CLUSTER_ARRIVE,
  SYNC_CLUSTER_WAIT,
  SYNC_COPY, /* `count` of the block's runs from `address` on; its arrivals follow */
  SYNC_NOTHING
};

/* A step may have several, one after another. */
struct sync_event {
  uint32_t word; /* where its step starts, in the warp's words */
  enum sync_kind kind : 8;
  bool is_late; /* it happens when the step's copy is done, not when it issues */
  uint32_t address;
  int32_t count, bytes;
  uint32_t phase; /* that it adds to or waits for */
};

struct traced_warp {
  struct sync_event *events;
  uint32_t event_count;

  /* In a timed run: */
  bool has_started;
  uint32_t next_word, next_event;
  uint32_t slot, awaited; /* the phase that it sleeps for, or NO_PHASE */
  struct effect *late;    /* of the step that starts its batch */
};

struct traced_block {
  struct block block;
  struct traced_warp *warps;
  struct bulk_run *runs; /* of its bulk copies */
  uint32_t in_cluster[3], rank;
  bool has_waits; /* other than at the block's own barriers */
  struct traced_cluster *cluster;
  struct site *site; /* once it runs */
};

struct phase {
  uint32_t due;               /* events that have yet to add to it */
  struct traced_block *owner; /* whose warps wait for it */
};

/* Blocks that wait in or for each other; just one, if the kernel has no clusters. */
struct traced_cluster {
  struct traced_block *blocks[MAX_CLUSTER_BLOCKS]; /* by rank */
  uint32_t block_count;
  LIST(struct phase) phases;
  atomic_uint users; /* its blocks that the model has, and effects on their way */
};

/* phases.c: sets the events' phases. Returns how many waits could never end, and were dropped. */
uint64_t find_phases(struct traced_cluster *cluster);

/* replay.c: makes the blocks ones that are resumed. The cluster goes with the last of them. */
void replay_cluster(struct traced_cluster *cluster);

#endif
