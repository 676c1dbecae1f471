/* A unit near its peak bounds the kernel. If none is, warps are waiting: the verdict names what
 * for, and why there are not enough others to fill the gaps. */
#include "report/verdict.h"

#include "report/metrics.h"
#include "report/words.h"

#include <math.h>

/* Queues make the last quarter of a peak hard to reach. */
#define NEAR_PEAK 0.72
#define AT_PEAK 0.9

struct evidence {
  const struct config *config;
  const struct kernel_result *kernel;
  const struct counters *counters;
  struct rates rates;
};

#define SAY(verdict, ...) append_text((verdict)->text, sizeof(verdict)->text, __VA_ARGS__)

static void bound_by(struct verdict *verdict, const char *bound) {
  SAY(verdict, "%s by %s: ", verdict->bound ? " The rest is bound" : "Bound", bound);
  if (!verdict->bound) verdict->bound = bound;
}

static enum resource busiest_resource(const struct kernel_result *kernel) {
  enum resource busiest = RESOURCE_ISSUE;
  for (enum resource resource = 0; resource < RESOURCE_COUNT; resource++)
    if (kernel->utilization[resource] > kernel->utilization[busiest]) busiest = resource;
  return busiest;
}

static bool is_in_sm(enum resource resource) { return resource <= RESOURCE_L1; }

/* Warp-cycles spent ready to issue but for other warps. */
static uint64_t contended_cycles(const struct counters *counters) {
  return counters->stalls[STALL_NOT_SELECTED] + counters->stalls[STALL_MATH_PIPE_THROTTLE] +
         counters->stalls[STALL_DISPATCH];
}

/* What an SM owns is judged over the time in which it has a block, and DRAM against what a stream
 * can reach. A pipe short of its peak binds only if warps queue for it. */
static bool is_saturated(const struct config *config, const struct kernel_result *kernel,
                         enum resource resource) {
  double use = kernel->utilization[resource], activity = rates_of(config, kernel).sm_activity;
  if (is_in_sm(resource) && activity > 0) use /= activity;
  if (resource == RESOURCE_DRAM) use /= config->dram.efficiency;
  bool has_queue = contended_cycles(&kernel->counters) > kernel->counters.warp_instructions;
  return use >= (resource > RESOURCE_ISSUE || has_queue ? NEAR_PEAK : AT_PEAK);
}

static bool leaves_sms_idle(const struct config *config, const struct kernel_result *kernel) {
  return kernel->sms_used < 0.9 * config->gpu.sms;
}

static bool grid_is_small(const struct config *config, const struct kernel_result *kernel) {
  return rates_of(config, kernel).waves <= 0.75 || leaves_sms_idle(config, kernel);
}

bool lacks_warps(const struct config *config, const struct kernel_result *kernel) {
  enum resource busiest = busiest_resource(kernel);
  if (!is_saturated(config, kernel, busiest)) return grid_is_small(config, kernel);
  return is_in_sm(busiest) && leaves_sms_idle(config, kernel);
}

static bool has_bank_conflicts(const struct counters *counters) {
  return ratio(counters->shared.conflicts, counters->l1.wavefronts) > 0.3;
}

/* At most this share of the global sectors' bytes is used. It goes by instruction, so that one
 * whose lanes share a word cannot make up for one that scatters them. */
static double most_sector_use(const struct evidence *evidence) {
  const struct kernel_result *kernel = evidence->kernel;
  uint64_t used = 0, touched = 0;
  for (uint32_t i = 0; i < kernel->kernel->instruction_count; i++) {
    const struct instruction *instruction = &kernel->kernel->instructions[i];
    if (instruction->class == OP_ATOMIC || instruction->class == OP_REDUCTION) continue;
    uint64_t lanes =
        kernel->instructions[i].stalls[STALL_SELECTED] * evidence->config->sm.warp_size;
    uint64_t bytes = kernel->instructions[i].sectors * SECTOR_BYTES;
    used += min_u64(lanes * instruction->width, bytes);
    touched += bytes;
  }
  return touched ? ratio(used, touched) : 1;
}

/* Requests of a few lanes waste bytes too, but there is nothing to coalesce. */
static bool is_scattered(const struct evidence *evidence) {
  const struct counters *counters = evidence->counters;
  uint64_t requests = counters->l1.load_requests + counters->l1.store_requests;
  bool has_wide_requests = counters->l1.load_sectors + counters->l1.store_sectors > 4 * requests;
  return most_sector_use(evidence) < 0.5 ||
         (has_wide_requests && evidence->rates.sector_efficiency < 0.5);
}

static void advise_on_traffic(struct verdict *verdict, const struct evidence *evidence,
                              const char *otherwise) {
  const struct counters *counters = evidence->counters;
  uint64_t local = counters->l1.local_load_sectors + counters->l1.local_store_sectors;
  double local_share = ratio(local, local + counters->l1.load_sectors + counters->l1.store_sectors);
  if (local_share > 0.5)
    SAY(verdict, " Local memory (spills and indexed arrays) makes %s of the traffic.",
        percent(local_share).text);
  else if (is_scattered(evidence))
    SAY(verdict, " Warps use only %s of the bytes in the sectors they touch: coalesce them.",
        percent(fmin(evidence->rates.sector_efficiency, most_sector_use(evidence))).text);
  else
    SAY(verdict, " %s", otherwise);
}

static void advise_on_instructions(struct verdict *verdict, const struct evidence *evidence) {
  uint32_t warp_size = evidence->config->sm.warp_size;
  if (evidence->rates.lanes < 0.7 * warp_size)
    SAY(verdict, " Only %.1f of %u lanes are active on average, and idle lanes cost as much.",
        evidence->rates.lanes, warp_size);
  else if (!leaves_sms_idle(evidence->config, evidence->kernel))
    SAY(verdict, " More warps would add little; it would take fewer instructions.");
}

static void judge_l1(struct verdict *verdict, const struct evidence *evidence, const char *use) {
  const struct counters *counters = evidence->counters;
  if (has_bank_conflicts(counters)) {
    bound_by(verdict, "bank conflicts");
    SAY(verdict, "shared memory is %s busy, and an access takes %.1f passes on average.", use,
        ratio(counters->shared.wavefronts, counters->shared.requests));
    SAY(verdict, " Pad the array or change its indexing.");
  } else if (2 * counters->shared.wavefronts > counters->l1.wavefronts) {
    bound_by(verdict, "shared bandwidth");
    SAY(verdict, "shared memory is %s busy. Keep more in registers, or use wider accesses.", use);
  } else {
    bound_by(verdict, "L1 bandwidth");
    SAY(verdict, "the L1 is %s busy.", use);
    advise_on_traffic(verdict, evidence, "Keep more in registers, or touch fewer lines at once.");
  }
}

static void judge_throughput(struct verdict *verdict, const struct evidence *evidence,
                             enum resource resource) {
  struct words use = percent(evidence->kernel->utilization[resource]);
  switch (resource) {
  case RESOURCE_L1: judge_l1(verdict, evidence, use.text); break;
  case RESOURCE_DRAM:
    bound_by(verdict, "DRAM bandwidth");
    SAY(verdict, "%s GB/s is %s of the peak.",
        grouped((uint64_t)(evidence->rates.dram_gb_per_s + 0.5)).text, use.text);
    advise_on_traffic(verdict, evidence, "It would take fewer bytes to go much faster.");
    break;
  case RESOURCE_CROSSBAR:
  case RESOURCE_L2:
  case RESOURCE_L2_LINK:
    bound_by(verdict, "L2 bandwidth");
    SAY(verdict, "the %s is %s busy.", resource_words(resource), use.text);
    advise_on_traffic(verdict, evidence, "Reuse more data in L1 or shared memory.");
    break;
  case RESOURCE_ATOMICS:
    bound_by(verdict, "atomics");
    SAY(verdict, "L2's atomic units are %s busy. Combine values within the block first.", use.text);
    break;
  case RESOURCE_BLOCK_LAUNCH:
    bound_by(verdict, "block launch");
    SAY(verdict, "starting %s takes %s of the time. Use larger blocks, or give each more work.",
        counted(evidence->counters->blocks, "block").text, use.text);
    break;
  case RESOURCE_ISSUE:
    bound_by(verdict, "instruction issue");
    SAY(verdict, "%s of the issue slots are used.", use.text);
    advise_on_instructions(verdict, evidence);
    break;
  default:
    bound_by(verdict, "arithmetic");
    SAY(verdict, "the %s is %s busy.", resource_words(resource), use.text);
    advise_on_instructions(verdict, evidence);
  }
}

/* The states in which a warp waits for something other than its turn. */
static const struct wait {
  const char *bound, *activity, *advice;
  bool more_warps_help;
} waits[STALL_COUNT] = {
    [STALL_WAIT] = {"arithmetic latency", "waiting for an earlier result",
                    "independent instructions", true},
    [STALL_LONG_SCOREBOARD] = {"memory latency", "waiting for loads", "more loads in flight", true},
    [STALL_SHORT_SCOREBOARD] = {"on-chip latency",
                                "waiting for shared memory, shuffles or special functions",
                                "independent instructions", true},
    [STALL_MIO_THROTTLE] = {"memory queues", "behind a full shared-memory queue",
                            "fewer, wider accesses", false},
    [STALL_LG_THROTTLE] = {"memory queues", "behind a full queue of global accesses",
                           "fewer, wider accesses", false},
    [STALL_BARRIER] = {"barriers", "at barriers", "smaller blocks, or more even work", false},
    [STALL_MEMBAR] = {"memory fences", "at fences", "fewer fences", true},
    [STALL_BRANCH_RESOLVING] = {"branch latency", "waiting for branches", "unrolled loops", true},
    [STALL_NO_INSTRUCTION] = {"instruction fetch", "waiting for instructions",
                              "shorter code or fewer jumps", false},
    [STALL_IMC_MISS] = {"constant misses", "waiting for constants", "fewer constants", false},
    [STALL_DRAIN] = {"store latency", "waiting for their last stores", "more work for each", true},
};

static void explain_supply_of_warps(struct verdict *verdict, const struct evidence *evidence) {
  const struct kernel_result *kernel = evidence->kernel;
  const struct occupancy *occupancy = &kernel->occupancy;
  if (grid_is_small(evidence->config, kernel))
    SAY(verdict, " The grid has too few warps to hide that: %s.",
        supply_words(evidence->config, kernel).text);
  else if (occupancy->theoretical < 0.9)
    SAY(verdict, " With its %s, an SM holds only %u of %u warps to hide that.",
        limit_words(occupancy->limited_by).text, occupancy->warps_per_sm,
        evidence->config->sm.max_warps);
  else if (evidence->rates.achieved_occupancy < 0.6 * occupancy->theoretical)
    SAY(verdict, " Short or uneven blocks leave only %.0f of %u warps resident on average.",
        evidence->rates.warps_per_sm, occupancy->warps_per_sm);
}

/* An issue passes over the scheduler's other warps at most. Any more waiting than that was in
 * cycles in which the policy chose none of the kernel's ready warps. */
static bool is_held_back(const struct evidence *evidence) {
  const struct kernel_result *kernel = evidence->kernel;
  const struct counters *counters = evidence->counters;
  const struct occupancy *occupancy = &kernel->occupancy;
  uint64_t blocks =
      min_u64(occupancy->blocks_per_sm, divide_up(counters->blocks, kernel->sms_used));
  uint64_t warps = blocks * occupancy->warps_per_sm / occupancy->blocks_per_sm;
  uint64_t others = divide_up(warps, evidence->config->sm.schedulers) - 1;
  return counters->stalls[STALL_NOT_SELECTED] > others * counters->warp_instructions;
}

static void judge_contention(struct verdict *verdict, const struct evidence *evidence) {
  const struct counters *counters = evidence->counters;
  bool blames_policy = is_held_back(evidence);
  bound_by(verdict, blames_policy ? "warp policy" : "uneven work");
  SAY(verdict, "warps spend %s of their time queueing to issue, yet no unit is busy throughout.",
      percent(ratio(contended_cycles(counters), counters->resident_warp_cycles)).text);
  if (blames_policy)
    SAY(verdict, " The policy, %s, holds ready warps back.", evidence->config->policy->name);
  else
    SAY(verdict,
        " Spread the work more evenly over warps, blocks and time, or try another policy.");
}

static bool has_writes(const struct counters *counters) {
  return counters->l1.store_requests || counters->l1.atomic_requests ||
         counters->l1.local_store_sectors;
}

/* A warp that has stored nothing is finishing for the sake of a result that it never reads. */
static const struct wait *wait_of(const struct counters *counters, enum stall stall) {
  if (stall != STALL_DRAIN || has_writes(counters)) return &waits[stall];
  return &waits[counters->l1.load_requests > 0 ? STALL_LONG_SCOREBOARD : STALL_WAIT];
}

static void judge_latency(struct verdict *verdict, const struct evidence *evidence) {
  const struct counters *counters = evidence->counters;
  enum stall longest = STALL_WAIT;
  for (enum stall stall = 0; stall < STALL_COUNT; stall++)
    if (waits[stall].bound && counters->stalls[stall] > counters->stalls[longest]) longest = stall;
  if (contended_cycles(counters) > counters->stalls[longest]) {
    judge_contention(verdict, evidence);
    return;
  }
  if (counters->stalls[longest] == 0) {
    bound_by(verdict, has_writes(counters) ? "store latency" : "block launch");
    SAY(verdict, "warps end without ever waiting. Give each more work.");
    return;
  }
  const struct wait *wait = wait_of(counters, longest);
  bool on_shared = longest == STALL_SHORT_SCOREBOARD || longest == STALL_MIO_THROTTLE;
  if (on_shared && has_bank_conflicts(counters)) {
    judge_throughput(verdict, evidence, RESOURCE_L1);
    return;
  }
  bound_by(verdict, wait->bound);
  SAY(verdict, "warps spend %s of their time %s.",
      percent(ratio(counters->stalls[longest], counters->resident_warp_cycles)).text,
      wait->activity);
  if (wait->more_warps_help) explain_supply_of_warps(verdict, evidence);
  struct words advice = words_of("Try %s.", wait->advice);
  if (longest == STALL_LONG_SCOREBOARD || longest == STALL_LG_THROTTLE)
    advise_on_traffic(verdict, evidence, advice.text);
  else
    SAY(verdict, " %s", advice.text);
}

struct verdict verdict_of(const struct config *config, const struct kernel_result *kernel) {
  if (kernel->counters.warp_instructions == 0)
    return (struct verdict){"launch cost", "Bound by launch cost: the kernel issues nothing."};
  struct evidence evidence = {config, kernel, &kernel->counters, rates_of(config, kernel)};
  struct verdict verdict = {0};
  double launch_share = 1 - ratio(kernel->active_cycles, kernel->cycles);
  if (launch_share > NEAR_PEAK) {
    bound_by(&verdict, "launch cost");
    SAY(&verdict, "starting the kernel takes %s of the time.", percent(launch_share).text);
  }

  enum resource busiest = busiest_resource(kernel);
  bool has_bottleneck = is_saturated(config, kernel, busiest);
  if (has_bottleneck)
    judge_throughput(&verdict, &evidence, busiest);
  else
    judge_latency(&verdict, &evidence);
  if (has_bottleneck && !is_in_sm(busiest)) return verdict;

  if (!has_bottleneck && kernel->utilization[busiest] > 0.55)
    SAY(&verdict, " The next limit is the %s, at %s.", resource_words(busiest),
        percent(kernel->utilization[busiest]).text);
  if (has_bottleneck && leaves_sms_idle(config, kernel))
    SAY(&verdict, " Only %u of %u SMs got a block: more blocks would use the others.",
        kernel->sms_used, config->gpu.sms);
  else if (evidence.rates.sm_activity < 0.8 && kernel->sms_used > 1 && launch_share <= NEAR_PEAK)
    SAY(&verdict, " SMs stand empty for %s of the time.",
        percent(1 - evidence.rates.sm_activity).text);
  return verdict;
}
