/* An `nvdisasm -hex` listing, put back together as the sections and symbols of its cubin. It may
 * come in parts, in one file or several: the first has the data, and later ones more kernels. */
#ifndef SASS_CODE_LISTING_H
#define SASS_CODE_LISTING_H

#include "base/error.h"
#include "base/memory.h"
#include "sass/global_memory.h"

#define HOW_TO_LIST "make the listing with `nvdisasm -hex FILE.cubin`"

enum { BANK_BYTES = 1 << 16, BANKS = 18 };

/* Every kernel's code has the same address, since only one is run at a time. Functions with a
 * section of their own follow one another from FUNCTION_CODE on, and the functions that the driver
 * supplies (malloc and the like) are numbered from SYSTEM_CODE on. */
#define KERNEL_CODE UINT64_C(0xfff400000000)
#define FUNCTION_CODE UINT64_C(0xfff500000000)
#define SYSTEM_CODE UINT64_C(0xfff600000000)

/* Where the other spaces lie among generic addresses: like the code, above any buffer that a
 * recording can have. */
#define SHARED_WINDOW UINT64_C(0xfff000000000)
#define LOCAL_WINDOW UINT64_C(0xfff100000000)
#define CONSTANT_WINDOW UINT64_C(0xfff200000000) /* bank after bank */

struct code_line {
  char *text; /* with single spaces and no semicolon */
  uint64_t encoding[2];
  uint32_t line, source_line;
  const char *source_file;
};

enum section_kind {
  SECTION_IGNORED,
  SECTION_CODE,
  SECTION_ATTRIBUTES,
  SECTION_CONSTANT,
  SECTION_GLOBAL,
  SECTION_SHARED
};

struct section {
  const char *name;
  const char *file; /* that its lines refer to */
  enum section_kind kind;
  bool holds_kernel;
  uint64_t size, address;
  LIST(uint8_t) bytes; /* global and shared sections lack the zeros at their end */
  LIST(struct code_line) code;
};

struct symbol {
  char *name;
  uint32_t index;
  struct section *section; /* NULL unless the listing defines it */
  uint64_t offset;
  uint64_t placed_at; /* for a variable that was moved out of its section; or 0 */
  char *size;         /* an expression, or NULL */
  bool is_kernel, is_variable;
};

/* A value in a data section that names symbols, which may be defined or moved later. */
struct relocation {
  struct section *section;
  uint64_t offset, line;
  unsigned bytes;
  char *expression;
};

struct listing {
  const char *name; /* of its first file */
  uint32_t architecture;
  uint32_t virtual_architecture; /* of the PTX that it was made from; 0 if unknown */
  LIST(struct section *) sections;
  LIST(struct symbol *) symbols;
  void *symbol_tree;
  LIST(struct relocation) relocations;
  LIST(char *) paths, names; /* of the files read, and what messages call them */
  uint32_t parts;
  uint64_t next_function; /* from FUNCTION_CODE */
};

/* Adds a file to a listing that is at first all zero, and places its global sections in `memory`.
 * Call listing_free() whatever this returns. */
bool listing_read(struct listing *listing, const char *path, const char *name,
                  struct global_memory *memory, struct simt_error *error);
void listing_free(struct listing *listing);

/* symbols.c */

struct symbol *listing_add_symbol(struct listing *listing, const char *name); /* or finds it */
const struct symbol *listing_find_symbol(const struct listing *listing, const char *name);
/* The section named `prefix` and then `name`, or NULL. */
struct section *listing_find_section(const struct listing *listing, const char *prefix,
                                     const char *name);

/* Takes a number, or a sum of symbols in any of nvdisasm's notations, such as
 * 32@lo((f + .L_x_0@srel)). An undefined symbol is at SYSTEM_CODE plus its index. */
bool listing_evaluate(const struct listing *listing, const char *text, uint64_t *value);

/* Writes the relocations whose values have changed. */
bool listing_relocate(struct listing *listing, struct global_memory *memory,
                      struct simt_error *error);

static inline uint64_t symbol_address(const struct symbol *symbol) {
  if (symbol->placed_at) return symbol->placed_at;
  return symbol->section ? symbol->section->address + symbol->offset : SYSTEM_CODE + symbol->index;
}

static inline bool starts_with(const char *text, const char *start) {
  return __builtin_strncmp(text, start, __builtin_strlen(start)) == 0;
}

#endif
