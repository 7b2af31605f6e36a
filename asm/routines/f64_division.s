; FP64 division, reciprocal and square root in integer arithmetic: any operand, any rounding, any
; machine. FP32 estimates give the digits, and exact remainders keep them honest.
; f64_arithmetic.s explains "sticky" and "key", and how a NaN passes through the rounding.

.equ SIGN = 0x80000000
.equ MAGNITUDE = 0x7fffffff
.equ INFINITY = 0x7ff00000
.equ NEW_NAN = 0xfff80000
.equ QUIET = 0x80000
.equ ONE = 0x3ff00000
.equ HIDDEN_BIT = 0x100000
.equ LEAST_SCALE = -1074

.func __div_f64
  .equ DIGIT_BITS = 19
  .reg quotient = r0
  .reg quotient_high = r1
  .reg divisor = r2
  .reg divisor_high = r3
  .reg rest = r4
  .reg rest_high = r5
  .reg sign = r8
  .reg scale = r9
  .reg inverse = r10
  .reg digit = r11
  .reg digit_high = r12
  .reg turns = r13
  .reg a_key = r12
  .reg b_key = r13

  xor sign, r1, r3
  and sign, sign, SIGN
  mov rest, r0
  and rest_high, r1, MAGNITUDE
  and divisor_high, r3, MAGNITUDE
  imin.u32 a_key, rest, 1
  imin.u32 b_key, divisor, 1
  or a_key, a_key, rest_high
  or b_key, b_key, divisor_high
  imax r10, a_key, b_key
  imin r11, a_key, b_key
  isetp.ge p0, r10, INFINITY
  isetp.eq.or p0, r11, 0, p0
  @!p0 bra ordinary

  xor r10, sign, r1                         ; the divisor gets its sign back
  and r10, r10, SIGN
  or divisor_high, divisor_high, r10
  isetp.gt p0, a_key, b_key
  @p0 or sign, sign, INFINITY
  isetp.eq p0, a_key, b_key
  @p0 mov sign, NEW_NAN
  isetp.gt p0, b_key, INFINITY              ; a NaN is kept, and of two, the dividend
  sel quotient, divisor, 0, p0
  @p0 or sign, divisor_high, QUIET
  isetp.gt p0, a_key, INFINITY
  @p0 mov quotient, rest
  @p0 or sign, r1, QUIET
  mov quotient_high, 0
  mov scale, LEAST_SCALE
  bra round

ordinary:
  isetp.lt p0, rest_high, HIDDEN_BIT
  @p0 cvt.f64.u64 rest, rest                ; normalizes a subnormal
  shr.u32 scale, rest_high, 20
  @p0 iadd scale, scale, LEAST_SCALE
  and rest_high, rest_high, HIDDEN_BIT - 1
  or rest_high, rest_high, HIDDEN_BIT

  isetp.lt p0, divisor_high, HIDDEN_BIT
  @p0 cvt.f64.u64 divisor, divisor
  shr.u32 r0, divisor_high, 20
  isub scale, scale, r0
  @p0 isub scale, scale, LEAST_SCALE
  and divisor_high, divisor_high, HIDDEN_BIT - 1
  or divisor_high, divisor_high, HIDDEN_BIT

  cvt.f32.u64 inverse, divisor
  iaddc divisor, p0, rz, ~divisor, pt       ; negated from here on
  iaddc divisor_high, rz, ~divisor_high, p0
  approx.rcp inverse, inverse
  iadd inverse, inverse, DIGIT_BITS << 23
  iadd scale, scale, -3 * DIGIT_BITS
  imad.wide.u32 quotient, rz, rz
  mov turns, 3

  ; Digits may be negative. The rest stays smaller than the divisor, so 64 bits of it are enough.
next_digit:
  cvt.f32.s64 digit, rest
  fmul digit, digit, inverse
  cvt.s32.f32 digit, digit
  shf.l rest_high, rest, rest_high, DIGIT_BITS
  shl rest, rest, DIGIT_BITS
  shf.l quotient_high, quotient, quotient_high, DIGIT_BITS
  shl quotient, quotient, DIGIT_BITS
  shr.s32 digit_high, digit, 31
  imad.wide.s32 quotient, digit, 1, quotient
  imad.wide.u32 rest, digit, divisor, rest
  imad rest_high, digit, divisor_high, rest_high
  imad rest_high, digit_high, divisor, rest_high
  iadd turns, turns, -1
  isetp.ne p0, turns, 0
  @p0 bra next_digit

  shr.s32 digit, rest_high, 31
  imad.wide.s32 quotient, digit, 1, quotient
  or rest, rest, rest_high
  imin.u32 rest, rest, 1
  or quotient, quotient, rest
round:
  bra __round_f64
.end

.func __rcp_f64
  mov r2, r0
  mov r3, r1
  mov r0, 0
  mov r1, ONE
  bra __div_f64
.end

.func __sqrt_f64
  .equ DIGIT_BITS = 15
  .reg root = r0
  .reg root_high = r1
  .reg sum = r2
  .reg sum_high = r3
  .reg rest = r4
  .reg rest_high = r5
  .reg sign = r8
  .reg scale = r9
  .reg inverse = r10
  .reg digit = r11
  .reg digit_high = r12
  .pred again = p1

  imin.u32 sign, r0, 1
  or sign, sign, r1                         ; the key, with its sign
  iadd r2, sign, -1
  isetp.lt.u32 p0, r2, INFINITY - 1
  @p0 bra ordinary

  and r2, sign, MAGNITUDE
  isetp.gt.u32 p0, sign, INFINITY           ; zeros and infinity are their own roots
  @p0 isetp.ne p0, sign, SIGN
  @p0 mov sign, NEW_NAN
  isetp.gt p0, r2, INFINITY                 ; and so is a NaN
  @p0 or sign, r1, QUIET
  @!p0 mov root, 0
  mov root_high, 0
  mov scale, LEAST_SCALE
  bra round

ordinary:
  mov sign, 0
  isetp.lt p0, r1, HIDDEN_BIT
  @p0 cvt.f64.u64 r0, r0                    ; normalizes a subnormal
  shr.u32 scale, r1, 20
  @p0 iadd scale, scale, LEAST_SCALE
  iadd scale, scale, LEAST_SCALE - 1
  and r1, r1, HIDDEN_BIT - 1
  or r1, r1, HIDDEN_BIT
  and r2, scale, 1                          ; makes the scale even
  shf.l rest_high, r0, r1, r2
  shl rest, r0, r2
  shr.s32 scale, scale, 1
  iadd scale, scale, -2 * DIGIT_BITS

  cvt.f32.u64 inverse, rest
  approx.sqrt root, inverse
  approx.rsqrt inverse, inverse
  cvt.u32.f32 root, root
  mov root_high, 0
  isub digit, rz, root
  imad.wide.s32 rest, digit, root, rest
  iadd inverse, inverse, (DIGIT_BITS - 1) << 23
  plop.and again, pt, !pt

  ; Two steps of Newton's method. A digit d takes d * (old root + new root) from the rest.
next_digit:
  cvt.f32.s64 digit, rest
  fmul digit, digit, inverse
  cvt.s32.f32 digit, digit
  isub inverse, inverse, DIGIT_BITS << 23
  shf.l rest_high, rest, rest_high, 2 * DIGIT_BITS
  shl rest, rest, 2 * DIGIT_BITS
  shf.l sum_high, root, root_high, DIGIT_BITS
  shl sum, root, DIGIT_BITS
  imad.wide.s32 root, digit, 1, sum
  iaddc sum, p0, sum, root, !pt
  iaddc sum_high, sum_high, root_high, p0
  isub digit, rz, digit
  shr.s32 digit_high, digit, 31
  imad.wide.u32 rest, digit, sum, rest
  imad rest_high, digit, sum_high, rest_high
  imad rest_high, digit_high, sum, rest_high
  plop.xor again, again, pt
  @again bra next_digit

  shr.s32 digit, rest_high, 31
  imad.wide.s32 root, digit, 1, root
  or rest, rest, rest_high
  imin.u32 rest, rest, 1
  or root, root, rest
round:
  bra __round_f64
.end

.func __rsqrt_f64
  .reg link = r13                           ; the square root leaves it alone

  mov link, r6
  mov r7, 0
  call r6, __sqrt_f64
  mov r6, link
  bra __rcp_f64
.end

; The next two read only the operand's upper word, give about 20 bits, and flush subnormals. Each
; takes the function of the fraction in FP32, and puts the exponent back. A NaN result has
; FP32's NaN as its upper word.
.equ F32_ONE = 0x3f800000
.equ F32_NAN = 0x7fffffff
.equ REBIAS = (1023 - 127) << 20

.func __rcp_coarse_f64
  .reg result = r2
  .reg magnitude = r3
  .reg exponent = r4

  and result, r1, HIDDEN_BIT - 1
  shl result, result, 3
  or result, result, F32_ONE
  approx.rcp result, result
  and exponent, r1, INFINITY
  shr.u32 result, result, 3
  isub result, result, exponent
  iadd result, result, REBIAS + ONE
  isetp.lt p0, result, HIDDEN_BIT
  @p0 mov result, 0
  isetp.eq p0, exponent, 0
  @p0 mov result, INFINITY

  and magnitude, r1, MAGNITUDE
  isetp.gt p0, magnitude, INFINITY
  and r1, r1, SIGN
  or r1, r1, result
  @p0 mov r1, F32_NAN
  mov r0, 0
  bra r6
.end

.func __rsqrt_coarse_f64
  .reg result = r2
  .reg exponent = r4

  isub exponent, r1, ONE
  and result, exponent, 2 * HIDDEN_BIT - 1
  shl result, result, 3
  iadd result, result, F32_ONE
  approx.rsqrt result, result
  shr.s32 exponent, exponent, 21
  iadd exponent, -exponent, REBIAS >> 20
  shr.u32 result, result, 3
  lea result, exponent, result, 20

  isetp.eq p0, r1, INFINITY
  @p0 mov result, 0
  isetp.gt.u32 p0, r1, INFINITY
  @p0 mov result, nan                       ; a constant that the nan checker knows
  @p0 fmul result, result, 1.0
  and exponent, r1, INFINITY
  isetp.eq p0, exponent, 0
  and r1, r1, SIGN
  or r1, r1, INFINITY
  @!p0 mov r1, result
  mov r0, 0
  bra r6
.end
