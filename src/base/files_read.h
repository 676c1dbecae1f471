/* The files that a result depends on, so that a sweep can tell when one has changed. */
#ifndef BASE_FILES_READ_H
#define BASE_FILES_READ_H

#include "base/memory.h"

struct files_read {
  LIST(char *) paths; /* as they were opened; one may appear twice */
};

/* `files` is NULL if nobody asks. One thread calls this at a time. */
static inline void note_file_read(struct files_read *files, const char *path) {
  if (files) LIST_APPEND(files->paths, copy_text(path));
}

#endif
