// Assembles Heddle's assembly language, which docs/assembly.md describes.
#pragma once
#include "asm/base/diagnostic.h"
#include "asm/module.h"

// `path` names the text in errors and line numbers; it is not opened. On failure the module is
// empty.
bool assemble(const char *path, const char *text, size_t size, struct module *module,
              struct diagnostic *diagnostic);

// The operation that a mnemonic such as ld.global.b64 starts with, or 0. Operations have dots in
// their names too, so the longest name that fits wins.
uint32_t operation_named(const char *mnemonic, size_t length);
