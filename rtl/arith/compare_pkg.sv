// Turns how two operands relate into a predicate, for all lanes at once.
package compare_pkg;
  import isa_pkg::*;
  import heddle_pkg::*;

  // A lane's share of a mask.
  function automatic lane_mask_t lane_bit(int lane, logic value);
    return lane_mask_t'(value) << lane;
  endfunction

  // `less` and `equal` are clear where the operands are unordered.
  function automatic lane_mask_t compared(compare_e compare, combine_e combine, lane_mask_t less,
                                          lane_mask_t equal, lane_mask_t unordered, lane_mask_t ps);
    lane_mask_t holds = '0;
    if ((compare & CompareLt) != '0) holds |= less;
    if ((compare & CompareEq) != '0) holds |= equal;
    if ((compare & CompareGt) != '0) holds |= ~(less | equal | unordered);
    if ((compare & CompareNan) != '0) holds |= unordered;
    case (combine)
      CombineAnd: return holds & ps;
      CombineOr:  return holds | ps;
      CombineXor: return holds ^ ps;
      default:    return equal & ps | ~equal & holds;  // chain: joins two halves of 64 bits
    endcase
  endfunction
endpackage
