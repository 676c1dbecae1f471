/* Prices a run's events. */
#include "report/energy.h"

#include "config/clocks.h"

#include "report/metrics.h"

const struct label energy_labels[ENERGY_UNITS] = {
    [ENERGY_IDLE] = {"idle", "idle board"},
    [ENERGY_SM] = {"sm", "active SMs"},
    [ENERGY_ISSUE] = {"issue", "fetch and issue"},
    [ENERGY_FP32] = {"fp32", "FP32"},
    [ENERGY_INT] = {"int", "integers"},
    [ENERGY_FP16] = {"fp16", "FP16"},
    [ENERGY_FP64] = {"fp64", "FP64"},
    [ENERGY_SFU] = {"sfu", "SFU"},
    [ENERGY_TENSOR] = {"tensor", "tensor cores"},
    [ENERGY_SHARED] = {"shared", "shared memory"},
    [ENERGY_L1] = {"l1", "L1"},
    [ENERGY_CROSSBAR] = {"crossbar", "crossbar"},
    [ENERGY_L2] = {"l2", "L2"},
    [ENERGY_L2_LINK] = {"l2_link", "L2 link"},
    [ENERGY_DRAM] = {"dram", "DRAM"},
};

struct energy energy_of(const struct config *config, const struct counters *counters,
                        uint64_t cycles) {
  enum { PASS_OPERATIONS = 32 }; /* what a pass of a warp-group MMA counts as */
  const uint64_t *operations = counters->operations;
  const uint64_t events[ENERGY_UNITS] = {
      [ENERGY_SM] = counters->sm_active_cycles,
      [ENERGY_ISSUE] = counters->warp_instructions,
      [ENERGY_FP32] = operations[OP_FP32],
      [ENERGY_INT] = operations[OP_INT] + operations[OP_IMUL],
      [ENERGY_FP16] = operations[OP_FP16],
      [ENERGY_FP64] = operations[OP_FP64],
      [ENERGY_SFU] = operations[OP_SFU],
      [ENERGY_TENSOR] = operations[OP_TENSOR] + counters->warpgroup.passes * PASS_OPERATIONS,
      /* Conflicts spread the same words over more passes. */
      [ENERGY_SHARED] =
          counters->shared.wavefronts - counters->shared.conflicts + counters->shuffles +
          (counters->tma.load_bytes + counters->tma.store_bytes + counters->cluster.bytes) /
              LINE_BYTES,
      [ENERGY_L1] = counters->l1.load_requests + counters->l1.store_requests +
                    counters->l1.atomic_requests + counters->l1.local_requests,
      [ENERGY_CROSSBAR] = counters->l2.requests,
      [ENERGY_L2] =
          counters->l2.read_sectors + counters->l2.write_sectors + counters->l2.atomic_sectors,
      [ENERGY_L2_LINK] = counters->l2.link_sectors,
      [ENERGY_DRAM] = counters->dram.read_sectors + counters->dram.write_sectors};

  const double MICRO = 1e-6, PICO = 1e-12;
  double seconds =
      microseconds_of(config, cycles, counters->slowed_cycles, counters->warpgroup.passes) * MICRO;
  struct energy energy = {0};
  for (enum energy_unit unit = 0; unit < ENERGY_UNITS; unit++) {
    double amount = unit == ENERGY_IDLE ? seconds : (double)events[unit] * PICO;
    energy.by_unit[unit] = config->energy.costs[unit] * amount;
    energy.joules += energy.by_unit[unit];
  }
  energy.watts = cycles ? energy.joules / seconds : 0;
  return energy;
}

struct energy energy_of_kernel(const struct config *config, const struct kernel_result *kernel) {
  /* A copy engine's sectors pass through L2, to or from DRAM. */
  struct counters counters = kernel->counters;
  counters.l2.read_sectors += kernel->transfer_sectors;
  counters.dram.read_sectors += kernel->transfer_sectors;
  return energy_of(config, &counters, kernel->cycles);
}
