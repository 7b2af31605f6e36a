// nvcc accepts some programs that clang refuses. This program reads clang's errors, and writes
// copies of the files that they are in, respelt so that clang gives them nvcc's meaning. A program
// that clang accepts is never touched. Every line keeps its number.
//
// spellings.c mends what can be seen from the tokens alone:
//
//   kernel << <grid, block >> > (...)        as some editors format a launch
//   kernel<<<{4, 2}, 32>>>(...)              a shape with no type
//   asm("mov.u32 %0, %laneid;" : "=r"(x))    with one % before a register's name
//   __device__ __shared__ int n;             in a function
//   auto place = threadIdx;                  to be changed later
//   main() { ... }                           with no type
//
// errors.c mends what an error points to:
//
//   #pragma unroll                           before what is not a loop, or twice
//   __device__ [[nodiscard]] int f();        a standard attribute, or alignas, that is not first
//   (unsigned)pointer
//   constexpr int warpSize = 32;             a program's own, or its own __popc, fminf or atoi
//   __device__ int f(); __host__ __device__ int f() { ... }
//   __host__ __device__ void f() { g(); }    where g is the host's, and no kernel calls f
//   template <...> ... queue->head ...       with a type or a function that is declared later
//
// shared.c mends the declarations of shared variables:
//
//   __shared__ Point path[16];               whose type has a constructor, which is not run
//   extern __shared__ int table[64];         with a size, which makes it static
//   extern __shared__ Workspace all;         that is not an array
#pragma once
#include "harness/cc/mend/source.h"

struct place {
  struct source *source; // NULL in a header of the system's or of Heddle's
  const struct token *token;
};

struct error {
  const char *text;
  struct place place;
  struct place previous; // the declaration that a note says it conflicts with
  bool has_previous;
  struct place *macros; // where it is within each macro that was expanded there, outermost first
  size_t macro_count;
};

void mend_spellings(struct source *source);

// Each edits a source, or adds to the flags for clang, if it knows the error.
void mend_error(const struct error *error, struct words *flags);
void mend_shared_variable(const struct error *error);

// The same, but it changes how all templates are read, so it is for when nothing else helps.
void mend_template(const struct error *error, struct words *flags);
