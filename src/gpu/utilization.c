/* How near a kernel came to each peak. */
#include "gpu/launch.h"

/* Sums whole numbers, so that the figures do not depend on how the SMs were dealt to threads. */
#define SUM(total, launch, expression)                                                             \
  uint64_t total = 0;                                                                              \
  for (uint32_t thread = 0; thread < MAX_CREW; thread++) {                                         \
    const struct program *program = (launch)->programs[thread];                                    \
    if (program) total += (expression);                                                            \
  }

static double in_cycles(uint64_t ticks) { return (double)ticks / TICKS_PER_CYCLE; }

/* The busiest kind of port: the SMs' in either direction, the clusters' or the slices'. */
static double crossbar_cycles(const struct launch *launch, const struct crossbar *crossbar,
                              uint32_t sms) {
  SUM(requests, launch, program->traffic.request_bytes)

  SUM(writes, launch, program->traffic.write_bytes)
  SUM(replies, launch, program->traffic.reply_sectors)
  uint64_t sm_ticks = max_u64(requests * crossbar->request_sector_ticks / SECTOR_BYTES,
                              replies * crossbar->reply_sector_ticks);
  uint32_t clusters = launch->config->crossbar.clusters;
  double at_clusters =
      clusters ? in_cycles(replies * crossbar->cluster_reply_sector_ticks) / clusters : 0;
  double at_slices =
      in_cycles(writes * crossbar->l2.input_ticks / SECTOR_BYTES) / launch->config->l2.slices;
  return fmax(in_cycles(sm_ticks) / sms, fmax(at_clusters, at_slices));
}

static double busiest_atomic_unit(const struct launch *launch, const struct counters *counters) {
  uint64_t most = 0;
  for (uint32_t slice = 0; slice < launch->config->l2.slices && counters->l2.atomic_sectors;
       slice++) {
    SUM(ticks, launch, program->traffic.atomic_ticks ? program->traffic.atomic_ticks[slice] : 0)
    most = max_u64(most, ticks);
  }
  return in_cycles(most);
}

void find_utilization(const struct launch *launch, const struct crossbar *crossbar,
                      struct kernel_result *result) {
  if (result->active_cycles == 0) return;
  const struct config *config = launch->config;
  const struct counters *counters = &result->counters;
  double sms = result->sms_used;
  double schedulers = sms * config->sm.schedulers;
  double slices = config->l2.slices;

  double *busy = result->utilization; /* cycles of one unit, until they are divided at the end */
  for (unsigned pipe = 0; pipe < PIPE_COUNT; pipe++) {
    SUM(cycles, launch, program_pipe_cycles(program, pipe))
    busy[pipe] = (double)cycles / (config->sm.shared_pipes & bit(pipe) ? sms : schedulers);
  }
  SUM(slice_ticks, launch, program->traffic.slice_ticks)
  uint64_t dram_sectors = counters->dram.read_sectors + counters->dram.write_sectors;
  busy[RESOURCE_ISSUE] =
      (double)counters->warp_instructions * config->sm.issue_interval / schedulers;
  busy[RESOURCE_CONTROL] = (double)counters->control.turns * config->control.interval / sms;
  busy[RESOURCE_L1] = (double)counters->l1.wavefronts * config->lsu.wavefront_cycles / sms;
  busy[RESOURCE_CROSSBAR] = crossbar_cycles(launch, crossbar, result->sms_used);
  busy[RESOURCE_L2] = in_cycles(slice_ticks) / slices;
  busy[RESOURCE_L2_LINK] = in_cycles(counters->l2.link_sectors * crossbar->l2.link_ticks) / slices;
  busy[RESOURCE_ATOMICS] = busiest_atomic_unit(launch, counters);
  busy[RESOURCE_DRAM] = (double)dram_sectors * dram_sector_cycles(crossbar->config) / slices;
  busy[RESOURCE_BLOCK_LAUNCH] = (double)counters->blocks * config->gpu.block_interval;
  for (unsigned resource = 0; resource < RESOURCE_COUNT; resource++)
    busy[resource] /= (double)result->active_cycles;
}
