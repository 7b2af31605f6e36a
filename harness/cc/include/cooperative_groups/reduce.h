// cooperative_groups::reduce, and the operations that it and the scans take.
#pragma once
#include "../cooperative_groups.h"

namespace cooperative_groups {
#define __HEDDLE_OPERATION(name, result)                                                           \
  template <class Value> struct name {                                                             \
    __HEDDLE_GROUP Value operator()(Value a, Value b) const { return result; }                     \
  };
__HEDDLE_OPERATION(plus, a + b)
__HEDDLE_OPERATION(less, b < a ? b : a)
__HEDDLE_OPERATION(greater, a < b ? b : a)
__HEDDLE_OPERATION(bit_and, a &b)
__HEDDLE_OPERATION(bit_or, a | b)
__HEDDLE_OPERATION(bit_xor, a ^ b)

// Each gives every thread the result.
template <class Value, class Operation>
__HEDDLE_GROUP Value reduce(const coalesced_group &group, Value value, Operation operation) {
  for (unsigned step = 1; step < group.size(); step *= 2) {
    Value other = group.shfl_down(value, step);
    if (group.thread_rank() + step < group.size()) value = operation(value, other);
  }
  return group.shfl(value, 0);
}

template <unsigned Size, class Value, class Operation>
__HEDDLE_GROUP Value reduce(const details::lane_tile<Size> &tile, Value value,
                            Operation operation) {
#pragma unroll
  for (unsigned step = Size / 2; step; step /= 2)
    value = operation(value, tile.shfl_xor(value, step));
  return value;
}

template <unsigned Size, class Value, class Operation>
__HEDDLE_GROUP Value reduce(const details::warp_tile<Size> &tile, Value value,
                            Operation operation) {
  details::lane_tile<Size / 32> totals(0, 0);
  value = reduce(details::lane_tile<32>(0, 0), value, operation);
  return reduce(totals, tile.from_warp(value, 0, totals.thread_rank()), operation);
}
} // namespace cooperative_groups
