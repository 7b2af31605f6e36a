// The integer atomics, a word at a time.
package atomic_pkg;
  import isa_pkg::*;

  // How the old value compares with the operand.
  typedef struct packed {
    logic less;
    logic equal;
  } atomic_order_t;

  // Only a value's top word has a sign.
  function automatic atomic_order_t atomic_order(atomic_e atomic, logic is_top, logic [31:0] old,
                                                 logic [31:0] operand);
    logic [31:0] sign = {is_top && (atomic == AtomicSmin || atomic == AtomicSmax), 31'b0};
    return '{less: (old ^ sign) < (operand ^ sign), equal: old == operand};
  endfunction

  // The new word, and in bit 32 the carry out of a sum. For cas, `swap` is the new value.
  function automatic logic [32:0] atomic_update(atomic_e atomic, atomic_order_t order, logic carry,
                                                logic [31:0] old, logic [31:0] operand,
                                                logic [31:0] swap);
    logic [31:0] step = atomic == AtomicAdd ? operand : atomic == AtomicInc ? 1 : '1;
    logic [32:0] sum = 33'(old) + 33'(step) + 33'(carry);
    logic [31:0] word;
    case (atomic)
      AtomicAdd: word = sum[31:0];
      AtomicSmin, AtomicUmin: word = order.less ? old : operand;
      AtomicSmax, AtomicUmax: word = order.less ? operand : old;
      AtomicAnd: word = old & operand;
      AtomicOr: word = old | operand;
      AtomicXor: word = old ^ operand;
      AtomicCas: word = order.equal ? swap : old;
      AtomicInc: word = order.less ? sum[31:0] : '0;
      AtomicDec: word = old != '0 && order != '0 ? sum[31:0] : operand;  // order: old <= operand
      default: word = operand;  // exch
    endcase
    return {sum[32], word};
  endfunction
endpackage
