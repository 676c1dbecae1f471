/* The classes follow the pipes that Nsight Compute documents for Volta and later. Older opcodes go
 * with their successors. */
#include "trace/opcodes.h"

#include "base/bits.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* How modifiers decide the sizes of an opcode's operands. */
enum shape {
  SHAPE_PLAIN,
  SHAPE_SIZED,    /* .64 widens the result and every source */
  SHAPE_MULTIPLY, /* .WIDE widens the result and the addend; .HI the addend */
  SHAPE_DOUBLE,
  SHAPE_CONVERT,
  SHAPE_MATRIX,
  SHAPE_WARPGROUP_MATRIX,
  SHAPE_BULK,
  SHAPE_ACCESS,
  SHAPE_MATRIX_ACCESS,
  SHAPE_CLOCK, /* a pair unless .32 */
};

static const struct family {
  const char *names; /* each between spaces */
  enum op_class class;
  enum shape shape;
  enum space space;
  const char *refusal;
} families[] = {
    {" FFMA FADD FMUL FFMA32I FADD32I FMUL32I FSWZADD FSWZ RRO ", .class = OP_FP32},
    {" IADD3 LOP3 SHF LEA ISETP IMNMX VIMNMX VIMNMX3 VIADDMNMX IABS SEL PRMT SGXT BMSK PLOP3 P2R"
     " R2P VOTE I2I I2IP FSETP FSET FSEL FMNMX F2FP I2FP F2IP VABSDIFF VABSDIFF4 IADD IADD32I"
     " ISCADD ISCADD32I LOP LOP32I SHL SHR BFE BFI ISET ICMP FCMP ISAD MOV32I PSET PSETP CSET CSETP"
     " VADD VMAD VMNMX VSET VSETP VSHL VSHR LEPC RPCMOV GETLMEMBASE SETLMEMBASE SETCTAID QSPC ",
     .class = OP_INT},
    {" MOV ", .class = OP_INT, .shape = SHAPE_SIZED},
    {" CS2R ", .class = OP_INT, .shape = SHAPE_CLOCK},
    {" IMAD ", .class = OP_IMUL, .shape = SHAPE_MULTIPLY},
    {" IMUL IMUL32I IMAD32I IMADSP XMAD IDP IDP4A VIADD ", .class = OP_IMUL},
    {" HADD2 HMUL2 HFMA2 HSET2 HSETP2 HMNMX2 VHMNMX HADD2_32I HMUL2_32I HFMA2_32I ",
     .class = OP_FP16},
    {" DADD DMUL DFMA DSETP DSET DMNMX ", .class = OP_FP64, .shape = SHAPE_DOUBLE},
    {" MUFU POPC FLO BREV FCHK ", .class = OP_SFU},
    {" F2F F2I I2F FRND ", .class = OP_SFU, .shape = SHAPE_CONVERT},
    {" HMMA IMMA BMMA DMMA QMMA ", .class = OP_TENSOR, .shape = SHAPE_MATRIX},
    {" UIADD3 UMOV ULDC ", .class = OP_UNIFORM, .shape = SHAPE_SIZED},
    {" UIMAD ", .class = OP_UNIFORM, .shape = SHAPE_MULTIPLY},
    {" ULOP3 ULOP ULOP32I USHF USHL USHR ULEA UISETP USEL UPRMT UPLOP3 UPSETP UPOPC UFLO UBREV"
     " UBMSK USGXT UCLEA UP2UR UR2UP UF2FP ULEPC R2UR VOTEU ",
     .class = OP_UNIFORM},
    {" BRA BRX BRXU JMP JMX JMXU CALL CAL JCAL RET EXIT KILL KIL BPT RTT BRK CONT SYNC BSSY"
     " BMOV YIELD NANOSLEEP ELECT ENDCOLLECTIVE SSY PBK PCNT PRET PEXIT LONGJMP PLONGJMP ",
     .class = OP_BRANCH},

    {" LDG ", OP_LOAD, SHAPE_ACCESS, SPACE_GLOBAL, NULL},
    {" LDS LDSLK ", OP_LOAD, SHAPE_ACCESS, SPACE_SHARED, NULL},
    {" LDSM ", OP_LOAD, SHAPE_MATRIX_ACCESS, SPACE_SHARED, NULL},
    {" LDL ", OP_LOAD, SHAPE_ACCESS, SPACE_LOCAL, NULL},
    {" LDC ", OP_LOAD, SHAPE_ACCESS, SPACE_CONSTANT, NULL},
    {" LD ", OP_LOAD, SHAPE_ACCESS, SPACE_GENERIC, NULL},
    {" TEX TEXS TLD TLDS TLD4 TLD4S TXD TXQ TMML SULD ", OP_LOAD, SHAPE_ACCESS, SPACE_GLOBAL, NULL},
    {" STG SUST ", OP_STORE, SHAPE_ACCESS, SPACE_GLOBAL, NULL},
    {" STS STSCUL STAS REDAS ", OP_STORE, SHAPE_ACCESS, SPACE_SHARED, NULL},
    {" STSM ", OP_STORE, SHAPE_MATRIX_ACCESS, SPACE_SHARED, NULL},
    {" STL ", OP_STORE, SHAPE_ACCESS, SPACE_LOCAL, NULL},
    {" ST ", OP_STORE, SHAPE_ACCESS, SPACE_GENERIC, NULL},
    {" ATOMG SUATOM ", OP_ATOMIC, SHAPE_ACCESS, SPACE_GLOBAL, NULL},
    {" ATOMS SYNCS ", OP_ATOMIC, SHAPE_ACCESS, SPACE_SHARED, NULL},
    {" ATOM ", OP_ATOMIC, SHAPE_ACCESS, SPACE_GENERIC, NULL},
    {" RED REDG SURED ", OP_REDUCTION, SHAPE_ACCESS, SPACE_GLOBAL, NULL},
    {" ARRIVES ", OP_REDUCTION, SHAPE_ACCESS, SPACE_SHARED, NULL},
    {" LDGSTS ", OP_ASYNC_COPY, SHAPE_ACCESS, SPACE_GLOBAL, NULL},
    {" SHFL MOVM ", .class = OP_SHUFFLE},
    {" S2R S2UR B2R R2B MATCH REDUX ", .class = OP_SPECIAL},

    {" BAR ", .class = OP_BARRIER},
    {" BSYNC WARPSYNC BREAK ", .class = OP_CONVERGE},
    {" LDGDEPBAR ", .class = OP_COPY_COMMIT},
    {" DEPBAR ", .class = OP_WAIT_COUNT},
    {" MEMBAR FENCE ", .class = OP_FENCE},
    {" NOP PMTRIG ERRBAR CGAERRBAR CCTL CCTLL CCTLT TEXDEPBAR ACQBULK PREEXIT ", .class = OP_NOP},

    {" UTMALDG UTMASTG UTMAPF UTMAREDG UTMACCTL UBLKCP UBLKPF UBLKRED ", OP_BULK_COPY, SHAPE_BULK,
     SPACE_GLOBAL, NULL},
    {" UTMACMDFLUSH ", .class = OP_BULK_COMMIT},
    {" HGMMA IGMMA QGMMA BGMMA ", .class = OP_WARPGROUP_MMA, .shape = SHAPE_WARPGROUP_MATRIX},
    {" WARPGROUP ", .class = OP_WARPGROUP_SYNC},
    {" USETMAXREG USETSHMSZ ", .class = OP_UNIFORM},
    {" UCGABAR_ARV UCGABAR_WAIT ", .class = OP_NOP},

    {" REPLAY_START REPLAY_END ", .refusal = "the replay of a polling loop"},
};

static bool is_one_of(const char *opcode, const char *names) {
  char word[24] = " ";
  size_t length = strcspn(opcode, ".");
  if (length + 3 > sizeof word) return false;
  memcpy(word + 1, opcode, length);
  word[length + 1] = ' ';
  return strstr(names, word);
}

static const struct family *find_family(const char *opcode) {
  for (size_t i = 0; i < LENGTH(families); i++)
    if (is_one_of(opcode, families[i].names)) return &families[i];
  return NULL;
}

static const char *next_modifier(const char *piece) {
  const char *dot = strchr(piece, '.');
  return dot ? dot + 1 : NULL;
}

bool opcode_has_modifier(const char *opcode, const char *modifier) {
  size_t length = strlen(modifier);
  for (const char *piece = next_modifier(opcode); piece; piece = next_modifier(piece))
    if (strcspn(piece, ".") == length && memcmp(piece, modifier, length) == 0) return true;
  return false;
}

static bool is_float_type(const char *piece) {
  return (piece[0] == 'F' && isdigit((unsigned char)piece[1])) || strncmp(piece, "BF16", 4) == 0;
}

/* The bits that a modifier such as 64, U8, F64 or F16x2 stands for, or 0. */
static unsigned type_bits(const char *piece) {
  if (strncmp(piece, "BF", 2) == 0) piece++;
  if (*piece == 'U' || *piece == 'S' || *piece == 'F') piece++;
  char *end;
  unsigned long bits = strtoul(piece, &end, 10);
  if (bits > 128) return 0;
  if (*end == 'x' && end[1] >= '2' && end[1] <= '8') {
    bits *= (unsigned)(end[1] - '0');
    end += 2;
  }
  bool whole = *end == '.' || *end == '\0';
  return whole && bits >= 8 && bits <= 128 && count_bits(bits) == 1 ? (unsigned)bits : 0;
}

static uint8_t registers_for(unsigned bits) { return (uint8_t)max_u32(bits / 32, 1); }

static void set_sizes(struct opcode_facts *facts, uint8_t result, uint8_t a, uint8_t b, uint8_t c) {
  facts->result_registers = result;
  memcpy(facts->source_registers, (uint8_t[]){a, b, c}, sizeof facts->source_registers);
}

static void describe_access(const char *opcode, struct instruction *instruction,
                            struct opcode_facts *facts) {
  unsigned bits = 0;
  for (const char *piece = next_modifier(opcode); piece; piece = next_modifier(piece)) {
    if (!bits) bits = type_bits(piece);
    instruction->is_float |= is_float_type(piece);
  }
  instruction->width = (uint8_t)(bits ? bits / 8 : 4);
  bool coherent = opcode_has_modifier(opcode, "GPU") || opcode_has_modifier(opcode, "SYS");
  instruction->skips_l1 = (coherent && opcode_has_modifier(opcode, "STRONG")) ||
                          opcode_has_modifier(opcode, "BYPASS") ||
                          opcode_has_modifier(opcode, "CG") || opcode_has_modifier(opcode, "CV");
  uint8_t address = opcode_has_modifier(opcode, "E") ? 2 : 1;
  uint8_t data = registers_for(bits);
  if (instruction->class == OP_ASYNC_COPY)
    set_sizes(facts, 1, 1, address, 1);
  else
    set_sizes(facts, data, address, data, data);
}

static void describe_matrix_access(const char *opcode, struct instruction *instruction,
                                   struct opcode_facts *facts) {
  uint8_t matrices = opcode_has_modifier(opcode, "2") ? 2 : 1;
  if (opcode_has_modifier(opcode, "4")) matrices = 4;
  instruction->width = 16;
  instruction->matrices = matrices;
  set_sizes(facts, matrices, 1, matrices, 1);
}

/* F2F names its result type, then its source type. F2I and I2F name either or both, in any order,
 * and FRND's one type holds for both. */
static void describe_conversion(const char *opcode, struct opcode_facts *facts) {
  bool mixed = opcode[0] == 'I' || opcode[2] == 'I';
  unsigned result = 0;
  unsigned source = 0;
  for (const char *piece = next_modifier(opcode); piece; piece = next_modifier(piece)) {
    unsigned bits = type_bits(piece);
    bool is_result = mixed ? is_float_type(piece) == (opcode[0] == 'I') : result == 0;
    if (bits && is_result) result = bits;
    if (bits && !is_result) source = bits;
  }
  uint8_t sources = registers_for(source || mixed ? source : result);
  set_sizes(facts, registers_for(result), sources, sources, sources);
}

static unsigned matrix_element_bits(const char *opcode) {
  switch (opcode[0]) {
  case 'D': return 64;
  case 'B': return 1;
  case 'Q': return 8;
  case 'I': return opcode_has_modifier(opcode, "S4") || opcode_has_modifier(opcode, "U4") ? 4 : 8;
  default: return opcode_has_modifier(opcode, "TF32") ? 32 : 16;
  }
}

/* A shape reads M, N, K with no separators: 16816, 884, 16x8x4. N is always 8. */
static void describe_matrix(const char *opcode, struct instruction *instruction,
                            struct opcode_facts *facts) {
  unsigned rows = 16;
  unsigned depth = 16;
  for (const char *piece = next_modifier(opcode); piece; piece = next_modifier(piece)) {
    if (!isdigit((unsigned char)piece[0]) || strcspn(piece, ".") < 3) continue;
    rows = piece[0] == '8' ? 8 : 16;
    const char *rest = piece + (rows == 8 ? 1 : 2);
    depth = (unsigned)min_u64(strtoul(rest + (*rest == 'x' ? 3 : 1), NULL, 10), 256);
    break;
  }
  unsigned bits = matrix_element_bits(opcode);
  instruction->has_narrow_sums = bits != 64 && !opcode_has_modifier(opcode, "F32");
  if (opcode[0] == 'H' && rows == 8) { /* one step of Volta's m8n8k4, which is one pass in all */
    instruction->per_pass = instruction->has_narrow_sums ? 2 : 4;
    set_sizes(facts, 2, 2, 2, 2);
    return;
  }
  bool half_sums = bits == 16 && !opcode_has_modifier(opcode, "F32");
  uint8_t sums = registers_for(rows * 8 / 32 * (half_sums ? 16 : max_u32(bits, 32)));
  unsigned stored_depth = opcode_has_modifier(opcode, "SP") ? depth / 2 : depth;
  set_sizes(facts, sums, registers_for(min_u32(rows * stored_depth * bits / 32, 512)),
            registers_for(min_u32(8 * depth * bits / 32, 256)), sums);
  /* In units of 1024 half-precision FMAs. The rate goes inversely with an element's size, and
   * doubles run at a sixteenth of the rate of halves. */
  unsigned work = rows * 8 * stored_depth * (bits == 64 ? 256 : bits) / 16;
  instruction->passes = (uint8_t)min_u32(max_u32(work / 1024, 1), 64);
  if (work && work < 1024) instruction->per_pass = (uint8_t)min_u32(1024 / work, 4);
}

/* A shape reads 64xNxK, and a row of A has 32 bytes whatever its type. */
static void describe_warpgroup_matrix(const char *opcode, struct instruction *instruction,
                                      struct opcode_facts *facts) {
  const char *shape = strstr(opcode, ".64x");
  unsigned columns = shape ? (unsigned)min_u64(strtoul(shape + 4, NULL, 10), 256) : 8;
  const char *sums = shape ? next_modifier(shape + 1) : NULL;
  uint8_t registers = (uint8_t)(columns / (sums && strncmp(sums, "F16", 3) == 0 ? 4 : 2));
  set_sizes(facts, registers, 4, 1, registers);
  instruction->passes = (uint8_t)(columns / 4);
  instruction->operand_wavefronts =
      (uint8_t)(WAVEFRONTS_OF_A + columns / (opcode_has_modifier(opcode, "SP") ? 2 : 4));
}

static void describe_bulk(const char *opcode, struct instruction *instruction) {
  bool is_store = is_one_of(opcode, " UTMASTG ") || strstr(opcode, ".G.S");
  instruction->bulk_kind = is_one_of(opcode, " UTMAREDG UBLKRED ")         ? BULK_REDUCTION
                           : is_one_of(opcode, " UTMAPF UTMACCTL UBLKPF ") ? BULK_PREFETCH
                           : is_store                                      ? BULK_STORE
                                                                           : BULK_LOAD;
  if (!is_one_of(opcode, " UTMACCTL ") || opcode_has_modifier(opcode, "PF")) return;
  instruction->class = OP_FENCE; /* a map is read again once the edits to it are in L2 */
  instruction->skips_l1 = true;
}

/* What follows from the class and from single opcodes. It clears what the shapes may set. */
static void describe_traits(const char *opcode, struct instruction *instruction) {
  instruction->width = instruction->matrices = instruction->per_pass = 0;
  instruction->has_narrow_sums = instruction->converts_wide = false;
  instruction->passes = is_one_of(opcode, " REDUX ") ? 2 : 1;
  instruction->skips_l1 = instruction->class == OP_FENCE &&
                          (opcode_has_modifier(opcode, "GPU") ||
                           opcode_has_modifier(opcode, "SYS") || opcode_has_modifier(opcode, "GL"));
  instruction->is_float = false;
  instruction->multiplies_doubles = is_one_of(opcode, " DMMA ");
  instruction->differs_by_lane = is_one_of(opcode, " S2R ");
  instruction->is_indirect = is_one_of(opcode, " BRX BRXU JMX JMXU RET ");
  instruction->finds_texels = is_one_of(opcode, " TEX TEXS TLD4 TLD4S TXD ");
  instruction->uses_texture_unit =
      instruction->finds_texels || is_one_of(opcode, " TLD TLDS SULD SUST ");
  instruction->follows_copies = is_one_of(opcode, " ARRIVES ");
  instruction->empties_l1 = is_one_of(opcode, " CCTL ") && opcode_has_modifier(opcode, "IVALL");
  instruction->merges_lanes = opcode_has_modifier(opcode, "POPC");
  instruction->tries_once = opcode_has_modifier(opcode, "SPIN");
  instruction->arrives_only =
      (instruction->class == OP_BARRIER && opcode_has_modifier(opcode, "ARV")) ||
      (instruction->class == OP_WARPGROUP_SYNC && opcode_has_modifier(opcode, "ARRIVE"));
  if (instruction->class == OP_WARPGROUP_SYNC && opcode_has_modifier(opcode, "DEPBAR"))
    instruction->class = OP_WARPGROUP_WAIT;
}

bool opcode_describe(const char *opcode, struct instruction *instruction,
                     struct opcode_facts *facts) {
  static const struct family unknown = {.class = OP_INT};
  const struct family *family = find_family(opcode);
  if (!family) family = &unknown;
  instruction->class = family->class;
  instruction->space = family->space;
  describe_traits(opcode, instruction);
  *facts = (struct opcode_facts){.refusal = family->refusal,
                                 .result_may_follow_predicate =
                                     family->class == OP_ATOMIC || family->class == OP_SHUFFLE ||
                                     family->class == OP_SPECIAL || strncmp(opcode, "LOP", 3) == 0};
  set_sizes(facts, 1, 1, 1, 1);

  switch (family->shape) {
  case SHAPE_PLAIN: break;
  case SHAPE_SIZED:
    if (opcode_has_modifier(opcode, "64")) set_sizes(facts, 2, 2, 2, 2);
    break;
  case SHAPE_MULTIPLY:
    if (opcode_has_modifier(opcode, "WIDE")) set_sizes(facts, 2, 1, 1, 2);
    if (opcode_has_modifier(opcode, "HI")) set_sizes(facts, 1, 1, 1, 2);
    if (family->class == OP_IMUL) instruction->passes = facts->source_registers[2];
    break;
  case SHAPE_DOUBLE: set_sizes(facts, 2, 2, 2, 2); break;
  case SHAPE_CONVERT:
    describe_conversion(opcode, facts);
    instruction->converts_wide = facts->result_registers > 1 || facts->source_registers[0] > 1;
    break;
  case SHAPE_MATRIX: describe_matrix(opcode, instruction, facts); break;
  case SHAPE_WARPGROUP_MATRIX: describe_warpgroup_matrix(opcode, instruction, facts); break;
  case SHAPE_BULK: describe_bulk(opcode, instruction); break;
  case SHAPE_ACCESS: describe_access(opcode, instruction, facts); break;
  case SHAPE_MATRIX_ACCESS: describe_matrix_access(opcode, instruction, facts); break;
  case SHAPE_CLOCK: facts->result_registers = opcode_has_modifier(opcode, "32") ? 1 : 2; break;
  }
  return family != &unknown;
}
