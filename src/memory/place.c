/* The real hash is not public. This one has the structure that atomics and latencies show on an
 * H100, where 4 KiB of consecutive addresses cover eight slices of one half.
 *
 * Memory is cut into pieces of l2.interleave bytes. Pieces alternate l2.rounds times between two
 * slices of a group, then between the next two, until they have covered the group: that is a span.
 * On an H100 (pieces of 2 lines, 2 rounds, groups of 8), a line's number reads:
 *
 *     |      span      | which two slices | round | which of the two | line in piece |
 *           the rest          2 bits        1 bit        1 bit             1 bit
 *
 * Spans are shuffled and dealt to the groups like cards, one to each in every deal. */
#include "memory/place.h"

#include "base/line.h"

/* Cuts the lowest bits off a number, and returns them. */
static uint64_t take_bits(uint64_t *number, unsigned count) {
  uint64_t field = *number & low_bits(count);
  *number >>= count;
  return field;
}

static uint64_t append_bits(uint64_t number, uint64_t field, unsigned count) {
  return number << count | field;
}

/* Permutes each aligned 256 numbers, so that neighbours may collide but large ranges stay even.
 * Every step can be undone: adding, multiplying by an odd number, and XOR with the upper half. */
static uint64_t shuffle(uint64_t number) {
  uint8_t low = (uint8_t)take_bits(&number, 8);
  low = (uint8_t)(low + (scramble(number) >> 56));
  low = (uint8_t)(low * 181);
  low ^= low >> 4;
  low = (uint8_t)(low * 109);
  low ^= low >> 4;
  return append_bits(number, low, 8);
}

/* 101 and 157 are the inverses of 109 and 181, in eight bits. */
static uint64_t unshuffle(uint64_t number) {
  uint8_t low = (uint8_t)take_bits(&number, 8);
  low ^= low >> 4;
  low = (uint8_t)(low * 101);
  low ^= low >> 4;
  low = (uint8_t)(low * 157);
  return append_bits(number, (uint8_t)(low - (scramble(number) >> 56)), 8);
}

/* How many bits each field has. */
struct field_widths {
  unsigned piece, group, pair, round, half;
};

static inline struct field_widths widths_of(const struct config *config) {
  unsigned group = lowest_bit(config->l2.group);
  return (struct field_widths){.piece = lowest_bit(config->l2.interleave / LINE_BYTES),
                               .group = group,
                               .pair = min_u32(group, 1), /* one slice has no two to alternate */
                               .round = lowest_bit(config->l2.rounds),
                               .half = config->l2.partitions - 1};
}

HOT struct place place_of_line(const struct config *config, uint64_t line) {
  struct field_widths bits = widths_of(config);

  /* Take the number apart, from the right. */
  uint64_t line_in_piece = take_bits(&line, bits.piece);
  uint64_t side = take_bits(&line, bits.pair);
  uint64_t round = take_bits(&line, bits.round);
  uint64_t member = append_bits(take_bits(&line, bits.group - bits.pair), side, bits.pair);
  uint64_t span = shuffle(line);

  /* Each deal starts at another group, and goes through a group's slices in another order. */
  uint32_t groups = config->l2.slices >> bits.group;
  uint64_t deal = span / groups;
  uint64_t hash = scramble(deal);
  uint64_t group = span % groups + hash_to_range(hash, groups);
  if (group >= groups) group -= groups;
  member ^= hash >> 24 & low_bits(bits.group);

  /* Groups alternate between the halves, and twin slices number their lines together:
   *
   *     slice   | group in its half | member | half |
   *     line    | deal | half | round | line in piece | */
  uint64_t half = take_bits(&group, bits.half);
  uint64_t slice = append_bits(append_bits(group, member, bits.group), half, bits.half);
  uint64_t piece = append_bits(append_bits(deal, half, bits.half), round, bits.round);
  return (struct place){append_bits(piece, line_in_piece, bits.piece), (uint16_t)slice};
}

uint64_t line_at_place(const struct config *config, struct place place) {
  struct field_widths bits = widths_of(config);
  uint64_t deal = place.line;
  uint64_t line_in_piece = take_bits(&deal, bits.piece);
  uint64_t round = take_bits(&deal, bits.round);
  uint64_t half = take_bits(&deal, bits.half);
  uint64_t group = (uint64_t)place.slice >> bits.half;
  uint64_t hash = scramble(deal);
  uint64_t member = take_bits(&group, bits.group) ^ (hash >> 24 & low_bits(bits.group));

  uint32_t groups = config->l2.slices >> bits.group;
  uint64_t turn =
      (append_bits(group, half, bits.half) + groups - hash_to_range(hash, groups)) % groups;
  uint64_t side = take_bits(&member, bits.pair);
  uint64_t line = append_bits(unshuffle(deal * groups + turn), member, bits.group - bits.pair);
  line = append_bits(append_bits(line, round, bits.round), side, bits.pair);
  return append_bits(line, line_in_piece, bits.piece);
}

uint64_t place_in_channel(const struct config *config, uint64_t line) {
  struct field_widths bits = widths_of(config);
  uint64_t in_span = take_bits(&line, bits.piece + bits.round);
  return append_bits(line >> bits.half, in_span, bits.piece + bits.round);
}
