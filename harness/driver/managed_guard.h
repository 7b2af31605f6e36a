// Holds up each host thread that touches managed memory, for as long as the device has it. Without
// that, the L2 could write a sector back over a word that the host has just changed.
//
// It takes the pages away, so a system call that names them meanwhile fails with EFAULT.
#pragma once
#include "harness/heddle.h"

// Only one GPU is shared with threads, and only it needs this.
void managed_guard_raise(const heddle_gpu *);
void managed_guard_lower(const heddle_gpu *);
