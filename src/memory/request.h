/* What an SM asks of L2: some sectors of one line. The reply comes back in the same struct. */
#ifndef MEMORY_REQUEST_H
#define MEMORY_REQUEST_H

#include "base/line.h"

enum request_kind { REQUEST_READ, REQUEST_WRITE, REQUEST_ATOMIC, REQUEST_REDUCTION };

struct request {
  uint64_t cycle;  /* when it leaves the SM; once served, when the reply gets there */
  uint64_t line;   /* past the SM's port, its number in its slice */
  uint32_t words;  /* that it writes */
  uint16_t sm, id; /* the sender, and the sender's name for it */
  uint16_t slice;  /* the line's home, in front of its DRAM channel */
  enum request_kind kind : 8;
  uint8_t sectors;
  bool is_float;
  bool may_merge; /* see merging.h */

  /* What serving it took, for the sender to count. */
  uint8_t hits, link_sectors, dram_reads, dram_writes;
  bool is_merged;
  uint8_t waits; /* for queued DRAM transfers: until they are served, `cycle` is only a bound */
  uint32_t slice_ticks; /* of the atomic unit if it used that, or else of the data banks */
};

/* For a trace: some sectors of a line that L2, or DRAM, is asked to read or write. */
struct memory_event {
  uint64_t address;
  uint8_t sectors;
  bool is_dram, is_write;
};

struct prefetch_counters {
  uint64_t sectors, hits; /* fetched ahead, and of those, later asked for */
};

/* What a request takes of a port. The address travels beside whole sectors. Partial ones need a
 * header for their byte masks, of which a reduction's few operands fill part. */
static inline unsigned request_bytes(const struct request *request) {
  if (request->kind == REQUEST_READ) return SECTOR_BYTES;
  unsigned header = request->kind == REQUEST_REDUCTION ? SECTOR_BYTES / 2 : SECTOR_BYTES;
  return count_bits(request->sectors) * SECTOR_BYTES +
         (request->sectors == sectors_covered(request->words) ? 0 : header);
}

static inline unsigned reply_sectors(const struct request *request) {
  bool has_data = request->kind == REQUEST_READ || request->kind == REQUEST_ATOMIC;
  return has_data ? count_bits(request->sectors) : 0;
}

#endif
