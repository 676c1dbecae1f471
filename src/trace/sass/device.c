#include "trace/sass/device.h"

#include "base/bits.h"
#include "base/memory.h"

#include <sys/mman.h>

#define FIRST_ADDRESS UINT64_C(0x7f0000000000)
enum { LARGE_BUFFER = 1 << 20, HUGE_PAGE = 2 << 20, SMALL_ALIGNMENT = 512, GUARD_BYTES = 256 };

struct device {
  LIST(struct allocation) allocations; /* by address */
  uint64_t next_address, used_bytes;
};

struct device *device_create(void) {
  struct device *device = allocate(1, sizeof *device);
  device->next_address = FIRST_ADDRESS;
  return device;
}

/* Large buffers are mapped in whole huge pages, which the host then aligns and faults in fast. */
static uint8_t *take_contents(uint64_t bytes) {
  if (bytes < LARGE_BUFFER) return allocate(bytes, 1);
  uint64_t length = round_up(bytes, HUGE_PAGE);
  void *contents = mmap(NULL, length, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (contents == MAP_FAILED) return NULL;
  madvise(contents, length, MADV_HUGEPAGE);
  return contents;
}

void device_destroy(struct device *device) {
  if (!device) return;
  for (size_t i = 0; i < device->allocations.count; i++) {
    struct allocation *allocation = &device->allocations.items[i];
    if (allocation->bytes < LARGE_BUFFER)
      free(allocation->contents);
    else
      munmap(allocation->contents, round_up(allocation->bytes, HUGE_PAGE));
    free(allocation->name);
  }
  free(device->allocations.items);
  free(device);
}

uint64_t device_allocate(struct device *device, uint64_t bytes, const char *name) {
  uint8_t *contents = bytes <= MAX_DEVICE_BYTES - device->used_bytes ? take_contents(bytes) : NULL;
  if (!contents) return 0;
  uint64_t alignment = bytes < LARGE_BUFFER ? SMALL_ALIGNMENT : HUGE_PAGE;
  uint64_t address = round_up(device->next_address, alignment);
  device->next_address = round_up(address + bytes + GUARD_BYTES, alignment);
  device->used_bytes += bytes;
  LIST_APPEND(device->allocations, (struct allocation){address, bytes, contents, copy_text(name)});
  return address;
}

const struct allocation *device_find(const struct device *device, uint64_t address) {
  const struct allocation *first = device->allocations.items;
  size_t count = device->allocations.count;
  if (count == 0 || address < first->address) return NULL;
  for (; count > 1; count -= count / 2)
    if (first[count / 2].address <= address) first += count / 2;
  return first;
}

void *device_bytes(const struct device *device, uint64_t address, uint64_t bytes) {
  const struct allocation *found = device_find(device, address);
  if (!found || bytes > found->bytes || address - found->address > found->bytes - bytes)
    return NULL;
  return found->contents + (address - found->address);
}
