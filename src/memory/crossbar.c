#include "memory/crossbar.h"

#include <string.h>

/* Twin slices stay together. */
static void share_slices(struct crossbar *crossbar, uint32_t threads) {
  uint32_t slices = crossbar->config->l2.slices;
  uint32_t pairs = (slices + 1) / 2;
  crossbar->shares = l2_hooks_need_one_thread(&crossbar->l2) ? 1 : min_u32(threads, pairs);
  crossbar->sorted = allocate_aligned(crossbar->shares, sizeof *crossbar->sorted);
  crossbar->share_of_slice = allocate(slices, 1);
  for (uint32_t slice = 0; slice < slices; slice++)
    crossbar->share_of_slice[slice] =
        (uint8_t)(crossbar->shares - 1 - slice / 2 % crossbar->shares);
}

void crossbar_init(struct crossbar *crossbar, const struct config *config, uint32_t threads) {
  *crossbar = (struct crossbar){
      .config = config,
      .terminals = allocate_aligned(config->gpu.sms, sizeof *crossbar->terminals),
      .clusters = allocate_aligned(config->crossbar.clusters, sizeof *crossbar->clusters),
      .request_sector_ticks = ticks(SECTOR_BYTES / config->crossbar.request_width),
      .reply_sector_ticks = ticks(SECTOR_BYTES / config->crossbar.reply_width),
      .cluster_reply_sector_ticks = ticks(SECTOR_BYTES / config->crossbar.cluster_reply_width),
  };
  l2_init(&crossbar->l2, config);
  share_slices(crossbar, threads);
  /* A DRAM policy settles later when a reply comes. */
  if (config->crossbar.merge_cycles && config->crossbar.clusters &&
      !config->chosen[DECISION_DRAM].policy) {
    crossbar->reads_at_slices = allocate(recent_read_count(config), sizeof(struct recent_read));
    crossbar->reads_at_clusters = allocate(recent_read_count(config), sizeof(struct recent_read));
  }
  for (uint32_t sm = 0; sm < config->gpu.sms; sm++) {
    struct outbox *outboxes = allocate_aligned(crossbar->shares + 1, sizeof *outboxes);
    crossbar->terminals[sm] =
        (struct terminal){.crossbar = crossbar,
                          .to_slices = outboxes,
                          .to_cluster = &outboxes[crossbar->shares],
                          .sm = (uint16_t)sm,
                          .next_reply = NEVER,
                          .next_request = NEVER,
                          .origins = crossbar->l2.hooks ? &crossbar->l2.hooks->origins[sm] : NULL};
  }
}

void crossbar_free(struct crossbar *crossbar) {
  for (uint32_t sm = 0; sm < crossbar->config->gpu.sms; sm++) {
    for (uint32_t i = 0; i <= crossbar->shares; i++)
      free(crossbar->terminals[sm].to_slices[i].requests.items);
    free(crossbar->terminals[sm].to_slices);
    free(crossbar->terminals[sm].served.items);
    free(crossbar->terminals[sm].replies.keys.items);
  }
  free(crossbar->terminals);
  for (uint32_t i = 0; i < crossbar->shares; i++) {
    free(crossbar->sorted[i].list.items);
    free(crossbar->sorted[i].unmerged.items);
  }
  free(crossbar->reads_at_slices);
  free(crossbar->reads_at_clusters);
  free(crossbar->sorted);
  free(crossbar->share_of_slice);
  free(crossbar->clusters);
  free(crossbar->senders.items);
  l2_free(&crossbar->l2);
}

HOT void traffic_add(struct traffic *traffic, const struct config *config,
                     const struct request *reply) {
  traffic->request_bytes += request_bytes(reply);

  if (reply->kind != REQUEST_READ) traffic->write_bytes += request_bytes(reply);
  traffic->reply_sectors += reply_sectors(reply);
  if (reply->kind <= REQUEST_WRITE) {
    traffic->slice_ticks += reply->slice_ticks;
    return;
  }
  if (!traffic->atomic_ticks)
    traffic->atomic_ticks = allocate(config->l2.slices, sizeof *traffic->atomic_ticks);
  traffic->atomic_ticks[reply->slice] += reply->slice_ticks;
}

void terminal_note_origin(struct terminal *terminal, uint16_t id, struct simt_origin origin) {
  struct origins *origins = terminal->origins;
  while (id >= origins->by_id.count) LIST_APPEND(origins->by_id, origin);
  origins->by_id.items[id] = origin;
}

static void keep_reply(struct terminal *terminal, const struct request *reply) {
  while (reply->id >= terminal->served.count) LIST_APPEND(terminal->served, *reply);
  terminal->served.items[reply->id] = *reply;
}

static void drop_served(struct outbox *outbox) {
  if (outbox->served == 0) return;
  struct request *requests = outbox->requests.items;
  outbox->requests.count -= outbox->served;
  memmove(requests, requests + outbox->served, outbox->requests.count * sizeof *requests);
  outbox->served = 0;
}

/* A reply is as late as L2 or its cluster's port makes it. One that waits in a DRAM queue comes
 * once it is released. */
void terminal_collect(struct terminal *terminal) {
  if (!terminal->has_replies) return;
  terminal->has_replies = false;
  for (struct outbox *outbox = terminal->to_slices; outbox < terminal->to_cluster; outbox++)
    __builtin_prefetch(outbox->requests.items);
  for (struct outbox *outbox = terminal->to_slices; outbox < terminal->to_cluster; outbox++) {
    for (size_t i = 0; i < outbox->served; i++) keep_reply(terminal, &outbox->requests.items[i]);
    drop_served(outbox);
  }
  struct outbox *passed = terminal->to_cluster;
  for (size_t i = 0; i < passed->served; i++) {
    struct request *reply = &terminal->served.items[passed->requests.items[i].id];
    reply->cycle = max_u64(reply->cycle, passed->requests.items[i].cycle);
    if (!reply->waits) terminal_expect(terminal, reply);
  }
  drop_served(passed);
}

HOT const struct request *terminal_receive(struct terminal *terminal) {
  struct request *reply = &terminal->served.items[(uint16_t)heap_pop(&terminal->replies)];
  terminal->next_reply =
      terminal->replies.keys.count ? terminal->replies.keys.items[0] >> 16 : NEVER;
  uint64_t cost = reply_sectors(reply) * terminal->crossbar->reply_sector_ticks;
  if (cost) reply->cycle = port_book(&terminal->in, reply->cycle, cost);
  return reply;
}
