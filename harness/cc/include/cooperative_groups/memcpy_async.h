// cooperative_groups::memcpy_async. As on any GPU of compute capability 7.5, it copies at once.
#pragma once
#include "../cooperative_groups.h"

namespace cooperative_groups {
template <class Group, class Item>
__HEDDLE_GROUP void memcpy_async(const Group &group, Item *to, size_t room, const Item *from,
                                 size_t count) {
  for (size_t i = group.thread_rank(); i < min(room, count); i += group.size()) to[i] = from[i];
}

template <class Group>
__HEDDLE_GROUP void memcpy_async(const Group &group, void *to, const void *from, size_t bytes) {
  if (((size_t)to | (size_t)from | bytes) % 4)
    memcpy_async(group, (char *)to, bytes, (const char *)from, bytes);
  else
    memcpy_async(group, (unsigned *)to, bytes / 4, (const unsigned *)from, bytes / 4);
}

template <class Group> __HEDDLE_GROUP void wait(const Group &group) { group.sync(); }
template <unsigned Stages, class Group> __HEDDLE_GROUP void wait_prior(const Group &group) {
  group.sync();
}
} // namespace cooperative_groups
