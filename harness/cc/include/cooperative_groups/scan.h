// cooperative_groups::inclusive_scan and exclusive_scan.
#pragma once
#include "reduce.h"

namespace cooperative_groups {
namespace details {
// `value` is the inclusive result so far, and `before` the exclusive one, which rank 0 lacks.
template <class Value> struct prefixes {
  Value value, before;
};

template <class Group, class Value, class Operation>
__HEDDLE_GROUP prefixes<Value> scan(const Group &group, const coalesced_group *, Value value,
                                    Operation operation) {
  for (unsigned step = 1; step < group.size(); step *= 2) {
    Value earlier = group.shfl_up(value, step);
    if (group.thread_rank() >= step) value = operation(earlier, value);
  }
  return {value, group.shfl_up(value, 1)};
}

template <class Group, unsigned Size, class Value, class Operation>
__HEDDLE_GROUP prefixes<Value> scan(const Group &, const warp_tile<Size> *tile, Value value,
                                    Operation operation) {
  lane_tile<32> warp(0, 0);
  lane_tile<Size / 32> totals(0, 0);
  prefixes<Value> own = scan(warp, &warp, value, operation);
  Value total = tile->from_warp(own.value, 31, totals.thread_rank());
  Value carry = warp.shfl(scan(totals, &totals, total, operation).before, tile->thread_rank() / 32);
  if (tile->thread_rank() < 32) return own;
  return {operation(carry, own.value), lane() == 0 ? carry : operation(carry, own.before)};
}
} // namespace details

template <class Group, class Value, class Operation = plus<Value>>
__HEDDLE_GROUP Value inclusive_scan(const Group &group, Value value, Operation operation = {}) {
  return details::scan(group, &group, value, operation).value;
}

template <class Group, class Value, class Operation = plus<Value>>
__HEDDLE_GROUP Value exclusive_scan(const Group &group, Value value, Operation operation = {}) {
  Value before = details::scan(group, &group, value, operation).before;
  return group.thread_rank() == 0 ? Value{} : before;
}
} // namespace cooperative_groups
