/* A whole program: its kernels by name, and its launches and copies as bars on the rows of their
 * streams. */
#include "report/verdict.h"
#include "sass/sass.h"
#include "view/page_parts.h"

enum {
  MAX_BARS = 10000, /* past that, one bar stands for short neighbours in a stream */
  MAX_ROWS = 33,    /* the last one takes all further streams */
  MAX_NAMES = 500
};

/* A launch, or else a copy or fill. */
struct stream_work {
  size_t row;
  uint64_t start, end;
  const struct kernel_result *launch;
  const struct transfer_result *copy;
};

struct program_chart {
  const struct simulation *simulation;
  uint64_t streams[MAX_ROWS]; /* of each row */
  size_t row_count;
  bool has_more_streams;
  json_t *names;  /* each kernel's index, by its whole name */
  json_t *bounds; /* each verdict's index, by its few words */
};

static size_t row_of(struct program_chart *chart, uint64_t stream) {
  for (size_t row = 0; row < chart->row_count; row++)
    if (chart->streams[row] == stream) return row;
  if (chart->row_count == MAX_ROWS)
    chart->has_more_streams = true;
  else
    chart->streams[chart->row_count++] = stream;
  return chart->row_count - 1;
}

static int ascending_streams(const void *left, const void *right) {
  uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
  return (a > b) - (a < b);
}

static void assign_rows(struct program_chart *chart) {
  const struct result *result = &chart->simulation->result;
  for (size_t i = 0; i < result->kernels.count; i++)
    row_of(chart, result->kernels.items[i].kernel->stream);
  for (size_t i = 0; i < result->transfers.count; i++)
    row_of(chart, result->transfers.items[i].stream);
  qsort(chart->streams, chart->row_count, sizeof *chart->streams, ascending_streams);
}

static json_t *row_names(const struct program_chart *chart) {
  json_t *names = json_array();
  for (size_t row = 0; row < chart->row_count; row++)
    json_array_append_new(names,
                          row == MAX_ROWS - 1 && chart->has_more_streams
                              ? json_string("other streams")
                              : json_sprintf("stream %s", stream_name(chart->streams[row]).text));
  return names;
}

static json_t *kernels_of(struct program_chart *chart, const struct kernel_group *groups,
                          size_t count) {
  const struct simulation *simulation = chart->simulation;
  json_t *kernels = json_array();
  for (size_t i = 0; i < count && i < MAX_NAMES; i++) {
    const struct kernel_group *group = &groups[i];
    json_object_set_new_nocheck(chart->names, group->longest->kernel->name, json_of_count(i));
    char *name = plain_name(group->longest->kernel->name);
    json_array_append_new(
        kernels,
        json_pack("{so so sf sf ss so}", "name", json_of_shortened(name, PAGE_NAME_WIDTH),
                  "launches", json_of_count(group->launches), "microseconds", group->microseconds,
                  "share", ratio(group->cycles, simulation->result.cycles), "bound",
                  verdict_of(simulation->config, group->longest).bound, "longest",
                  json_integer(group->longest - simulation->result.kernels.items)));
    free(name);
  }
  return kernels;
}

/* The total of each kind that the program has. */
static json_t *copies_of(const struct simulation *simulation) {
  json_t *copies = json_array();
  for (enum transfer_kind kind = 0; kind < TRANSFER_KINDS; kind++) {
    struct transfer_total total = transfer_total_of(&simulation->result, kind);
    if (total.count)
      json_array_append_new(copies, json_pack("{si ss so so sf}", "kind", kind, "name",
                                              transfer_labels[kind].help, "count",
                                              json_of_count(total.count), "bytes",
                                              json_of_count(total.bytes), "microseconds",
                                              ratio(total.cycles, simulation->config->gpu.clock)));
  }
  return copies;
}

static json_t *copy_names(void) {
  json_t *names = json_array();
  for (enum transfer_kind kind = 0; kind < TRANSFER_KINDS; kind++)
    json_array_append_new(names, json_string(transfer_name(kind).text));
  return names;
}

/* ---- Bars ---- */

enum { BAR_HALF = 5 };

static void append_half(json_t *bars, const uint64_t numbers[BAR_HALF]) {
  for (size_t i = 0; i < BAR_HALF; i++) json_array_append_new(bars, json_of_count(numbers[i]));
}

static uint64_t bound_index(struct program_chart *chart, const struct kernel_result *launch) {
  const char *bound = verdict_of(chart->simulation->config, launch).bound;
  if (!json_object_get(chart->bounds, bound))
    json_object_set_new(chart->bounds, bound, json_of_count(json_object_size(chart->bounds)));
  return (uint64_t)json_integer_value(json_object_get(chart->bounds, bound));
}

/* Appends what readBars() of page/program.js reads: the bar's extent, then its longest work. */
static void add_bar(json_t *bars, struct program_chart *chart, const struct stream_work *work,
                    size_t count) {
  const struct stream_work *longest = work;
  uint64_t end = 0;
  for (size_t i = 0; i < count; i++) {
    if (work[i].end - work[i].start > longest->end - longest->start) longest = &work[i];
    end = max_u64(end, work[i].end);
  }
  const struct kernel_result *launch = longest->launch;
  append_half(bars, (uint64_t[]){work->row, work->start, end - work->start, count, !launch});
  if (!launch) {
    append_half(bars, (uint64_t[BAR_HALF]){longest->copy->kind, longest->copy->bytes});
    return;
  }
  json_t *name = json_object_get(chart->names, launch->kernel->name);
  append_half(bars,
              (uint64_t[]){(uint64_t)(launch - chart->simulation->result.kernels.items),
                           launch->number, name ? (uint64_t)json_integer_value(name) : MAX_NAMES,
                           count == 1 ? launch->cycles - launch->active_cycles : 0,
                           bound_index(chart, launch)});
}

static int by_row_and_start(const void *left, const void *right) {
  const struct stream_work *a = left, *b = right;
  if (a->row != b->row) return a->row < b->row ? -1 : 1;
  if (a->start != b->start) return a->start < b->start ? -1 : 1;
  return (a->end > b->end) - (a->end < b->end);
}

static size_t work_count(const struct result *result) {
  return result->kernels.count + result->transfers.count;
}

static struct stream_work *work_in_order(struct program_chart *chart) {
  const struct result *result = &chart->simulation->result;
  struct stream_work *work = allocate(work_count(result), sizeof *work), *next = work;
  for (size_t i = 0; i < result->kernels.count; i++) {
    const struct kernel_result *launch = &result->kernels.items[i];
    *next++ = (struct stream_work){row_of(chart, launch->kernel->stream), launch->start_cycle,
                                   launch->end_cycle, launch, NULL};
  }
  for (size_t i = 0; i < result->transfers.count; i++) {
    const struct transfer_result *copy = &result->transfers.items[i];
    *next++ = (struct stream_work){row_of(chart, copy->stream), copy->start_cycle, copy->end_cycle,
                                   NULL, copy};
  }
  qsort(work, work_count(result), sizeof *work, by_row_and_start);
  return work;
}

/* Where there is too much work, a bar takes all that starts within `grain` cycles of its start, so
 * long launches and long gaps stay as they are. */
static json_t *bars_of(struct program_chart *chart) {
  const struct result *result = &chart->simulation->result;
  struct stream_work *work = work_in_order(chart);
  size_t count = work_count(result);
  uint64_t grain =
      count > MAX_BARS ? divide_up(result->cycles, MAX_BARS / 2) * chart->row_count : 0;
  json_t *bars = json_array();
  for (size_t first = 0, past; first < count; first = past) {
    for (past = first + 1; past < count && work[past].row == work[first].row; past++) {
      bool is_long =
          work[past].end - work[past].start > grain && work[past].start >= work[past - 1].end;
      if (work[past].start >= work[first].start + grain || is_long) break;
    }
    add_bar(bars, chart, &work[first], past - first);
  }
  free(work);
  return bars;
}

json_t *page_program(const struct simulation *simulation, const struct kernel_group *groups,
                     size_t group_count) {
  const struct result *result = &simulation->result;
  struct program_chart chart = {simulation, .names = json_object(), .bounds = json_object()};
  assign_rows(&chart);
  bool overlaps = false;
  for (size_t i = 0; i < result->kernels.count; i++)
    overlaps |= result->kernels.items[i].overlapped_cycles > 0;
  json_t *program = json_pack(
      "{so so so sb sb so so}", "launch_count", json_of_count(result->kernels.count),
      "untimed_launches", json_of_count(result->untimed_launches), "kernel_count",
      json_of_count(group_count), "overlaps", overlaps, "is_merged", work_count(result) > MAX_BARS,
      "copies", copies_of(simulation), "copy_names", copy_names());
  json_object_set_new(program, "kernels", kernels_of(&chart, groups, group_count));
  json_object_set_new(program, "bars", bars_of(&chart));
  json_object_set_new(program, "streams", row_names(&chart));
  json_object_set_new(program, "bounds", chart.bounds);
  json_decref(chart.names);
  return program;
}
