#include "sm/program.h"

#include "base/line.h"
#include "sm/fetch.h"

#include <math.h>

struct program *program_create(const struct config *config, const struct kernel *kernel,
                               uint32_t kernel_index) {
  struct program *program = allocate_aligned(1, sizeof *program);
  program->config = config;
  program->kernel = kernel;
  program->kernel_index = kernel_index;
  program->uses_control_bits = config->sm.control_bits && kernel->has_control_bits;
  if (program->uses_control_bits) program->signal_count = DEPENDENCE_COUNTERS;
  return program;
}

void program_destroy(struct program *program) {
  if (!program) return;
  free(program->ops);
  free(program->shapes);
  free(program->signals.items);
  free(program->traffic.atomic_ticks);
  free(program->blames.list.items);
  free(program);
}

static uint8_t list_counters(struct program *program, unsigned mask) {
  mask &= (unsigned)low_bits(DEPENDENCE_COUNTERS);
  FOR_EACH_BIT (counter, mask) LIST_APPEND(program->signals, (uint16_t)counter);
  return (uint8_t)count_bits(mask);
}

static void decode_control_bits(struct program *program, const struct instruction *instruction,
                                struct op *op) {
  const struct control_bits *control = &instruction->control;
  unsigned waits = control->wait_mask;
  if (op->class == OP_WAIT_COUNT && op->wait_limit == 0)
    waits |= (unsigned)bit(instruction->wait_counter);
  op->stall = (uint8_t)max_u32(control->stall, control->yield ? 2 : 1);
  op->reuse = control->reuse;
  op->wait_count = list_counters(program, waits);
  op->write_count = list_counters(program, 1U << control->write_counter);
  op->read_count = list_counters(program, 1U << control->read_counter);
}

enum register_use { BEING_WRITTEN, BEING_READ };

static uint8_t list_registers(struct program *program, const struct register_range *ranges,
                              size_t range_count, enum register_use use) {
  size_t before = program->signals.count;
  for (const struct register_range *range = ranges; range < ranges + range_count; range++) {
    uint32_t end = min_u32(range->first + range->count, REGISTER_COUNT);
    for (uint32_t number = range->first; number < end; number++) {
      uint16_t *signal = &program->signal_of[2 * number + use];
      if (!*signal) *signal = (uint16_t)++program->signal_count;
      LIST_APPEND(program->signals, (uint16_t)(*signal - 1));
    }
  }
  return (uint8_t)(program->signals.count - before);
}

/* Arithmetic reads its sources at once; only what waits in the memory queue holds on to them. */
static void decode_registers(struct program *program, const struct instruction *instruction,
                             struct op *op) {
  const struct register_range *results = instruction->destinations;
  op->stall = 1;
  op->wait_count = list_registers(program, instruction->sources, MAX_SOURCES, BEING_WRITTEN);
  op->wait_count += list_registers(program, results, MAX_DESTINATIONS, BEING_WRITTEN);
  op->wait_count += list_registers(program, results, MAX_DESTINATIONS, BEING_READ);
  op->write_count = list_registers(program, results, MAX_DESTINATIONS, BEING_WRITTEN);
  if (class_has(op->class, TAKES_QUEUE))
    op->read_count = list_registers(program, instruction->sources, OPERAND_SLOTS, BEING_READ);
}

static bool is_vector_register(const struct register_range *range) {
  return range->count > 0 && range->first < FIRST_UNIFORM_REGISTER;
}

/* One read serves every slot that names a register. */
static bool is_named_earlier(const struct instruction *instruction, unsigned slot) {
  for (unsigned earlier = 0; earlier < slot; earlier++)
    if (instruction->sources[earlier].count &&
        instruction->sources[earlier].first == instruction->sources[slot].first)
      return true;
  return false;
}

/* Without the reuse bits, the banks would show conflicts that the hardware avoids. */
static void decode_banks(const struct program *program, const struct instruction *instruction,
                         struct op *op) {
  uint32_t window = program->config->sm.register_read_window;
  if (!window || !program->uses_control_bits) return;
  for (unsigned slot = 0; slot < OPERAND_SLOTS; slot++) {
    const struct register_range *range = &instruction->sources[slot];
    if (!is_vector_register(range) || is_named_earlier(instruction, slot)) continue;
    struct banked_operand *operand = &op->operands[slot];
    operand->number = (uint8_t)range->first;
    operand->reuse_entry = (uint8_t)(slot * REGISTER_BANKS + range->first % REGISTER_BANKS);
    for (unsigned i = 0; i < range->count; i++)
      operand->reads[(range->first + i) % REGISTER_BANKS]++;
    for (unsigned bank = 0; bank < REGISTER_BANKS; bank++)
      op->bank_reads[bank] += operand->reads[bank];
    op->read_window = max_u32(window, max_u32(op->bank_reads[0], op->bank_reads[1]));
  }
  if (op->class == OP_TENSOR) op->read_window = max_u32(op->read_window, op->interval);
}

static void decode_arithmetic(const struct program *program, const struct instruction *instruction,
                              struct op *op) {
  const struct config *config = program->config;
  const struct op_timing *timing = &config->ops[op->class == OP_CONVERGE ? OP_BRANCH : op->class];
  if (instruction->converts_wide && config->sm.converts_in_fp64) timing = &config->ops[OP_FP64];
  double lanes = timing->lanes * max_u32(instruction->per_pass, 1);
  if (instruction->has_narrow_sums) lanes *= config->sm.narrow_mma_speedup;
  uint32_t pass_cycles = (uint32_t)ceil(config->sm.warp_size / lanes);
  op->gates[0] = (uint8_t)highest_bit(timing->pipes);
  op->gates[1] = (uint8_t)lowest_bit(timing->pipes);
  op->interval = pass_cycles * max_u32(instruction->passes, 1);
  op->latency = instruction->is_indirect ? max_u32(config->sm.indirect_latency, timing->latency)
                                         : timing->latency;
  if (instruction->multiplies_doubles && config->sm.double_mma_interval) {
    uint32_t steps =
        max_u32(instruction->sources[1].count / 2U, 1); /* B has two registers for each */
    op->interval = steps * config->sm.double_mma_interval;
    op->latency += op->interval - config->sm.double_mma_interval;
  }
  if (op->class == OP_IMUL && instruction->passes > 1)
    op->issue_interval = max_u32(op->issue_interval, config->sm.wide_issue_interval);

  op->backlog = timing->queue * pass_cycles;
  op->throttle = timing->queue ? STALL_MIO_THROTTLE : STALL_MATH_PIPE_THROTTLE;
  op->result_wait = timing->queue ? STALL_SHORT_SCOREBOARD : STALL_WAIT;
  decode_banks(program, instruction, op);
}

static uint32_t queued_latency(const struct config *config, const struct instruction *instruction) {
  switch (instruction->class) {
  case OP_SHUFFLE: return config->lsu.shuffle_latency;
  case OP_SPECIAL:
    return instruction->differs_by_lane
               ? config->lsu.shuffle_latency
               : config->control.latency +
                     (instruction->passes - 1U) * config->control.replay_cycles;
  case OP_BARRIER: return config->sm.barrier_latency;
  case OP_FENCE:
  case OP_STORE:
  case OP_REDUCTION: return 1;
  default: break;
  }
  if (instruction->uses_texture_unit)
    return config->l1.latency + config->texture.latency +
           (instruction->finds_texels ? config->texture.filter_latency : 0);
  return instruction->space == SPACE_SHARED     ? config->shared.latency
         : instruction->space == SPACE_CONSTANT ? config->constant.latency
                                                : config->l1.latency;
}

/* The queue reads one register of each instruction after another: the address, then the data. */
static void decode_queued(const struct program *program, const struct instruction *instruction,
                          struct op *op) {
  bool is_access = class_has(op->class, HAS_ADDRESSES);
  bool is_far = is_access && op->space != SPACE_SHARED && op->space != SPACE_CONSTANT;
  uint32_t registers = 0;
  if (program->kernel->is_machine_code) {
    for (unsigned slot = 0; slot < OPERAND_SLOTS; slot++)
      if (is_vector_register(&instruction->sources[slot]))
        registers += instruction->sources[slot].count;
  } else if (is_access) {
    registers = op->space == SPACE_GLOBAL ? 2 : 1;
    if (op->class != OP_LOAD) registers += (uint32_t)divide_up(op->width, WORD_BYTES);
  }
  bool is_control = op->class == OP_BARRIER ||
                    (op->class == OP_SPECIAL && !instruction->differs_by_lane) ||
                    (op->class == OP_LOAD && op->space == SPACE_CONSTANT);
  op->gates[0] = op->gates[1] = is_control ? GATE_CONTROL_QUEUE
                                : is_far   ? GATE_GLOBAL_QUEUE
                                           : GATE_SHARED_QUEUE;
  op->latency = queued_latency(program->config, instruction);
  op->result_wait = STALL_SHORT_SCOREBOARD;
  op->interval = program->config->lsu.operand_cycles * max_u32(registers, 1);
  op->throttle = is_far ? STALL_LG_THROTTLE : STALL_MIO_THROTTLE;
  op->is_load = is_far && op->class == OP_LOAD;
  decode_banks(program, instruction, op);
}

static struct op decode(struct program *program, const struct instruction *instruction) {
  struct op op = {
      .class = instruction->class,
      .space = instruction->space,
      .gates = {GATE_NONE, GATE_NONE},
      .throttle = STALL_MATH_PIPE_THROTTLE,
      .result_wait = STALL_WAIT,
      .first_signal = (uint32_t)program->signals.count,
      .latency = 1,
      .read_window = UINT32_MAX,
      .issue_interval = program->config->sm.issue_interval,
      .pc = instruction->pc,
      .has_constant = instruction->has_constant && program->config->constant.size,
      .constant_address = instruction->constant_address,
      .width = instruction->width,
      .matrices = instruction->matrices,
      .wait_limit = instruction->wait_limit,
      .skips_l1 = instruction->skips_l1,
      .is_float = instruction->is_float,
      .arrives_only = instruction->arrives_only,
      .follows_copies = instruction->follows_copies,
      .uses_texture_unit = instruction->uses_texture_unit,
      .empties_l1 = instruction->empties_l1,
      .may_redirect = class_has(instruction->class, MAY_REDIRECT),
      .merges_lanes = instruction->merges_lanes,
      .tries_once = instruction->tries_once,
      .blame.producer = NO_INSTRUCTION,
  };
  for (unsigned slot = 0; slot < OPERAND_SLOTS; slot++)
    op.operands[slot].reuse_entry = NO_REUSE_ENTRY;
  if (class_has(op.class, TAKES_PIPE)) decode_arithmetic(program, instruction, &op);
  if (class_has(op.class, TAKES_QUEUE)) decode_queued(program, instruction, &op);
  if (op.class == OP_ASYNC_COPY && !program->has_copies) {
    program->has_copies = true;
    program->first_copy_signal = (uint16_t)program->signal_count;
    program->signal_count += COPY_GROUPS;
  }
  if (program->uses_control_bits)
    decode_control_bits(program, instruction, &op);
  else
    decode_registers(program, instruction, &op);
  if (class_has(op.class, IS_ASYNCHRONOUS)) asynchronous_decode(program, instruction, &op);
  return op;
}

static bool needs_only_its_pipe(const struct config *config, const struct op *op) {
  return class_has(op->class, TAKES_PIPE) && class_has(op->class, KEEPS_TO_WARP) &&
         op->write_count + op->read_count == 0 &&
         !(config->sm.shared_pipes & (bit(op->gates[0]) | bit(op->gates[1])));
}

static bool needs_only_its_gates(const struct op *op) {
  return op->wait_count == 0 && !op->has_constant && op->gates[0] != GATE_GLOBAL_QUEUE &&
         (class_has(op->class, TAKES_PIPE) || class_has(op->class, TAKES_QUEUE));
}

void program_update(struct program *program) {
  const struct kernel *kernel = program->kernel;
  if (kernel->instruction_count > program->op_capacity) {
    program->op_capacity = max_u32(kernel->instruction_count, 2 * program->op_capacity);
    struct op *ops = allocate_aligned(program->op_capacity, sizeof *ops);
    if (program->ops) memcpy(ops, program->ops, program->op_count * sizeof *ops);
    free(program->ops);
    program->ops = ops;
  }
  LIST_RESERVE(program->signals, 1);
  for (; program->op_count < kernel->instruction_count; program->op_count++) {
    struct op *op = &program->ops[program->op_count];
    *op = decode(program, &kernel->instructions[program->op_count]);
    if (program->op_count == 0) continue;
    op[-1].is_in_a_run = needs_only_its_pipe(program->config, &op[-1]) &&
                         needs_only_its_gates(op) &&
                         op[-1].pc / CODE_LINE_BYTES == op->pc / CODE_LINE_BYTES;
  }
}
