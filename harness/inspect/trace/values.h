// What the text trace and --watch share.
#pragma once
#include "harness/inspect/bytes.h"
#include "harness/inspect/observer.h"

// As its type has it. Of PARAMETER_BYTES, a small number is decimal and any other hexadecimal.
void add_value(struct bytes *, enum parameter_type, uint64_t bits);
