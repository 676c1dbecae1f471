/* Picks the cycles to show, and says in words what happens in them. */
#include "view/timeline.h"

#include "report/code.h"
#include "report/metrics.h"
#include "report/words.h"

#include <inttypes.h>

enum {
  SPAN_LIMIT = 1000000,
  SEARCHED_CYCLES = 10000, /* how far the default window may be from the kernel's start */
  LEAD_IN = 256,           /* recorded before the window: its issues may still hold a pipe */
  SHARE_WIDTH = 5,         /* " 100%" */
  OTHER_LINES = 16,        /* the heading, ruler and legend */
  DEFAULT_ROW_LIMIT = 1000
};

static uint32_t columns_for(const struct timeline_options *options) {
  uint32_t margin = options->by_instruction ? min_u32(options->width / 3, 48) : SHARE_WIDTH;
  return options->width - LABEL_WIDTH - margin;
}

bool timeline_record(struct recording *recording, const struct timeline_options *options,
                     const struct config *config, struct simt_error *error) {
  struct window window = options->window;
  if (!window.until)
    window.until = window.from + columns_for(options) + (window.has_cycles ? 0 : SEARCHED_CYCLES);
  window.from -= min_u64(window.from, LEAD_IN);
  if (!recording_start(recording, config, window, SPAN_LIMIT, error)) return false;
  return options->sub_core < config->sm.schedulers ||
         fail(error, SIMT_BAD_USAGE, "--sub-core %u: the last one of this GPU is %u",
              options->sub_core, config->sm.schedulers - 1);
}

/* The first issue from which a line is nearly as busy as any: that skips a kernel's cold start. */
static uint64_t busy_start(const struct timeline *timeline, uint32_t columns) {
  uint64_t origin = timeline->canvas.origin;
  uint32_t *issued_before = allocate(SEARCHED_CYCLES + columns + 1, sizeof *issued_before);
  FOR_EACH_RECORDED (span, timeline->recording)
    if (span->state == STALL_SELECTED && timeline->schedulers & bit(span->warp.scheduler))
      issued_before[span->from - origin + 1]++;
  for (uint32_t i = 0; i < SEARCHED_CYCLES + columns; i++) issued_before[i + 1] += issued_before[i];
  uint32_t most = 0;
  for (uint32_t i = 0; i < SEARCHED_CYCLES; i++)
    most = max_u32(most, issued_before[i + columns] - issued_before[i]);
  uint32_t start = 0;
  while (most && (issued_before[start + 1] == issued_before[start] ||
                  2 * (issued_before[start + columns] - issued_before[start]) < most))
    if (++start == SEARCHED_CYCLES) break;
  free(issued_before);
  return origin + start;
}

static void choose_cycles(struct timeline *timeline, const struct timeline_options *options) {
  struct canvas *canvas = &timeline->canvas;
  const struct window *window = &options->window;
  uint32_t columns = columns_for(options);
  uint64_t end = timeline->recording->until;
  canvas->from = canvas->origin + window->from;
  if (!window->has_cycles && end > canvas->from + columns)
    canvas->from = busy_start(timeline, columns);
  canvas->until = window->until ? end : min_u64(end, canvas->from + columns);
  if (canvas->until <= canvas->from) return;
  canvas->scale = divide_up(canvas->until - canvas->from, columns);
  uint64_t unit = canvas->scale > 1000 ? 100 : canvas->scale > 100 ? 10 : 1;
  canvas->scale = round_up(canvas->scale, unit);
  canvas->columns = (uint32_t)divide_up(canvas->until - canvas->from, canvas->scale);
}

/* Of the instructions at which the warps were in that state, the longest span of the worst. */
static const struct warp_span *worst_wait(const struct timeline *timeline, enum stall state) {
  const struct warp_span *worst = NULL;
  uint64_t *totals = NULL;
  const struct canvas *canvas = &timeline->canvas;
  FOR_EACH_RECORDED (span, timeline->recording) {
    if (span->state != state || !is_shown(timeline, span)) continue;
    if (!worst) {
      worst = span;
      const struct kernel *kernel = timeline->recording->watch.kernels.items[span->warp.kernel];
      totals = allocate(kernel->instruction_count, sizeof *totals);
    }
    if (span->warp.kernel != worst->warp.kernel) continue;
    totals[span->instruction] += canvas_overlap(canvas, span->from, span->until);
    if (totals[span->instruction] > totals[worst->instruction]) worst = span;
  }
  free(totals);
  return worst;
}

static void print_instruction(const struct timeline *timeline, const char *role, uint32_t kernel,
                              uint32_t index) {
  const struct instruction *instruction =
      watched_instruction(&timeline->recording->watch, kernel, index);
  canvas_print_line(&timeline->canvas,
                    format_text("  %s line %u: %s", role, instruction->line, instruction->text));
}

/* Where the shown part of the window went. */
struct totals {
  uint64_t warp_cycles, cycles_in[STALL_COUNT];
  uint64_t busy[MAX_SCHEDULERS][PIPE_COUNT + 1]; /* each pipe, then the issue slot */
};

static struct totals add_up(const struct timeline *timeline) {
  const struct canvas *canvas = &timeline->canvas;
  struct totals totals = {0};
  FOR_EACH_RECORDED (span, timeline->recording) {
    if (!(timeline->schedulers & bit(span->warp.scheduler))) continue;
    uint64_t cycles = canvas_overlap(canvas, span->from, span->until);
    totals.warp_cycles += cycles;
    totals.cycles_in[span->state] += cycles;
    if (span->state != STALL_SELECTED) continue;
    uint64_t *busy = totals.busy[span->warp.scheduler];
    busy[span->pipe] += canvas_overlap(canvas, pipe_entry(span), pipe_release(span));
    busy[PIPE_COUNT] +=
        canvas_overlap(canvas, span->from, span->from + timeline->config->sm.issue_interval);
  }
  return totals;
}

/* Of the sub-core where each is busiest. */
static void print_use(const struct canvas *canvas, const struct totals *totals) {
  uint64_t most[PIPE_COUNT + 1] = {0};
  uint32_t busiest = 0;
  for (uint32_t unit = 0; unit <= PIPE_COUNT; unit++) {
    for (uint32_t scheduler = 0; scheduler < MAX_SCHEDULERS; scheduler++)
      most[unit] = max_u64(most[unit], totals->busy[scheduler][unit]);
    if (unit < PIPE_COUNT && most[unit] > most[busiest]) busiest = unit;
  }
  uint64_t cycles = canvas->until - canvas->from;
  fprintf(canvas->stream, "Busy: the issue slot %s", percent(ratio(most[PIPE_COUNT], cycles)).text);
  if (most[busiest])
    fprintf(canvas->stream, ", the %s pipe %s", pipe_names[busiest],
            percent(ratio(most[busiest], cycles)).text);
  fputc('\n', canvas->stream);
}

static void print_heading(const struct timeline *timeline, const struct totals *totals) {
  const struct canvas *canvas = &timeline->canvas;
  const struct watch *watch = &timeline->recording->watch;
  canvas_print_line(canvas, format_text("%s on %s", watch->kernels.items[watch->kernel]->name,
                                        timeline->config->name));
  fprintf(canvas->stream, "SM %u, cycles %" PRIu64 " to %" PRIu64, watch->observer.sm,
          canvas->from - canvas->origin, canvas->until - canvas->origin);
  if (canvas->scale > 1) fprintf(canvas->stream, ", %" PRIu64 " to a column", canvas->scale);
  fputs(watch->reached_limit ? " (no more is recorded)\n" : "\n", canvas->stream);

  print_use(canvas, totals);
  enum stall commonest = main_stall(totals->cycles_in);
  if (!totals->cycles_in[commonest]) return;
  canvas_print_line(canvas,
                    format_text("For %.0f%% of its time a warp %s",
                                100 * ratio(totals->cycles_in[commonest], totals->warp_cycles),
                                state_symbols[commonest].meaning));
  const struct warp_span *worst = worst_wait(timeline, commonest);
  print_instruction(timeline, "mostly at", worst->warp.kernel, worst->instruction);
  if (worst->producer != NO_INSTRUCTION)
    print_instruction(timeline, "      for", worst->warp.kernel, worst->producer);
}

struct symbol symbol_of(const struct timeline *timeline, const struct warp_span *span) {
  if (span->state != STALL_SELECTED) return state_symbols[span->state];
  return issue_symbols[span_instruction(timeline->recording, span)->class];
}

bool timeline_print(FILE *stream, const struct recording *recording,
                    const struct timeline_options *options, const struct config *config,
                    struct simt_error *error) {
  struct timeline timeline = {
      .canvas = {.stream = stream,
                 .has_colour = options->has_colour,
                 .width = options->width,
                 .origin = recording->watch.origin},
      .recording = recording,
      .config = config,
      .schedulers = options->has_sub_core ? 1U << options->sub_core : UINT32_MAX,
      .row_limit = options->height ? max_u32(options->height, OTHER_LINES + 8) - OTHER_LINES
                                   : DEFAULT_ROW_LIMIT};
  choose_cycles(&timeline, options);

  struct totals totals = add_up(&timeline);
  if (!totals.warp_cycles)
    return fail(error, SIMT_BAD_USAGE,
                "no warp ran on %sSM %u in those cycles; try other ones, or --cycles all",
                options->has_sub_core ? "that sub-core of " : "", recording->watch.observer.sm);

  print_heading(&timeline, &totals);
  fputc('\n', stream);
  canvas_print_ruler(&timeline.canvas);
  if (options->by_instruction)
    print_instruction_rows(&timeline);
  else
    print_warp_rows(&timeline);
  return true;
}
