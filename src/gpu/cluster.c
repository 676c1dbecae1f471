#include "gpu/cluster.h"

struct sm_range gpc_around(const struct config *config, uint32_t sm) {
  const struct numbers *ends = &config->cluster.gpcs;
  struct sm_range gpc = {0, ends->count ? 0 : config->gpu.sms};
  for (uint32_t i = 0; ends->count && gpc.end <= sm; i++)
    gpc = (struct sm_range){gpc.end, i / ends->count * ends->items[ends->count - 1] +
                                         ends->items[i % ends->count]};
  gpc.end = min_u32(gpc.end, config->gpu.sms);
  return gpc;
}

uint64_t resident_clusters(const struct config *config, uint32_t blocks_per_sm, uint32_t blocks) {
  uint64_t clusters = 0;
  if (blocks > 1) blocks_per_sm = min_u32(blocks_per_sm, config->cluster.max_blocks);
  for (struct sm_range gpc = {0}; gpc.end < config->gpu.sms;) {
    gpc = gpc_around(config, gpc.end);
    if (gpc.end - gpc.first >= blocks) clusters += (gpc.end - gpc.first) * blocks_per_sm / blocks;
  }
  return clusters;
}

bool cluster_fits(const uint16_t *room, struct sm_range gpc, uint32_t blocks) {
  uint32_t with_room = 0;
  for (uint32_t sm = gpc.first; sm < gpc.end; sm++) with_room += room[sm] > 0;
  return with_room >= blocks;
}

static bool is_among(const uint32_t *sms, uint32_t count, uint32_t sm) {
  while (count && sms[count - 1] != sm) count--;
  return count;
}

void cluster_choose_sms(const struct config *config, const uint16_t *room, uint32_t blocks,
                        uint32_t sms[MAX_CLUSTER_BLOCKS]) {
  struct sm_range gpc = gpc_around(config, sms[0]);
  uint32_t size = gpc.end - gpc.first;
  for (uint32_t rank = 1; rank < blocks; rank++) {
    uint32_t most = 0;
    for (uint32_t i = 1; i < size; i++) {
      uint32_t sm = gpc.first + (sms[0] - gpc.first + i) % size;
      if (room[sm] <= most || is_among(sms, rank, sm)) continue;
      most = room[sm];
      sms[rank] = sm;
    }
  }
}
