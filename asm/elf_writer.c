// Writes a module as ELF. The symbol table is for readelf and nm; Heddle reads the metadata.
#include <errno.h>
#include <libelf.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "asm/base/array.h"
#include "asm/elf.h"
#include "asm/elf_layout.h"
#include "asm/limits.h"
#include "asm/module_check.h"

struct bytes {
  uint8_t *data;
  size_t size;
};

struct writer {
  struct bytes sections[SECTION_COUNT];
  size_t size; // of them all, with whatever was left out for passing the limit
  uint32_t local_symbols;
  bool out_of_memory;
};

static void put_bytes(struct writer *writer, enum elf_section id, const void *data, size_t size) {
  struct bytes *section = &writer->sections[id];
  writer->size += size;
  if (!size || writer->size > MAX_SOURCE_BYTES) return;
  if (!array_reserve((void *)&section->data, section->size, size, 1)) {
    writer->out_of_memory = true;
    return;
  }
  memcpy(section->data + section->size, data, size);
  section->size += size;
}

static void put_little_endian(struct writer *writer, enum elf_section id, uint64_t value,
                              size_t size) {
  uint8_t bytes[8];
  for (size_t i = 0; i < size; i++) bytes[i] = (uint8_t)(value >> 8 * i);
  put_bytes(writer, id, bytes, size);
}

static void put_word(struct writer *writer, size_t value) {
  put_little_endian(writer, SECTION_METADATA, value, 4);
}

static uint32_t add_string(struct writer *writer, const char *text) {
  size_t offset = writer->sections[SECTION_STRINGS].size;
  put_bytes(writer, SECTION_STRINGS, text, strlen(text) + 1);
  return (uint32_t)offset;
}

static void put_string(struct writer *writer, const char *text) {
  put_word(writer, add_string(writer, text));
}

static void put_kernel(struct writer *writer, const struct kernel *kernel) {
  for (size_t i = 0; i < kernel->code_length; i++)
    put_little_endian(writer, SECTION_TEXT, kernel->code[i], 8);
  put_string(writer, kernel->name);
  put_word(writer, kernel->code_length);
  put_word(writer, kernel->registers);
  put_word(writer, kernel->shared_bytes);
  put_word(writer, kernel->local_bytes);
  put_word(writer, kernel->max_block_threads);
  put_word(writer, kernel->units);
  put_word(writer, (kernel->needs_stack ? NEEDS_STACK : 0U) |
                       (kernel->needs_print_buffer ? NEEDS_PRINT_BUFFER : 0U) |
                       (kernel->needs_heap ? NEEDS_HEAP : 0U));
  put_word(writer, kernel->parameter_count);
  for (size_t i = 0; i < kernel->parameter_count; i++) {
    const struct parameter *parameter = &kernel->parameters[i];
    put_string(writer, parameter->name);
    put_word(writer, parameter->type);
    put_word(writer, parameter->is_pointer);
    put_word(writer, parameter->offset);
    put_word(writer, parameter->size);
  }
  put_word(writer, kernel->narrowed_count);
  for (size_t i = 0; i < kernel->narrowed_count; i++) put_word(writer, kernel->narrowed[i].offset);
  put_word(writer, kernel->literal_count);
  for (size_t i = 0; i < kernel->literal_count; i++) put_word(writer, kernel->literals[i]);
  put_word(writer, kernel->file_count);
  for (size_t i = 0; i < kernel->file_count; i++) put_string(writer, kernel->files[i]);
  put_word(writer, kernel->line_count);
  for (size_t i = 0; i < kernel->line_count; i++) {
    put_word(writer, kernel->lines[i].pc);
    put_word(writer, kernel->lines[i].file);
    put_word(writer, kernel->lines[i].line);
  }
  put_word(writer, kernel->label_count);
  for (size_t i = 0; i < kernel->label_count; i++) {
    put_string(writer, kernel->labels[i].name);
    put_word(writer, kernel->labels[i].pc);
  }
}

static void put_module(struct writer *writer, const struct module *module) {
  for (unsigned id = 0; id < SEGMENT_COUNT; id++) {
    const struct segment *segment = &module->segments[id];
    put_word(writer, segment->size);
    put_bytes(writer, SECTION_DATA + id, segment->initial, segment->initial_size);
  }
  put_word(writer, module->variable_count);
  for (size_t i = 0; i < module->variable_count; i++) {
    const struct variable *variable = &module->variables[i];
    put_string(writer, variable->name);
    put_word(writer, variable->segment);
    put_word(writer, variable->offset);
    put_word(writer, variable->size);
    put_word(writer, variable->managed);
  }
  put_word(writer, module->relocation_count);
  for (size_t i = 0; i < module->relocation_count; i++) {
    const struct relocation *relocation = &module->relocations[i];
    put_word(writer, relocation->segment);
    put_word(writer, relocation->offset);
    put_word(writer, relocation->target);
    put_word(writer, relocation->target_offset);
  }
  put_word(writer, module->kernel_count);
  for (size_t i = 0; i < module->kernel_count; i++) put_kernel(writer, &module->kernels[i]);
}

static void put_symbol(struct writer *writer, const char *name, unsigned type, unsigned section,
                       size_t offset, size_t size) {
  unsigned binding = type == STT_NOTYPE ? STB_LOCAL : STB_GLOBAL;
  Elf32_Sym symbol = {.st_name = add_string(writer, name),
                      .st_value = (Elf32_Addr)offset,
                      .st_size = (Elf32_Word)size,
                      .st_info = (unsigned char)ELF32_ST_INFO(binding, type),
                      .st_shndx = (Elf32_Section)(section + 1)};
  put_bytes(writer, SECTION_SYMBOLS, &symbol, sizeof symbol);
  writer->local_symbols += binding == STB_LOCAL;
}

// ELF wants the local symbols, which are the labels, first.
static void put_symbols(struct writer *writer, const struct module *module) {
  put_bytes(writer, SECTION_SYMBOLS, &(Elf32_Sym){0}, sizeof(Elf32_Sym));
  writer->local_symbols = 1;
  for (size_t i = 0, start = 0; i < module->kernel_count; i++) {
    const struct kernel *kernel = &module->kernels[i];
    for (size_t j = 0; j < kernel->label_count; j++)
      put_symbol(writer, kernel->labels[j].name, STT_NOTYPE, SECTION_TEXT,
                 8 * (start + kernel->labels[j].pc), 0);
    start += kernel->code_length;
  }
  for (size_t i = 0, start = 0; i < module->kernel_count; i++) {
    const struct kernel *kernel = &module->kernels[i];
    put_symbol(writer, kernel->name, STT_FUNC, SECTION_TEXT, 8 * start, 8 * kernel->code_length);
    start += kernel->code_length;
  }
  for (size_t i = 0; i < module->variable_count; i++) {
    const struct variable *variable = &module->variables[i];
    put_symbol(writer, variable->name, STT_OBJECT, SECTION_DATA + variable->segment,
               variable->offset, variable->size);
  }
}

static bool add_section(Elf *elf, const struct writer *writer, enum elf_section id, uint32_t name) {
  static const Elf32_Shdr shapes[SECTION_COUNT] = {
      [SECTION_NOTE] = {.sh_type = SHT_NOTE, .sh_addralign = 4},
      [SECTION_TEXT] = {.sh_type = SHT_PROGBITS,
                        .sh_flags = SHF_ALLOC | SHF_EXECINSTR,
                        .sh_addralign = 8},
      [SECTION_DATA] = {.sh_type = SHT_PROGBITS,
                        .sh_flags = SHF_ALLOC | SHF_WRITE,
                        .sh_addralign = 8},
      [SECTION_RODATA] = {.sh_type = SHT_PROGBITS, .sh_flags = SHF_ALLOC, .sh_addralign = 8},
      [SECTION_METADATA] = {.sh_type = SHT_PROGBITS, .sh_addralign = 4},
      [SECTION_SYMBOLS] = {.sh_type = SHT_SYMTAB,
                           .sh_link = SECTION_STRINGS + 1,
                           .sh_addralign = 4,
                           .sh_entsize = sizeof(Elf32_Sym)},
      [SECTION_STRINGS] = {.sh_type = SHT_STRTAB, .sh_addralign = 1},
  };
  Elf_Scn *section = elf_newscn(elf);
  Elf32_Shdr *header = section ? elf32_getshdr(section) : NULL;
  Elf_Data *data = header ? elf_newdata(section) : NULL;
  if (!data) return false;
  *header = shapes[id];
  header->sh_name = name;
  header->sh_info = id == SECTION_SYMBOLS ? writer->local_symbols : 0;
  data->d_buf = writer->sections[id].data;
  data->d_size = writer->sections[id].size;
  data->d_type = id == SECTION_SYMBOLS ? ELF_T_SYM : ELF_T_BYTE;
  data->d_align = shapes[id].sh_addralign;
  return true;
}

// Returns the file's size, or -1.
static int64_t write_file(int file, const struct writer *writer, const uint32_t *names) {
  (void)elf_version(EV_CURRENT);
  Elf *elf = elf_begin(file, ELF_C_WRITE, NULL);
  Elf32_Ehdr *header = elf ? elf32_newehdr(elf) : NULL;
  bool built = header;
  if (header) {
    header->e_ident[EI_DATA] = ELFDATA2LSB;
    header->e_type = ET_REL;
    header->e_machine = EM_NONE;
    header->e_version = EV_CURRENT;
    header->e_shstrndx = SECTION_STRINGS + 1;
  }
  for (enum elf_section id = 0; built && id < SECTION_COUNT; id++)
    built = add_section(elf, writer, id, names[id]);
  int64_t size = built ? elf_update(elf, ELF_C_WRITE) : -1;
  elf_end(elf);
  return size;
}

// The reader would refuse such a file.
static bool check_size(size_t size, struct diagnostic *diagnostic) {
  return size <= MAX_SOURCE_BYTES ||
         diagnose(diagnostic, "its ELF file would be larger than %d MiB; split it",
                  MAX_SOURCE_BYTES >> 20);
}

// libelf writes only to a descriptor, so it gets one of a file in memory.
static bool make_image(const struct writer *writer, const uint32_t *names, void **image,
                       size_t *size, struct diagnostic *diagnostic) {
  if (writer->out_of_memory) return diagnose(diagnostic, "out of memory");
  if (!check_size(writer->size, diagnostic)) return false;
  int file = memfd_create("heddle.elf", MFD_CLOEXEC);
  if (file < 0) return diagnose(diagnostic, "cannot make an ELF file: %s", strerror(errno));
  errno = 0;
  int64_t length = write_file(file, writer, names);
  void *bytes = length > 0 ? malloc((size_t)length) : NULL;
  bool made = bytes && pread(file, bytes, (size_t)length, 0) == length;
  if (!made)
    diagnose(diagnostic, "cannot make an ELF file: %s", errno ? strerror(errno) : elf_errmsg(-1));
  close(file);
  if (!made || !check_size((size_t)length, diagnostic)) {
    free(bytes);
    return false;
  }
  *image = bytes;
  *size = (size_t)length;
  return true;
}

bool elf_write_module(const struct module *module, void **image, size_t *size,
                      struct diagnostic *diagnostic) {
  if (!module_check(module, diagnostic)) return false;
  static const char *const section_names[] = ELF_SECTION_NAMES;
  static const uint32_t note[] = ELF_NOTE_OPENING;
  struct writer writer = {0};
  uint32_t names[SECTION_COUNT];
  add_string(&writer, "");
  for (size_t id = 0; id < SECTION_COUNT; id++) names[id] = add_string(&writer, section_names[id]);
  for (size_t i = 0; i < COUNT_OF(note); i++) put_little_endian(&writer, SECTION_NOTE, note[i], 4);
  put_little_endian(&writer, SECTION_NOTE, ELF_FORMAT_VERSION, 4);
  put_module(&writer, module);
  put_symbols(&writer, module);
  bool made = make_image(&writer, names, image, size, diagnostic);
  for (size_t id = 0; id < SECTION_COUNT; id++) free(writer.sections[id].data);
  return made;
}
