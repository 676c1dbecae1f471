/* Between the SMs' windows: takes their requests through the clusters' ports and the slices of L2.
 * Each of those needs only its own requests in order, so host threads share them out. */
#include "memory/crossbar.h"

size_t exchange_begin(struct crossbar *crossbar, uint64_t from, uint64_t until) {
  crossbar->from = from;
  crossbar->until = until;
  crossbar->senders.count = 0;
  for (uint32_t sm = 0; sm < crossbar->config->gpu.sms; sm++)
    if (crossbar->terminals[sm].next_request < until)
      LIST_APPEND(crossbar->senders, &crossbar->terminals[sm]);
  return crossbar->senders.count;
}

static bool has_due(const struct outbox *outbox, size_t place, uint64_t until) {
  return place < outbox->requests.count && outbox->requests.items[place].cycle < until;
}

/* Lists the requests that are due, and counts them as served. A counting sort by cycle keeps the
 * order of the outboxes within each. */
static size_t sort_due(const struct crossbar *crossbar, struct outbox *const *outboxes,
                       size_t count, struct sorted_requests *sorted) {
  uint64_t from = crossbar->from, until = crossbar->until;
  uint32_t place[MAX_WINDOW + 1];
  memset(place, 0, (until - from + 1) * sizeof *place);
  for (size_t i = 0; i < count; i++) __builtin_prefetch(outboxes[i]->requests.items, 1);
  size_t due = 0;
  for (size_t i = 0; i < count; i++)
    for (size_t n = outboxes[i]->served; has_due(outboxes[i], n, until); n++, due++)
      place[outboxes[i]->requests.items[n].cycle - from + 1]++;
  if (due == 0) return 0;
  for (uint64_t i = 1; i <= until - from; i++) place[i] += place[i - 1];

  LIST_RESERVE(sorted->list, due);
  for (size_t i = 0; i < count; i++)
    while (has_due(outboxes[i], outboxes[i]->served, until)) {
      struct request *request = &outboxes[i]->requests.items[outboxes[i]->served++];
      sorted->list.items[place[request->cycle - from]++] = request;
    }
  return due;
}

/* As in L2, the port is booked when a request is sent, which tells when its reply can be back. A
 * GPU without such ports counts as one cluster. */
static void pass_cluster(struct crossbar *crossbar, uint32_t cluster,
                         struct sorted_requests *sorted) {
  const struct config *config = crossbar->config;
  struct outbox *outboxes[MAX_SMS];
  size_t members = 0;
  for (uint32_t sm = cluster; sm < config->gpu.sms; sm += max_u32(config->crossbar.clusters, 1))
    if (crossbar->terminals[sm].next_request < crossbar->until)
      outboxes[members++] = crossbar->terminals[sm].to_cluster;
  size_t count = members ? sort_due(crossbar, outboxes, members, sorted) : 0;
  for (size_t i = 0; config->crossbar.clusters && i < count; i++) {
    struct request *request = sorted->list.items[i];
    struct recent_read *recent = crossbar->reads_at_clusters && request->may_merge
                                     ? recent_read_for(config, crossbar->reads_at_clusters, request)
                                     : NULL;
    if (recent && joins(config, recent, request)) {
      request->cycle = max_u64(request->cycle + shortest_round_trip(config), recent->reply);
      continue;
    }
    request->cycle = port_book(&crossbar->clusters[cluster].replies, request->cycle,
                               reply_sectors(request) * crossbar->cluster_reply_sector_ticks) +
                     shortest_round_trip(config);
    if (recent) recent->reply = request->cycle;
  }
}

/* L2 serves the requests that join no other. The rest then get the replies of those they joined. */
static void serve_merging(struct crossbar *crossbar, struct sorted_requests *sorted, size_t count) {
  const struct config *config = crossbar->config;
  struct request **requests = sorted->list.items;
  LIST_RESERVE(sorted->unmerged, count);
  size_t unmerged = 0, merging = 0;
  for (size_t i = 0; i < count; i++) {
    struct request *request = requests[i];
    if (request->may_merge) {
      request->is_merged =
          joins(config, recent_read_for(config, crossbar->reads_at_slices, request), request);
      requests[merging++] = request;
    }
    if (!request->is_merged) sorted->unmerged.items[unmerged++] = request;
  }
  l2_serve(&crossbar->l2, sorted->unmerged.items, unmerged);
  for (size_t i = 0; i < merging; i++) {
    struct recent_read *recent = recent_read_for(config, crossbar->reads_at_slices, requests[i]);
    if (requests[i]->is_merged)
      requests[i]->cycle = max_u64(requests[i]->cycle, recent->reply);
    else
      recent->reply = requests[i]->cycle;
  }
}

HOT void exchange_serve(struct crossbar *crossbar, uint32_t share) {
  if (crossbar->senders.count == 0) return;
  struct sorted_requests *sorted = &crossbar->sorted[share];
  struct outbox *outboxes[MAX_SMS];
  for (size_t i = 0; i < crossbar->senders.count; i++)
    outboxes[i] = &crossbar->senders.items[i]->to_slices[share];
  size_t count = sort_due(crossbar, outboxes, crossbar->senders.count, sorted);
  if (crossbar->reads_at_slices)
    serve_merging(crossbar, sorted, count);
  else
    l2_serve(&crossbar->l2, sorted->list.items, count);
  uint32_t clusters = max_u32(crossbar->config->crossbar.clusters, 1);
  for (uint32_t cluster = share; cluster < clusters; cluster += crossbar->shares)
    pass_cluster(crossbar, cluster, sorted);
}

static void release_reply(struct crossbar *crossbar, struct release release) {
  struct terminal *terminal = &crossbar->terminals[release.sm];
  terminal_collect(terminal);
  struct request *reply = &terminal->served.items[release.id];
  reply->cycle = max_u64(reply->cycle, release.cycle);
  if (--reply->waits == 0) terminal_expect(terminal, reply);
}

static void run_dram_queues(struct crossbar *crossbar) {
  for (uint32_t slice = 0; slice < crossbar->config->l2.slices; slice++) {
    struct controller *controller = crossbar->l2.hooks->slices[slice].controller;
    l2_hooks_run_dram(&crossbar->l2, slice, crossbar->until);
    for (size_t i = 0; i < controller->releases.count; i++)
      release_reply(crossbar, controller->releases.items[i]);
    controller->releases.count = 0;
  }
}

void exchange_end(struct crossbar *crossbar) {
  for (size_t i = 0; i < crossbar->senders.count; i++) {
    struct terminal *terminal = crossbar->senders.items[i];
    const struct outbox *all = terminal->to_cluster;
    terminal->has_replies = true;
    terminal->next_request =
        all->served < all->requests.count ? all->requests.items[all->served].cycle : NEVER;
  }
  if (crossbar->config->chosen[DECISION_DRAM].policy) run_dram_queues(crossbar);
}
