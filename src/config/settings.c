#include "config/settings.h"

#include "base/bits.h"

const char *const pipe_names[PIPE_COUNT + 1] = {"fma", "fma_lite", "alu",     "fp16",  "fp64",
                                                "sfu", "tensor",   "uniform", "branch"};

#define FIELD(field) #field, offsetof(struct config, field)
#define NUMBER(field, unit, minimum, maximum)                                                      \
  FIELD(field), SETTING_INTEGER, unit, minimum, maximum, NULL
#define COUNT(field, minimum, maximum) NUMBER(field, UNIT_NONE, minimum, maximum)
#define BYTES(field, minimum, maximum) NUMBER(field, UNIT_BYTES, minimum, maximum)
#define CYCLES(field, minimum) NUMBER(field, UNIT_CYCLES, minimum, 100000)
#define REAL(field, unit, minimum, maximum) FIELD(field), SETTING_REAL, unit, minimum, maximum, NULL
#define FLAG(field) FIELD(field), SETTING_FLAG, UNIT_NONE, 0, 0, NULL
#define TEXT(field) FIELD(field), SETTING_TEXT, UNIT_NONE, 0, 0, NULL
#define CHOICE(field, ...)                                                                         \
  FIELD(field), SETTING_CHOICE, UNIT_NONE, 0, 0, (const char *const[]) { __VA_ARGS__, NULL }

const struct setting settings[] = {
    {TEXT(name), NULL, "Shown in reports"},
    {COUNT(architecture, 0, 999), "0", "SM version that CUDA source is compiled for; 0 if none"},
    {COUNT(gpu.sms, 1, MAX_SMS), NULL, "Streaming multiprocessors"},
    {NUMBER(gpu.clock, UNIT_MHZ, 1, 100000), NULL, "SM clock, which all cycles are counted in"},
    {CYCLES(gpu.launch_cycles, 0), "0", "Fixed cost of a kernel launch"},
    {REAL(gpu.block_interval, UNIT_CYCLES, 0, 10000), "1", "Time between block starts, chip-wide"},
    {COUNT(gpu.blocks_per_sm_cap, 0, 512), "0", "Most blocks handed to an SM; 0 for no cap"},
    {COUNT(sm.warp_size, 8, 64), "32", "Threads in a warp"},
    {COUNT(sm.schedulers, 1, MAX_SCHEDULERS), NULL, "Sub-cores, each with a scheduler and pipes"},
    {TEXT(sm.scheduler), "gto", "Warp policy: a name or a plugin's path"},
    {COUNT(sm.max_warps, 1, 512), NULL, "Resident warps"},
    {COUNT(sm.max_blocks, 1, 512), NULL, "Resident blocks"},
    {COUNT(sm.max_block_threads, 1, 4096), "1024", "Threads in a block"},
    {FLAG(sm.control_bits), "false", "Issue by the compiler's control bits, if the input has them"},
    {COUNT(registers.per_sm, 1, 1 << 24), NULL, "32-bit registers in an SM"},
    {COUNT(registers.per_block, 1, 1 << 24), NULL, "Most that one block may take"},
    {COUNT(registers.per_thread, 1, 256), "255", "Most that one thread may take"},
    {COUNT(registers.unit, 1, 65536), "256", "Allocation unit"},
    {COUNT(registers.partitions, 1, 64), "4", "Warp granularity of the allocation"},
    {CHOICE(registers.scope, "warp", "block"), "warp", "What registers are allocated to"},
    {BYTES(shared.per_sm, 0, 1 << 26), NULL, "Shared memory in an SM, at the largest carve-out"},
    {BYTES(shared.per_block, 0, 1 << 26), NULL, "Most that one block may ask for"},
    {BYTES(shared.unit, 1, 65536), "128", "Allocation unit"},
    {BYTES(shared.reserved, 0, 65536), "0", "Added to each block by the system"},
    {FIELD(shared.carve_outs), SETTING_NUMBERS, UNIT_BYTES, 0, 1 << 26, NULL, "[]",
     "Sizes that can be cut from l1.size; none if shared memory has its own array"},
    {FLAG(ideal.no_bank_conflicts), "false", "What if shared memory had no bank conflicts"},
    {FLAG(ideal.coalesced), "false", "What if each global access touched the fewest sectors"},
    {FLAG(ideal.perfect_l1), "false", "What if every global and local load hit in L1"},
};
const size_t setting_count = LENGTH(settings);
