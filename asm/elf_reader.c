// Reads a module from ELF, trusting nothing in the file.
#include <gelf.h>
#include <stdlib.h>
#include <string.h>

#include "asm/elf.h"
#include "asm/elf_layout.h"
#include "asm/limits.h"
#include "asm/module_check.h"
#include "asm/usage.h"

// What is left to read of a section.
struct bytes {
  const uint8_t *data;
  size_t size;
};

// After a problem, reads give zeros and empty arrays, so that one check at the end is enough.
struct reader {
  struct bytes sections[SECTION_COUNT];
  uint32_t version;
  size_t allocated; // bytes
  const char *problem;
};

static void note_problem(struct reader *reader, const char *problem) {
  if (!reader->problem) reader->problem = problem;
}

static uint64_t get_little_endian(struct reader *reader, enum elf_section id, size_t size) {
  struct bytes *section = &reader->sections[id];
  if (section->size < size) note_problem(reader, "a section ends early");
  if (reader->problem) return 0;
  uint64_t value = 0;
  for (size_t i = 0; i < size; i++) value |= (uint64_t)section->data[i] << 8 * i;
  section->data += size;
  section->size -= size;
  return value;
}

static uint32_t get_word(struct reader *reader) {
  return (uint32_t)get_little_endian(reader, SECTION_METADATA, 4);
}

static uint32_t get_at_most(struct reader *reader, size_t most) {
  uint32_t value = get_word(reader);
  if (value > most) note_problem(reader, "a count or a flag is out of range");
  return reader->problem ? 0 : value;
}

static void *allocate(struct reader *reader, size_t *count, size_t item_size) {
  enum { OVERHEAD_BYTES = 32 }; // of malloc, at most
  if (*count) reader->allocated += *count * item_size + OVERHEAD_BYTES;
  if (reader->allocated > MAX_ELF_MODULE_BYTES)
    note_problem(reader, "it describes more than 512 MiB of code, names and tables");
  void *items = *count && !reader->problem ? calloc(*count, item_size) : NULL;
  if (*count && !items) note_problem(reader, "it is too large for this machine's memory");
  if (!items) *count = 0;
  return items;
}

// Reads a count, and makes room for that many items.
static void *get_array(struct reader *reader, size_t *count, size_t item_size) {
  *count = get_at_most(reader, reader->sections[SECTION_METADATA].size / 4);
  return allocate(reader, count, item_size);
}

static char *get_string(struct reader *reader) {
  const struct bytes *strings = &reader->sections[SECTION_STRINGS];
  uint32_t offset = get_word(reader);
  if (reader->problem) return NULL;
  const uint8_t *end =
      offset < strings->size ? memchr(strings->data + offset, 0, strings->size - offset) : NULL;
  if (!end) note_problem(reader, "a name lies outside the string table");
  size_t size = end ? (size_t)(end + 1 - (strings->data + offset)) : 0;
  char *text = allocate(reader, &size, 1);
  return text ? memcpy(text, strings->data + offset, size) : NULL;
}

static void get_lines_and_labels(struct reader *reader, struct kernel *kernel) {
  kernel->files = (char **)get_array(reader, &kernel->file_count, sizeof(char *));
  for (size_t i = 0; i < kernel->file_count; i++) kernel->files[i] = get_string(reader);
  kernel->lines = get_array(reader, &kernel->line_count, sizeof *kernel->lines);
  for (size_t i = 0; i < kernel->line_count; i++) {
    kernel->lines[i].pc = get_word(reader);
    kernel->lines[i].file = get_word(reader);
    kernel->lines[i].line = get_word(reader);
  }
  kernel->labels = get_array(reader, &kernel->label_count, sizeof *kernel->labels);
  for (size_t i = 0; i < kernel->label_count; i++) {
    kernel->labels[i].name = get_string(reader);
    kernel->labels[i].pc = get_word(reader);
  }
}

static void get_kernel(struct reader *reader, struct kernel *kernel) {
  kernel->name = get_string(reader);
  kernel->code_length = get_at_most(reader, reader->sections[SECTION_TEXT].size / 8);
  kernel->code = allocate(reader, &kernel->code_length, sizeof *kernel->code);
  for (size_t i = 0; i < kernel->code_length; i++)
    kernel->code[i] = get_little_endian(reader, SECTION_TEXT, 8);
  kernel->registers = get_word(reader);
  kernel->shared_bytes = get_word(reader);
  kernel->local_bytes = get_word(reader);
  kernel->max_block_threads = get_word(reader);
  kernel->units = get_word(reader);
  uint32_t needs = get_at_most(reader, NEEDS_ALL);
  kernel->needs_stack = needs & NEEDS_STACK;
  kernel->needs_print_buffer = needs & NEEDS_PRINT_BUFFER;
  kernel->needs_heap = needs & NEEDS_HEAP;
  kernel->parameters = get_array(reader, &kernel->parameter_count, sizeof *kernel->parameters);
  for (size_t i = 0; i < kernel->parameter_count; i++) {
    struct parameter *parameter = &kernel->parameters[i];
    parameter->name = get_string(reader);
    parameter->type = get_word(reader);
    parameter->is_pointer = get_at_most(reader, 1);
    parameter->offset = get_word(reader);
    parameter->size = get_word(reader);
  }
  kernel->narrowed = get_array(reader, &kernel->narrowed_count, sizeof *kernel->narrowed);
  for (size_t i = 0; i < kernel->narrowed_count; i++) kernel->narrowed[i].offset = get_word(reader);
  kernel->literals = get_array(reader, &kernel->literal_count, sizeof *kernel->literals);
  for (size_t i = 0; i < kernel->literal_count; i++) kernel->literals[i] = get_word(reader);
  get_lines_and_labels(reader, kernel);
}

static void get_module(struct reader *reader, struct module *module) {
  for (size_t id = 0; id < SEGMENT_COUNT; id++) {
    struct segment *segment = &module->segments[id];
    size_t size = reader->sections[SECTION_DATA + id].size;
    segment->size = get_word(reader);
    segment->initial = allocate(reader, &size, 1);
    segment->initial_size = (uint32_t)size;
    if (size) memcpy(segment->initial, reader->sections[SECTION_DATA + id].data, size);
  }
  module->variables = get_array(reader, &module->variable_count, sizeof *module->variables);
  for (size_t i = 0; i < module->variable_count; i++) {
    struct variable *variable = &module->variables[i];
    variable->name = get_string(reader);
    variable->segment = get_word(reader);
    variable->offset = get_word(reader);
    variable->size = get_word(reader);
    variable->managed = get_at_most(reader, 1);
  }
  module->relocations = get_array(reader, &module->relocation_count, sizeof *module->relocations);
  for (size_t i = 0; i < module->relocation_count; i++) {
    struct relocation *relocation = &module->relocations[i];
    relocation->segment = get_word(reader);
    relocation->offset = get_word(reader);
    relocation->target = get_word(reader);
    relocation->target_offset = get_word(reader);
  }
  module->kernels = get_array(reader, &module->kernel_count, sizeof *module->kernels);
  for (size_t i = 0; i < module->kernel_count; i++) get_kernel(reader, &module->kernels[i]);
  if (reader->sections[SECTION_METADATA].size || reader->sections[SECTION_TEXT].size)
    note_problem(reader, "a section is longer than what it describes");
}

// This comes before libelf, which would make room for as many sections as the file claims.
static bool read_header(const void *image, size_t size, Elf32_Ehdr *header,
                        struct diagnostic *diagnostic) {
  if (!elf_has_magic(image, size)) return diagnose(diagnostic, "this is not an ELF file");
  if (size > MAX_SOURCE_BYTES)
    return diagnose(diagnostic, "it is larger than %d MiB", MAX_SOURCE_BYTES >> 20);
  if (size < sizeof(Elf64_Ehdr))
    return diagnose(diagnostic, "the ELF file is truncated: it has only %zu bytes", size);
  memcpy(header, image, sizeof *header);
  if (header->e_machine != EM_NONE || header->e_ident[EI_CLASS] != ELFCLASS32)
    return diagnose(diagnostic,
                    "this ELF file is for %s (machine %u), not for Heddle; make one from assembly "
                    "or PTX with 'heddle as'",
                    header->e_machine == EM_CUDA ? "an NVIDIA GPU" : "another processor",
                    header->e_machine);
  if (header->e_ident[EI_DATA] != ELFDATA2LSB || !header->e_shnum)
    return diagnose(diagnostic, "the ELF file is damaged: its header cannot be read");
  size_t needed = header->e_shoff + header->e_shnum * sizeof(Elf32_Shdr);
  return needed <= size ||
         diagnose(diagnostic, "the ELF file is truncated: it has %zu of its %zu bytes", size,
                  needed);
}

static bool find_sections(Elf *elf, size_t names_index, const uint8_t *image, size_t size,
                          struct reader *reader, struct diagnostic *diagnostic) {
  static const char *const names[] = ELF_SECTION_NAMES;
  GElf_Shdr table; // libelf would expand a compressed one, to any size
  if (!gelf_getshdr(elf_getscn(elf, names_index), &table) || table.sh_flags & SHF_COMPRESSED)
    return diagnose(diagnostic, "the ELF file is damaged: its sections' names cannot be read");
  for (Elf_Scn *section = elf_nextscn(elf, NULL); section; section = elf_nextscn(elf, section)) {
    GElf_Shdr place;
    const char *name =
        gelf_getshdr(section, &place) ? elf_strptr(elf, names_index, place.sh_name) : NULL;
    if (!name || place.sh_offset + place.sh_size > size)
      return diagnose(diagnostic, "the ELF file is truncated or damaged: a section is not whole");
    for (size_t id = 0; id < SECTION_COUNT; id++)
      if (strcmp(name, names[id]) == 0)
        reader->sections[id] = (struct bytes){image + place.sh_offset, place.sh_size};
  }
  return true;
}

static bool check_version(struct reader *reader, struct diagnostic *diagnostic) {
  static const uint32_t opening[] = ELF_NOTE_OPENING;
  for (size_t i = 0; i < ELF_NOTE_OPENING_WORDS; i++)
    if (get_little_endian(reader, SECTION_NOTE, 4) != opening[i])
      return diagnose(diagnostic, "this ELF file is not Heddle's: it lacks the note .note.heddle");
  reader->version = (uint32_t)get_little_endian(reader, SECTION_NOTE, 4);
  if (reader->version >= 1 && reader->version <= ELF_FORMAT_VERSION) return true;
  return diagnose(
      diagnostic,
      "this ELF file has format version %u, and this Heddle reads versions 1 to %d; use "
      "a newer Heddle, or assemble it again",
      reader->version, ELF_FORMAT_VERSION);
}

// All addresses of format 1 have 32 bits, and its code means the same today. But it did not list a
// pointer as narrowed if the code read its upper word too.
static bool migrate_from_format_1(struct module *module, struct diagnostic *diagnostic) {
  for (size_t i = 0; i < module->kernel_count; i++) {
    struct kernel *kernel = &module->kernels[i];
    struct usage usage = usage_of_code(kernel->code, kernel->code_length);
    if (!usage_narrow_pointers(&usage, kernel)) return diagnose(diagnostic, "out of memory");
  }
  return true;
}

static bool read_image(const void *image, size_t size, struct module *module,
                       struct diagnostic *diagnostic) {
  Elf32_Ehdr header = {0};
  if (!read_header(image, size, &header, diagnostic)) return false;
  char *copy = malloc(size); // libelf may write to what it is given
  if (!copy) return diagnose(diagnostic, "out of memory");
  memcpy(copy, image, size);
  (void)elf_version(EV_CURRENT);
  Elf *elf = elf_memory(copy, size);
  struct reader reader = {0};
  bool found = find_sections(elf, header.e_shstrndx, image, size, &reader, diagnostic);
  elf_end(elf);
  free(copy);
  if (!found || !check_version(&reader, diagnostic)) return false;
  get_module(&reader, module);
  if (!reader.problem && module_check(module, diagnostic))
    return reader.version > 1 || migrate_from_format_1(module, diagnostic);
  return diagnose(diagnostic, "the ELF file is damaged: %s",
                  reader.problem ? reader.problem : diagnostic->text);
}

bool elf_has_magic(const void *image, size_t size) {
  return size >= SELFMAG && memcmp(image, ELFMAG, SELFMAG) == 0;
}

bool elf_read_module(const char *path, const void *image, size_t size, struct module *module,
                     struct diagnostic *diagnostic) {
  *module = (struct module){0};
  if (read_image(image, size, module, diagnostic)) return true;
  module_clear(module);
  return diagnose(diagnostic, "%s: %s", path, diagnostic->text);
}
