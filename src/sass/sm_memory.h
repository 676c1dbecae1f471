/* What the executor keeps for one SM: its view of global memory, and the storage that its blocks
 * and warps use in turn. A run without timing has one for all its blocks, and goes straight to
 * memory. */
#ifndef SASS_SM_MEMORY_H
#define SASS_SM_MEMORY_H

#include "sass/deferred.h"
#include "trace/steps.h"

struct sm_memory {
  struct site_state state;
  struct site *site;
  bool is_timed;
  struct store_log log;
  struct deferrals deferrals;
  struct machine *unused_machines;

  union row scratch[3];   /* modified operands */
  union row discarded[4]; /* the results of deferred accesses that have none */
  /* Where an access that the GPU lets stray from its buffer reads, and writes. */
  _Alignas(LINE_BYTES) uint8_t zeros[LINE_BYTES], sink[LINE_BYTES];
};

/* The site's, which is made if need be. */
struct sm_memory *sm_memory_of(struct site *site, bool is_timed);

struct execution;
struct block_place;

/* As on the GPU, shared memory starts with what was left there. Registers start at 0. */
struct machine *machine_start(struct execution *execution, struct sm_memory *memory,
                              const struct block_place *place);
void machine_end(struct machine *machine);
struct warp *warp_take(struct machine *machine, uint32_t index);
void warp_release(struct warp *warp);

#endif
