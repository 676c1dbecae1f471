/* The run as Chrome trace JSON, written as it goes. One cycle is shown as one microsecond. */
#ifndef VIEW_PERFETTO_H
#define VIEW_PERFETTO_H

#include "view/watch.h"

#include <stdio.h>

struct perfetto;

/* Adds its observers to the run's. NULL on failure. */
struct perfetto *perfetto_start(FILE *stream, struct window window, const struct config *config,
                                struct run_options *run, struct simt_error *error);
bool perfetto_finish(struct perfetto *perfetto, const struct result *result,
                     struct simt_error *error);
void perfetto_free(struct perfetto *perfetto); /* takes NULL too */

#endif
