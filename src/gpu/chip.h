/* The state of one run, which the files of this folder share. */
#ifndef GPU_CHIP_H
#define GPU_CHIP_H

#include "base/crew.h"
#include "gpu/gpu.h"
#include "gpu/launch.h"

/* What a block takes of an SM, or what all its blocks take. */
struct load {
  uint32_t warps, registers, shared_bytes, barriers;
};

/* A kernel that has blocks to place. The policy sees it as a struct simt_kernel. */
struct offer {
  struct launch *launch;
  uint16_t *resident, *room; /* its blocks on each SM, and how many more would fit */
  uint16_t *space;           /* with clusters: the room for single blocks; else NULL */
};

/* The block dispatcher's own record of the SMs. It learns of a block's end only after
 * gpu.block_turnaround, which is what lets the SMs run ahead. */
struct dispatcher {
  struct port port;
  uint64_t now;
  uint64_t next_try;      /* when to ask the policy, unless a block ends or a kernel comes sooner */
  uint32_t idle_answers;  /* in a row */
  struct heap departures; /* cycle << 24 | SM << 12 | seat */
  uint16_t *blocks;       /* by SM */
  struct load *loads;     /* by SM */
  struct tenant {
    struct load load; /* all zero if the seat is free */
    uint32_t kernel;
  } * tenants; /* by SM and seat */

  LIST(struct offer) offers;
  LIST(struct simt_kernel) kernels; /* one for each offer */
  uint32_t vacancies;               /* pairs of an offer and an SM with room for it */
  struct simt_dispatcher view;
  void **sm_states;
};

struct queued_command {
  struct command command;
  uint64_t number;
  uint32_t blockers;     /* earlier commands that it still waits for */
  struct launch *launch; /* of a timed kernel */
  uint64_t start;        /* of a transfer */
};

struct command_end {
  uint64_t number, cycle;
};

/* What is known of whether the run is stuck. */
struct hang_watch {
  uint64_t next_look;
  uint64_t changes;    /* of all SMs, at the last look */
  uint64_t lull_start; /* also the lull's number; 0 if there is none */
};

struct chip_clock {
  struct config slowed_config;
  uint32_t slowing;       /* launches that hold the clock down */
  uint64_t since;         /* when the first of those began */
  uint64_t slowed_cycles; /* before that */
};

/* Threads cost more than they gain with fewer busy SMs than this for each. */
enum { SMS_PER_THREAD = 4 };

struct chip {
  const struct config *config;
  struct run_options options;
  struct observer *observers;
  struct result *result;
  struct simt_error *error;
  struct crew *crew;
  uint32_t threads;
  uint64_t now;
  bool is_stopped; /* by options.stop_when_seen */

  struct sm *sms;                      /* each is set up when it gets its first block */
  struct site_state *common[MAX_CREW]; /* by thread: see struct site */
  LIST(uint32_t) used_sms;
  LIST(struct sm *) busy_sms; /* in this window */
  LIST(const struct site_state *) publishers;
  struct crossbar crossbar;
  struct dispatcher dispatcher;
  struct hang_watch watch;
  struct chip_clock clock;

  LIST(struct queued_command) queue; /* submitted and not done, in the input's order */
  LIST(struct launch *) launches;    /* those of its kernels that have begun */
  LIST(struct command_end) ending;   /* and of its other commands */
  uint64_t commands_given, launches_given;
  uint64_t engine_free[TRANSFER_KINDS]; /* when the next transfer of each kind can start */
  uint32_t queued_launches;
  uint64_t last_end; /* of a command: what waited for that, the host included, goes on from here */
  struct counters finished_counters;
  struct number_map code_places; /* a number from 1 for each code, by its identity */
  uint32_t codes;
};

#define NOTIFY(chip, event, ...)                                                                   \
  for (struct observer *observer = (chip)->observers; observer; observer = observer->next)         \
    if (observer->event) observer->event(observer->context, __VA_ARGS__)

/* gpu.c */

/* Sets an SM up, unless that has been done. */
void chip_prepare_sm(struct chip *chip, uint32_t index);

/* window.c: the passing of time */

/* Runs one window, or skips to the next cycle in which something happens. */
bool chip_advance(struct chip *chip);
void chip_report_last_interval(const struct chip *chip);

/* clock.c: the SMs' clock, which tensor work lowers */

void clock_begin_launch(struct chip *chip, struct launch *launch);
void clock_end_launch(struct chip *chip, const struct launch *launch, uint64_t end);
/* Has L2 and DRAM count in the present cycles. */
void clock_tell_memory(struct chip *chip);
/* Both are from the start of the run, up to a cycle no earlier than the clock's last change. */
uint64_t clock_slowed_by(const struct chip *chip, uint64_t cycle);
double clock_microseconds(const struct chip *chip, uint64_t cycle);

/* memory_exchange.c: after the SMs have run up to `until` */

/* L2 serves their requests. At a window's end their plain stores are published too. */
bool memory_exchange(struct chip *chip, uint64_t until, bool ends_window);
bool memory_apply_effects(struct chip *chip, uint64_t until);

/* hang.c: runs that do not end. Both return false with the reason. */

/* For when nothing more can happen. */
bool hang_report(const struct chip *chip);
/* Call it now and then. It returns true unless warps go round in circles, or for too long. */
bool hang_look(struct chip *chip);

/* streams.c: which commands may run */

bool streams_enqueue(struct chip *chip, const struct command *command);
/* Whether the host must wait before it submits another. */
bool streams_hold_host(const struct chip *chip);
/* The earliest end of a command that is known, or NEVER. */
uint64_t streams_next_end(const struct chip *chip);
/* Finishes that command, and begins those that waited for it. */
bool streams_complete_next(struct chip *chip);
void streams_free(struct chip *chip);

/* transfers.c: copies and fills */

/* Starts one as soon as its engine is free, and returns when it will end. */
uint64_t transfer_begin(struct chip *chip, struct queued_command *queued);
void transfer_finish(struct chip *chip, const struct queued_command *queued, uint64_t end);

/* dispatcher.c: which SM gets each block, and when */

void dispatcher_init(struct dispatcher *dispatcher, const struct config *config);
void dispatcher_free(struct dispatcher *dispatcher);
/* The kernel whose blocks are likely to go next, or NULL. */
struct launch *dispatcher_launch(const struct chip *chip);
/* Sends off the blocks that start before `until`. */
bool dispatcher_run(struct chip *chip, uint64_t until);
/* Takes note of the blocks that an SM has finished. */
void dispatcher_collect(struct chip *chip, struct sm *sm);
uint64_t dispatcher_next_event(const struct chip *chip);
/* Whether a kernel or a free place is on its way. A policy that is only asked again is neither. */
bool dispatcher_expects_change(const struct chip *chip);
/* When nothing more can happen: false, with the reason, if that is the block policy's doing. */
bool dispatcher_check(const struct chip *chip);

#endif
