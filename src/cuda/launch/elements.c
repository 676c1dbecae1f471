/* Arrays reach gigabytes, so each pass goes through a chunk of 64-bit values that stays in the
 * host's L1 cache, in loops that the compiler vectorises. */
#include "cuda/launch/elements.h"

#include "base/crew.h"
#include "sass/operation.h"
#include "sass/ops/reals.h"

#include <libdeflate.h>
#include <strings.h>

enum { CHUNK = 2048, SUM_LANES = 16 };

#define CONVERTERS(name, stored, given)                                                            \
  HOT static void store_##name(void *restrict elements, const given *restrict values,              \
                               size_t count) {                                                     \
    for (size_t i = 0; i < count; i++) ((stored *)elements)[i] = (stored)values[i];                \
  }                                                                                                \
  HOT static void load_##name(double *restrict values, const void *restrict elements,              \
                              size_t count) {                                                      \
    for (size_t i = 0; i < count; i++) values[i] = (double)((const stored *)elements)[i];          \
  }

#define NARROW_CONVERTERS(name, type)                                                              \
  HOT static void store_##name(void *restrict elements, const double *restrict values,             \
                               size_t count) {                                                     \
    struct narrow_format format = narrow_format(type, ROUND_NEAREST, false);                       \
    for (size_t i = 0; i < count; i++)                                                             \
      ((uint16_t *)elements)[i] = (uint16_t)narrowed(values[i], format);                           \
  }                                                                                                \
  HOT static void load_##name(double *restrict values, const void *restrict elements,              \
                              size_t count) {                                                      \
    for (size_t i = 0; i < count; i++)                                                             \
      values[i] = widened(((const uint16_t *)elements)[i], (type) == TYPE_BF16);                   \
  }

CONVERTERS(i8, int8_t, int64_t)
CONVERTERS(u8, uint8_t, int64_t)
CONVERTERS(i16, int16_t, int64_t)
CONVERTERS(u16, uint16_t, int64_t)
CONVERTERS(i32, int32_t, int64_t)
CONVERTERS(u32, uint32_t, int64_t)
CONVERTERS(i64, int64_t, int64_t)
CONVERTERS(u64, uint64_t, int64_t)
NARROW_CONVERTERS(f16, TYPE_F16)
NARROW_CONVERTERS(bf16, TYPE_BF16)
CONVERTERS(f32, float, double)
CONVERTERS(f64, double, double)

static const struct element_type types[] = {
    {"i8", 1, INT8_MIN, INT8_MAX, store_i8, NULL, load_i8},
    {"u8", 1, 0, UINT8_MAX, store_u8, NULL, load_u8},
    {"i16", 2, INT16_MIN, INT16_MAX, store_i16, NULL, load_i16},
    {"u16", 2, 0, UINT16_MAX, store_u16, NULL, load_u16},
    {"i32", 4, INT32_MIN, INT32_MAX, store_i32, NULL, load_i32},
    {"u32", 4, 0, UINT32_MAX, store_u32, NULL, load_u32},
    {"i64", 8, INT64_MIN, INT64_MAX, store_i64, NULL, load_i64},
    {"u64", 8, INT64_MIN, INT64_MAX, store_u64, NULL, load_u64},
    {"f16", 2, 0, 0, NULL, store_f16, load_f16},
    {"bf16", 2, 0, 0, NULL, store_bf16, load_bf16},
    {"f32", 4, 0, 0, NULL, store_f32, load_f32},
    {"f64", 8, 0, 0, NULL, store_f64, load_f64},
};

const struct element_type *element_type_find(const char *name) {
  for (size_t i = 0; i < LENGTH(types); i++)
    if (strcasecmp(types[i].name, name) == 0) return &types[i];
  return NULL;
}

static void *element_at(const struct array *array, uint64_t index) {
  return (char *)array->elements + index * array->type->bytes;
}

static size_t chunk_length(const struct array *array, uint64_t first) {
  return min_u64(CHUNK, array->count - first);
}

static void store_integers(const struct array *array, uint64_t first, const int64_t *values) {
  size_t count = chunk_length(array, first);
  if (array->type->from_integers) {
    array->type->from_integers(element_at(array, first), values, count);
    return;
  }
  double reals[CHUNK];
  load_i64(reals, values, count);
  array->type->from_reals(element_at(array, first), reals, count);
}

/* Both terms are below the modulo, if there is one. */
static inline uint64_t add_modulo(uint64_t a, uint64_t b, uint64_t modulo) {
  return a + b >= modulo ? a + b - modulo : a + b;
}

static uint64_t reduce(int64_t value, int64_t modulo) {
  if (modulo == 0) return (uint64_t)value;
  return (uint64_t)(value % modulo + (value % modulo < 0 ? modulo : 0));
}

struct shared_work {
  range_work *work;
  const void *context;
  uint64_t count, each;
};

static void do_share(void *context, uint32_t share, uint32_t member) {
  (void)member;
  const struct shared_work *shared = context;
  shared->work(shared->context, share * shared->each,
               min_u64((share + 1) * shared->each, shared->count));
}

void array_share_work(const struct array *array, uint64_t count, uint64_t unit, range_work *work,
                      const void *context) {
  enum { LEAST_BYTES = 2 << 20 };
  uint64_t shares = min_u64(array->threads, array_bytes(array) / LEAST_BYTES);
  if (shares <= 1) {
    work(context, 0, count);
    return;
  }
  struct shared_work shared = {work, context, count, round_up(divide_up(count, shares), unit)};
  crew_run_once((uint32_t)shares, (uint32_t)divide_up(count, shared.each), do_share, &shared);
}

/* Each kind of fill uses some of these. */
struct fill_terms {
  const struct array *array;
  uint64_t start, step, modulo;
  double real_start, real_step, real_modulo;
  uint32_t seed;
};

static void fill_all(range_work *work, struct fill_terms fill) {
  array_share_work(fill.array, fill.array->count, CHUNK, work, &fill);
}

/* The first term, and so many steps. */
static uint64_t ramp_term(const struct fill_terms *fill, uint64_t first, uint64_t steps) {
  __uint128_t term = first + (__uint128_t)steps * fill->step;
  return (uint64_t)(fill->modulo ? term % fill->modulo : term);
}

HOT static void write_ramp(const void *context, uint64_t first, uint64_t end) {
  const struct fill_terms *fill = context;
  uint64_t values[CHUNK];
  values[0] = ramp_term(fill, fill->start, first);
  for (size_t i = 1; i < CHUNK; i++)
    values[i] = add_modulo(values[i - 1], fill->step, fill->modulo);
  uint64_t distance = ramp_term(fill, 0, CHUNK);
  for (; first < end; first += CHUNK) {
    store_integers(fill->array, first, (const int64_t *)values);
    for (size_t i = 0; i < CHUNK; i++) values[i] = add_modulo(values[i], distance, fill->modulo);
  }
}

void fill_ramp(const struct array *array, int64_t start, int64_t step, int64_t modulo) {
  fill_all(write_ramp, (struct fill_terms){array, reduce(start, modulo), reduce(step, modulo),
                                           .modulo = (uint64_t)modulo});
}

HOT static void write_real_ramp(const void *context, uint64_t first, uint64_t end) {
  const struct fill_terms *fill = context;
  const struct array *array = fill->array;
  double values[CHUNK];
  for (; first < end; first += CHUNK) {
    size_t count = chunk_length(array, first);
    for (size_t i = 0; i < count; i++)
      values[i] = fill->real_start + (double)(first + i) * fill->real_step;
    for (size_t i = 0; fill->real_modulo > 0 && i < count; i++) {
      double remainder = fmod(values[i], fill->real_modulo);
      values[i] = remainder + (remainder < 0 ? fill->real_modulo : 0);
    }
    array->type->from_reals(element_at(array, first), values, count);
  }
}

void fill_real_ramp(const struct array *array, double start, double step, double modulo) {
  fill_all(write_real_ramp, (struct fill_terms){array, .real_start = start, .real_step = step,
                                                .real_modulo = modulo});
}

/* MurmurHash3's finalizer. */
static inline uint32_t random_word(uint32_t index, uint32_t seed) {
  uint32_t hash = index + 0x9E3779B9 * seed;
  hash = (hash ^ hash >> 16) * 0x85EBCA6B;
  hash = (hash ^ hash >> 13) * 0xC2B2AE35;
  return hash ^ hash >> 16;
}

HOT static void write_random_integers(const void *context, uint64_t first, uint64_t end) {
  const struct fill_terms *fill = context;
  uint32_t limit = (uint32_t)fill->modulo;
  int64_t values[CHUNK];
  for (; first < end; first += CHUNK) {
    for (uint32_t i = 0; i < CHUNK; i++) {
      uint32_t hash = random_word((uint32_t)first + i, fill->seed);
      /* Division of doubles is exact enough for 32 bits, and has a vector form. */
      values[i] = limit ? hash - (uint32_t)((double)hash / limit) * limit : hash;
    }
    store_integers(fill->array, first, values);
  }
}

void fill_random_integers(const struct array *array, uint32_t seed, uint32_t limit) {
  fill_all(write_random_integers, (struct fill_terms){array, .modulo = limit, .seed = seed});
}

HOT static void write_random_reals(const void *context, uint64_t first, uint64_t end) {
  const struct fill_terms *fill = context;
  const struct array *array = fill->array;
  double values[CHUNK];
  for (; first < end; first += CHUNK) {
    for (uint32_t i = 0; i < CHUNK; i++)
      values[i] = fill->real_start +
                  (int32_t)(random_word((uint32_t)first + i, fill->seed) >> 8) * fill->real_step;
    array->type->from_reals(element_at(array, first), values, chunk_length(array, first));
  }
}

void fill_random_reals(const struct array *array, uint32_t seed, double low, double high) {
  fill_all(write_random_reals,
           (struct fill_terms){array, .real_start = low, .real_step = (high - low) * 0x1p-24,
                               .seed = seed});
}

void fill_by_repeating(const struct array *array, uint64_t period) {
  for (uint64_t done = period; done < array->count; done *= 2)
    memcpy(element_at(array, done), array->elements,
           min_u64(done, array->count - done) * array->type->bytes);
}

HOT void array_digest(const struct array *array, struct buffer_digest *digest) {
  double values[CHUNK];
  double sums[SUM_LANES] = {0};
  double absolute_sums[SUM_LANES] = {0};
  digest->crc32 = 0;
  for (uint64_t first = 0; first < array->count; first += CHUNK) {
    size_t count = chunk_length(array, first);
    const void *elements = element_at(array, first);
    digest->crc32 = libdeflate_crc32(digest->crc32, elements, count * array->type->bytes);
    array->type->to_reals(values, elements, count);
    memset(values + count, 0, (CHUNK - count) * sizeof *values);
    for (const double *row = values; row < values + count; row += SUM_LANES) {
      for (size_t lane = 0; lane < SUM_LANES; lane++) sums[lane] += row[lane];
      for (size_t lane = 0; lane < SUM_LANES; lane++) absolute_sums[lane] += fabs(row[lane]);
    }
  }
  digest->sum = digest->absolute_sum = 0;
  for (size_t lane = 0; lane < SUM_LANES; lane++) {
    digest->sum += sums[lane];
    digest->absolute_sum += absolute_sums[lane];
  }
}
