/* One build runs on every processor of its architecture, and uses the best that each one has. */
#ifndef BASE_HOST_H
#define BASE_HOST_H

#include <stddef.h>

/* A HOT function is compiled three times, with all that it calls in its file: for AVX-512, for
 * AVX2, and for any x86-64. The loader picks one. Sanitizers are not ready when it does. */
#if defined(WITH_CLONES) && !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
#define HOT __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default"), flatten))
#else
#define HOT
#endif

enum { HOST_LINE = 64 };

static inline void prefetch_bytes(const void *start, size_t bytes) {
  for (size_t offset = 0; offset < bytes; offset += HOST_LINE)
    __builtin_prefetch((const char *)start + offset);
}

/* For what is seldom needed, and must not slow the usual path down. */
#define APART __attribute__((noinline, cold))

#endif
