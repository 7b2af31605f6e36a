; FP32 division, reciprocal and square root, rounded as IEEE 754 asks, and tanh.
;
; A `nearest` routine is short, and serves ordinary operands. If any thread's is not ordinary, all go
; on to the general routine, so that none returns before the others.

.equ FTZ = 4                  ; in the mode, above the rounding
.equ TINY = 0x0d800000        ; 2^-100: below it, a remainder may underflow
.equ F64_EXPONENT = 0x7ff00000
.equ F64_ONE = 0x3ff00000
.equ SCALE = 0xfff00000       ; the general routines keep a power of two in these bits of the mode

; Ends the general routines. The true result is `nearest` times the scale, but a little further
; from zero if `excess` is positive, and a little nearer if it is negative. A double can stand for
; that, and a conversion then does the rounding, subnormals and overflow included.
.func __round_f32
  .reg excess = r2
  .reg nearest = r3
  .reg wide = r4
  .reg wide_high = r5
  .reg mode = r7
  .pred flush = p1

  cvt.f64.f32 wide, nearest
  and r0, mode, SCALE
  iadd wide_high, wide_high, r0
  fsetp.gt p0, excess, rz
  @p0 iadd wide, wide, 1
  fsetp.lt p0, excess, rz
  @p0 iaddc wide, p1, wide, ~rz, !pt
  @p0 iaddc wide_high, wide_high, ~rz, p1

  ; Flushing goes by the result rounded to all 24 bits, so a small one is rounded at twice its size.
  and r0, wide_high, F64_EXPONENT
  and r1, mode, FTZ
  isetp.lt flush, r0, F64_ONE
  isetp.ne flush, r1, 0, flush
  @flush iadd wide_high, wide_high, 1 << 20

  and r1, mode, FTZ - 1
  cvt.f32.f64.rn r0, wide
  isetp.eq p0, r1, 1
  @p0 cvt.f32.f64.rz r0, wide
  isetp.eq p0, r1, 2
  @p0 cvt.f32.f64.rm r0, wide
  isetp.eq p0, r1, 3
  @p0 cvt.f32.f64.rp r0, wide
  @flush fmul.ftz r0, r0, 0.5
  bra r6
.end

; Brings a number that is finite and not zero to between 1 and 2. As a double it is normal.
.macro bring_near_one number, is_ordinary, exponent
  fadd r2, number, number
  fsetp.ne is_ordinary, r2, number
  cvt.f64.f32 r2, number
  and exponent, r3, F64_EXPONENT
  isub r3, r3, exponent
  iadd r3, r3, F64_ONE
  @is_ordinary cvt.f32.f64 number, r2
.endmacro

.func __div_f32
  .reg a = r0
  .reg b = r1
  .reg excess = r2
  .reg quotient = r3
  .reg inverse = r4
  .reg mode = r7
  .pred ordinary = p1

  isetp.ge p0, mode, FTZ
  @p0 fmul.ftz a, a, 1.0
  @p0 fmul.ftz b, b, 1.0

  bring_near_one a, ordinary, r4
  iadd mode, mode, r4
  bring_near_one b, p0, r4
  isub mode, mode, r4
  plop.and ordinary, ordinary, p0

  approx.rcp inverse, b
  mov r5, 1.0
  ffma r5, -b, inverse, r5
  @ordinary ffma inverse, inverse, r5, inverse
  fmul quotient, a, inverse
  ffma excess, -b, quotient, a
  @ordinary ffma quotient, excess, inverse, quotient
  ffma excess, -b, quotient, a
  fmul excess, excess, a                    ; zero or NaN unless both are ordinary
  @!ordinary and mode, mode, 2 * FTZ - 1
  bra __round_f32
.end

; One step of Newton's method rounds the reciprocal correctly, and one correction the quotient.
.func __div_nearest_f32
  .reg a = r0
  .reg b = r1
  .reg inverse = r2
  .reg quotient = r3
  .reg rest = r4

  approx.rcp inverse, b
  mov rest, 1.0
  fsetp.eq p0, a, rz
  ffma rest, -b, inverse, rest
  ffma inverse, inverse, rest, inverse
  fmul quotient, a, inverse
  ffma rest, -b, quotient, a
  @!p0 ffma quotient, rest, inverse, quotient
  fmin rest, |a|, |quotient|
  @!p0 fsetp.gt p0, rest, TINY
  fsetp.num p0, quotient, quotient, p0      ; any infinity on the way has become a NaN
  vote.all p0, p0
  @p0 mov r0, quotient
  @p0 bra r6
  bra __div_f32
.end

.func __rcp_f32
  mov r1, r0
  mov r0, 1.0
  bra __div_f32
.end

.func __rcp_nearest_f32
  .reg inverse = r1
  .reg rest = r2

  approx.rcp inverse, r0
  mov rest, 1.0
  ffma rest, -r0, inverse, rest
  ffma inverse, inverse, rest, inverse
  fsetp.ne p0, inverse, rz
  vote.all p0, p0
  @p0 mov r0, inverse
  @p0 bra r6
  bra __rcp_f32
.end

.func __sqrt_f32
  .reg a = r0
  .reg half_inverse = r1
  .reg excess = r2
  .reg root = r3
  .reg mode = r7
  .pred ordinary = p1

  isetp.ge p0, mode, FTZ
  @p0 fmul.ftz a, a, 1.0
  fsetp.lt p0, a, rz
  @p0 mov a, nan

  ; Bring a positive, finite operand to between 1 and 4.
  fadd r2, a, a
  fsetp.gt ordinary, r2, a
  cvt.f64.f32 r2, a
  isub r4, r3, F64_ONE
  shr.s32 r4, r4, 21
  @ordinary lea mode, r4, mode, 20
  shl r4, r4, 21
  isub r3, r3, r4
  @ordinary cvt.f32.f64 a, r2

  approx.rsqrt half_inverse, a
  fmul root, a, half_inverse
  fmul half_inverse, half_inverse, 0.5
  ffma excess, -root, root, a
  ffma root, excess, half_inverse, root
  ffma excess, -root, root, a
  @!ordinary fmul root, a, 1.0              ; zeros and infinity are their own roots
  bra __round_f32
.end

.func __sqrt_nearest_f32
  .reg a = r0
  .reg half_inverse = r1
  .reg root = r2
  .reg rest = r3

  approx.rsqrt half_inverse, a
  fsetp.gt p0, a, TINY
  fmul root, a, half_inverse
  fmul half_inverse, half_inverse, 0.5
  ffma rest, -root, root, a
  fsetp.num p1, root, root, p0
  fsetp.eq.or p0, a, rz, p1
  vote.all p0, p0
  plop.and p1, p1, p0
  @p1 ffma r0, rest, half_inverse, root
  @p0 bra r6
  bra __sqrt_f32
.end

; 1 - 2 / (e^2a + 1), or a itself where that would cancel.
.func __tanh_approx_f32
  .equ TWICE_LOG2_E = 0x4038aa3b

  fmul r1, r0, TWICE_LOG2_E
  fadd r2, |r0|, rz
  approx.ex2 r1, |r1|
  fsetp.geu p0, r2, 0.0078125
  fadd r1, r1, 1.0
  approx.rcp r1, r1
  fmul r1, r1, -2.0
  fsetp.lt p1, r0, rz, p0
  @p0 fadd r0, r1, 1.0
  @p1 fadd r0, -r0, rz
  bra r6
.end
