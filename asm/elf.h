// Modules as ELF files, whose layout docs/elf.md describes.
#pragma once
#include "asm/base/diagnostic.h"
#include "asm/module.h"

#define ELF_FORMAT_VERSION 2

// Whether the bytes open like an ELF file, for any machine.
bool elf_has_magic(const void *image, size_t size);

// Makes the file's bytes, which the caller frees.
bool elf_write_module(const struct module *module, void **image, size_t *size,
                      struct diagnostic *diagnostic);

// Reads any format so far, and checks everything that it reads. `path` names the file in errors. On
// failure the module is empty.
bool elf_read_module(const char *path, const void *image, size_t size, struct module *module,
                     struct diagnostic *diagnostic);
