// LLVM copies or clears a float4, or any struct aligned to 16 bytes, 8 bytes at a time. nvcc moves
// all 16 at once, which takes half the accesses and writes whole sectors. PTX no longer shows the
// alignment, so the copies are widened here.
#include <string.h>

#include "harness/cc/finish/ir.h"

enum { PIECE_BYTES = 16, MAX_PIECES = 8 };

// Both llvm.memcpy and llvm.memset take these.
enum { TO, FROM, SIZE, VOLATILE };

static bool is_aligned(LLVMValueRef call, unsigned argument) {
  unsigned kind = LLVMGetEnumAttributeKindForName("align", strlen("align"));
  LLVMAttributeRef alignment = LLVMGetCallSiteEnumAttribute(call, argument + 1, kind);
  return alignment && LLVMGetEnumAttributeValue(alignment) >= PIECE_BYTES;
}

// 0 if the call must stay.
static unsigned count_pieces(LLVMValueRef call) {
  LLVMValueRef size = LLVMGetOperand(call, SIZE);
  bool suits = LLVMIsAMemCpyInst(call) ? is_aligned(call, FROM)
                                       : LLVMIsNull(LLVMGetOperand(call, FROM)) != 0;
  if (!suits || !is_aligned(call, TO) || !LLVMIsNull(LLVMGetOperand(call, VOLATILE)) ||
      !LLVMIsAConstantInt(size))
    return 0;
  unsigned long long bytes = LLVMConstIntGetZExtValue(size);
  return bytes % PIECE_BYTES || bytes / PIECE_BYTES > MAX_PIECES ? 0
                                                                 : (unsigned)bytes / PIECE_BYTES;
}

static LLVMValueRef address_of_piece(LLVMBuilderRef builder, LLVMValueRef base, unsigned piece) {
  LLVMValueRef offset = LLVMConstInt(LLVMInt64Type(), piece * PIECE_BYTES, false);
  return LLVMBuildInBoundsGEP2(builder, LLVMInt8Type(), base, &offset, 1, "");
}

static void widen(LLVMValueRef call) {
  unsigned count = count_pieces(call);
  if (!count) return;
  LLVMBuilderRef builder = build_before(call);
  LLVMTypeRef type = LLVMVectorType(LLVMInt32Type(), PIECE_BYTES / 4);
  LLVMValueRef to = LLVMGetOperand(call, TO), from = LLVMGetOperand(call, FROM), pieces[MAX_PIECES];
  for (unsigned i = 0; i < count; i++)
    pieces[i] = LLVMIsAMemCpyInst(call)
                    ? LLVMBuildLoad2(builder, type, address_of_piece(builder, from, i), "")
                    : LLVMConstNull(type);
  for (unsigned i = 0; i < count; i++)
    LLVMBuildStore(builder, pieces[i], address_of_piece(builder, to, i));
  LLVMInstructionEraseFromParent(call);
}

void widen_copies(LLVMModuleRef module) {
  EACH_FUNCTION (function, module)
    EACH_INSTRUCTION (instruction, function)
      if (LLVMIsAMemCpyInst(instruction) || LLVMIsAMemSetInst(instruction)) widen(instruction);
}
