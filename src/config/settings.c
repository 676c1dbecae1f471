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

#define SET_INDEX(field) CHOICE(field, "hashed", "xor", "modulo")
#define COST(name, index, unit)                                                                    \
  "energy." name, offsetof(struct config, energy.costs[index]), SETTING_REAL, unit, 0, 1e9, NULL
#define ENERGY(name, index) COST(name, index, UNIT_PICOJOULES)
#define OP_FIELD(name, class, field)                                                               \
  "ops." name "." #field, offsetof(struct config, ops[class].field)
#define OP(name, class, what, pipe)                                                                \
  {OP_FIELD(name, class, pipes),                                                                   \
   SETTING_SET,                                                                                    \
   UNIT_NONE,                                                                                      \
   0,                                                                                              \
   0,                                                                                              \
   pipe_names,                                                                                     \
   pipe,                                                                                           \
   "The pipe for " what ", or two of which either will do"},                                       \
      {OP_FIELD(name, class, lanes),         SETTING_REAL, UNIT_NONE, 0.01, 1024, NULL, NULL,      \
       "Threads a cycle that enter the pipe"},                                                     \
      {OP_FIELD(name, class, latency),                                                             \
       SETTING_INTEGER,                                                                            \
       UNIT_CYCLES,                                                                                \
       1,                                                                                          \
       100000,                                                                                     \
       NULL,                                                                                       \
       NULL,                                                                                       \
       "From issue to the earliest issue of what depends on it"},                                  \
  {                                                                                                \
    OP_FIELD(name, class, queue), SETTING_INTEGER, UNIT_NONE, 0, 64, NULL, "0",                    \
        "Instructions that may issue while the pipe is busy"                                       \
  }

const struct setting settings[] = {
    {TEXT(name), NULL, "Shown in reports"},
    {COUNT(architecture, 0, 999), "0", "SM version that CUDA source is compiled for; 0 if none"},

    {COUNT(gpu.sms, 1, MAX_SMS), NULL, "Streaming multiprocessors"},
    {NUMBER(gpu.clock, UNIT_MHZ, 1, 100000), NULL, "SM clock, which all cycles are counted in"},
    {NUMBER(gpu.tensor_clock, UNIT_MHZ, 0, 100000), "0",
     "The most that it can be while a kernel with tensor instructions runs; 0 for no limit"},
    {FLAG(gpu.reclocked), "false",
     "A file's clocks act as those of --set do: the L2 and DRAM times that it inherits follow "
     "them"},
    {CYCLES(gpu.launch_cycles, 0), "0", "Fixed cost of a kernel launch"},
    {CYCLES(gpu.graph_launch_cycles, 0), "gpu.launch_cycles",
     "The same inside a CUDA graph, and of a copy or fill on the device"},
    {CYCLES(gpu.dependent_launch_cycles, 0), "gpu.graph_launch_cycles",
     "From the end of a kernel to the start of a programmatic dependent one"},
    {CYCLES(gpu.profiled_launch_cycles, 0), "0",
     "What CUPTI's time stamps add to a launch, where a replay repeats one that capture timed. "
     "Fitted"},
    {REAL(gpu.block_interval, UNIT_CYCLES, 0, 10000), "1", "Time between block starts, chip-wide"},
    {CYCLES(gpu.block_turnaround, 0), "0", "From a block's end until another can take its place"},
    {TEXT(gpu.block_policy), "spread", "Policy for which kernel's block goes to which SM"},
    {COUNT(gpu.blocks_per_sm_cap, 0, 512), "0", "Most blocks handed to an SM; 0 for no cap"},
    {COUNT(gpu.timer_step, 1, 1000000), "32", "Nanoseconds between changes of %globaltimer"},
    {COUNT(gpu.watchdog, 1, 100000), "500",
     "Milliseconds that a block of CUDA code may run before it counts as an endless loop"},

    {COUNT(sm.warp_size, 8, 64), "32", "Threads in a warp"},
    {COUNT(sm.schedulers, 1, MAX_SCHEDULERS), NULL, "Sub-cores, each with a scheduler and pipes"},
    {TEXT(sm.scheduler), "gto", "Policy for which warp issues"},
    {CYCLES(sm.issue_interval, 1), "1", "Time between a scheduler's issues"},
    {CYCLES(sm.wide_issue_interval, 0), "0", "The same after a 64-bit integer multiply, if longer"},
    {CYCLES(sm.double_mma_interval, 0), "0",
     "Time in the pipe for each four of a DMMA's depth, whatever its rows; 0 to go by its work"},
    {COUNT(sm.max_warps, 1, 512), NULL, "Resident warps"},
    {COUNT(sm.max_blocks, 1, 512), NULL, "Resident blocks"},
    {COUNT(sm.max_block_threads, 1, 4096), "1024", "Threads in a block"},
    {COUNT(sm.barriers, 0, 65536), "0",
     "Named barriers that resident blocks share; 0 for no limit"},
    {FLAG(sm.rotates_first_warp), "true",
     "Start each block one scheduler further on, if its warps divide evenly among them"},
    {FLAG(sm.control_bits), "false", "Issue by the compiler's control bits, if the input has them"},
    {CYCLES(sm.register_read_window, 0), "0",
     "Time in which two register banks must give the operands, unless one has more to give; 0 for "
     "no bank conflicts. Fitted"},
    {FIELD(sm.shared_pipes), SETTING_SET, UNIT_NONE, 0, 0, pipe_names, "[]",
     "Pipes of which the SM has one, not one for each scheduler"},
    {FLAG(sm.converts_in_fp64), "false",
     "Conversions from and to 64-bit types are timed as ops.fp64, not ops.sfu"},
    {REAL(sm.narrow_mma_speedup, UNIT_NONE, 1, 64), "1",
     "How many times ops.tensor's rate MMA reaches with FP16 or integer sums"},
    {REAL(sm.warp_interval, UNIT_CYCLES, 0, 10000), "0", "Time between warp starts on an SM"},
    {CYCLES(sm.exit_latency, 0), "0", "From a machine-code warp's last instruction to its end"},
    {CYCLES(sm.indirect_latency, 0), "0",
     "Of a return or other branch by a register, if more than a branch's"},
    {CYCLES(sm.convergence_latency, 0), "0",
     "Of BSYNC, WARPSYNC and BREAK, before any jump to other lanes' path"},
    {CYCLES(sm.barrier_latency, 1), "1", "From the last warp's arrival to the first issue after"},
    {CYCLES(sm.barrier_delay, 0), "0",
     "With control bits, how long arithmetic goes on past a barrier"},
    {COUNT(sm.barrier_wavefronts, 0, 1000), "0",
     "Turns of the shared-memory pipeline that opening a barrier takes"},
    {NUMBER(sm.mbarrier_timeout, UNIT_CYCLES, 0, 1 << 30), "0",
     "How long a try_wait on an mbarrier sleeps before it gives up"},
    {CYCLES(sm.wake_latency, 0), "0", "From the end of a sleep to the warp's next issue"},

    OP("fp32", OP_FP32, "FP32 arithmetic", "fma"),
    OP("int", OP_INT, "integer adds, logic, moves and comparisons", "alu"),
    OP("imul", OP_IMUL, "integer multiplies", "fma"),
    OP("fp16", OP_FP16, "packed halves", "fp16"),
    OP("fp64", OP_FP64, "FP64 arithmetic", "fp64"),
    OP("sfu", OP_SFU, "special functions and conversions", "sfu"),
    OP("tensor", OP_TENSOR, "MMA, in passes of 1024 half FMAs", "tensor"),
    OP("uniform", OP_UNIFORM, "uniform instructions", "uniform"),
    OP("branch", OP_BRANCH, "branches, whose latency counts if taken", "branch"),

    {COUNT(registers.per_sm, 1, 1 << 24), NULL, "32-bit registers in an SM"},
    {COUNT(registers.per_block, 1, 1 << 24), NULL, "Most that one block may take"},
    {COUNT(registers.per_thread, 1, 256), "255", "Most that one thread may take"},
    {COUNT(registers.unit, 1, 65536), "256", "Allocation unit"},
    {COUNT(registers.partitions, 1, 64), "4", "Warp granularity of the allocation"},
    {CHOICE(registers.scope, "warp", "block"), "warp", "What registers are allocated to"},

    {BYTES(code.size, 0, 1 << 20), "0", "Instruction cache of an SM; 0 if it never misses"},
    {CYCLES(code.miss_latency, 0), "0", "Cost of a miss at a kernel's start or after a jump"},
    {BYTES(code.prefetched, 0, 1 << 24), "0",
     "How much of a kernel's code a launch brings close to the SMs; 0 if all misses are alike"},
    {CYCLES(code.prefetched_latency, 0), "0", "Cost of a miss after a jump in that part"},
    {BYTES(code.far_size, 0, 1 << 24), "0", "Cache for the code past that part, in lines of 1 KiB"},
    {CYCLES(code.far_latency, 0), "0", "Cost of a miss there"},
    {CYCLES(code.stream_interval, 0), "0", "Time between prefetched lines of 128 B"},
    {COUNT(code.lines_ahead, 1, 64), "1",
     "Lines of 128 B that the prefetcher runs ahead of the code in use"},
    {CYCLES(code.jump_cycles, 0), "0",
     "Time to fetch a branch's target, and again the line after it"},
    {REAL(code.jump_interval, UNIT_CYCLES, 0, 1000), "0",
     "Time between such fetches for one scheduler"},

    {BYTES(constant.size, 0, 1 << 20), "0", "First constant cache; 0 if it never misses"},
    {CYCLES(constant.latency, 1), "24", "Of a constant load that hits"},
    {CYCLES(constant.miss_latency, 0), "0", "Added by a miss that hits in the second cache"},
    {BYTES(constant.second_size, 128, 1 << 20), "64 KiB", "Second constant cache"},
    {CYCLES(constant.second_miss_latency, 0), "0", "Added by a miss in both"},

    {COUNT(control.queue, 1, MAX_QUEUE_DEPTH), "4",
     "Constant loads, special registers, matches and barriers that a scheduler may have waiting"},
    {CYCLES(control.interval, 0), "0",
     "Time that each takes of the SM's one unit, for each distinct address or value; 0 for no "
     "limit"},
    {CYCLES(control.latency, 1), "24", "Of a block-wide special register or a match"},
    {CYCLES(control.replay_cycles, 0), "2", "Latency added by each further address or value"},

    {CHOICE(lsu.coalescing, "sectors", "segments", "in_order"), "sectors",
     "By warp into sectors, or by half-warp as on GT200 or on G80"},
    {COUNT(lsu.global_queue, 1, MAX_QUEUE_DEPTH), "8",
     "Global and local instructions that a scheduler may have waiting"},
    {COUNT(lsu.shared_queue, 1, MAX_QUEUE_DEPTH), "8",
     "Shared-memory instructions and shuffles that it may have waiting"},
    {COUNT(lsu.front_depth, 1, MAX_QUEUE_DEPTH), "1",
     "Instructions of all schedulers that may then wait for the pipeline"},
    {CYCLES(lsu.operand_cycles, 0), "0",
     "Time that a scheduler's queue takes for each register read"},
    {CYCLES(lsu.scheduler_wavefront_cycles, 0), "0", "Time between wavefronts for one scheduler"},
    {REAL(lsu.wavefront_cycles, UNIT_CYCLES, 0, 1000), "1", "Time between wavefronts for the SM"},
    {CYCLES(lsu.read_latency, 1), "1", "Until sources may be overwritten, once they are read"},
    {CYCLES(lsu.shuffle_latency, 1), "24", "Of a shuffle, or of reading the thread index"},
    {CYCLES(lsu.fence_latency, 1), "400", "Of a fence for the whole GPU"},
    {CYCLES(lsu.fence_interval, 0), "0",
     "An SM starts such fences in rounds, at least this far apart"},

    {REAL(texture.interval, UNIT_CYCLES, 0, 1000), "4", "A warp's turn in the texture unit"},
    {CYCLES(texture.latency, 0), "57", "Added to a load's for a texture fetch or a surface"},
    {CYCLES(texture.filter_latency, 0), "21", "Added to that for real coordinates"},
    {CYCLES(texture.turn_latency, 0), "9",
     "Added for each further turn: wide texels, or a third axis"},

    {BYTES(shared.per_sm, 0, 1 << 26), NULL, "Shared memory in an SM, at the largest carve-out"},
    {BYTES(shared.per_block, 0, 1 << 26), NULL, "Most that one block may ask for"},
    {BYTES(shared.unit, 1, 65536), "128", "Allocation unit"},
    {BYTES(shared.reserved, 0, 65536), "0", "Added to each block by the system"},
    {FIELD(shared.carve_outs), SETTING_NUMBERS, UNIT_BYTES, 0, 1 << 26, NULL, "[]",
     "Sizes that can be cut from l1.size; none if shared memory has its own array"},
    {CHOICE(shared.carve_out_rule, "roomy", "smallest", "largest"), "roomy",
     "Which a kernel gets: room for about twice its resident blocks, for just those, or the most"},
    {COUNT(shared.banks, 4, 32), "32", "Banks of 4 B"},
    {CYCLES(shared.latency, 1), NULL, "Of a load without conflicts"},

    {REAL(warpgroup.pass_cycles, UNIT_CYCLES, 0.01, 1000), "2",
     "Time of a tensor core for 1024 half FMAs of a warp-group MMA"},
    {NUMBER(warpgroup.clock, UNIT_MHZ, 0, 100000), "0",
     "What gpu.tensor_clock sinks to while every SM is busy with these; 0 if it does not"},
    {CYCLES(warpgroup.least_interval, 1), "1", "Least time that one takes of the tensor core"},
    {CYCLES(warpgroup.latency, 0), "0", "From its end in the tensor core to the end of a wait"},
    {COUNT(warpgroup.queue, 0, 64), "4", "How many may wait for a tensor core"},
    {CYCLES(warpgroup.sync_latency, 0), "0", "From the last WARPGROUP.ARRIVE to a WARPGROUP.WAIT"},
    {COUNT(warpgroup.wavefront_interval, 1, 64), "1",
     "While MMAs run, shared loads and stores get one in so many wavefronts"},

    {REAL(tma.width, UNIT_BYTES, 1, 4096), "64", "Bytes a cycle that an SM's copy engine takes in"},
    {CYCLES(tma.read_latency, 1), "1", "From a copy's issue until its registers are free"},
    {CYCLES(tma.latency, 1), "1", "From a copy's issue to its first request"},
    {CYCLES(tma.map_latency, 0), "0", "The same if its tensor map must be fetched"},
    {CYCLES(tma.commit_latency, 0), "0", "From a group's last request to the end of a wait for it"},
    {COUNT(tma.max_requests, 1, 16384), "1024", "Requests that the engine may have in flight"},

    {FIELD(cluster.gpcs), SETTING_NUMBERS, UNIT_NONE, 1, MAX_SMS, NULL, "[]",
     "SMs up to the end of each group that a cluster stays within; the pattern repeats"},
    {REAL(cluster.width, UNIT_BYTES, 0.01, 4096), "32",
     "Bytes a cycle between an SM and the others of its cluster"},
    {COUNT(cluster.max_blocks, 1, 512), "512", "Most blocks of clusters on one SM"},
    {CYCLES(cluster.latency, 1), "64", "From one block of a cluster to another"},
    {CYCLES(cluster.access_latency, 0), "64", "Added for a load from there"},

    {BYTES(l1.size, 0, 1 << 24), NULL, "Of an SM, before the carve-out; 0 if there is none"},
    {BYTES(l1.reserved, 0, 1 << 24), "0", "Part of it that never holds data"},
    {COUNT(l1.ways, 1, MAX_WAYS), "16", "Lines in a set"},
    {SET_INDEX(l1.index), "hashed", "Which set a line belongs to"},
    {TEXT(l1.replacement), "lru", "Policy for which lines are kept"},
    {TEXT(l1.prefetcher), "none", "Policy for which lines are fetched ahead"},
    {CHOICE(l1.stores, "allocate", "evict"), "allocate",
     "What a global store does to its line; either way it goes on to L2"},
    {BYTES(l1.fetch_size, 32, 128), "32", "Least that a miss asks of L2"},
    {COUNT(l1.tag_banks, 1, MAX_TAG_BANKS), "1", "Lines that can be looked up at a time"},
    {BYTES(l1.width, 4, 128), "128", "Most that a global or local access moves in a wavefront"},
    {CYCLES(l1.latency, 1), NULL, "Of a hit; without an L1, the SM's part of any load's"},
    {REAL(l1.fill_cycles, UNIT_CYCLES, 0, 1000), "0",
     "Time that each sector of a reply takes from the pipeline, to be written into L1. Fitted"},
    {COUNT(l1.max_reads, 1, 16384), "256", "Read requests that an SM may have in flight"},
    {COUNT(l1.max_writes, 1, 16384), "256", "Store and atomic requests that it may have in flight"},
    {COUNT(l1.write_buffer, 0, 256), "0",
     "Partly stored lines that can wait to merge with further stores"},
    {CYCLES(l1.write_hold, 1), "1", "How long they wait at most"},
    {CYCLES(l1.write_sharing, 0), "0",
     "For how much of that time other warps' stores may join them. Fitted"},

    {REAL(crossbar.request_width, UNIT_BYTES, 0.01, 4096), "32",
     "What an SM can send in a cycle; a read takes 32 B"},
    {REAL(crossbar.reply_width, UNIT_BYTES, 0.01, 4096), "32", "What it can receive in a cycle"},
    {COUNT(crossbar.clusters, 0, MAX_CLUSTERS), "0",
     "Groups of SMs (GPCs) that share a port for replies; 0 if none do"},
    {REAL(crossbar.cluster_reply_width, UNIT_BYTES, 0.01, 65536), "512",
     "What a cluster can receive in a cycle"},
    {CYCLES(crossbar.merge_cycles, 0), "0",
     "How long a copy's read can be joined by others from its cluster; 0 if never"},
    {COUNT(crossbar.most_merged, 1, 255), "3", "How many may join one"},

    {BYTES(l2.size, 0, 1 << 30), NULL, "Of the whole chip; 0 if there is none"},
    {COUNT(l2.slices, 1, 4096), NULL, "Slices, each with one DRAM channel"},
    {COUNT(l2.partitions, 1, 2), "1", "Halves, each of which caches for its own SMs"},
    {COUNT(l2.ways, 1, MAX_WAYS), "16", "Lines in a set"},
    {SET_INDEX(l2.index), "hashed", "Which set of its slice a line belongs to"},
    {TEXT(l2.replacement), "lru", "Policy for which lines are kept"},
    {TEXT(l2.prefetcher), "none", "Policy for which lines are fetched ahead"},
    {BYTES(l2.interleave, 128, 1 << 20), "256", "Consecutive addresses that share a slice"},
    {COUNT(l2.group, 1, 64), "1", "Slices of one half that share a span of consecutive addresses"},
    {COUNT(l2.rounds, 1, 64), "1", "Pieces of such a span that each of them holds"},
    {CYCLES(l2.link_queue, 0), "0",
     "The most that waiting for the link adds to waiting for DRAM; 0 for no limit. Fitted"},
    {COUNT(l2.copy_headers, 0, 8), "1",
     "Further turns of the link for a store that makes a new copy of its line. Fitted"},
    {COUNT(l2.copy_age, 0, MAX_WAYS - 1), "0",
     "Under LRU, how many of a set's lines count as newer than a copy just read from the other "
     "half. Fitted"},
    {COUNT(l2.partial_lines, 0, 1 << 20), "0",
     "Lines with partly written sectors that a slice can keep; 0 for any number"},
    {NUMBER(l2.clock, UNIT_MHZ, 0, 100000), "0", "Of the slices and the link; 0 for the SM's"},
    {CYCLES(l2.latency, 2), NULL,
     "Of a load that hits in the near half; without an L2, to the memory controller and back"},
    {CYCLES(l2.sector_latency, 0), "0", "Added by each further sector of a line that is read"},
    {CYCLES(l2.link_latency, 0), "0", "Added by going to the far half and back"},
    {REAL(l2.input_width, UNIT_BYTES, 0, 4096), "0",
     "Stores and atomics that a slice can take in an L2 clock; 0 for no limit. Fitted"},
    {REAL(l2.slice_width, UNIT_BYTES, 0.01, 4096), "32", "Data that a slice moves in an L2 clock"},
    {REAL(l2.link_width, UNIT_BYTES, 0.01, 4096), "32",
     "Data that it can send to the other half in an L2 clock. Fitted"},
    {REAL(l2.atomic_interval, UNIT_CYCLES, 0, 10000), "2", "Time between a slice's atomic sectors"},
    {REAL(l2.update_latency, UNIT_CYCLES, 0, 10000), "0",
     "Time between float atomics, or stores, to one word"},

    {FIELD(dram.size), SETTING_LARGE, UNIT_BYTES, 1 << 20, 1ULL << 40, NULL, "16 GiB",
     "What a CUDA program can allocate"},
    {NUMBER(dram.clock, UNIT_MHZ, 1, 100000), "1000",
     "What a CUDA program is told, at two transfers a clock; timing follows dram.bandwidth"},
    {REAL(dram.bandwidth, UNIT_GB_PER_S, 1, 1e6), NULL,
     "At the pins: bus width times transfer rate"},
    {REAL(dram.efficiency, UNIT_NONE, 0.01, 1), "1", "Share of it that streaming reads reach"},
    {REAL(dram.turnaround, UNIT_CYCLES, 0, 10000), "0",
     "Bus time lost for each sector read, while a channel also has writes"},
    {CYCLES(dram.write_delay, 0), "0", "Mean wait of such a read for its turn"},
    {COUNT(dram.buses, 1, MAX_DRAM_BUSES), "1",
     "Pseudo-channels that divide a channel's width; each takes l2.rounds pieces in a row. Fitted"},
    {COUNT(dram.banks, 1, MAX_DRAM_BANKS), "16",
     "In a channel; without a scheduler, each keeps one piece of l2.interleave bytes open"},
    {REAL(dram.activate_interval, UNIT_CYCLES, 0, 10000), "0",
     "Time between the rows that a channel opens"},
    {REAL(dram.write_recovery, UNIT_CYCLES, 0, 10000), "0",
     "Added to that for a row that is written"},
    {CYCLES(dram.row_cycle, 0), "0", "Time between the rows that one bank opens"},
    {CYCLES(dram.row_hold, 0), "100000", "How long a row stays open"},
    {CYCLES(dram.refresh_interval, 1), "4000", "Time between a bank's refreshes"},
    {CYCLES(dram.refresh_cycles, 0), "0", "How long each takes"},
    {CYCLES(dram.latency, 2), NULL, "Of a load from a channel of the near half"},
    {BYTES(dram.fetch_size, 32, 128), "32", "Least that an L2 miss reads"},
    {TEXT(dram.scheduler), "none",
     "Policy for the order of requests; none for the quick model, which has no queue"},
    {COUNT(dram.queue, 1, 64), "64",
     "With a scheduler: the requests for each bus that it can choose from"},
    {BYTES(dram.row_size, 128, 1 << 20), "1 KiB", "With a scheduler: a bank's row"},
    {REAL(dram.t_rcd, UNIT_NS, 0, 10000), "14", "With a scheduler: time to open a row"},
    {REAL(dram.t_rp, UNIT_NS, 0, 10000), "14", "With a scheduler: time to close a row"},
    {REAL(dram.t_turn, UNIT_NS, 0, 10000), "8",
     "With a scheduler: time that a bus loses between reading and writing"},

    {REAL(host.bandwidth, UNIT_GB_PER_S, 0.01, 1e6), "12.5",
     "Of a copy from or to pinned host memory, each way"},
    {REAL(host.pageable_bandwidth, UNIT_GB_PER_S, 0.01, 1e6), "10", "The same for ordinary memory"},
    {COUNT(host.latency, 0, 1000000), "2500", "Nanoseconds that each such copy costs besides"},

    {COST("idle", ENERGY_IDLE, UNIT_WATTS), "0",
     "Power of the board at full clock with no work; 0 reports no energy"},
    {REAL(energy.limit, UNIT_WATTS, 0, 1e6), "0",
     "Most power that the board may draw for long; 0 if unknown"},
    {ENERGY("sm", ENERGY_SM), "0", "Energy of each cycle in which an SM has a block"},
    {ENERGY("issue", ENERGY_ISSUE), "0", "Energy of fetching and issuing a warp instruction"},
    {ENERGY("fp32", ENERGY_FP32), "0", "Energy of a lane's FP32 operation, with its registers"},
    {ENERGY("int", ENERGY_INT), "0", "The same for integers, moves and comparisons"},
    {ENERGY("fp16", ENERGY_FP16), "0", "The same for a pair of FP16 values"},
    {ENERGY("fp64", ENERGY_FP64), "0", "The same for FP64"},
    {ENERGY("sfu", ENERGY_SFU), "0", "The same for a special function or conversion"},
    {ENERGY("tensor", ENERGY_TENSOR), "0", "Energy of 32 FP16 multiply-adds in a tensor core"},
    {ENERGY("shared", ENERGY_SHARED), "0",
     "Energy of a full pass over the shared-memory banks, or a shuffle"},
    {ENERGY("l1", ENERGY_L1), "0", "Energy of a warp's global or local access"},
    {ENERGY("crossbar", ENERGY_CROSSBAR), "0", "Energy of a request to L2"},
    {ENERGY("l2", ENERGY_L2), "0", "Energy of a sector that L2 reads or writes, with its journey"},
    {ENERGY("l2_link", ENERGY_L2_LINK), "0", "Energy of a sector that crosses between L2's halves"},
    {ENERGY("dram", ENERGY_DRAM), "0", "Energy of a sector that DRAM reads or writes"},

    {FLAG(ideal.no_bank_conflicts), "false", "What if shared memory had no bank conflicts"},
    {FLAG(ideal.coalesced), "false", "What if each global access touched the fewest sectors"},
    {FLAG(ideal.perfect_l1), "false", "What if every global and local load hit in L1"},
};
const size_t setting_count = LENGTH(settings);
