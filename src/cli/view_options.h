/* The options of the views, as argp children. */
#ifndef CLI_VIEW_OPTIONS_H
#define CLI_VIEW_OPTIONS_H

#include "view/views.h"

#include <argp.h>

extern const struct argp window_argp; /* its input is a struct window */
extern const struct argp view_argp;   /* its input is a struct view_options; has the window's too */

#endif
