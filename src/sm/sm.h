/* A streaming multiprocessor.
 *
 * Nothing here ticks. After a warp issues, it works out when its next instruction can go and why
 * not before (warp.c), and sleeps until then. If that depends on something not yet timed, such as a
 * cache miss or a barrier, it is parked until that settles. A scheduler runs only in cycles in
 * which it has a warp awake (scheduler.c). */
#ifndef SM_SM_H
#define SM_SM_H

#include "sm/fetch.h"
#include "sm/lsu.h"
#include "sm/observer.h"
#include "sm/tma.h"

enum { WHEEL_CYCLES = 64 };

/* Something that a warp may have to wait for: see program.h. */
struct signal {
  uint64_t ready;
  uint32_t producer;
  uint16_t unknown; /* instructions that hold it and are not yet timed */
  enum stall reason : 8;
};

struct resident_warp {
  /* What every issue needs comes first, for the host's cache. */
  _Alignas(64) const uint32_t *words;
  const uint32_t *words_end;
  struct program *program;
  uint64_t accounted;         /* its states are charged up to this cycle */
  uint64_t hold_from;         /* instructions from this cycle on wait for `hold`; or NEVER */
  uint32_t passed_over, held; /* its scheduler's counts, when it last issued */
  uint8_t slot;               /* in its scheduler */
  bool is_parked, is_ending;
  bool is_paused; /* `step` names the next instruction alone, which is executed as it issues */
  uint32_t code_line;
  struct step step; /* the next instruction, or the last once it has no more */
  struct signal *signals;
  struct scheduler *scheduler;
  uint64_t results_in;
  uint64_t next_line_from; /* after a jump, when the line past its target is at hand */
  uint16_t accesses;       /* in the load/store unit */
  uint8_t barrier;
  uint32_t copy_groups;                        /* committed so far */
  struct signal hold;                          /* a barrier or a fence */
  struct signal counters[DEPENDENCE_COUNTERS]; /* its signals, unless it needs more */

  struct seat *seat;
  struct batch batch; /* of a block that is resumed */
  uint64_t start;
  uint64_t replays_end;
  uint64_t shown; /* observers have seen its states up to this cycle */
  uint32_t index; /* in its block */
  uint32_t signal_capacity;
  struct signal *many_signals;
  uint32_t bulk_groups, mma_groups;
  uint32_t arrivals;     /* WARPGROUP.ARRIVEs so far, */
  struct signal arrival; /* and the last of them */
};

struct scheduler {
  _Alignas(64) uint64_t ready; /* warps that are awake */
  uint64_t wheel_used;         /* a bit for each entry of `wheel` that holds a warp */
  uint64_t far, far_wake;      /* warps asleep for longer than the wheel goes round */
  uint64_t issue_free;
  uint64_t maybe_shut;            /* a bit for each gate that is not known to be open */
  uint64_t declined, declined_at; /* eligible warps that the policy left waiting, and since when */
  struct resident_warp *warps;
  uint64_t gates[GATE_COUNT]; /* when each admits another instruction */
  uint64_t wanting[GATE_COUNT]
                  [2]; /* the warps whose next instruction has each as its first, second */
  uint64_t bank_free[REGISTER_BANKS];
  uint16_t reused[NO_REUSE_ENTRY + 1]; /* (slot + 1) << 8 | register; 0 if empty */
  uint32_t reuse_held;                 /* how many of those are not empty */
  struct port register_reads;          /* for instructions in the memory queues */
  struct port fetch;                   /* after a jump */
  uint64_t occupied;                   /* slots; unlike view.resident, until the block has left */
  uint64_t pipe_free[PIPE_COUNT];
  uint64_t wheel[WHEEL_CYCLES]; /* the warps that wake in each cycle, modulo its length */
  /* Each slot's cycles as not_selected and as dispatch_stall. They wrap round. */
  _Alignas(64) uint32_t passed_over[SIMT_MAX_WARPS], held[SIMT_MAX_WARPS];
  struct queue queues[QUEUE_COUNT];
  struct simt_scheduler view;
  struct sm *sm;
};

/* One kernel's use of one SM. */
struct presence {
  uint32_t blocks;   /* running now */
  uint32_t l1_bytes; /* that the kernel leaves to L1 */
  uint64_t covered;  /* its active cycles are counted up to here */
  bool was_used, is_cold;
};

/* A block on its way to an SM. */
struct arrival {
  uint64_t cycle;
  uint32_t seat;
  struct block *block;
  struct program *program;
  struct presence *presence;
};

/* A place for one resident block. */
struct seat {
  struct simt_block view;
  struct arrival arrival;
  uint32_t unfinished; /* warps whose end is not yet known */
  uint64_t end;
  uint64_t warps[MAX_SCHEDULERS];
  uint32_t barriers_in_use;
  struct barrier {
    uint32_t arrived, expected;
    uint64_t release;
  } barriers[BLOCK_BARRIERS];
};

struct timed_effect {
  uint64_t cycle;
  struct effect *effect;
};

/* A policy of warps, blocks or L1, as far as it concerns the whole SM. */
struct sm_policy {
  struct simt_sm view;
  uint64_t next_call; /* of on_interval */
};

struct sm_policies {
  struct sm_policy of[SM_DECISIONS]; /* only a decision that leads has one */
  const struct simt_scheduler *views[MAX_SCHEDULERS];
  struct simt_stalls *stalls; /* by warp; NULL unless a policy reads them */
};

struct sm {
  _Alignas(64) uint64_t now;
  uint64_t next_event;                /* the SM has nothing to do before this cycle */
  uint64_t next_step[MAX_SCHEDULERS]; /* nor each scheduler */
  uint64_t next_arrival, next_alarm;
  uint64_t last_progress;
  const struct config *config;
  const struct simt_policy *policy;
  struct scheduler *schedulers;
  struct resident_warp *warps;
  bool is_observed;
  uint32_t index, warp_count;
  uint32_t thread; /* of the host, which ran it last */
  struct lsu lsu;
  struct l1 l1;
  struct fetch_unit fetch;
  struct site site;
  LIST(struct timed_effect) effects; /* that are on their way to L2, in order of time */
  size_t effects_applied;
  LIST(struct timed_effect) incoming; /* that are applied here, the earliest last */
  struct tma tma;
  struct port cluster_link;

  struct seat *seats;
  LIST(struct arrival) arrivals; /* in order of time */
  LIST(uint32_t) finished;       /* seats whose blocks' ends are known; the chip empties this */
  LIST(uint32_t) leaving;        /* the same, until their warp slots are free again */
  uint32_t running_blocks, next_scheduler;
  uint32_t kernel_index; /* of the latest block, plus one */
  uint64_t next_age;
  struct port warp_launch, control_unit;
  struct observer *observers;
  struct sm_policies policies;
  bool has_intervals; /* some policy has on_interval */
  bool has_news;      /* for the block policy, whose on_interval has run; the chip clears this */
  struct simt_error *failure; /* NULL while all is well */
};

/* sm.c */
/* The dispatcher keeps the block policy's state for the SM, since it needs that first. */
void sm_init(struct sm *sm, const struct config *config, uint32_t index, struct terminal *terminal,
             void *block_policy_state);
void sm_free(struct sm *sm);
void sm_send_block(struct sm *sm, struct arrival arrival);
/* Any thread may run an SM, with its own copy of each program and its own site.common. */
void sm_move_to_thread(struct sm *sm, uint32_t thread, struct site_state **common);
/* `is_cold` tells that the host has run many other SMs since this one. */
void sm_run(struct sm *sm, uint64_t until, bool is_cold);
void sm_warp_finished(struct sm *sm, struct resident_warp *warp);
/* Stops the SM, and returns the error for the caller to fill in. */
struct simt_error *sm_failure(struct sm *sm);

static inline struct program *own_copy(const struct sm *sm, const struct program *program) {
  return program->copies[sm->thread];
}

/* live.c: blocks that are executed in step */
void live_init(struct sm *sm);
/* Takes the warp's next batch. Returns false after a failure. */
bool live_resume(struct sm *sm, struct resident_warp *warp);
void live_post(struct sm *sm, uint64_t cycle, struct effect *effect);
void live_schedule(struct sm *sm, uint64_t cycle, struct effect *effect); /* as site->receive() */
void live_free(struct sm *sm);
/* Ends the sleeps, and the accesses that have an effect here, that are due in this cycle. */
void live_ring_alarms(struct sm *sm);

static inline void sm_set_alarm(struct sm *sm, uint64_t cycle) {
  sm->next_alarm = min_u64(sm->next_alarm, cycle);
}

/* The number that observers and %warpid give a warp's slot. */
static inline uint32_t slot_on_sm(const struct sm *sm, const struct resident_warp *warp) {
  return warp->slot * sm->config->sm.schedulers + warp->scheduler->view.index;
}

#define FOR_EACH_RESIDENT(warp, sm)                                                                \
  for (struct resident_warp *warp = (sm)->warps; warp < (sm)->warps + (sm)->warp_count; warp++)    \
    if (warp->scheduler && warp->scheduler->view.resident & bit(warp->slot))

/* policies.c */
void policies_init(struct sm *sm, void *block_policy_state);
void policies_free(struct sm *sm);
/* Calls each on_interval that is due, and sets the alarm for the next. */
void policies_tick(struct sm *sm);

/* probes.c: what a policy may ask about a warp */
extern const struct simt_probes sm_probes;
void probes_count_stall(struct simt_stalls *stalls, enum stall state, uint64_t cycles);

/* scheduler.c */
/* Runs the present cycle, and those after it that are before `until` and have only issues in them.
 * Returns the next in which the schedulers, L1 or an alarm have work. */
uint64_t schedulers_run(struct sm *sm, uint64_t until);

/* warp.c */
void warp_start(struct sm *sm, struct resident_warp *warp);
void warp_issue(struct sm *sm, struct resident_warp *warp, struct op *op, unsigned gate);
/* Puts the warp to sleep until its next instruction can issue, parks it, or ends it. */
void warp_resolve(struct sm *sm, struct resident_warp *warp);

/* control.c: returns when the result is ready */
uint64_t control_issue(struct sm *sm, struct resident_warp *warp, const struct op *op);

/* warpgroup.c: for the ops that are asynchronous */
/* `start` is when it entered its pipe. */
void asynchronous_issue(struct sm *sm, struct resident_warp *warp, const struct op *op,
                        uint64_t start);
/* The later of `latest` and what the op waits for, or NULL if that is not yet timed. */
const struct signal *asynchronous_wait(const struct sm *sm, const struct resident_warp *warp,
                                       const struct op *op, const struct signal *latest);

/* cluster.c */
uint64_t cluster_send(struct sm *sm, uint32_t bytes); /* as site->send() */
/* Times an ordered access to another block's shared memory. */
void cluster_access(struct sm *sm, struct queued_access *access, const struct op *op);

/* barrier.c */
/* The barrier can open at `release`, as far as this warp is concerned. */
void barrier_arrive(struct sm *sm, struct resident_warp *warp, const struct op *op,
                    uint64_t release);
/* Opens the barriers that are complete. */
void barrier_check(struct sm *sm, struct seat *seat);

/* host_prefetch.c */
void sm_prefetch(const struct sm *sm, uint64_t until);

/* observe.c */
bool observe_is_wanted(const struct sm *sm);
void observe_span(struct sm *sm, struct resident_warp *warp, struct warp_span span);
void observe_issue(struct sm *sm, struct resident_warp *warp, const struct op *op, unsigned gate);
void observe_gap(struct sm *sm, struct scheduler *scheduler);
void observe_contenders(struct sm *sm, struct scheduler *scheduler, uint64_t eligible, int picked);
void observe_memory(struct sm *sm, const struct resident_warp *warp, uint32_t op, uint64_t issued,
                    uint64_t done);
void observe_warp_end(struct sm *sm, const struct resident_warp *warp);

static inline void signal_raise(struct signal *signal, uint64_t ready, uint32_t producer,
                                enum stall reason) {
  if (ready < signal->ready) return;
  signal->ready = ready;
  signal->producer = producer;
  signal->reason = reason;
}

static inline void signal_settle(struct signal *signal, uint64_t ready, uint32_t producer,
                                 enum stall reason) {
  signal->unknown--;
  signal_raise(signal, ready, producer, reason);
}

static inline void scheduler_wake(struct sm *sm, const struct scheduler *scheduler,
                                  uint64_t cycle) {
  uint64_t *next = &sm->next_step[scheduler->view.index];
  *next = min_u64(*next, cycle);
}

static inline void scheduler_set_gate(struct scheduler *scheduler, unsigned gate, uint64_t now,
                                      uint64_t opens) {
  scheduler->gates[gate] = opens;
  scheduler->maybe_shut |= (uint64_t)(opens > now) << gate;
}

/* An instruction holds its pipe's input for the same time whatever its mask. Returns when it gets
 * there, which is later than now only if the pipe has a queue. */
static inline uint64_t scheduler_enter_pipe(struct scheduler *scheduler, const struct op *op,
                                            unsigned pipe, uint64_t now) {
  uint64_t start = max_u64(now, scheduler->pipe_free[pipe]);
  uint64_t free = scheduler->pipe_free[pipe] = start + op->interval;
  scheduler_set_gate(scheduler, pipe, now + 1, free - min_u64(op->backlog, free));
  return start;
}

static inline void warp_read_step(struct resident_warp *warp) {
  warp->words = step_read(&warp->step, warp->words);
  __builtin_prefetch(warp->words + 16);
}

static inline void scheduler_want_gates(struct scheduler *scheduler, unsigned slot,
                                        const struct op *op) {
  for (unsigned i = 0; i < 2; i++) scheduler->wanting[op->gates[i]][i] |= bit(slot);
}

/* For a cycle less than WHEEL_CYCLES away. */
static inline void scheduler_wake_soon(struct scheduler *scheduler, unsigned slot, uint64_t cycle) {
  scheduler->wheel[cycle % WHEEL_CYCLES] |= bit(slot);
  scheduler->wheel_used |= bit(cycle % WHEEL_CYCLES);
}

/* The warp wakes in the cycle up to which it is accounted for, and then wants the op's gates. */
static inline void scheduler_sleep(struct sm *sm, struct scheduler *scheduler,
                                   const struct resident_warp *warp, const struct op *op) {
  uint64_t cycle = warp->accounted;
  unsigned slot = warp->slot;
  scheduler_want_gates(scheduler, slot, op);
  if (cycle - sm->now < WHEEL_CYCLES) {
    scheduler_wake_soon(scheduler, slot, cycle);
  } else {
    scheduler->far |= bit(slot);
    scheduler->far_wake = min_u64(scheduler->far_wake, cycle);
  }
  scheduler_wake(sm, scheduler, cycle);
}

/* The warp's scheduler as its policy sees it during an event. */
static inline const struct simt_scheduler *policy_view(const struct sm *sm,
                                                       const struct resident_warp *warp) {
  warp->scheduler->view.cycle = sm->now;
  warp->scheduler->view.counters = warp->program->counters.policy;
  return &warp->scheduler->view;
}

#endif
