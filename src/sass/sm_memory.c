#include "sass/cluster.h"

static void publish(const struct site_state *state, uint32_t part, uint32_t parts) {
  store_log_publish(&((const struct sm_memory *)state)->log, part, parts);
}

static void forget_stores(struct site_state *state) {
  store_log_clear(&((struct sm_memory *)state)->log);
}

static void free_warp(struct warp *warp) {
  if (warp) free(warp->local);
  free(warp);
}

/* Most warps are executed long before they end in the model. The SMs of a thread share their
 * storage, so that the next warp finds it in the host's cache. */
struct warp_pool {
  struct site_state state;
  struct warp *unused;
};

static void destroy_pool(struct site_state *state) {
  struct warp_pool *pool = (struct warp_pool *)state;
  for (struct warp *warp; (warp = pool->unused); free_warp(warp)) pool->unused = warp->next_unused;
  free(pool);
}

static struct warp_pool *pool_of(const struct sm_memory *memory) {
  struct site_state **common = memory->site->common;
  if (!*common) {
    struct warp_pool *pool = allocate_aligned(1, sizeof *pool);
    pool->state.destroy = destroy_pool;
    *common = &pool->state;
  }
  return (struct warp_pool *)*common;
}

static void free_batches(struct machine *machine) {
  for (uint32_t i = 0; i < machine->batches_capacity; i++) {
    free(machine->batches[i].given.steps.words.items);
    free(machine->batches[i].given.effects.items);
    free(machine->batches[i].next.steps.words.items);
    free(machine->batches[i].next.effects.items);
  }
  free(machine->batches);
}

static void destroy(struct site_state *state) {
  struct sm_memory *memory = (struct sm_memory *)state;
  for (struct machine *machine; (machine = memory->unused_machines); free(machine)) {
    memory->unused_machines = machine->next;
    free(machine->shared);
    free_batches(machine);
  }
  store_log_free(&memory->log);
  deferrals_free(&memory->deferrals);
  free(memory);
}

struct sm_memory *sm_memory_of(struct site *site, bool is_timed) {
  if (!site->state) {
    struct sm_memory *memory = allocate_aligned(1, sizeof *memory);
    *memory =
        (struct sm_memory){{publish, forget_stores, destroy}, .site = site, .is_timed = is_timed};
    site->state = &memory->state;
  }
  return (struct sm_memory *)site->state;
}

static void make_room(uint8_t **bytes, size_t *capacity, size_t needed) {
  if (*bytes && *capacity >= needed) return;
  free(*bytes);
  *bytes = allocate(needed, 1);
  *capacity = needed;
}

struct machine *machine_start(struct execution *execution, struct sm_memory *memory,
                              const struct block_place *place) {
  uint64_t index = place->index;
  struct machine *machine = memory->unused_machines;
  if (machine)
    memory->unused_machines = machine->next;
  else
    machine = allocate(1, sizeof *machine);
  make_room(&machine->shared, &machine->shared_capacity,
            round_up(execution->shared_end + 1, LINE_BYTES));
  if (machine->batches_capacity < execution->warp_count) {
    free_batches(machine);
    machine->batches = allocate(execution->warp_count, sizeof *machine->batches);
    machine->batches_capacity = execution->warp_count;
  }
  struct machine **list = &execution->running[memory->site->sm];
  *machine = (struct machine){.execution = execution,
                              .memory = memory,
                              .index = index,
                              .shared = machine->shared,
                              .shared_capacity = machine->shared_capacity,
                              .live_warps = (uint32_t)low_bits(execution->warp_count),
                              .early_warps = (uint32_t)low_bits(execution->warp_count),
                              .batches = machine->batches,
                              .batches_capacity = machine->batches_capacity,
                              .next = *list,
                              .previous = list};
  if (*list) (*list)->previous = &machine->next;
  *list = machine;
  cluster_join(machine, *place);
  const uint32_t *grid = execution->kernel->grid;
  for (unsigned axis = 0; axis < 3; index /= grid[axis++])
    machine->block_index[axis] = (uint32_t)(index % grid[axis]);
  return machine;
}

void machine_end(struct machine *machine) {
  FOR_EACH_BIT (index, machine->started_warps)
    if (machine->warps[index]) warp_release(machine->warps[index]);
  if (machine->cluster) cluster_leave(machine);
  *machine->previous = machine->next;
  if (machine->next) machine->next->previous = machine->previous;
  machine->next = machine->memory->unused_machines;
  machine->memory->unused_machines = machine;
}

static struct warp *unused_warp(struct warp_pool *pool, size_t rows) {
  struct warp *warp = pool->unused;
  if (warp) pool->unused = warp->next_unused;
  if (warp && warp->row_capacity >= rows) return warp;
  free_warp(warp);
  warp = allocate_aligned(1, sizeof *warp + rows * sizeof(union row));
  warp->row_capacity = rows;
  return warp;
}

struct warp *warp_take(struct machine *machine, uint32_t index) {
  const struct execution *execution = machine->execution;
  const struct kernel_code *program = execution->program;
  struct warp *warp = unused_warp(pool_of(machine->memory), program->row_count);
  memset(warp, 0, offsetof(struct warp, local));
  memset(&warp->rows[FIRST_REGISTER_ROW], 0,
         (program->row_count - FIRST_REGISTER_ROW) * sizeof(union row));
  if (program->local_bytes) {
    make_room(&warp->local, &warp->local_capacity, (size_t)LANES * program->local_bytes);
    memset(warp->local, 0, (size_t)LANES * program->local_bytes);
  }
  warp->predicates[TRUE_PREDICATE] = ALL_LANES;
  uint32_t threads = (uint32_t)dimensions_product(execution->kernel->block);
  warp->live = warp->active = (uint32_t)low_bits(min_u32(threads - index * LANES, LANES));
  warp->index = index;
  warp->machine = machine;
  warp->memory = machine->memory;
  warp->thread_index = &execution->thread_indices[3 * index];
  machine->started_warps |= 1U << index;
  return machine->warps[index] = warp;
}

void warp_release(struct warp *warp) {
  warp->machine->warps[warp->index] = NULL;
  struct warp_pool *pool = pool_of(warp->memory);
  warp->next_unused = pool->unused;
  pool->unused = warp;
}
