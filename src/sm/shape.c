#include "sm/shape.h"

enum { REMEMBERED_SHAPES = 512, REMEMBERED_LINES = 8 };

/* Most accesses repeat an earlier one's pattern at another address, and have the same shape. */
struct remembered_shape {
  uint64_t key;
  uint8_t lines, passes, fewest_passes, same_word_passes;
  struct {
    int32_t line; /* from the base's */
    uint32_t words;
  } accesses[REMEMBERED_LINES];
};

/* Sets *key to a hash of all that the shape depends on; the entry is a hit if it has that key. */
static struct remembered_shape *recall(struct program *program, const struct step *step,
                                       uint64_t *key) {
  if (!program->shapes) program->shapes = allocate(REMEMBERED_SHAPES, sizeof *program->shapes);
  uint64_t place = (step->index * UINT64_C(4) + step->space) * LINE_BYTES + step->base % LINE_BYTES;
  *key = scramble(scramble(scramble(place) + step_pattern(step)) + step->mask) | 1;
  return &program->shapes[hash_to_range(*key, REMEMBERED_SHAPES)];
}

/* The tag stage looks up one line in each of its banks at a time. */
static unsigned tag_passes(const struct line_access *lines, unsigned count, unsigned banks) {
  if (count <= 1 || banks == 1) return count;
  uint16_t in_bank[MAX_TAG_BANKS] = {0};
  unsigned most = 0;
  unsigned shift = lowest_bit(banks);
  for (unsigned i = 0; i < count; i++) {
    uint64_t folded = lines[i].line;
    folded ^= folded >> shift;
    folded ^= folded >> 2 * shift;
    folded ^= folded >> 4 * shift;
    most = max_u32(most, ++in_bank[folded & (banks - 1)]);
  }
  return most;
}

static struct shape with_banks(const struct line_access *lines, unsigned count) {
  return (struct shape){count, bank_passes(lines, count)};
}

/* As in shared memory, a wide access passes the banks in groups of lanes, which add up. */
static struct shape work_out(const struct op *op, const struct step *step,
                             struct line_access *lines) {
  unsigned count = coalesce_lines(step, op->width, is_atomic_class(op->class), lines);
  if (op->width <= WORD_BYTES || dense_bytes(step, op->width, is_atomic_class(op->class)))
    return with_banks(lines, count);
  return (struct shape){
      count, shared_passes(LINE_WORDS, step, op->width, op->class == OP_LOAD, false).needed};
}

static struct shape coalesce_sectors(struct program *program, const struct op *op,
                                     const struct step *step, struct line_access *lines) {
  if (step->form == FORM_LIST || dense_bytes(step, op->width, is_atomic_class(op->class)))
    return work_out(op, step, lines);
  uint64_t key;
  struct remembered_shape *known = recall(program, step, &key);
  uint64_t base_line = step->base / LINE_BYTES;
  if (known->key == key) {
    for (unsigned i = 0; i < known->lines; i++)
      lines[i] =
          (struct line_access){base_line + (uint64_t)known->accesses[i].line,
                               known->accesses[i].words, sectors_touched(known->accesses[i].words)};
    return (struct shape){known->lines, known->passes};
  }
  struct shape shape = work_out(op, step, lines);
  if (shape.lines <= REMEMBERED_LINES) {
    *known = (struct remembered_shape){
        .key = key, .lines = (uint8_t)shape.lines, .passes = (uint8_t)shape.passes};
    for (unsigned i = 0; i < shape.lines; i++) {
      known->accesses[i].line = (int32_t)(lines[i].line - base_line);
      known->accesses[i].words = lines[i].words;
    }
  }
  return shape;
}

static unsigned count_sectors(const struct line_access *lines, unsigned count) {
  unsigned sectors = 0;
  for (unsigned i = 0; i < count; i++) sectors += count_bits(lines[i].sectors);
  return sectors;
}

/* The what-if of perfect coalescing: the same bytes side by side, if that is fewer lines or
 * sectors. */
static struct shape pack(struct shape shape, uint64_t bytes, struct line_access *lines) {
  if (shape.lines <= divide_up(bytes, LINE_BYTES) + 1 &&
      count_sectors(lines, shape.lines) <= divide_up(bytes, SECTOR_BYTES) + 1)
    return shape;
  uint64_t first =
      lines[0].line * LINE_BYTES + lowest_bit(lines[0].sectors) * (uint64_t)SECTOR_BYTES;
  return with_banks(lines, coalesce_range(first, bytes, lines));
}

static void count_access(struct counters *counters, const struct op *op, enum space space,
                         unsigned sectors, uint64_t bytes) {
  if (space == SPACE_LOCAL) {
    *(op->class == OP_LOAD ? &counters->l1.local_load_sectors
                           : &counters->l1.local_store_sectors) += sectors;
  } else if (op->class == OP_LOAD || op->class == OP_ASYNC_COPY) {
    counters->l1.load_requests++;
    counters->l1.load_sectors += sectors;
    counters->l1.load_bytes += bytes;
  } else if (op->class == OP_STORE) {
    counters->l1.store_requests++;
    counters->l1.store_sectors += sectors;
    counters->l1.store_bytes += bytes;
  } else {
    counters->l1.atomic_requests++;
    counters->l1.atomic_sectors += sectors;
  }
}

static void count_transactions(struct counters *counters, const struct line_access *lines,
                               unsigned count) {
  for (unsigned i = 0; i < count; i++) {
    unsigned sectors = count_bits(lines[i].sectors);
    ++*(sectors == 1   ? &counters->transactions.bytes_32
        : sectors == 2 ? &counters->transactions.bytes_64
                       : &counters->transactions.bytes_128);
  }
}

/* An access takes the slowest of the tag stage, the data banks and the way to the registers. */
HOT struct shape shape_of_lines(struct program *program, struct op *op, const struct step *step,
                                uint64_t local_base, struct line_access *lines) {
  const struct config *config = program->config;
  uint64_t bytes = (uint64_t)count_bits(step->mask) * op->width;
  struct shape shape;
  if (step->space == SPACE_LOCAL)
    shape =
        with_banks(lines, coalesce_local(step, op->width, local_base, config->sm.warp_size, lines));
  else if (config->lsu.coalescing == COALESCE_SECTORS || is_atomic_class(op->class))
    shape = coalesce_sectors(program, op, step, lines);
  else
    shape = with_banks(lines, coalesce_half_warps(config->lsu.coalescing, step, op->width, lines));
  if (config->ideal.coalesced && step->space == SPACE_GLOBAL && !is_atomic_class(op->class))
    shape = pack(shape, bytes, lines);

  unsigned sectors = count_sectors(lines, shape.lines);
  op->result.sectors += sectors;
  count_access(&program->counters, op, step->space, sectors, bytes);
  if (config->lsu.coalescing != COALESCE_SECTORS)
    count_transactions(&program->counters, lines, shape.lines);

  unsigned data_passes = max_u32(shape.passes, (uint32_t)divide_up(bytes, config->l1.width));
  /* The data of a copy that goes round L1 passes the banks only once, when it comes back. */
  if (op->class == OP_ASYNC_COPY && op->skips_l1) data_passes = 1;
  shape.passes = max_u32(data_passes, tag_passes(lines, shape.lines, config->l1.tag_banks));
  return shape;
}

static struct shared_passes count_passes(const struct config *config, const struct op *op,
                                         struct step step, bool takes_turns) {
  uint32_t rows = op->matrices ? 8U * op->matrices : MAX_LANES;
  step.mask &= low_bits(rows);
  return shared_passes(config->shared.banks, &step, op->width,
                       op->class == OP_LOAD && !op->matrices, takes_turns);
}

unsigned shape_of_shared(struct program *program, struct op *op, const struct step *step) {
  uint64_t key;
  struct remembered_shape *known = recall(program, step, &key);
  if (known->key != key || step->form == FORM_LIST) {
    bool takes_turns = is_atomic_class(op->class) && !op->merges_lanes;
    struct shared_passes passes = count_passes(program->config, op, *step, takes_turns);
    if (op->tries_once) passes.needed = passes.fewest *= 2; /* a read, and then a write */
    known->key = key;
    known->passes =
        (uint8_t)(program->config->ideal.no_bank_conflicts ? passes.fewest : passes.needed);
    known->fewest_passes = (uint8_t)passes.fewest;
    unsigned as_if_merged = takes_turns && known->passes > passes.fewest
                                ? count_passes(program->config, op, *step, false).needed
                                : known->passes;
    known->same_word_passes = (uint8_t)(known->passes - as_if_merged);
  }
  program->counters.shared.requests++;
  program->counters.shared.wavefronts += known->passes;
  program->counters.shared.conflicts += known->passes - known->fewest_passes;
  program->counters.shared.same_word += known->same_word_passes;
  op->result.wavefronts += known->passes;
  return max_u32(known->passes, 1);
}
