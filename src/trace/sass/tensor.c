/* Matrix multiply-adds: D = A (M x K) * B (K x 8) + C, spread over a warp's registers.
 *
 * Lane 4g + t holds part of row g of A and C, and of column g of B. Further registers hold row
 * g + 8 if M is 16, and then the next columns. */
#include "trace/sass/decoder.h"
#include "trace/sass/reals.h"

enum { COLUMNS = 8, MAX_ROWS = 16, MAX_FLOAT_DEPTH = 16, ALIGNED_BITS = 25 };

static unsigned shape_rows(const struct operation *op) { return op->numbers[0]; }
static unsigned shape_depth(const struct operation *op) { return op->numbers[1]; }

static const union row *registers(const struct warp *warp, const struct operation *op,
                                  unsigned number) {
  return &warp->rows[op->sources[number].row];
}

static void write_registers(struct warp *warp, const struct operation *op, const union row *values,
                            unsigned count, uint32_t mask) {
  for (unsigned i = 0; i < count; i++) write_row(&warp->rows[op->result + i], &values[i], mask);
}

/* ---- Halves, bfloats and TF32 ---- */

/* Elements by their place along K, and the power of two of each one's exponent. */
struct factors {
  _Alignas(64) float values[MAX_FLOAT_DEPTH][MAX_ROWS], scales[MAX_FLOAT_DEPTH][MAX_ROWS];
};

static inline float scale_of(float value, uint32_t least) {
  uint32_t bits = float_bits(value) & ~SIGN_BIT;
  return as_float(max_u32(bits & FLOAT_EXPONENT, least) & all_if(bits));
}

/* `groups` is 2 for the 16 rows of A, and 1 for the 8 columns of B. */
static inline void unpack_factors(const struct operation *op, const union row *rows,
                                  unsigned groups, struct factors *restrict factors) {
  enum type type = op->source_types[0];
  unsigned per_word = type == TYPE_TF32 ? 1 : 2;
  uint32_t least = float_bits(type == TYPE_F16 ? 0x1p-14F : 0x1p-126F);
  for (unsigned k = 0; k < shape_depth(op); k += 4 * per_word)
    for (unsigned group = 0; group < groups; group++, rows++)
      for (unsigned part = 0; part < per_word; part++) {
        union row values;
        if (type == TYPE_TF32)
          FOR_EACH_LANE (lane) values.u[lane] = rows->u[lane] & ~0x1fffU;
        else
          FOR_EACH_LANE (lane)
            values.f[lane] = widened(rows->u[lane] >> 16 * part, type == TYPE_BF16);
        float *first = &factors->values[k + part][8 * group];
        for (unsigned t = 0; t < 4; t++)
          for (unsigned g = 0; g < 8; g++) first[t * per_word * MAX_ROWS + g] = values.f[4 * g + t];
      }
  for (unsigned k = 0; k < shape_depth(op); k++)
    for (unsigned i = 0; i < 8 * groups; i++)
      factors->scales[k][i] = scale_of(factors->values[k][i], least);
}

/* As measured on an H100: the products and the addend are aligned to the largest exponent among
 * them, cut to 25 fraction bits, and added exactly. */
static void add_products(const struct factors *a, const struct factors *b, unsigned depth,
                         unsigned column, const float *addends, double *restrict sums) {
  uint32_t largest[MAX_ROWS];
  float plain[MAX_ROWS], units[MAX_ROWS];
  int32_t totals[MAX_ROWS] = {0};
  for (unsigned i = 0; i < MAX_ROWS; i++) {
    largest[i] = max_u32(float_bits(addends[i]) & FLOAT_EXPONENT, float_bits(0x1p-100F));
    plain[i] = addends[i];
  }
  for (unsigned k = 0; k < depth; k++)
#pragma omp simd
    for (unsigned i = 0; i < MAX_ROWS; i++) {
      largest[i] = max_u32(largest[i], float_bits(a->scales[k][i] * b->scales[k][column]));
      plain[i] += a->values[k][i] * b->values[k][column];
    }
  uint32_t finite[MAX_ROWS];
  for (unsigned i = 0; i < MAX_ROWS; i++) {
    finite[i] = all_if((float_bits(plain[i]) & FLOAT_EXPONENT) != FLOAT_EXPONENT);
    units[i] = as_float(((254U + ALIGNED_BITS) << 23) - largest[i]);
  }
  for (unsigned k = 0; k < depth; k++)
#pragma omp simd
    for (unsigned i = 0; i < MAX_ROWS; i++)
      totals[i] += (int32_t)as_float(float_bits(a->values[k][i] * b->values[k][column] * units[i]) &
                                     finite[i]);
#pragma omp simd
  for (unsigned i = 0; i < MAX_ROWS; i++) {
    int32_t addend = (int32_t)as_float(float_bits(addends[i] * units[i]) & finite[i]);
    double unit = as_float(largest[i] - ((uint32_t)ALIGNED_BITS << 23));
    sums[i] = ((double)totals[i] + addend) * unit + as_float(float_bits(plain[i]) & ~finite[i]);
  }
}

static EXECUTOR(multiply_floats) {
  struct factors a, b;
  unpack_factors(op, registers(warp, op, 0), 2, &a);
  unpack_factors(op, registers(warp, op, 1), 1, &b);
  const union row *c = registers(warp, op, 2);
  union row words[4];
  if (op->type == TYPE_F16) {
    for (unsigned i = 0; i < 4; i++)
      FOR_EACH_LANE (lane) words[i].f[lane] = half_to_float(c[i / 2].u[lane] >> 16 * (i % 2));
    c = words;
  }
  union wide_row results[4];
  for (unsigned column = 0; column < COLUMNS; column++) {
    float addends[MAX_ROWS];
    double sums[MAX_ROWS];
    for (unsigned i = 0; i < MAX_ROWS; i++)
      addends[i] = c[i / 8 * 2 + column % 2].f[i % 8 * 4 + column / 2];
    add_products(&a, &b, shape_depth(op), column, addends, sums);
    for (unsigned i = 0; i < MAX_ROWS; i++)
      results[i / 8 * 2 + column % 2].f[i % 8 * 4 + column / 2] = sums[i];
  }
  if (op->type == TYPE_F16) {
    struct narrow_format half = narrow_format(TYPE_F16, ROUND_NEAREST, false);
    for (unsigned i = 0; i < 2; i++)
      FOR_EACH_LANE (lane)
        words[i].u[lane] = narrowed(results[2 * i].f[lane], half) |
                           narrowed(results[2 * i + 1].f[lane], half) << 16;
  } else { /* a float is truncated */
    for (unsigned i = 0; i < 4; i++)
      FOR_EACH_LANE (lane)
        words[i].u[lane] = canonical((float)as_double(results[i].u[lane] & ~low_bits(29)));
  }
  write_registers(warp, op, words, op->type == TYPE_F16 ? 2 : 4, mask);
}

static void decode_floats(struct decoder *decoder) {
  struct operation *op = decoder->op;
  op->numbers[0] = MAX_ROWS;
  op->numbers[1] = 4U << require_choice(decoder, "1684 1688 16816");
  op->type = require_choice(decoder, "F16 F32") ? TYPE_F32 : TYPE_F16;
  op->source_types[0] = (uint8_t)(TYPE_F16 + take_choice(decoder, "F16 BF16 TF32", 0));
  if (shape_depth(op) == (op->source_types[0] == TYPE_TF32 ? 16 : 4))
    reject(decoder, "unknown shape of HMMA");
}

/* ---- Integers, bits and doubles ---- */

enum { MULTIPLY, COUNT_AND, COUNT_XOR };

static inline uint32_t dot_product(const struct operation *op, uint32_t a, uint32_t b) {
  if (op->mode != MULTIPLY) return count_bits(op->mode == COUNT_AND ? a & b : a ^ b);
  unsigned bits = integer_bits(op->source_types[0]);
  uint32_t field = (1U << bits) - 1;
  uint32_t a_sign = (uint32_t)is_signed(op->source_types[0]) << (bits - 1);
  uint32_t b_sign = (uint32_t)is_signed(op->source_types[1]) << (bits - 1);
  uint32_t sum = 0;
  for (unsigned i = 0; i < 32; i += bits)
    sum += (((a >> i & field) ^ a_sign) - a_sign) * (((b >> i & field) ^ b_sign) - b_sign);
  return sum;
}

/* The depth is in registers of B. */
static EXECUTOR(multiply_integers) {
  const union row *a = registers(warp, op, 0), *b = registers(warp, op, 1);
  const union row *c = registers(warp, op, 2);
  unsigned groups = shape_rows(op) / 8;
  union row results[4];
  for (unsigned i = 0; i < 2 * groups; i++)
    FOR_EACH_LANE (lane) {
      unsigned column = lane % 4 * 2 + i % 2;
      int64_t sum = c[i].s[lane];
      for (unsigned k = 0; k < 4 * shape_depth(op); k++)
        sum += (int32_t)dot_product(op, a[k / 4 * groups + i / 2].u[lane / 4 * 4 + k % 4],
                                    b[k / 4].u[4 * column + k % 4]);
      if (has_flag(op, FLAG_SAT))
        sum = sum > INT32_MAX ? INT32_MAX : sum < INT32_MIN ? INT32_MIN : sum;
      results[i].u[lane] = (uint32_t)sum;
    }
  write_registers(warp, op, results, 2 * groups, mask);
}

static void take_shape(struct decoder *decoder, const char *shapes, unsigned depth_divisor) {
  require_choice(decoder, shapes);
  decoder->op->numbers[0] = 4U * decoder->facts.result_registers / depth_divisor;
  decoder->op->numbers[1] = decoder->facts.source_registers[1] / depth_divisor;
}

static void decode_integers(struct decoder *decoder) {
  take_shape(decoder, "8816 8832 16816 16832 16864", 1);
  for (unsigned i = 0; i < 2; i++)
    decoder->op->source_types[i] = (uint8_t)require_choice(decoder, "U4 S4 U8 S8");
}

static void decode_bits(struct decoder *decoder) {
  take_shape(decoder, "88128 168128 168256", 1);
  decoder->op->mode = (uint8_t)(COUNT_AND + require_choice(decoder, "AND XOR"));
}

static double double_at(const union row *rows, unsigned pair, unsigned lane) {
  return as_double((uint64_t)rows[2 * pair + 1].u[lane] << 32 | rows[2 * pair].u[lane]);
}

static EXECUTOR(multiply_doubles) {
  const union row *a = registers(warp, op, 0), *b = registers(warp, op, 1);
  unsigned groups = shape_rows(op) / 8;
  union row results[8];
  for (unsigned i = 0; i < 2 * groups; i++)
    FOR_EACH_LANE (lane) {
      unsigned column = lane % 4 * 2 + i % 2;
      double sum = double_at(registers(warp, op, 2), i, lane);
      for (unsigned k = 0; k < 4 * shape_depth(op); k++)
        sum = fma(double_at(a, k / 4 * groups + i / 2, lane / 4 * 4 + k % 4),
                  double_at(b, k / 4, 4 * column + k % 4), sum);
      results[2 * i].u[lane] = (uint32_t)double_bits(sum);
      results[2 * i + 1].u[lane] = (uint32_t)(double_bits(sum) >> 32);
    }
  write_registers(warp, op, results, 4 * groups, mask);
}

static void decode_doubles(struct decoder *decoder) {
  take_shape(decoder, "884 8x8x4 16x8x4 16x8x8 16x8x16", 2);
  take_rounding(decoder);
}

const struct opcode tensor_opcodes[] = {{"HMMA", "", "rggg", multiply_floats, decode_floats},
                                        {"IMMA", "SAT", "rggg", multiply_integers, decode_integers},
                                        {"BMMA", "POPC", "rggg", multiply_integers, decode_bits},
                                        {"DMMA", "", "rggg", multiply_doubles, decode_doubles},
                                        {0}};
