// nvcuda::wmma: a warp multiplies small matrices on the tensor core, in halves or in bytes.
#pragma once
#include "cuda_fp16.h"

#ifdef __CUDA__
namespace nvcuda {
namespace wmma {
struct matrix_a;
struct matrix_b;
struct accumulator;
struct row_major;
struct col_major;
enum layout_t { mem_row_major, mem_col_major };

namespace details {
// How many elements a lane holds. PTX gives every lane 16 halves of an operand, whatever its shape.
template <class Use, int Rows, int Columns, class Element> constexpr int elements() {
  return __is_same(Use, accumulator) ? 8
         : sizeof(Element) == 2      ? 16
         : __is_same(Use, matrix_a)  ? Rows / 2
                                     : Columns / 2;
}
} // namespace details

template <class Use, int Rows, int Columns, int Depth, class Element, class Layout = void>
struct fragment {
  static_assert(
      Depth == 16 && Rows * Columns == 256 && Rows >= 8 && Columns >= 8 && sizeof(Element) <= 4,
      "Heddle supports wmma's shapes of compute capability 7.5: 16x16x16, 32x8x16 and 8x32x16");
  typedef Element element_type, storage_element_type;
  enum {
    num_elements = details::elements<Use, Rows, Columns, Element>(),
    num_storage_elements = num_elements
  };
  alignas(4) Element x[num_elements];
};

template <class Fragment>
__HEDDLE_DEVICE void fill_fragment(Fragment &matrix, const typename Fragment::element_type &value) {
#pragma unroll
  for (auto &element : matrix.x) element = value;
}

// clang's builtins take layouts as constants: 0 for rows first, and 1 for columns first.
#define __HEDDLE_WMMA_LOAD(Use, rows, columns, Element, builtin)                                   \
  __HEDDLE_DEVICE void load_matrix_sync(                                                           \
      fragment<Use, rows, columns, 16, Element, row_major> &matrix, const Element *from,           \
      unsigned stride) {                                                                           \
    builtin((int *)matrix.x, (const int *)from, stride, 0);                                        \
  }                                                                                                \
  __HEDDLE_DEVICE void load_matrix_sync(                                                           \
      fragment<Use, rows, columns, 16, Element, col_major> &matrix, const Element *from,           \
      unsigned stride) {                                                                           \
    builtin((int *)matrix.x, (const int *)from, stride, 1);                                        \
  }

#define __HEDDLE_WMMA_ACCUMULATOR(rows, columns, Element, Word, load, store)                       \
  __HEDDLE_DEVICE void load_matrix_sync(fragment<accumulator, rows, columns, 16, Element> &matrix, \
                                        const Element *from, unsigned stride, layout_t layout) {   \
    if (layout == mem_row_major)                                                                   \
      load((Word *)matrix.x, (const Word *)from, stride, 0);                                       \
    else                                                                                           \
      load((Word *)matrix.x, (const Word *)from, stride, 1);                                       \
  }                                                                                                \
  __HEDDLE_DEVICE void store_matrix_sync(                                                          \
      Element *to, const fragment<accumulator, rows, columns, 16, Element> &matrix,                \
      unsigned stride, layout_t layout) {                                                          \
    if (layout == mem_row_major)                                                                   \
      store((Word *)to, (Word *)matrix.x, stride, 0);                                              \
    else                                                                                           \
      store((Word *)to, (Word *)matrix.x, stride, 1);                                              \
  }

#define __HEDDLE_WMMA_PRODUCT(rows, columns, Element, Result, ResultWord, Addend, AddendWord,      \
                              builtin)                                                             \
  template <class LayoutA, class LayoutB>                                                          \
  __HEDDLE_DEVICE void mma_sync(fragment<accumulator, rows, columns, 16, Result> &d,               \
                                const fragment<matrix_a, rows, columns, 16, Element, LayoutA> &a,  \
                                const fragment<matrix_b, rows, columns, 16, Element, LayoutB> &b,  \
                                const fragment<accumulator, rows, columns, 16, Addend> &c,         \
                                bool saturate = false) {                                           \
    constexpr int layouts = 2 * __is_same(LayoutA, col_major) + __is_same(LayoutB, col_major);     \
    if (saturate && sizeof(Element) == 1)                                                          \
      builtin((ResultWord *)d.x, (const int *)a.x, (const int *)b.x, (const AddendWord *)c.x,      \
              layouts, sizeof(Element) == 1);                                                      \
    else                                                                                           \
      builtin((ResultWord *)d.x, (const int *)a.x, (const int *)b.x, (const AddendWord *)c.x,      \
              layouts, 0);                                                                         \
  }

#define __HEDDLE_WMMA_SHAPE(rows, columns, halves, bytes)                                          \
  __HEDDLE_WMMA_LOAD(matrix_a, rows, columns, half, halves##_ld_a)                                 \
  __HEDDLE_WMMA_LOAD(matrix_b, rows, columns, half, halves##_ld_b)                                 \
  __HEDDLE_WMMA_LOAD(matrix_a, rows, columns, signed char, bytes##_ld_a_s8)                        \
  __HEDDLE_WMMA_LOAD(matrix_b, rows, columns, signed char, bytes##_ld_b_s8)                        \
  __HEDDLE_WMMA_LOAD(matrix_a, rows, columns, unsigned char, bytes##_ld_a_u8)                      \
  __HEDDLE_WMMA_LOAD(matrix_b, rows, columns, unsigned char, bytes##_ld_b_u8)                      \
  __HEDDLE_WMMA_ACCUMULATOR(rows, columns, half, int, halves##_ld_c_f16, halves##_st_c_f16)        \
  __HEDDLE_WMMA_ACCUMULATOR(rows, columns, float, float, halves##_ld_c_f32, halves##_st_c_f32)     \
  __HEDDLE_WMMA_ACCUMULATOR(rows, columns, int, int, bytes##_ld_c, bytes##_st_c_i32)               \
  __HEDDLE_WMMA_PRODUCT(rows, columns, half, half, int, half, int, halves##_mma_f16f16)            \
  __HEDDLE_WMMA_PRODUCT(rows, columns, half, half, int, float, float, halves##_mma_f16f32)         \
  __HEDDLE_WMMA_PRODUCT(rows, columns, half, float, float, half, int, halves##_mma_f32f16)         \
  __HEDDLE_WMMA_PRODUCT(rows, columns, half, float, float, float, float, halves##_mma_f32f32)      \
  __HEDDLE_WMMA_PRODUCT(rows, columns, signed char, int, int, int, int, bytes##_mma_s8)            \
  __HEDDLE_WMMA_PRODUCT(rows, columns, unsigned char, int, int, int, int, bytes##_mma_u8)

__HEDDLE_WMMA_SHAPE(16, 16, __hmma_m16n16k16, __imma_m16n16k16)
__HEDDLE_WMMA_SHAPE(32, 8, __hmma_m32n8k16, __imma_m32n8k16)
__HEDDLE_WMMA_SHAPE(8, 32, __hmma_m8n32k16, __imma_m8n32k16)
} // namespace wmma
} // namespace nvcuda
#endif
