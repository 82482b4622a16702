// Groups voxels that are close enough to be one thing.
#pragma once

#include <cstdint>
#include <vector>

#include "changedet/voxel/voxel_grid.hpp"

namespace changedet {

/// How far a voxel reaches for its neighbours, in voxels. Beams are sparser up than across.
struct Reach {
  int across = 1, up = 1;

  KeyBox around(const KeyBox& box) const {
    const Vec3i step{across, across, up};
    return {box.min - step, box.max + step};
  }
  KeyBox around(const VoxelKey& key) const { return around(KeyBox{key, key}); }
};

/// The indices of each connected group. `linked(a, b)` is asked of the cells within `reach(a)`.
template <class Cell, class ReachOf, class Linked>
std::vector<std::vector<std::uint32_t>> connected_groups(const VoxelGrid<Cell>& grid, ReachOf reach,
                                                         Linked linked) {
  std::vector<std::vector<std::uint32_t>> groups;
  std::vector<std::uint8_t> taken(grid.size());
  for (std::uint32_t first = 0; first < grid.size(); ++first) {
    if (taken[first]) continue;
    taken[first] = 1;
    std::vector<std::uint32_t>& group = groups.emplace_back(1, first);
    for (std::size_t next = 0; next < group.size(); ++next) {
      const std::uint32_t from = group[next];
      grid.for_each_in(reach(from).around(grid.key(from)), [&](const VoxelKey&, std::uint32_t to) {
        if (taken[to] || !linked(from, to)) return;
        taken[to] = 1;
        group.push_back(to);
      });
    }
  }
  return groups;
}

template <class Cell>
std::vector<std::vector<std::uint32_t>> connected_groups(const VoxelGrid<Cell>& grid, Reach reach) {
  return connected_groups(
      grid, [&](std::uint32_t) { return reach; },
      [](std::uint32_t, std::uint32_t) { return true; });
}

}  // namespace changedet
