/* The cache, the coalescer and the heap, each against a plain model of what it should do. */
#include "base/heap.h"
#include "memory/cache.h"
#include "memory/coalescer.h"
#include "memory/l2.h"
#include "support/support.h"

START_TEST(a_set_evicts_as_a_list_would) {
  uint64_t seed = 1;
  for (uint32_t round = 0; round < MAX_WAYS; round++) {
    uint32_t ways = round + 1;
    struct cache cache;
    cache_init(&cache, (uint64_t)ways * LINE_BYTES, ways, INDEX_HASHED);
    uint64_t list[MAX_WAYS + 1] = {0}; /* the newest first */
    for (int i = 0; i < 2000; i++) {
      uint64_t number = 1 + random_below(&seed, 2 * ways);
      uint32_t place = 0;
      while (place < ways && list[place] != number) place++;
      ck_assert((cache_find(&cache, number) != NULL) == (place < ways));
      if (place == ways) {
        struct cache_line victim;
        cache_insert(&cache, number, &victim);
        ck_assert(victim.number == list[ways - 1]);
      }
      memmove(list + 1, list, place * sizeof *list);
      list[0] = number;
    }
    cache_free(&cache);
  }
}
END_TEST

START_TEST(an_aged_line_leaves_so_many_insertions_sooner) {
  for (uint32_t age = 0; age < MAX_WAYS; age++) {
    struct cache cache;
    cache_init(&cache, (uint64_t)MAX_WAYS * LINE_BYTES, MAX_WAYS, INDEX_HASHED);
    uint64_t number = 1;
    while (number <= MAX_WAYS) cache_insert(&cache, number++, NULL);
    cache_age_newest(&cache, cache_insert(&cache, 1000, NULL), age);
    uint32_t insertions = 0;
    for (; cache_peek(&cache, 1000); insertions++) cache_insert(&cache, number++, NULL);
    ck_assert_uint_eq(insertions, MAX_WAYS - age);
    cache_free(&cache);
  }
}
END_TEST

START_TEST(the_heap_sorts) {
  uint64_t seed = 2;
  struct heap heap = {0};
  uint64_t last = 0;
  for (int i = 0; i < 5000; i++) {
    if (heap.keys.count && random_below(&seed, 5) < 2) {
      uint64_t key = heap_pop(&heap);
      ck_assert(key >= last);
      last = key;
    } else {
      heap_push(&heap, last + random_below(&seed, 100));
    }
  }
  free(heap.keys.items);
}
END_TEST

/* A random access to the first 64 lines, through the encoding that sources use. */
static struct step random_step(uint64_t *seed, unsigned width, struct steps *steps,
                               uint64_t addresses[MAX_LANES]) {
  uint64_t mask = random_below(seed, 2) ? UINT32_MAX : 1 + random_below(seed, UINT32_MAX);
  uint64_t stride = random_below(seed, 6);
  uint64_t base = random_below(seed, 64);
  for (unsigned lane = 0; lane < 32; lane++)
    addresses[lane] = width * (stride == 5 ? random_below(seed, 512) : base + lane * stride);
  *steps = (struct steps){0};
  steps_append_access(steps, 0, mask, SPACE_GLOBAL, addresses);
  struct step step = {0};
  step_read(&step, steps->words.items);
  return step;
}

START_TEST(lines_and_banks_match_a_count_by_hand) {
  uint64_t seed = 3;
  for (int round = 0; round < 2000; round++) {
    unsigned width = 1U << random_below(&seed, 5);
    struct steps steps;
    uint64_t addresses[MAX_LANES];
    struct step step = random_step(&seed, width, &steps, addresses);
    uint32_t words[64] = {0};
    FOR_EACH_BIT (lane, step.mask)
      for (uint64_t byte = addresses[lane]; byte < addresses[lane] + width; byte++)
        words[byte / LINE_BYTES] |= 1U << byte % LINE_BYTES / WORD_BYTES;
    unsigned most = 0;
    for (unsigned bank = 0; bank < LINE_WORDS; bank++) {
      unsigned asked = 0;
      for (unsigned line = 0; line < LENGTH(words); line++) asked += words[line] >> bank & 1;
      most = max_u32(most, asked);
    }

    struct line_access lines[MAX_LINE_ACCESSES];
    unsigned count = coalesce_lines(&step, width, false, lines);
    ck_assert_uint_eq(bank_passes(lines, count), most);
    if (width <= WORD_BYTES)
      ck_assert_uint_eq(shared_passes(32, &step, width, true, false).needed, most);
    for (unsigned i = 0; i < count; i++) words[lines[i].line] ^= lines[i].words;
    ck_assert_mem_eq(words, (uint32_t[64]){0}, sizeof words);
    free(steps.words.items);
  }
}
END_TEST

START_TEST(lanes_on_one_word_take_turns_in_an_atomic) {
  struct step step = {.mask = UINT32_MAX, .form = FORM_STRIDED, .base = 64};
  struct line_access lines[MAX_LINE_ACCESSES];
  ck_assert_uint_eq(coalesce_lines(&step, 4, true, lines), 32);
  ck_assert_uint_eq(shared_passes(32, &step, 4, false, true).needed, 32);
  step.stride = 4;
  ck_assert_uint_eq(coalesce_lines(&step, 4, true, lines), 2);
}
END_TEST

START_TEST(local_memory_interleaves_the_lanes) {
  struct step step = {.mask = UINT32_MAX, .form = FORM_STRIDED, .base = 16};
  struct line_access lines[MAX_LINE_ACCESSES];
  ck_assert_uint_eq(coalesce_local(&step, 4, 0, 32, lines), 1);
  ck_assert_uint_eq(lines[0].line, 4);
  ck_assert_uint_eq(coalesce_local(&step, 16, 0, 32, lines), 4);
  step.stride = 4;
  ck_assert_uint_eq(coalesce_local(&step, 4, 0, 32, lines), 32);
}
END_TEST

START_TEST(consecutive_addresses_cover_the_slices_evenly) {
  struct config config = {
      .l2 = {.slices = 80, .partitions = 2, .group = 8, .rounds = 2, .interleave = 256}};
  unsigned lines[80] = {0};
  for (uint64_t line = 0; line < 80 * 4 * 128; line++) lines[place_of_line(&config, line).slice]++;
  for (unsigned slice = 0; slice < 80; slice++) ck_assert_uint_eq(lines[slice], 4 * 128);
}
END_TEST

START_TEST(a_place_leads_back_to_its_line) {
  uint64_t seed = 4;
  for (int round = 0; round < 5000; round++) {
    struct config config;
    config.l2.partitions = 1 + (uint32_t)random_below(&seed, 2);
    config.l2.group = 1U << random_below(&seed, 4);
    config.l2.slices =
        config.l2.partitions * config.l2.group * (1 + (uint32_t)random_below(&seed, 7));
    config.l2.rounds = 1U << random_below(&seed, 3);
    config.l2.interleave = 128U << random_below(&seed, 4);
    uint64_t line = random_below(&seed, bit(56));
    struct place place = place_of_line(&config, line);
    ck_assert_uint_eq(line_at_place(&config, place), line);
    place.slice ^= (uint16_t)(config.l2.partitions - 1);
    ck_assert_uint_eq(line_at_place(&config, place), line);
  }
}
END_TEST

TEST_MAIN("memory", a_place_leads_back_to_its_line, a_set_evicts_as_a_list_would,
          an_aged_line_leaves_so_many_insertions_sooner, the_heap_sorts,
          lines_and_banks_match_a_count_by_hand, lanes_on_one_word_take_turns_in_an_atomic,
          local_memory_interleaves_the_lanes, consecutive_addresses_cover_the_slices_evenly)
