/* Sums what the copies of a program have counted. No sum depends on how the SMs were dealt to them.
 */
#include "sm/program.h"

static uint64_t waited_in_runs(const struct program *program, const struct op *op) {
  return op > program->ops ? op[-1].issues.in_runs * (op[-1].stall - 1U) : 0;
}

static void add_stalls(const struct program *program, const struct op *op, uint64_t *stalls) {
  const struct issue_tally *issues = &op->issues;
  for (unsigned stall = 0; stall < STALL_COUNT; stall++) stalls[stall] += op->result.stalls[stall];
  stalls[STALL_SELECTED] += issues->count;
  stalls[STALL_NOT_SELECTED] += issues->passed_over;
  stalls[STALL_DISPATCH] += issues->held;
  stalls[op->throttle] += issues->awake - issues->passed_over - issues->held;
  stalls[STALL_WAIT] += waited_in_runs(program, op);
}

uint64_t program_pipe_cycles(const struct program *program, unsigned pipe) {
  uint64_t cycles = 0;
  for (const struct op *op = program->ops; op < program->ops + program->op_count; op++) {
    uint64_t by_second = op->issues.by_second_gate;
    if (op->gates[0] == pipe) cycles += (op->issues.count - by_second) * op->interval;
    if (op->gates[1] == pipe) cycles += by_second * op->interval;
  }
  return cycles;
}

void program_add_counters(const struct program *program, struct counters *total) {
  counters_add(total, &program->counters);
  for (const struct op *op = program->ops; op < program->ops + program->op_count; op++) {
    const struct instruction *instruction = &program->kernel->instructions[op - program->ops];
    if ((unsigned)op->class < ARITHMETIC_CLASSES)
      total->operations[op->class] +=
          op->issues.lanes * max_u32(instruction->passes, 1) / max_u32(instruction->per_pass, 1);
    total->thread_instructions += op->issues.lanes;
    uint64_t executed = op->issues.count;
    total->warp_instructions += executed;
    if (op->class == OP_SHUFFLE) total->shuffles += executed;
    if (op->space == SPACE_LOCAL) total->l1.local_requests += executed;
    add_stalls(program, op, total->stalls);
  }
}

void program_switch_blame(struct program *program, struct op *op, uint32_t producer) {
  struct blame *latest = &op->blame;
  uint32_t link = latest->link;
  while (link && program->blames.list.items[link - 1].producer != producer)
    link = program->blames.list.items[link - 1].link;
  if (!link && latest->cycles == 0) {
    latest->producer = producer;
    return;
  }
  if (!link) {
    LIST_APPEND(program->blames.list, (struct blame){.producer = producer, .link = latest->link});
    link = latest->link = (uint32_t)program->blames.list.count;
  }
  struct blame *found = &program->blames.list.items[link - 1];
  struct blame moved = {latest->producer, found->link, latest->cycles};
  *latest = (struct blame){producer, latest->link, found->cycles};
  *found = moved;
}

void program_add_results(const struct program *program, struct instruction_result *totals,
                         struct blames *blames) {
  for (uint32_t i = 0; i < program->op_count; i++) {
    const struct op *op = &program->ops[i];
    add_stalls(program, op, totals[i].stalls);
    totals[i].sectors += op->result.sectors;
    totals[i].wavefronts += op->result.wavefronts;
    uint64_t in_runs = waited_in_runs(program, op);
    if (in_runs) LIST_APPEND(blames->list, (struct blame){i - 1, i, in_runs});
    for (const struct blame *blame = &op->blame; blame->cycles;
         blame = &program->blames.list.items[blame->link - 1]) {
      LIST_APPEND(blames->list, (struct blame){blame->producer, i, blame->cycles});
      if (!blame->link) break;
    }
  }
}

static uint64_t pair_of(const struct blame *blame) {
  return (uint64_t)blame->link << 32 | blame->producer;
}

static int compare_pairs(const void *a, const void *b) {
  return (pair_of(a) > pair_of(b)) - (pair_of(a) < pair_of(b));
}

void blames_settle(struct blames *blames, struct instruction_result *totals) {
  struct blame *items = blames->list.items;
  if (items) qsort(items, blames->list.count, sizeof *items, compare_pairs);
  uint64_t most = 0;
  for (size_t i = 0; items && i < blames->list.count; i++) {
    if (i > 0 && items[i].link != items[i - 1].link) most = 0;
    if (i > 0 && pair_of(&items[i]) == pair_of(&items[i - 1]))
      items[i].cycles += items[i - 1].cycles;
    if (items[i].cycles > most) totals[items[i].link].producer = items[i].producer;
    most = max_u64(most, items[i].cycles);
  }
  free(items);
}
