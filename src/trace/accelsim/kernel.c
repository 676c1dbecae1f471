/* A kernel file's header, and what is said of the file once it has been read. */
#include "trace/accelsim/kernel.h"

#include <inttypes.h>
#include <libdeflate.h>

enum { MAX_WARNINGS = 32 };

static bool parse_header_line(struct trace_kernel *trace, const char *line) {
  struct kernel *kernel = &trace->kernel;
  const char *value;
  if ((value = value_after_key(line, "-kernel name"))) {
    free((char *)kernel->name);
    kernel->name = copy_text(value);
    kernel->code_identity = libdeflate_crc32(0, value, strlen(value));
  }
  if ((value = value_after_key(line, "-grid dim"))) {
    kernel->launch_line = trace->lines->number;
    return parse_sizes(value, kernel->grid, 3);
  }
  if ((value = value_after_key(line, "-block dim"))) return parse_sizes(value, kernel->block, 3);
  if ((value = value_after_key(line, "-shmem")))
    return parse_sizes(value, &kernel->shared_bytes, 1);
  if ((value = value_after_key(line, "-nregs"))) return parse_sizes(value, &kernel->registers, 1);
  if ((value = value_after_key(line, "-binary version")) ||
      (value = value_after_key(line, "-original binary version")))
    return kernel->is_machine_code = parse_sizes(value, &kernel->architecture, 1);
  if ((value = value_after_key(line, "-shmem base_addr")))
    return parse_numbers(value, 16, UINT64_MAX, &trace->shared_base, 1);
  if ((value = value_after_key(line, "-local mem base_addr")))
    return parse_numbers(value, 16, UINT64_MAX, &trace->local_base, 1);
  if ((value = value_after_key(line, "-cuda stream id"))) {
    /* Old tracers wrote a handle's low half, with a sign. */
    bool is_negative = *value == '-';
    if (!parse_numbers(value + is_negative, 10, UINT64_MAX, &kernel->stream, 1)) return false;
    if (is_negative) kernel->stream = (uint32_t)-kernel->stream;
  }
  if ((value = value_after_key(line, "-named barriers")))
    return parse_sizes(value, &kernel->barriers, 1);
  if ((value = value_after_key(line, "-cluster dim")))
    return parse_sizes(value, trace->cluster_shape, 3);
  if ((value = value_after_key(line, "-nvbit version")))
    trace->is_export = strcmp(value, ACCELSIM_NO_TRACER) == 0;
  if ((value = value_after_key(line, "-in graph"))) kernel->is_in_graph = *value == '1';
  if ((value = value_after_key(line, "-enable lineinfo"))) trace->has_source_lines = *value == '1';
  return true;
}

/* Reads up to the first line that starts with '#', and leaves that unread. */
static bool read_header(struct trace_kernel *trace, struct simt_error *error) {
  struct lines *lines = trace->lines;
  while (lines_fill(lines, error) && *skip_space(lines->next) != '#') {
    const char *line = trim_space(lines_next(lines, error));
    if (*line && *line != '-')
      return reject_line(trace, error, "expected a header line, '-key = value', at '%.20s'", line);
    if (!parse_header_line(trace, line))
      return reject_line(trace, error, "cannot read the value of '%.60s'", line);
  }
  if (lines->failed) return false;
  const struct kernel *kernel = &trace->kernel;
  for (unsigned axis = 0; axis < 3; axis++)
    if (kernel->grid[axis] == 0 || kernel->block[axis] == 0)
      return reject_line(trace, error,
                         "the header needs '-grid dim' and '-block dim', with no size of 0");
  if (!kernel->name) return reject_line(trace, error, "the header has no '-kernel name'");
  return true;
}

static const char *text_of(const struct trace_kernel *trace, const struct pattern *pattern) {
  return trace->instructions.items[pattern->instruction].text;
}

static void warn_of_unknown_opcodes(struct trace_kernel *trace) {
  struct pattern *end = trace->patterns.items + trace->patterns.count;
  for (struct pattern *first = trace->patterns.items; first < end; first++) {
    if (!first->unknown || trace->kernel.warnings.count >= MAX_WARNINGS) continue;
    const char *name = text_of(trace, first);
    size_t length = strcspn(name, ". ");
    uint64_t count = 0;
    for (struct pattern *other = first; other < end; other++) {
      if (!other->unknown || strcspn(text_of(trace, other), ". ") != length ||
          memcmp(text_of(trace, other), name, length) != 0)
        continue;
      count += other->count;
      other->unknown = false;
    }
    enum op_class class = trace->instructions.items[first->instruction].class;
    const char *access = class == OP_LOAD ? "a load" : "a store";
    LIST_APPEND(trace->kernel.warnings,
                format_text("unknown opcode %.*s (%" PRIu64 " warp instruction%s) is timed as %s",
                            (int)length, name, count, count == 1 ? "" : "s",
                            class == OP_INT ? "integer arithmetic" : access));
  }
}

static void release_reader(struct trace_kernel *trace) {
  if (!trace->lines) return;
  for (size_t i = 0; i < trace->patterns.count; i++) free(trace->patterns.items[i].text);
  free(trace->patterns.items);
  free(trace->first_by_pc.items);
  free(trace->steps.words.items);
  free(trace->events.items);
  free(trace->runs.items);
  drop_unread_blocks(trace);
  lines_close(trace->lines);
  trace->lines = NULL;
}

static bool next_block(struct kernel *kernel, struct block **block, struct simt_error *error) {
  struct trace_kernel *trace = (struct trace_kernel *)kernel;
  *block = NULL;
  if (!trace->lines) return true;
  if (!next_traced_block(trace, block, error)) return false;
  if (*block) return true;
  if (trace->blocks_read < dimensions_product(kernel->grid))
    LIST_APPEND(kernel->warnings,
                format_text("the trace holds only %" PRIu64 " of the grid's %" PRIu64 " blocks",
                            trace->blocks_read, dimensions_product(kernel->grid)));
  if (trace->unnamed_barriers)
    LIST_APPEND(kernel->warnings,
                format_text("the trace does not give the numbers of its named barriers, so %" PRIu64
                            " arrivals wait for their whole block; version 6 gives them",
                            trace->unnamed_barriers));
  if (trace->dropped_waits)
    LIST_APPEND(kernel->warnings,
                format_text("%" PRIu64
                            " of the waits on mbarriers may end early, since the trace lacks "
                            "register values or some of what they waited for",
                            trace->dropped_waits));
  warn_of_unknown_opcodes(trace);
  release_reader(trace);
  return true;
}

struct trace_kernel *trace_kernel_open(struct lines *lines, struct simt_error *error) {
  struct trace_kernel *trace = allocate(1, sizeof *trace);
  trace->lines = lines;
  trace->leading_fields = -1;
  trace->kernel.file = trace->kernel.launch_file = copy_text(lines->name);
  trace->kernel.next_block = next_block;
  trace->kernel.has_unseen_waits = true;
  LIST_APPEND(trace->patterns, (struct pattern){0});
  for (unsigned axis = 0; axis < 3; axis++) trace->cluster_shape[axis] = 1;
  if (read_header(trace, error) && find_cluster_shape(trace, error)) return trace;
  trace_kernel_destroy(trace);
  return NULL;
}

void trace_kernel_destroy(struct trace_kernel *trace) {
  release_reader(trace);
  for (size_t i = 0; i < trace->instructions.count; i++)
    free((char *)trace->instructions.items[i].text);
  for (size_t i = 0; i < trace->kernel.warnings.count; i++) free(trace->kernel.warnings.items[i]);
  free(trace->kernel.warnings.items);
  free(trace->instructions.items);
  free((char *)trace->kernel.name);
  free((char *)trace->kernel.file);
  free(trace);
}
