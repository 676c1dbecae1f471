/* L2 writes back, and allocates on a write without reading DRAM: a sector that was only partly
 * written is completed when it is read or evicted.
 *
 * A request books every unit on its way at the time it arrives, and waits for the slowest. Fixed
 * latencies come on top. So a reply's time is known at once, and no unit needs events of its own.
 * Only a DRAM scheduler can put a reply off: see controller.h. */
#include "memory/l2.h"

#include "memory/l2_hooks.h"

void l2_set_clock(struct l2 *l2, const struct config *config) {
  double clock_ratio = config->l2.clock ? (double)config->gpu.clock / config->l2.clock : 1;
  l2->config = config;
  l2->input_ticks =
      config->l2.input_width > 0 ? ticks(clock_ratio * SECTOR_BYTES / config->l2.input_width) : 0;
  l2->tag_ticks = ticks(clock_ratio);
  l2->sector_ticks = ticks(clock_ratio * SECTOR_BYTES / config->l2.slice_width);
  l2->link_ticks = ticks(clock_ratio * SECTOR_BYTES / config->l2.link_width);
  l2->atomic_ticks = ticks(config->l2.atomic_interval);
  l2->update_ticks = ticks(config->l2.update_latency);
  for (uint32_t i = 0; i < config->l2.slices; i++) {
    dram_set_clock(&l2->slices[i].channel, config, i);
    if (l2->hooks && l2->hooks->slices[i].controller)
      controller_set_clock(l2->hooks->slices[i].controller, config);
  }
}

void l2_init(struct l2 *l2, const struct config *config) {
  *l2 = (struct l2){.slices = allocate_aligned(config->l2.slices, sizeof *l2->slices)};
  l2_set_clock(l2, config);
  for (uint32_t i = 0; i < config->l2.slices; i++)
    cache_init(&l2->slices[i].cache, config->l2.size / config->l2.slices, config->l2.ways,
               config->l2.index);
  if (l2_has_policies(config)) l2_hooks_attach(l2);
}

void l2_free(struct l2 *l2) {
  l2_hooks_free(l2);
  for (uint32_t i = 0; i < l2->config->l2.slices; i++) {
    cache_free(&l2->slices[i].cache);
    free(l2->slices[i].partial_lines.items);
  }
  free(l2->slices);
}

static uint64_t access_dram(const struct l2 *l2, struct slice *slice, struct request *request,
                            uint64_t line, uint8_t sectors, bool is_write) {
  unsigned count = count_bits(sectors);
  *(is_write ? &request->dram_writes : &request->dram_reads) += (uint8_t)count;
  if (l2->hooks && l2_hooks_take_transfer(l2, slice, request, line, sectors, is_write))
    return request->cycle;
  uint64_t start =
      dram_transfer(&slice->channel, l2->config, request->cycle, line, count, is_write);
  return is_write ? start : start + l2->config->dram.latency - l2->config->l2.latency;
}

/* The request that causes a write-back waits for DRAM to take it, though not for it to be done. */
static void write_back(const struct l2 *l2, struct slice *slice, struct request *request,
                       struct cache_line *line) {
  uint8_t dirty = sectors_touched(line->written);
  if (dirty & ~line->valid)
    access_dram(l2, slice, request, line->number, dirty & ~line->valid, false);
  slice->write_taken = access_dram(l2, slice, request, line->number, dirty, true);
  line->valid |= dirty;
  line->written = 0;
}

static struct cache_line *claim_line(const struct l2 *l2, struct slice *slice,
                                     struct request *request) {
  struct cache_line *line = cache_find(&slice->cache, request->line);
  if (line) return line;
  struct cache_line victim;
  line = cache_insert(&slice->cache, request->line, &victim);
  /* A copy is cheaper to fetch again than a line at its home, so it is given up sooner. */
  if (slice != &l2->slices[request->slice] && request->kind == REQUEST_READ)
    cache_age_newest(&slice->cache, line, l2->config->l2.copy_age);
  if (victim.written) write_back(l2, slice, request, &victim);
  return line;
}

static bool is_partial(const struct cache_line *line) {
  return sectors_touched(line->written) & ~line->valid;
}

/* A slice has room for the byte masks of only so many lines. The oldest makes way for a new one. */
static void note_partial(const struct l2 *l2, struct slice *slice, struct request *request) {
  LIST_DROP_SERVED(slice->partial_lines, slice->partial_head);
  LIST_APPEND(slice->partial_lines, request->line);
  if (slice->partial_lines.count - slice->partial_head <= l2->config->l2.partial_lines) return;
  struct cache_line *oldest =
      cache_peek(&slice->cache, slice->partial_lines.items[slice->partial_head++]);
  if (oldest && is_partial(oldest)) write_back(l2, slice, request, oldest);
}

static uint64_t book_data(const struct l2 *l2, struct slice *slice, struct request *request,
                          uint8_t sectors) {
  uint64_t cost = max_u64(l2->tag_ticks, count_bits(sectors) * l2->sector_ticks);
  request->slice_ticks = (uint32_t)cost;
  return port_book(&slice->data, request->cycle, cost);
}

/* `from` is the slice that sends the data. A header takes as long as a sector. */
static uint64_t book_link(const struct l2 *l2, struct slice *from, struct request *request,
                          uint8_t sectors, unsigned headers) {
  uint64_t cost = (count_bits(sectors) + headers) * l2->link_ticks;
  request->link_sectors += (uint8_t)count_bits(sectors);
  return port_book(&from->link, request->cycle, cost);
}

/* A read over the link has its own way into the home slice, but takes turns with updates of its
 * line. */
static uint64_t book_home(const struct l2 *l2, struct slice *home, const struct request *request) {
  if (request->line != home->last_updated_line) return request->cycle;
  return port_book(&home->data, request->cycle, l2->tag_ticks);
}

/* Returns when `slice` has the sectors. Its misses go to the home slice, and that one's to DRAM. */
static uint64_t read_sectors(const struct l2 *l2, struct slice *slice, struct request *request,
                             uint8_t sectors) {
  const struct config *config = l2->config;
  uint64_t ready = request->cycle;
  struct cache_line *line = claim_line(l2, slice, request);
  line->is_copied |= slice != l2_near_slice(l2, request) && request->kind == REQUEST_READ;
  if (line->filled <= request->cycle) line->awaited = 0;
  if (line->awaited & sectors) ready = max_u64(ready, line->filled);

  uint8_t hits = (uint8_t)count_bits(sectors & line->valid);
  uint8_t missing = sectors_fetched(sectors & ~line->valid, config->dram.fetch_size) & ~line->valid;
  if (missing) {
    struct slice *home = &l2->slices[request->slice];
    uint64_t filled;
    if (slice == home) {
      filled = access_dram(l2, slice, request, request->line, missing, false);
    } else {
      uint64_t link_turn = book_link(l2, home, request, missing, 0);
      uint64_t turn = max_u64(link_turn, book_home(l2, home, request));
      /* Data from DRAM finds only so much of the link's backlog still ahead of it. */
      uint64_t queued = link_turn - request->cycle;
      if (config->l2.link_queue) queued = min_u64(queued, config->l2.link_queue);
      filled = max_u64(turn, read_sectors(l2, home, request, missing) + queued) +
               config->l2.link_latency;
    }
    line->valid |= missing;
    line->awaited |= missing;
    line->filled = max_u64(line->filled, filled);
    ready = max_u64(ready, filled);
  }
  request->hits = hits;
  return ready;
}

static uint64_t serve_read(const struct l2 *l2, struct slice *near, struct request *request) {
  uint64_t turn = book_data(l2, near, request, request->sectors);
  uint64_t further_sectors = count_bits(request->sectors) - 1;
  return max_u64(turn, read_sectors(l2, near, request, request->sectors)) +
         further_sectors * l2->config->l2.sector_latency;
}

/* Changing part of a sector is a read, an update and a write. The slice overlaps those, unless a
 * store's or a float add's sector is the one that it changed last. */
static uint64_t book_update(const struct l2 *l2, struct slice *home, struct request *request) {
  uint64_t cost = count_bits(request->sectors) * l2->atomic_ticks;
  if (request->kind == REQUEST_WRITE)
    cost = max_u64(l2->atomic_ticks, count_bits(request->sectors) * l2->sector_ticks);
  if ((request->is_float || request->kind == REQUEST_WRITE) &&
      request->line == home->last_updated_line && (request->words & home->last_updated_words))
    cost = max_u64(cost, l2->update_ticks);
  home->last_updated_line = request->line;
  home->last_updated_words = request->words;
  request->slice_ticks = (uint32_t)cost;
  return port_book(&home->data, request->cycle, cost);
}

/* The other half's copy goes out of date, unless the store came through it. Telling it so takes a
 * turn of the home slice, and does so again for as long as a copy is on its way there. */
static void recall_copy(const struct l2 *l2, struct slice *home, struct cache_line *line,
                        const struct request *request) {
  struct cache_line *copy = cache_peek(&l2->slices[request->slice ^ 1].cache, request->line);
  uint8_t held = !copy ? 0 : copy->valid | (copy->filled > request->cycle ? copy->awaited : 0);
  line->is_copied = held;
  if (!(held & request->sectors)) return;
  copy->valid &= (uint8_t)~request->sectors;
  port_book(&home->data, request->cycle, l2->tag_ticks);
}

/* Stores and atomics change the line at its home. */
static uint64_t modify(const struct l2 *l2, struct slice *near, struct request *request) {
  struct slice *home = &l2->slices[request->slice];
  uint64_t done;
  if (request->kind == REQUEST_WRITE) {
    done = sectors_covered(request->words) == request->sectors
               ? book_data(l2, home, request, request->sectors)
               : book_update(l2, home, request);
  } else {
    done = read_sectors(l2, home, request, request->sectors);
    done = max_u64(done, book_update(l2, home, request));
  }
  struct cache_line *line = claim_line(l2, home, request);
  bool updates_copy = near != home && request->kind == REQUEST_WRITE;
  /* A store over the link sends its address, and tells the home of a copy that is new. */
  unsigned headers = updates_copy ? 1 + (line->is_copied ? 0 : l2->config->l2.copy_headers) : 0;
  if (line->is_copied && !updates_copy) recall_copy(l2, home, line, request);
  line->is_copied |= updates_copy;
  bool was_partial = is_partial(line);
  line->written |= request->words;
  line->valid |= sectors_covered(line->written);
  if (home->cache.hooks && line == &home->cache.hooks->outside) write_back(l2, home, request, line);
  if (l2->config->l2.partial_lines && !was_partial && is_partial(line))
    note_partial(l2, home, request);
  done = max_u64(done, port_book(&near->input, request->cycle,
                                 request_bytes(request) * l2->input_ticks / SECTOR_BYTES));
  if (near == home) return done;

  /* What passes through the near slice takes a line there, though an atomic leaves no data in it.
   */
  struct cache_line *copy = claim_line(l2, near, request);
  if (updates_copy) copy->valid |= sectors_covered(request->words);
  done = max_u64(done, book_link(l2, near, request, request->sectors, headers));
  /* The near slice itself acknowledges what needs no answer. */
  return request->kind == REQUEST_ATOMIC ? done + l2->config->l2.link_latency : done;
}

/* Without an L2, an atomic reads DRAM and writes it back. */
static uint64_t bypass(const struct l2 *l2, struct slice *home, struct request *request) {
  uint64_t done = 0;
  if (request->kind != REQUEST_WRITE)
    done = access_dram(l2, home, request, request->line, request->sectors, false);
  if (request->kind != REQUEST_READ)
    done = max_u64(done, access_dram(l2, home, request, request->line, request->sectors, true));
  if (request->kind >= REQUEST_ATOMIC) done = max_u64(done, book_update(l2, home, request));
  return done;
}

/* For the host, not the GPU: it fetches a request's sets this far ahead, and then its lines. */
enum { SETS_AHEAD = 16, LINES_AHEAD = 8 };

static size_t warm_sets(const struct l2 *l2, const struct request *request) {
  const struct cache *home = &l2->slices[request->slice].cache;
  size_t set = cache_set_of(home, request->line);
  cache_prefetch_set(home, set);
  cache_prefetch_set(&l2_near_slice(l2, request)->cache, set);
  return set;
}

static void warm_lines(const struct l2 *l2, const struct request *request, size_t set) {
  cache_prefetch_line(&l2->slices[request->slice].cache, set, request->line);
  cache_prefetch_line(&l2_near_slice(l2, request)->cache, set, request->line);
}

HOT void l2_serve(struct l2 *l2, struct request *const *requests, size_t count) {
  const struct config *config = l2->config;
  size_t sets[SETS_AHEAD] = {0}; /* of the requests from this one on, in a ring */
  for (size_t i = 0; config->l2.size && i < min_u64(count, SETS_AHEAD); i++)
    sets[i] = warm_sets(l2, requests[i]);
  for (size_t i = 0; i < count; i++) {
    struct request *request = requests[i];
    struct slice *near = l2_near_slice(l2, request);
    struct slice *home = &l2->slices[request->slice];
    cache_expect(&near->cache, request->line, sets[i % SETS_AHEAD]);
    cache_expect(&home->cache, request->line, sets[i % SETS_AHEAD]);
    if (config->l2.size && i + SETS_AHEAD < count)
      sets[i % SETS_AHEAD] = warm_sets(l2, requests[i + SETS_AHEAD]);
    if (config->l2.size && i + LINES_AHEAD < count)
      warm_lines(l2, requests[i + LINES_AHEAD], sets[(i + LINES_AHEAD) % SETS_AHEAD]);
    if (l2->hooks) l2_hooks_before(l2, request);
    near->write_taken = home->write_taken = 0;
    uint64_t done = config->l2.size == 0            ? bypass(l2, near, request)
                    : request->kind == REQUEST_READ ? serve_read(l2, near, request)
                                                    : modify(l2, near, request);
    if (l2->hooks) l2_hooks_after(l2, request);
    request->cycle = max_u64(done, max_u64(near->write_taken, home->write_taken)) +
                     config->l2.latency - config->l1.latency;
  }
}

void l2_read_ahead(struct l2 *l2, struct request *request) {
  serve_read(l2, l2_near_slice(l2, request), request);
}

void l2_empty(struct l2 *l2) {
  const struct config *config = l2->config;
  for (struct slice *slice = l2->slices; slice < l2->slices + config->l2.slices; slice++) {
    cache_reset(&slice->cache, config->l2.size / config->l2.slices);
    slice->partial_lines.count = slice->partial_head = 0;
  }
}

void l2_copy_in(struct l2 *l2, uint64_t address, uint64_t bytes) {
  uint64_t kept = min_u64(bytes, l2->config->l2.size);
  uint64_t first = address + (bytes - kept);
  uint64_t lines = kept ? divide_up(first % LINE_BYTES + kept, LINE_BYTES) : 0;
  for (uint64_t number = first / LINE_BYTES; lines--; number++) {
    struct place place = place_of_line(l2->config, number);
    struct cache *cache = &l2->slices[place.slice].cache;
    if (cache->hooks) l2_hooks_before_copy(l2, place.slice, number);
    struct cache_line *line = cache_find(cache, place.line);
    if (!line) line = cache_insert(cache, place.line, NULL);
    line->valid = ALL_SECTORS;
  }
}
