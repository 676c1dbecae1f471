/* Text traces: what each warp issues, written with loops and expressions. doc/traces.md describes
 * the format. */
#ifndef TRACE_TEXT_TEXT_H
#define TRACE_TEXT_TEXT_H

#include "base/lines.h"
#include "trace/trace.h"

/* Reads and checks the whole trace, and closes `lines`. */
struct workload *text_open(struct lines *lines, const struct workload_options *options,
                           struct simt_error *error);

#endif
