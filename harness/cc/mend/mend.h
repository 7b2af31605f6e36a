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
//   case 1: int x = 2; ... case 2:           a jump past an initialiser
//   template <...> ... queue->head ...       with a type or a function that is declared later
//
// functions.c mends declarations:
//
//   constexpr int warpSize = 32;             a program's own, or its own __popc, fminf or atoi
//   __device__ int f();                      then defined as __host__ __device__
//   int Shape::sides() { ... }               declared as __device__ in its class
//   Point() {}                               not marked __device__, for a variable on the device
//   __host__ __device__ void f() { g(); }    where g is the host's, and no kernel calls f
//
// shared.c mends the declarations of shared variables:
//
//   __shared__ Point path[16];               whose type has a constructor, which is not run
//   extern __shared__ int table[64];         with a size, which makes it static
//   extern __shared__ Workspace all;         that is not an array
//
// children.c mends dynamic parallelism:
//
//   child<<<grid, block>>>(...)              in device code, and a kernel's address there
#pragma once
#include "harness/cc/mend/source.h"

struct place {
  struct source *source; // NULL in a header of the system's or of Heddle's
  const struct token *token;
};

struct note {
  const char *text;
  struct place place;
};

struct error {
  const char *text;
  struct place place;
  struct note *notes;
  size_t note_count;
};

bool says(const struct error *error, const char *words);
const struct place *noted(const struct error *error, const char *words); // of the first; or NULL

void mend_spellings(struct source *source);

// The last of the tokens from here that together are three of `mark`; NULL if there are none.
const struct token *three_of(const struct token *token, char mark);
// From just after a <<< to the first token of its >>>; or NULL.
const struct token *end_of_configuration(const struct token *token);

// Each edits a source, or adds to the flags for clang, if it knows the error.
void mend_error(const struct error *error, struct words *flags);
void mend_function(const struct error *error, struct words *flags);
void mend_shared_variable(const struct error *error);
void mend_child(const struct error *error);

// The same, but it changes how all templates are read, so it is for when nothing else helps.
void mend_template(const struct error *error, struct words *flags);
