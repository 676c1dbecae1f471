/* The load/store unit and the L1 cache behind it.
 *
 * Each scheduler has a bounded queue in front of one in-order pipeline. An instruction is timed as
 * soon as it is known that it can pass, which is usually when it issues. It cannot pass while the
 * SM has too many requests in flight: then it and all behind it wait for a reply. */
#ifndef SM_LSU_H
#define SM_LSU_H

#include "memory/coalescer.h"
#include "memory/crossbar.h"
#include "sm/program.h"

struct sm;
struct warp;

/* An instruction that is in the unit, or waiting for replies. */
struct access {
  struct warp *warp;
  uint64_t issued;
  uint64_t earliest; /* when its scheduler's queue can let it go */
  uint64_t ready;
  uint32_t op;
  uint16_t lines_left; /* to look up */
  uint16_t replies_left;
  uint16_t passes;
  uint16_t copy_signal;   /* the group of an asynchronous copy */
  uint16_t barrier_warps; /* that a barrier expects; 0 for the whole block */
  uint8_t barrier;
  enum space space : 8;
  bool arrives, has_passed;
};

/* Both are indexes plus one, so that 0 is none. */
struct waiter {
  uint32_t access, next;
};

/* What the SM remembers of a request to L2, by its id. */
struct miss {
  struct program *program;
  uint64_t line;
  struct waiter first;
  uint16_t warp;   /* that sent it */
  uint8_t sectors; /* that it is reading; 0 for other requests, and once the reply is in */
};

/* A pool hands out the index of a free item, the most recently freed first. */
#define POOL(type)                                                                                 \
  struct {                                                                                         \
    LIST(type) all;                                                                                \
    LIST(uint32_t) unused;                                                                         \
  }
#define POOL_TAKE(pool)                                                                            \
  ((pool).unused.count ? (pool).unused.items[--(pool).unused.count]                                \
                       : (LIST_RESERVE((pool).all, 1), (uint32_t)(pool).all.count++))
#define POOL_GIVE(pool, index) LIST_APPEND((pool).unused, index)
#define POOL_FREE(pool) (free((pool).all.items), free((pool).unused.items))

struct l1 {
  struct cache cache;
  struct terminal *terminal;
  POOL(struct miss) misses;
  POOL(struct waiter) waiters;
  uint32_t reads, writes; /* requests in flight; atomics count as writes */
  uint32_t max_reads;
};

struct lsu {
  struct port data;    /* L1 and shared memory: one wavefront at a time */
  struct port control; /* constant loads, special registers and barriers */
  uint64_t wavefront_ticks;
  uint64_t queue_mask; /* the length of the rings in struct memory_queue, less one */
  POOL(struct access) accesses;
  LIST(uint32_t) queue;           /* accesses that have not passed, from queue_head on */
  LIST(struct line_access) lines; /* and their lines, from line_head on */
  size_t queue_head, line_head;
};

/* One scheduler's queue. */
struct memory_queue {
  struct port drain;
  uint64_t entered, timed;          /* instructions so far, and those whose leaving is known */
  uint64_t leaves[MAX_QUEUE_DEPTH]; /* when, in a ring */
};

/* Takes the warp's current instruction. */
void lsu_issue(struct sm *sm, struct warp *warp, struct op *op);

/* Takes the replies that arrive in this cycle. */
void lsu_receive(struct sm *sm);

void lsu_free(struct lsu *lsu);

/* An access has had one of the replies that it waits for. */
void lsu_reply(struct sm *sm, uint32_t access, uint64_t ready);

void l1_init(struct l1 *l1, const struct config *config, struct terminal *terminal);
void l1_reset(struct l1 *l1, const struct config *config, uint32_t bytes);
void l1_free(struct l1 *l1);

/* Looks up one line of an access, and sends any request at `cycle`. Returns false, having done
 * nothing, if the SM may have no more such requests in flight. */
bool l1_access(struct sm *sm, uint32_t access, const struct line_access *line, uint64_t cycle);
void l1_receive(struct sm *sm);

#endif
