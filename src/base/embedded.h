/* Files compiled into the program. In a build.am:
 *
 *     nodist_libcore_la_SOURCES += page_files.c
 *     CLEANFILES += page_files.c
 *     page_files.c: src/view/page.html src/view/page.js
 *     	$(EMBED)
 *
 * defines `const struct embedded_file page_files[]`, in that order and ending with a NULL name. */
#ifndef BASE_EMBEDDED_H
#define BASE_EMBEDDED_H

#include <stddef.h>

struct embedded_file {
  const char *name; /* without its folder */
  const char *text; /* followed by a NUL */
  size_t size;
};

#endif
