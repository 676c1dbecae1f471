/* The load/store unit and the L1 cache behind it.
 *
 * An instruction waits in its scheduler's queue, then in one for the whole SM, and then passes an
 * in-order pipeline. It is timed as soon as it is known that it can pass, which is usually when it
 * issues. It cannot while the SM has too many requests in flight: then it and all behind it wait
 * for a reply, and the queues fill. */
#ifndef SM_LSU_H
#define SM_LSU_H

#include "memory/coalescer.h"
#include "memory/crossbar.h"
#include "sm/program.h"
#include "sm/queue.h"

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
  uint32_t read_out;    /* cycles from its first data reaching the registers to its last */
  uint16_t copy_signal; /* the group of an asynchronous copy */
  bool is_far, is_local, has_passed;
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
  /* Stores to part of a line wait here for more, oldest first. Each `cycle` is when it leaves. */
  LIST(struct request) held_stores;
};

struct lsu {
  struct port data; /* L1 and shared memory: one wavefront at a time */
  uint64_t wavefront_ticks, fill_ticks;
  POOL(struct access) accesses;
  LIST(uint32_t) order;           /* accesses that have not passed, from order_head on */
  LIST(struct line_access) lines; /* and their lines, from line_head on */
  size_t order_head, line_head;
  bool is_blocked;
  struct queue front; /* the SM's queue */
};

void lsu_init(struct lsu *lsu, const struct config *config);

/* Takes the warp's current instruction. */
void lsu_issue(struct sm *sm, struct warp *warp, struct op *op);

/* Takes the replies that arrive in this cycle. */
void lsu_receive(struct sm *sm);

void lsu_free(struct lsu *lsu);

/* An access has had one of the replies that it waits for. */
void lsu_reply(struct sm *sm, uint32_t index, uint64_t ready);

void l1_init(struct l1 *l1, const struct config *config, struct terminal *terminal);

void l1_free(struct l1 *l1);

/* Looks up one line of an access, and sends any request at `cycle`. Returns false, having done
 * nothing, if the SM may have no more such requests in flight. */
bool l1_access(struct sm *sm, uint32_t index, const struct line_access *line, uint64_t cycle);
void l1_receive(struct sm *sm);

/* Sends the held stores that are due by `cycle`. */
void l1_release_stores(struct l1 *l1, uint64_t cycle);

static inline uint64_t l1_next_release(const struct l1 *l1) {
  return l1->held_stores.count ? l1->held_stores.items[0].cycle : NEVER;
}

#endif
