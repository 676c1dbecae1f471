#include "trace/steps.h"

static bool fits_32_bits(uint64_t difference) { return (difference + bit(31)) >> 32 == 0; }

void steps_append_access(struct steps *steps, uint32_t index, uint64_t mask, enum space space,
                         const uint64_t *addresses) {
  if (!mask) {
    steps_append(steps, index, mask);
    return;
  }
  unsigned first = lowest_bit(mask);
  unsigned count = count_bits(mask);
  uint64_t stride = 0;
  if (count > 1) {
    unsigned gap = lowest_bit(mask & (mask - 1)) - first;
    stride = addresses[first + gap] - addresses[first];
    if (gap > 1) stride = (uint64_t)((int64_t)stride / (int64_t)gap);
  }

  uint64_t gathered[MAX_LANES];
  const uint64_t *active = addresses + first;
  uint64_t base = addresses[first] - first * stride;
  uint64_t off_stride = !fits_32_bits(stride);
  if (mask >> first == low_bits(count)) {
    uint64_t expected = active[0];
    for (unsigned i = 0; i < count; i++, expected += stride) off_stride |= active[i] ^ expected;
  } else {
    active = gathered;
    count = 0;
    FOR_EACH_BIT (lane, mask) {
      gathered[count++] = addresses[lane];
      off_stride |= addresses[lane] ^ (base + lane * stride);
    }
  }
  if (!off_stride) {
    steps_append_strided(steps, index, mask, space, base, (int32_t)stride);
    return;
  }

  base = addresses[first];
  uint64_t far = 0;
  for (unsigned i = 0; i < count; i++) far |= (active[i] - base + bit(31)) >> 32;
  steps_append_based(steps, index, mask, space, far ? FORM_LIST : FORM_OFFSETS, base);
  size_t length = far ? 2 * count : count;
  LIST_RESERVE(steps->words, length);
  uint32_t *words = &steps->words.items[steps->words.count];
  steps->words.count += length;
  if (far)
    memcpy(words, active, count * sizeof *active);
  else
    for (unsigned i = 0; i < count; i++) words[i] = (uint32_t)(active[i] - base);
}

unsigned step_addresses(const struct step *step, uint64_t addresses[MAX_LANES]) {
  unsigned count = step->form == FORM_NONE ? 0 : count_bits(step->mask);
  uint64_t base = step->base;
  uint64_t stride = (uint64_t)step->stride;
  const uint32_t *per_lane = step->per_lane;
  if (step->form == FORM_LIST) {
    memcpy(addresses, per_lane, count * sizeof *addresses);
  } else if (step->form == FORM_OFFSETS) {
    for (unsigned i = 0; i < count; i++) addresses[i] = base + (uint64_t)(int32_t)per_lane[i];
  } else if (count == 0 || step->mask == low_bits(count)) {
    for (unsigned i = 0; i < count; i++, base += stride) addresses[i] = base;
  } else {
    FOR_EACH_BIT (lane, step->mask) *addresses++ = base + lane * stride;
  }
  return count;
}
