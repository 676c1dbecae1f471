#include "sm/counters.h"

#include "memory/l2_hooks.h"

const struct label stall_labels[STALL_COUNT] = {
    [STALL_SELECTED] = {"selected", "issuing"},
    [STALL_NOT_SELECTED] = {"not_selected", "ready, but another warp issued"},
    [STALL_WAIT] = {"wait", "waiting out a fixed latency"},
    [STALL_LONG_SCOREBOARD] = {"long_scoreboard", "waiting for global or local memory"},
    [STALL_SHORT_SCOREBOARD] = {"short_scoreboard", "waiting for shared memory or special math"},
    [STALL_MATH_PIPE_THROTTLE] = {"math_pipe_throttle", "waiting for a busy math pipe"},
    [STALL_MIO_THROTTLE] = {"mio_throttle", "shared-memory or special-math queue full"},
    [STALL_LG_THROTTLE] = {"lg_throttle", "global-memory queue full"},
    [STALL_BARRIER] = {"barrier", "waiting for the block's other warps"},
    [STALL_MEMBAR] = {"membar", "waiting for a memory fence"},
    [STALL_SLEEPING] = {"sleeping", "asleep, or waiting on an mbarrier"},
    [STALL_BRANCH_RESOLVING] = {"branch_resolving", "waiting for a branch's target"},
    [STALL_NO_INSTRUCTION] = {"no_instruction", "waiting for the instruction cache"},
    [STALL_IMC_MISS] = {"imc_miss", "waiting for a constant operand"},
    [STALL_DISPATCH] = {"dispatch_stall", "ready, but the dispatcher is held up"},
    [STALL_DRAIN] = {"drain", "past its last instruction, finishing"},
    [STALL_GMMA] = {"gmma", "waiting for warp-group MMAs"},
};

#define COUNTER(field, help)                                                                       \
  { #field, help, offsetof(struct counters, field) }
#define PREFETCH(level, field, help)                                                               \
  { #level ".prefetch_" #field, help, offsetof(struct counters, level.prefetch.field) }
#define STALL(name, state)                                                                         \
  { "stalls." name, "Warp-cycles as " name, offsetof(struct counters, stalls[state]) }
#define OPERATIONS(name, class)                                                                    \
  {                                                                                                \
    "operations." name, "Lanes' passes of class " name,                                            \
        offsetof(struct counters, operations[class])                                               \
  }

const struct counter_info counter_table[] = {
    COUNTER(warp_instructions, "Warp instructions, with those that every lane skips"),
    COUNTER(thread_instructions, "Lanes that were active and predicated on"),
    COUNTER(blocks, "Blocks run"),
    COUNTER(resident_warp_cycles, "Cycles from start to end, summed over warps"),
    COUNTER(sm_active_cycles, "Cycles with a resident block, summed over SMs"),
    COUNTER(slowed_cycles, "Cycles at gpu.tensor_clock"),
    STALL("selected", STALL_SELECTED),
    STALL("not_selected", STALL_NOT_SELECTED),
    STALL("wait", STALL_WAIT),
    STALL("long_scoreboard", STALL_LONG_SCOREBOARD),
    STALL("short_scoreboard", STALL_SHORT_SCOREBOARD),
    STALL("math_pipe_throttle", STALL_MATH_PIPE_THROTTLE),
    STALL("mio_throttle", STALL_MIO_THROTTLE),
    STALL("lg_throttle", STALL_LG_THROTTLE),
    STALL("barrier", STALL_BARRIER),
    STALL("membar", STALL_MEMBAR),
    STALL("sleeping", STALL_SLEEPING),
    STALL("branch_resolving", STALL_BRANCH_RESOLVING),
    STALL("no_instruction", STALL_NO_INSTRUCTION),
    STALL("imc_miss", STALL_IMC_MISS),
    STALL("dispatch_stall", STALL_DISPATCH),
    STALL("drain", STALL_DRAIN),
    STALL("gmma", STALL_GMMA),
    OPERATIONS("fp32", OP_FP32),
    OPERATIONS("int", OP_INT),
    OPERATIONS("imul", OP_IMUL),
    OPERATIONS("fp16", OP_FP16),
    OPERATIONS("fp64", OP_FP64),
    OPERATIONS("sfu", OP_SFU),
    OPERATIONS("tensor", OP_TENSOR),
    OPERATIONS("uniform", OP_UNIFORM),
    OPERATIONS("branch", OP_BRANCH),
    COUNTER(shuffles, "Shuffles, by warp"),
    COUNTER(l1.load_requests, "Global loads and asynchronous copies, by warp"),
    COUNTER(l1.load_sectors, "Sectors that those touched"),
    COUNTER(l1.load_hits, "Of which present in L1, or already on their way"),
    COUNTER(l1.load_bytes, "Bytes that their lanes asked for"),
    COUNTER(l1.store_requests, "Global stores, by warp"),
    COUNTER(l1.store_sectors, "Sectors that those touched"),
    COUNTER(l1.store_bytes, "Bytes that their lanes stored"),
    COUNTER(l1.atomic_requests, "Global atomics and reductions, by warp"),
    COUNTER(l1.atomic_sectors, "Sectors that those sent"),
    COUNTER(l1.local_requests, "Loads and stores of local memory, by warp"),
    COUNTER(l1.local_load_sectors, "Sectors loaded from local memory"),
    COUNTER(l1.local_load_hits, "Of which present in L1"),
    COUNTER(l1.local_store_sectors, "Sectors stored to local memory"),
    COUNTER(l1.wavefronts, "Passes through the path that L1 and shared memory share"),
    PREFETCH(l1, sectors, "Sectors that L1's prefetcher fetched"),
    PREFETCH(l1, hits, "Of which a load asked for while they were there"),
    COUNTER(shared.requests, "Shared-memory instructions, by warp"),
    COUNTER(shared.wavefronts, "Passes over the banks"),
    COUNTER(shared.conflicts, "Of which caused by bank conflicts"),
    COUNTER(shared.same_word, "Of those, caused by lanes' atomics on one word"),
    COUNTER(constant.requests, "Constant loads, by warp"),
    COUNTER(constant.addresses, "Distinct addresses that those read"),
    COUNTER(control.turns, "Turns of the unit for constant loads, matches and barriers"),
    COUNTER(warpgroup.passes, "Work of warp-group MMAs, in units of 1024 half-precision FMAs"),
    COUNTER(tma.copies, "Bulk copies and prefetches"),
    COUNTER(tma.load_bytes, "Bytes that those asked of L2"),
    COUNTER(tma.store_bytes, "Bytes that they stored or reduced there"),
    COUNTER(cluster.bytes, "Bytes of loads, stores and atomics in other blocks' shared memory"),
    COUNTER(transactions.bytes_32, "Transactions of 32 B, on GPUs that coalesce by half-warps"),
    COUNTER(transactions.bytes_64, "Transactions of 64 B"),
    COUNTER(transactions.bytes_128, "Transactions of 128 B"),
    COUNTER(l2.requests, "Requests from the SMs, each for sectors of one line"),
    COUNTER(l2.read_sectors, "Sectors that the SMs read"),
    COUNTER(l2.read_hits, "Of which present in the SM's own half of L2"),
    COUNTER(l2.merged_sectors, "Further sectors that SMs got with another SM's reply"),
    COUNTER(l2.write_sectors, "Sectors that the SMs wrote"),
    COUNTER(l2.atomic_sectors, "Sectors of atomics and reductions"),
    COUNTER(l2.link_sectors, "Sectors that crossed between the halves"),
    PREFETCH(l2, sectors, "Sectors that L2's prefetcher fetched"),
    PREFETCH(l2, hits, "Of which a load asked for while they were there"),
    COUNTER(dram.read_sectors, "Sectors read"),
    COUNTER(dram.write_sectors, "Sectors written; what is still dirty in L2 is not counted"),
    COUNTER(dram.row_hits, "With a scheduler: transfers from a row that had had one before"),
    COUNTER(dram.row_misses, "And those that were the first since their row was opened"),
    COUNTER(dram.queue_cycles, "Cycles from arrival to transfer, summed over both"),
};
const size_t counter_count = LENGTH(counter_table);

void counters_add(struct counters *total, const struct counters *part) {
  uint64_t sums[sizeof *total / sizeof(uint64_t)];
  uint64_t parts[LENGTH(sums)];
  memcpy(sums, total, sizeof sums);
  memcpy(parts, part, sizeof parts);
  for (size_t i = 0; i < LENGTH(sums); i++) sums[i] += parts[i];
  memcpy(total, sums, sizeof sums);
}

void counters_add_memory(struct counters *total, const struct l2 *l2) {
  for (uint32_t slice = 0; l2->hooks && slice < l2->config->l2.slices; slice++) {
    const struct memory_counters *part = &l2->hooks->slices[slice].counters;
    total->l2.prefetch.sectors += part->prefetch.sectors;
    total->l2.prefetch.hits += part->prefetch.hits;
    total->dram.row_hits += part->dram.row_hits;
    total->dram.row_misses += part->dram.row_misses;
    total->dram.queue_cycles += part->dram.queue_cycles;
    for (size_t i = 0; i < MAX_POLICY_COUNTERS; i++) total->policy[i] += part->policy[i];
  }
}
