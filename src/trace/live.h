/* Blocks whose steps depend on time, since their warps wait for each other or read the clock.
 *
 * Such a block is resumed, a warp at a time, on the thread of the SM that holds it. It gives a
 * batch of steps, up to an instruction that cannot be executed yet. The SM schedules that one like
 * any other, and resumes the warp in the cycle in which it issues.
 *
 * SMs run side by side for a window of time. So what one does to memory reaches the others at the
 * window's end: first every SM's plain stores, and then the effects in order of cycle and SM. */
#ifndef TRACE_LIVE_H
#define TRACE_LIVE_H

#include "base/error.h"

#include <stdint.h>

/* What an instruction does later than its issue. An ordered step has one: a global access does it
 * in the cycle in which it leaves for L2, and a copy's arrival once the warp's copies are in. */
struct effect {
  bool (*apply)(struct effect *effect, struct simt_error *error); /* once; it may free the effect */
  void (*drop)(struct effect *effect); /* if not NULL, frees one that a failed run leaves */
};

static inline void effect_drop(struct effect *effect) {
  if (effect->drop) effect->drop(effect);
}

/* The results of ordered steps that an instruction needs. */
enum awaited {
  AWAITS_NOTHING,
  AWAITS_COUNTERS, /* those that its control bits wait for */
  AWAITS_ALL
};

/* Why a batch ends before the warp does. */
struct pause {
  uint64_t until;       /* the warp sleeps until this cycle, if it is later */
  uint32_t instruction; /* the first step of the next batch is this one's */
  enum awaited awaited : 8;
  bool can_wake;   /* site->wake() may end the sleep early */
  bool is_barrier; /* the sleep is a wait at the cluster's barrier */
  bool is_endless; /* in this lull the warp has come back to an earlier state */
};

struct batch {
  const uint32_t *words; /* valid until the warp is resumed again */
  size_t word_count;
  struct effect *const *effects; /* of the ordered steps, in turn */
  bool is_last;
  struct pause pause; /* unless it is the last */
};

/* What a source keeps for one SM, from kernel to kernel. */
struct site_state {
  /* At a window's end. Threads do the parts side by side, so an address is in one part for all SMs.
   */
  void (*publish)(const struct site_state *state, uint32_t part, uint32_t parts);
  void (*forget_stores)(struct site_state *state); /* after that, before the SM next runs */
  void (*destroy)(struct site_state *state);
};

/* An SM, as the code that runs on it sees it. */
struct site {
  uint32_t sm;
  uint32_t slot; /* of the warp that is being resumed */
  uint64_t now;
  uint32_t round_trip;        /* an effect has been applied this many cycles after its own */
  struct site_state *state;   /* NULL until a source sets it */
  struct site_state **common; /* the same, of the host thread that is running the SM */
  bool has_stores;            /* to publish */
  bool has_published;

  /* The source counts what could end another warp's wait. A lull is a long time in which no SM's
   * count rises. It has a number, and 0 stands for none. */
  uint64_t changes;
  uint64_t lull;

  /* Between windows, an effect may call wake() and receive() of any site. */
  void (*wake)(struct site *site, uint32_t slot);
  void (*post)(struct site *site, struct effect *effect); /* with no step, in this cycle */
  /* Returns when so many bytes, sent now, reach another SM of the cluster: after this window. */
  uint64_t (*send)(struct site *site, uint32_t bytes);
  /* Applies the effect on this SM in that cycle. A multicast's bytes take its port from L2. */
  void (*receive)(struct site *site, uint64_t cycle, uint32_t bytes_from_l2, struct effect *effect);
};

#endif
