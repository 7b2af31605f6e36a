; FP64 addition, multiplication and multiply-add in integer arithmetic, for a machine with no double
; unit, and the rounding that ends every general FP64 routine.
;
; Where bits are shifted out of a number, its lowest bit is set if any of them was: it is "sticky".
; An operand's "key" is its upper word without the sign, and sticky for the lower word.
;
; A NaN operand is the result, made quiet. Of several, it is the one that dfma would keep.

.equ SIGN = 0x80000000
.equ MAGNITUDE = 0x7fffffff
.equ INFINITY = 0x7ff00000
.equ NEW_NAN = 0xfff80000     ; the upper word of one that is made from numbers
.equ QUIET = 0x80000
.equ HIDDEN_BIT = 0x100000
.equ LEAST_SCALE = -1074      ; a subnormal is its fraction times 2 to this power
.equ RN = 0
.equ RM = 2
.equ RP = 3

.macro shift_left pair, amount
  shf.l pair[1], pair[0], pair[1], amount
  shl pair[0], pair[0], amount
.endmacro

; A finite magnitude becomes 53 bits and an exponent. Converting a subnormal's bits normalizes it.
.macro unpack pair, exponent, spare
  isetp.lt p0, pair[1], HIDDEN_BIT
  @p0 cvt.f64.u64 pair, pair
  shr.u32 exponent, pair[1], 20
  @p0 iadd exponent, exponent, LEAST_SCALE
  imin spare, pair[1], HIDDEN_BIT
  and pair[1], pair[1], HIDDEN_BIT - 1
  or pair[1], pair[1], spare
.endmacro

; If the operand is a NaN, puts its words in `low` and `high`.
.macro keep_nan low, high, operand, operand_sign, key
  isetp.gt p0, key, INFINITY
  @p0 mov low, operand[0]
  @p0 or high, operand[1], operand_sign
  @p0 or high, high, QUIET
.endmacro

; Rounds r1:r0 * 2^scale, which is exact or has at least 55 bits. `sign` is or-ed into the upper
; word, so it can also be an infinity's or a NaN's. The lower word then passes as a subnormal.
.func __round_f64
  .reg low = r0
  .reg high = r1
  .reg field = r4
  .reg mode = r7
  .reg sign = r8
  .reg scale = r9
  .pred nonzero = p1
  .pred outward = p2

  ; A conversion does it all, if the result is normal and goes to the nearest.
  cvt.f64.u64 r2, low
  isetp.ne nonzero, r3, 0
  shr.u32 field, r3, 20
  iadd field, field, scale
  iadd field, field, -2
  isetp.ge.u32 p0, field, 2045
  isetp.ne.or p0, mode, RN, p0
  plop.and p0, p0, nonzero
  @p0 bra normalize
  @nonzero lea r3, scale, r3, 20
  mov low, r2
  mov high, r3
  bra done

normalize:
  clz r2, high
  shift_left low, r2
  isub scale, scale, r2
  isetp.ge p0, high, 0
  @p0 bra normalize

  ; Keep 53 bits, or fewer for a subnormal. r2 gets the rest, as a sticky fraction.
  iadd field, scale, 11 - LEAST_SCALE       ; less one, which the hidden bit adds
  imin r3, field, 0
  imax r3, r3, -54
  iadd r3, -r3, 11
  imax field, field, 0
  mov r2, 0
denormalize:
  imin.u32 r5, r2, 1
  shf.r r2, rz, low, r3
  or r2, r2, r5
  shf.r low, low, high, r3
  shr.u32 high, high, r3
  iadd r3, r3, -32
  isetp.gt p0, r3, 0
  @p0 bra denormalize

  shr.u32 r3, sign, 31
  iadd r3, -r3, RP
  isetp.eq outward, mode, r3
  isetp.eq p1, mode, RN
  and r3, low, 1
  or r3, r3, r2
  isetp.gt.u32 p0, r3, SIGN                 ; above a half, or a half and odd
  plop.and p0, p0, p1
  @outward isetp.ne p0, r2, 0
  lea high, field, high, 20
  iaddc low, p0, low, rz, p0
  iaddc high, high, rz, p0

  isetp.ge p0, field, 2046
  plop.or outward, outward, p1
  @p0 sel low, rz, -1, outward
  @p0 iadd high, low, INFINITY

done:
  or high, high, sign
  bra r6
.end

; r1:r0 * r3:r2 + r5:r4. The sum is formed in 128 bits.
.func __fma_f64
  .reg mode = r7
  .reg sign = r8
  .reg scale = r9
  .reg addend_scale = r10
  .reg t = r11
  .reg w0 = r12
  .reg w1 = r13
  .reg w2 = r14
  .reg w3 = r15
  .pred subtract = p1
  .pred swap = p2

  xor sign, r1, r3
  xor t, sign, r5
  isetp.lt subtract, t, 0
  and sign, sign, SIGN
  and w3, r1, SIGN                          ; with those two, it gives a NaN operand's sign
  and r1, r1, MAGNITUDE
  and r3, r3, MAGNITUDE
  and r5, r5, MAGNITUDE
  imax t, r1, r3
  imax t, t, r5
  isetp.ge p0, t, INFINITY
  @p0 bra not_finite

  unpack r0, scale, t
  unpack r2, addend_scale, t
  iadd scale, scale, addend_scale
  unpack r4, addend_scale, t

  ; Both terms reach bit 125. The scales are those of bit 64.
  shift_left r0, 10
  shift_left r2, 10
  shift_left r4, 9
  iadd scale, scale, 2 * (LEAST_SCALE - 1 - 10) + 64
  iadd addend_scale, addend_scale, LEAST_SCALE - 1 - 9

  imad.wide.u32 w0, r0, r2
  imad.wide.u32 w2, r0, r3
  imad.wide.u32 w2, r1, r2, w2
  iaddc w1, p0, w1, w2, !pt
  iaddc w2, w3, rz, p0
  mov w3, 0
  imad.wide.u32 w2, r1, r3, w2

  ; The term with the larger scale stays in w3:w0. The other goes to r3:r0, and moves right.
  isub t, scale, addend_scale
  isetp.lt swap, t, 0
  @swap isub t, rz, t
  imin t, t, 128
  imax scale, scale, addend_scale
  sel r0, w0, rz, swap
  sel r1, w1, rz, swap
  sel r2, w2, r4, swap
  sel r3, w3, r5, swap
  @swap mov w0, 0
  @swap mov w1, 0
  @swap mov w2, r4
  @swap mov w3, r5
align:
  shf.r r4, rz, r0, t
  shf.r r0, r0, r1, t
  shf.r r1, r1, r2, t
  shf.r r2, r2, r3, t
  shr.u32 r3, r3, t
  imin.u32 r4, r4, 1
  iadd t, t, -32
  or r0, r0, r4
  isetp.gt p0, t, 0
  @p0 bra align

  @subtract bra difference
  iaddc w0, p0, w0, r0, !pt
  iaddc w1, p0, w1, r1, p0
  iaddc r0, p0, w2, r2, p0
  iaddc r1, w3, r3, p0
  bra narrow

not_finite:
  .reg a_key = w0
  .reg b_key = w1
  .reg c_key = w2
  .reg a_sign = w3
  .reg b_sign = r9
  .reg c_sign = r10
  imin.u32 a_key, r0, 1
  imin.u32 b_key, r2, 1
  imin.u32 c_key, r4, 1
  or a_key, a_key, r1
  or b_key, b_key, r3
  or c_key, c_key, r5
  xor b_sign, sign, a_sign
  mov c_sign, sign
  @subtract xor c_sign, sign, SIGN

  imax t, a_key, b_key
  isetp.eq p2, t, INFINITY                  ; the product is infinite
  imin t, a_key, b_key
  isetp.eq p0, c_key, INFINITY
  plop.and p0, p0, subtract
  isetp.eq.or p0, t, 0, p0
  plop.and p0, p0, p2
  sel sign, sign, c_sign, p2
  or sign, sign, INFINITY
  @p0 mov sign, NEW_NAN

  mov t, 0
  keep_nan t, sign, r0, a_sign, a_key
  keep_nan t, sign, r4, c_sign, c_key
  keep_nan t, sign, r2, b_sign, b_key
  imad.wide.u32 r0, t, 1
  mov scale, LEAST_SCALE
  bra round

difference:
  iaddc w0, p0, w0, ~r0, pt
  iaddc w1, p0, w1, ~r1, p0
  iaddc r0, p0, w2, ~r2, p0
  iaddc r1, w3, ~r3, p0
  isetp.lt.xor swap, r1, 0, swap            ; the addend was the larger
  @swap xor sign, sign, SIGN
  isetp.lt p1, r1, 0
  @p1 iaddc w0, p0, rz, ~w0, pt
  @p1 iaddc w1, p0, rz, ~w1, p0
  @p1 iaddc r0, p0, rz, ~r0, p0
  @p1 iaddc r1, rz, ~r1, p0
  or t, w0, w1
  or t, t, r0
  or t, t, r1
  isetp.eq p0, t, 0
  @p0 mov sign, 0
  isetp.eq p0, mode, RM, p0
  @p0 mov sign, SIGN
  bra narrow

cancelled:
  clz t, r1
  shf.l r1, r0, r1, t
  shf.l r0, w1, r0, t
  shf.l w1, w0, w1, t
  shl w0, w0, t
  isub scale, scale, t
narrow:
  or t, w0, w1
  isetp.lt.u32 p0, r1, 1 << 23
  isetp.ne p0, t, 0, p0
  @p0 bra cancelled
  imin.u32 t, t, 1
  or r0, r0, t
round:
  bra __round_f64
.end

.func __add_f64
  .reg small = r4
  .reg small_high = r5
  .reg mode = r7
  .reg sign = r8
  .reg scale = r9
  .reg distance = r10
  .reg t = r11
  .pred subtract = p1
  .pred swap = p2

  and scale, r1, MAGNITUDE
  and distance, r3, MAGNITUDE
  imax t, scale, distance
  isetp.ge p0, t, INFINITY
  vote.any p0, p0
  @p0 bra as_fma

  ; The operand of larger magnitude goes to r1:r0.
  isetp.lt.u32 swap, r0, r2
  isetp.lt.chain swap, scale, distance, swap
  imin small_high, scale, distance
  sel small, r0, r2, swap
  sel r0, r2, r0, swap
  sel sign, r3, r1, swap
  xor r1, r1, r3
  isetp.lt subtract, r1, 0
  and sign, sign, SIGN

  ; Taking away all but one of an exponent field leaves the hidden bit.
  imax scale, t, HIDDEN_BIT
  imax distance, small_high, HIDDEN_BIT
  shr.u32 scale, scale, 20
  shr.u32 distance, distance, 20
  iadd r2, -scale, 1
  iadd r3, -distance, 1
  lea r1, r2, t, 20
  lea small_high, r3, small_high, 20
  isub distance, scale, distance
  iadd scale, scale, LEAST_SCALE - 1 - 3

  shift_left r0, 3
  shift_left small, 3
  shf.r t, rz, small, distance
  shf.r small, small, small_high, distance
  shr.u32 small_high, small_high, distance
  iadd distance, distance, -32
  imax distance, distance, 0
  shf.r r2, rz, small, distance
  shr.u32 small, small, distance
  or t, t, r2
  imin.u32 t, t, 1
  or small, small, t

  @subtract iaddc r0, p0, r0, ~small, pt
  @!subtract iaddc r0, p0, r0, small, !pt
  @subtract iaddc r1, r1, ~small_high, p0
  @!subtract iaddc r1, r1, small_high, p0

  or t, r0, r1
  isetp.eq p0, t, 0, subtract
  @p0 mov sign, 0
  isetp.eq p0, mode, RM, p0
  @p0 mov sign, SIGN
  bra __round_f64

as_fma:                                     ; a * 1 + b
  mov r4, r2
  mov r5, r3
  mov r2, 0
  mov r3, 0x3ff00000
  bra __fma_f64
.end

.func __mul_f64
  .reg sign = r8
  .reg scale = r9
  .reg a_key = r10
  .reg b_key = r11
  .pred zero = p1

  xor sign, r1, r3
  and sign, sign, SIGN
  and a_key, r1, MAGNITUDE
  and b_key, r3, MAGNITUDE
  imin.u32 r4, r0, 1
  imin.u32 r5, r2, 1
  or a_key, a_key, r4
  or b_key, b_key, r5
  imin r4, a_key, b_key
  imax r5, a_key, b_key
  isetp.eq zero, r4, 0
  isetp.ge p0, r5, INFINITY
  iadd r4, r4, -1
  @!p0 isetp.lt.u32 p0, r4, HIDDEN_BIT - 1  ; a subnormal
  vote.any p0, p0
  @p0 bra as_fma

  shr.u32 a_key, a_key, 20
  shr.u32 b_key, b_key, 20
  iadd scale, a_key, b_key
  iadd scale, scale, 2 * (LEAST_SCALE - 1 - 10) + 64
  and r1, r1, HIDDEN_BIT - 1
  and r3, r3, HIDDEN_BIT - 1
  or r1, r1, HIDDEN_BIT
  or r3, r3, HIDDEN_BIT
  shift_left r0, 10
  shift_left r2, 10

  imad.wide.u32 r10, r0, r2
  imad.wide.u32 r4, r0, r3
  imad.wide.u32 r4, r1, r2, r4
  iaddc r11, p0, r11, r4, !pt
  iaddc r4, r5, rz, p0
  mov r5, 0
  imad.wide.u32 r0, r1, r3, r4
  or r10, r10, r11
  imin.u32 r10, r10, 1
  or r0, r0, r10
  @zero imad.wide.u32 r0, rz, rz
  bra __round_f64

as_fma:                                     ; a * b + a zero of the product's sign
  mov r4, 0
  mov r5, sign
  bra __fma_f64
.end
