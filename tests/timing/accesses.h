// Memory instructions, as types that a benchmark takes for a parameter. `at` makes one access.
// It writes `value`, if it writes, and returns all that it read folded into a word.
#pragma once

#define ACCESS(Name, Address, reg, ptx)                                                            \
  struct Name {                                                                                    \
    static __device__ __forceinline__ unsigned at(Address address, unsigned value) {               \
      unsigned read;                                                                               \
      asm volatile("{.reg .b32 a, b, c, d; .reg .b64 wide; mov.b32 %0, 0;" ptx "}"                 \
                   : "=&r"(read)                                                                   \
                   : reg(address), "r"(value)                                                      \
                   : "memory");                                                                    \
      return read;                                                                                 \
    }                                                                                              \
  }
#define GLOBAL_ACCESS(Name, ptx) ACCESS(Name, char *, "l", ptx)
#define SHARED_ACCESS(Name, ptx) ACCESS(Name, unsigned, "r", ptx)
#define READ_TWO " {a, b}, [%1]; xor.b32 %0, a, b;"
#define READ_FOUR " {a, b, c, d}, [%1]; lop3.b32 a, a, b, c, 0x96; xor.b32 %0, a, d;"

// A number is the bytes that each lane moves.
GLOBAL_ACCESS(NoAccess, "");
GLOBAL_ACCESS(Load1, "ld.global.ca.u8 %0, [%1];");
GLOBAL_ACCESS(Load4, "ld.global.ca.u32 %0, [%1];");
GLOBAL_ACCESS(Load8, "ld.global.ca.v2.u32" READ_TWO);
GLOBAL_ACCESS(Load16, "ld.global.ca.v4.u32" READ_FOUR);
GLOBAL_ACCESS(PlainLoad4, "ld.global.u32 %0, [%1];");
GLOBAL_ACCESS(ReadOnly4, "ld.global.nc.u32 %0, [%1];");
GLOBAL_ACCESS(PastL1Load4, "ld.global.cg.u32 %0, [%1];");
GLOBAL_ACCESS(PastL1Load16, "ld.global.cg.v4.u32" READ_FOUR);
GLOBAL_ACCESS(Store4, "st.global.u32 [%1], %2;");
GLOBAL_ACCESS(Store16, "st.global.v4.u32 [%1], {%2, %2, %2, %2};");
GLOBAL_ACCESS(FetchAdd, "atom.global.add.u32 %0, [%1], %2;");
