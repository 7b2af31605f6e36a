; Every directive, and each way to write an operand.
.equ WIDTH = (1 << 3) * 2 - ~0 % 3
.global u32 counter = 7
.global u64 "table of two"[2] align 16 managed
.constant f32 weights[8] = 1, 2.5e-3, inf,
    -0.0
.segment constant 64
.data constant 40 = 9, 0xff
.pointer global 16 = constant 4

.macro accumulate sum, value
    ffma sum, sum, sum, value
.endmacro

.kernel first
.param f32 *x, u8 flag, f64 scale, bytes block[12] at 64
.shared f32 tile[WIDTH * 4]
.shared u32 rest[]
.local u32 scratch[3]
.max_threads 128
.needs stack, heap, print_buffer
.reg link = r0, index, four[4]
.pred again
    s2r index, %tid.x
loop: "a label in quotes":
    ld.global four[0], [x + index*4]
    st.shared [tile + index*4 + 4], four[0]
    st.local [scratch + 8], index
    ld.constant.u8 four[1], [flag]
    ld.constant four[1], [weights + 4]
    atom.global.add four[1], [counter], index
.repeat i, 2
    accumulate four[i], 1.5 + i
.endrepeat
    dmul four[2], -|four[2]|, scale
    mov four[0], f32(0.1) ^ hi(0x123456789)
    mov four[1], c[block + 4]
    call link, helper
    iadd index, index, 8
    isetp.lt again, index, %ntid.x
    @again bra wide(loop)
    exit
.end

.func helper
.Lback: @!pt bra .Lback
inner: bra r0
.end

.kernel "_Z3<\"\xc3\xa9>"
.param u64 address
.registers 20
.shared_bytes 256
.local_bytes 16
.units tensor
.narrowed 0
.literals 1, 0xffffffff
.files "a b.cu", "c\\d.h"
.loc 1, 12 nop
.word 0x7f
    exit
.end
