/* Reads a listing's lines into sections and symbols. */
#include "sass/code/listing.h"

#include "base/bits.h"
#include "base/lines.h"
#include "trace/instruction.h"

#include <ctype.h>
#include <search.h>
#include <stdio.h>
#include <string.h>

enum { MAX_CODE_LINES = 1 << 22, MAX_DATA_BYTES = 1 << 30, MAX_OTHER_SECTION_BYTES = 1 << 24 };

struct listing_reader {
  struct listing *listing;
  const char *name;
  struct lines *lines;
  struct simt_error *error;
  struct section *section;
  uint64_t code_lines, data_bytes;
  bool awaits_second_word;
  const char *source_file;
  uint32_t source_line;
  bool has_own_source; /* the next instruction's location is known, and not in CUDA's headers */
};

#define REJECT(reader, ...)                                                                        \
  fail_at((reader)->error, (reader)->name, (reader)->lines->number, __VA_ARGS__)

static bool begin_section(struct listing_reader *reader, char *name) {
  static const struct {
    const char *prefix;
    enum section_kind kind;
  } kinds[] = {{".text.", SECTION_CODE},
               {".nv.info", SECTION_ATTRIBUTES},
               {".nv.constant", SECTION_CONSTANT},
               {".nv.global", SECTION_GLOBAL},
               {".nv.shared.", SECTION_SHARED}};
  struct symbol *symbol = listing_add_symbol(reader->listing, strsep(&name, ","));
  if (symbol->section) return REJECT(reader, "a second section %s", symbol->name);
  struct section *section = allocate(1, sizeof *section);
  section->name = symbol->name;
  section->file = reader->name;
  for (size_t i = 0; i < LENGTH(kinds); i++)
    if (starts_with(section->name, kinds[i].prefix)) section->kind = kinds[i].kind;
  LIST_APPEND(reader->listing->sections, section);
  reader->section = symbol->section = section;
  reader->source_file = NULL;
  reader->source_line = 0;
  return true;
}

static void pad_bytes(struct section *section, uint64_t size) {
  if (size <= section->bytes.count) return;
  size_t more = size - section->bytes.count;
  LIST_RESERVE(section->bytes, more);
  memset(section->bytes.items + section->bytes.count, 0, more);
  section->bytes.count = size;
}

static bool grow_section(struct listing_reader *reader, uint64_t bytes) {
  struct section *section = reader->section;
  uint64_t limit = section->kind == SECTION_GLOBAL     ? MAX_DEVICE_BYTES
                   : section->kind == SECTION_CONSTANT ? BANK_BYTES
                                                       : MAX_OTHER_SECTION_BYTES;
  if (bytes > limit - section->size) return REJECT(reader, "%s is too large", section->name);
  section->size += bytes;
  return true;
}

static bool read_values(struct listing_reader *reader, char *values, unsigned bytes) {
  struct section *section = reader->section;
  while (values) {
    char *text = trim_space(strsep(&values, ","));
    uint64_t offset = section->size;
    if (!grow_section(reader, bytes)) return false;
    reader->data_bytes += section->size - section->bytes.count;
    if (reader->data_bytes > MAX_DATA_BYTES) return REJECT(reader, "over 1 GiB of initial values");
    pad_bytes(section, section->size);
    char *end;
    uint64_t value = strtoull(text, &end, 0);
    if (end != text && *end == '\0')
      memcpy(section->bytes.items + offset, &value, bytes);
    else
      LIST_APPEND(
          reader->listing->relocations,
          (struct relocation){section, offset, reader->lines->number, bytes, copy_text(text)});
  }
  return true;
}

static bool read_data(struct listing_reader *reader, const char *directive, char *rest,
                      bool has_offset) {
  static const char *const sizes[] = {".byte", ".short", ".word", ".dword"};
  for (unsigned i = 0; i < LENGTH(sizes); i++)
    if (strcmp(directive, sizes[i]) == 0) return read_values(reader, rest, 1U << i);
  uint64_t number = strtoull(rest, NULL, 0);
  if (strcmp(directive, ".zero") == 0) return grow_section(reader, number);
  if (strcmp(directive, ".align") == 0 && number)
    return grow_section(reader, (number - reader->section->size % number) % number);
  return !has_offset || REJECT(reader, "unknown data directive %.40s", directive);
}

static void describe_symbol(struct listing_reader *reader, const char *directive, char *rest) {
  struct symbol *symbol = listing_add_symbol(reader->listing, strsep(&rest, ","));
  if (!rest) return;
  if (strcmp(directive, ".size") == 0 && !symbol->size) symbol->size = copy_text(rest);
  symbol->is_variable |= strcmp(rest, "@object") == 0;
  symbol->is_kernel |= strstr(rest, "STO_CUDA_ENTRY") != NULL;
}

static bool holds_data(const struct section *section) {
  return section && section->kind != SECTION_IGNORED && section->kind != SECTION_CODE;
}

/* Sets *architecture to the number after `word`, if the text has that. */
static void read_architecture(const char *text, const char *word, uint32_t *architecture) {
  const char *found = strstr(text, word);
  if (found) *architecture = (uint32_t)strtoul(found + strlen(word), NULL, 0);
}

static bool read_directive(struct listing_reader *reader, char *text, bool has_offset) {
  const char *directive = strsep(&text, " \t");
  char *rest = text ? trim_space(text) : strchr(directive, '\0');
  if (strcmp(directive, ".section") == 0) return begin_section(reader, rest);
  struct listing *listing = reader->listing;
  if (strcmp(directive, ".target") == 0) read_architecture(rest, "sm_", &listing->architecture);
  if (strcmp(directive, ".headerflags") == 0) { /* before CUDA 13 */
    read_architecture(rest, "EF_CUDA_SM", &listing->architecture);
    read_architecture(rest, "VIRTUAL_SM(EF_CUDA_SM", &listing->virtual_architecture);
  }
  listing->parts += strcmp(directive, ".elftype") == 0;
  if (strcmp(directive, ".elftype") == 0 && strstr(rest, "ET_REL"))
    return REJECT(reader, "this is relocatable code: compile without -rdc, or link it with nvlink");
  if (strcmp(directive, ".type") == 0 || strcmp(directive, ".size") == 0 ||
      strcmp(directive, ".other") == 0)
    describe_symbol(reader, directive, rest);
  return !holds_data(reader->section) || read_data(reader, directive, rest, has_offset);
}

/* An inlined instruction has a comment for each level, innermost first. */
static void read_location(struct listing_reader *reader, char *text) {
  const char *file = strsep(&text, "\"");
  if (reader->has_own_source || !text || !starts_with(text, ", line ")) return;
  reader->source_file = listing_add_symbol(reader->listing, file)->name;
  reader->source_line = (uint32_t)strtoul(text + strlen(", line "), NULL, 10);
  reader->has_own_source =
      !strstr(file, "/bin/..") && !strstr(file, "/targets/") && !starts_with(file, "/usr/include/");
}

/* Half of an encoding is a comment with 16 hexadecimal digits. */
static bool read_word(const char *text, uint64_t *word) {
  if (!text || !starts_with(text, "/* 0x")) return false;
  char *end;
  const char *digits = text + strlen("/* 0x");
  *word = strtoull(digits - strlen("0x"), &end, 16);
  return end == digits + 16 && starts_with(end, " */");
}

/* In place. No space is left before a comma, at the end, or between "]" and "[". */
static char *single_spaced(char *text) {
  char *next = text;
  for (const char *at = text; *at; at++)
    if (!isblank((unsigned char)*at))
      *next++ = *at;
    else if (!strchr(" \t,", at[1]) && !(at[1] == '[' && at[-1] == ']'))
      *next++ = ' ';
  *next = '\0';
  return text;
}

static bool read_instruction(struct listing_reader *reader, char *text) {
  struct code_line code = {.line = (uint32_t)reader->lines->number,
                           .source_line = reader->source_line,
                           .source_file = reader->source_file};
  char *end = strrchr(text, ';');
  if (!end || !read_word(strstr(end, "/*"), &code.encoding[0]))
    return REJECT(reader, "the instruction lacks its encoding: " HOW_TO_LIST);
  if (++reader->code_lines > MAX_CODE_LINES)
    return REJECT(reader, "more than %d instructions: list fewer kernels", MAX_CODE_LINES);
  *end = '\0';
  char *annotation = strstr(text, "(*");
  if (annotation) *annotation = '\0';
  code.text = copy_text(single_spaced(text));
  LIST_APPEND(reader->section->code, code);
  reader->section->size += INSTRUCTION_BYTES;
  reader->awaits_second_word = true;
  reader->has_own_source = false;
  return true;
}

/* An instruction or data, after a comment with its offset in the section. */
static bool read_placed(struct listing_reader *reader, char *text) {
  char *end;
  uint64_t offset = strtoull(text + 2, &end, 16);
  if (!starts_with(end, "*/")) return REJECT(reader, "expected an offset, such as /*0010*/");
  if (offset != reader->section->size)
    return REJECT(reader, "expected offset %04llx: lines were added or lost",
                  (unsigned long long)reader->section->size);
  text = trim_space(end + 2);
  return reader->section->kind == SECTION_CODE ? read_instruction(reader, text)
                                               : read_directive(reader, text, true);
}

static bool read_line(struct listing_reader *reader, char *text) {
  struct section *section = reader->section;
  if (*text == '\0') return true;
  if (reader->awaits_second_word) {
    reader->awaits_second_word = false;
    return read_word(text, &section->code.items[section->code.count - 1].encoding[1]) ||
           REJECT(reader, "expected the second half of an instruction's encoding");
  }
  if (starts_with(text, "//## File \"")) read_location(reader, strchr(text, '"') + 1);
  if (starts_with(text, "//")) return true;
  char *last = strchr(text, '\0') - 1;
  if (*text == '.' && *last != ':') return read_directive(reader, text, false);
  if (starts_with(text, "Fatbin ") || starts_with(text, "code for sm_"))
    return REJECT(reader, "cuobjdump's listing lacks the kernels' parameters and constants: give "
                          "the file that it was made from, or " HOW_TO_LIST);
  if (!section) return REJECT(reader, "this is not a listing of a cubin: " HOW_TO_LIST);
  if (starts_with(section->name, ".note.nv.cu") && starts_with(text, "/*001a*/"))
    read_architecture(text, ".short", &reader->listing->virtual_architecture);
  if (section->kind == SECTION_IGNORED) return true;
  if (starts_with(text, "/*")) return read_placed(reader, text);
  if (*last != ':') return REJECT(reader, "expected an instruction, a label or a directive");
  *last = '\0';
  struct symbol *label = listing_add_symbol(reader->listing, text);
  label->section = section;
  label->offset = section->size;
  section->holds_kernel |= label->is_kernel;
  return true;
}

/* nvdisasm numbers each part's labels from 0, so the second part's .L_x_0 becomes .L2_x_0. */
static bool read_line_of_part(struct listing_reader *reader, char *text) {
  uint32_t part = reader->listing->parts;
  if (part < 2 || !strstr(text, ".L_") || starts_with(text, "//")) return read_line(reader, text);
  char *renamed = NULL;
  size_t size = 0;
  FILE *stream = open_memstream(&renamed, &size);
  for (char *label; (label = strstr(text, ".L_")); text = label + 2)
    fprintf(stream, "%.*s.L%u", (int)(label - text), text, part);
  fputs(text, stream);
  fclose(stream);
  bool ok = read_line(reader, renamed);
  free(renamed);
  return ok;
}

static bool place_section(struct listing_reader *reader, struct section *section,
                          struct global_memory *memory) {
  if (section->kind == SECTION_CODE && section->holds_kernel) {
    section->address = KERNEL_CODE;
  } else if (section->kind == SECTION_CODE) {
    section->address = FUNCTION_CODE + reader->listing->next_function;
    reader->listing->next_function += section->size;
  } else if (section->kind == SECTION_GLOBAL) {
    section->address = global_allocate(memory, section->size, "the __device__ variables");
    if (!section->address)
      return fail_at(reader->error, reader->name, 0, "no memory for the __device__ variables");
    if (section->bytes.count)
      memcpy(global_bytes(memory, section->address, section->size), section->bytes.items,
             section->bytes.count);
  } else if (section->kind == SECTION_ATTRIBUTES || section->kind == SECTION_CONSTANT) {
    pad_bytes(section, round_up(section->size, 4));
  }
  if (section->kind == SECTION_CONSTANT)
    section->address =
        CONSTANT_WINDOW + BANK_BYTES * strtoul(section->name + strlen(".nv.constant"), NULL, 10);
  return true;
}

bool listing_read(struct listing *listing, const char *path, const char *name,
                  struct global_memory *memory, struct simt_error *error) {
  LIST_APPEND(listing->names, copy_text(name));
  listing->name = listing->names.items[0];
  listing_add_symbol(listing, ""); /* index 0 stands for no symbol */
  LIST_APPEND(listing->paths, copy_text(path));
  size_t first_section = listing->sections.count;
  struct listing_reader reader = {.listing = listing,
                                  .name = listing->names.items[listing->names.count - 1],
                                  .lines = lines_open(path, error),
                                  .error = error};
  bool ok = reader.lines != NULL;
  for (char *line; ok && (line = lines_next(reader.lines, error));)
    ok = read_line_of_part(&reader, trim_space(line));
  ok = ok && !reader.lines->failed &&
       (!reader.awaits_second_word || REJECT(&reader, "the listing ends inside an instruction"));
  for (size_t i = first_section; ok && i < listing->sections.count; i++)
    ok = place_section(&reader, listing->sections.items[i], memory);
  lines_close(reader.lines);
  return ok && listing_relocate(listing, memory, error);
}

static void free_symbol(void *item) {
  struct symbol *symbol = item;
  free(symbol->name);
  free(symbol->size);
  free(symbol);
}

void listing_free(struct listing *listing) {
  for (size_t i = 0; i < listing->sections.count; i++) {
    struct section *section = listing->sections.items[i];
    for (size_t j = 0; j < section->code.count; j++) free(section->code.items[j].text);
    free(section->code.items);
    free(section->bytes.items);
    free(section);
  }
  for (size_t i = 0; i < listing->relocations.count; i++)
    free(listing->relocations.items[i].expression);
  free(listing->relocations.items);
  TEXTS_FREE(listing->paths);
  tdestroy(listing->symbol_tree, free_symbol);
  free(listing->sections.items);
  free(listing->symbols.items);
  TEXTS_FREE(listing->names);
}
