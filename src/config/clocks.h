/* Every time in a config is in cycles of the SM's clock, but L2 has a clock of its own, and DRAM
 * keeps its nanoseconds. When a clock changes, this restates their times in the new cycles. */
#ifndef CONFIG_CLOCKS_H
#define CONFIG_CLOCKS_H

#include "config/settings.h"

/* Whether a file that gives this setting has its own memory system, whatever gpu.reclocked says. */
bool setting_fixes_clocks(const struct setting *setting);

/* `measured` is the GPU at the clocks that its times were stated for. `is_restated` has a flag for
 * each setting that was given since, and so is kept as it is; NULL if there are none. */
void config_follow_clocks(struct config *config, const struct config *measured,
                          const bool *is_restated);

/* The same GPU while a kernel with tensor instructions runs. */
struct config config_under_tensor_load(const struct config *config);

/* `slowed` of the cycles were at gpu.tensor_clock, and of those, the share that the passes of
 * warp-group MMAs kept the whole chip's pipes busy were at warpgroup.clock. */
double microseconds_of(const struct config *config, uint64_t cycles, uint64_t slowed,
                       uint64_t mma_passes);

#endif
