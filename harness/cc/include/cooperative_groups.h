// Cooperative groups: the grid, the block, and the tiles and subsets that a block splits into.
#pragma once
#ifdef __CUDA__
#include "heddle/groups_of_blocks.h"
#include "heddle/groups_of_lanes.h"
#include "heddle/groups_of_warps.h"

namespace cooperative_groups {
template <class Group> __HEDDLE_GROUP void sync(const Group &group) { group.sync(); }
template <class Group> __HEDDLE_GROUP void synchronize(const Group &group) { group.sync(); }
template <class Group>
__HEDDLE_GROUP auto thread_rank(const Group &group) -> decltype(group.thread_rank()) {
  return group.thread_rank();
}
template <class Group>
__HEDDLE_GROUP auto group_size(const Group &group) -> decltype(group.size()) {
  return group.size();
}

template <class Group, class Function, class... Arguments>
__HEDDLE_GROUP void invoke_one(const Group &group, Function &&function, Arguments &&...arguments) {
  if (group.thread_rank() == 0) function(static_cast<Arguments &&>(arguments)...);
}
template <class Group, class Function, class... Arguments>
__HEDDLE_GROUP auto invoke_one_broadcast(const Group &group, Function &&function,
                                         Arguments &&...arguments)
    -> decltype(function(arguments...)) {
  decltype(function(arguments...)) result{};
  if (group.thread_rank() == 0) result = function(static_cast<Arguments &&>(arguments)...);
  return group.shfl(result, 0);
}
} // namespace cooperative_groups
#endif
