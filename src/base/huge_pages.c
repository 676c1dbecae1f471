#include "base/huge_pages.h"

#include "base/bits.h"

#include <malloc.h>
#include <stdlib.h>
#include <sys/mman.h>

#if defined(M_TOP_PAD) && defined(MADV_HUGEPAGE)

/* glibc grows the first thread's heap by the pad, and gives other threads heaps of 64 MiB. */
enum { PAD_BYTES = 512 << 20, THREAD_BYTES = 62 << 20, HUGE_PAGE_BYTES = 2 << 20 };

static bool is_wanted;

/* A block that is freed at once leaves its advice to the blocks that follow it. */
static void advise_next(size_t bytes) {
  char *block = malloc(bytes);
  if (!block) return;
  size_t lead = -(uintptr_t)block % HUGE_PAGE_BYTES;
  madvise(block + lead, bytes - lead, MADV_HUGEPAGE);
  free(block);
}

void huge_pages_for_process(void) {
  is_wanted = mallopt(M_MMAP_MAX, 0) && mallopt(M_TRIM_THRESHOLD, 2 * PAD_BYTES);
  if (is_wanted) advise_next(PAD_BYTES);
}

void huge_pages_for_thread(void) {
  if (is_wanted) advise_next(THREAD_BYTES);
}

#else

void huge_pages_for_process(void) {}
void huge_pages_for_thread(void) {}

#endif
