// Today's scan and the map side by side, aligned and in one lattice: what every later stage reads.
#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "changedet/objects/grouping.hpp"
#include "lidar/body_mask.hpp"
#include "lidar/local_map.hpp"
#include "lidar/nearest.hpp"
#include "lidar/scan_window.hpp"
#include "lidar/views.hpp"
#include "model/lidar_model.hpp"

namespace changedet::lidar {

/// Anything lower is ground, where beams graze and see through what is really there.
inline constexpr float kStandingM = 0.13F;

/// A voxel of either visit, and how it compares with the other.
struct Node {
  VoxelKey key;
  Voxel voxel;
  Vec3f position;
  float height_m = 0;
  bool matched = false;  ///< The other visit has a voxel at the same spot.
  bool stray = false;    ///< A raindrop, or the robot's own body.
  float solidity = 1;
  float evidence = 0;  ///< How surely the other visit differs here, 0..1.
  float gap = 0;       ///< As in `ChangedVoxel`, where there is evidence.

  bool standing() const { return height_m > kStandingM; }
};

/// In the order of their keys, so that nothing depends on the order of the scan's points.
inline VoxelGrid<Node> in_key_order(std::vector<Node> nodes) {
  std::sort(nodes.begin(), nodes.end(),
            [](const Node& a, const Node& b) { return KeyOrder()(a.key, b.key); });
  VoxelGrid<Node> grid;
  for (const Node& node : nodes) grid.at(node.key) = node;
  return grid;
}

/// The values that `find(i)` gives, in the order of i, found in parallel.
template <class T, class Find>
std::vector<T> gather(Workers& workers, std::size_t count, std::size_t chunk, const Find& find) {
  std::vector<std::optional<T>> found(count);
  workers.for_each(count, chunk, [&](std::size_t i) { found[i] = find(i); });
  std::vector<T> values;
  for (std::optional<T>& value : found) {
    if (value) values.push_back(std::move(*value));
  }
  return values;
}

struct Scene {
  const LidarOptions& options;
  const LidarModel& model;
  const Lattice& lattice;
  LocalMap& map;
  const ScanWindow& window;
  const GroundGrid& ground;
  const PlacedView& today;  ///< This scan's rays.
  const ViewPanel& views;   ///< The mapping drive's.
  const BodyMask& body;
  const std::vector<Boxf>& ignored;
  Workers& workers;

  float range_of(const Vec3f& position) const { return norm(position - today.origin); }
  bool is_standing(const Vec3f& position) const { return ground.height_of(position) > kStandingM; }

  bool is_ignored(const Vec3f& position) const {
    return std::any_of(ignored.begin(), ignored.end(),
                       [&](const Boxf& box) { return box.contains(position); });
  }

  /// Two samplings of one surface give voxel means up to this far apart.
  float match_radius_m(const Vec3f& position) const {
    return 0.7F * lattice.voxel_size_m() + 0.0015F * range_of(position);
  }

  /// A mapped voxel has not gone while anything is seen this near to it.
  float gone_radius_m() const { return lattice.voxel_size_m(); }

  /// A gap wider than this says no more.
  float wide_gap_m() const { return 3 * lattice.voxel_size_m(); }

  /// Bridges the two degrees between a sparse lidar's beams.
  Reach reach_at(const Vec3f& position) const {
    return {2, std::clamp(lattice.voxels_in(0.1F + 0.035F * range_of(position)), 2, 6)};
  }

  template <class Surface>
  Nearest nearest_standing(const Surface& surface, const Vec3f& position, float radius_m) const {
    KeyBox box = keys_within(lattice, position, radius_m);
    const float lowest_m = position.z - ground.height_of(position) + kStandingM;
    box.min.z = std::clamp(lattice.key_of({0, 0, lowest_m}).z, box.min.z, box.max.z);
    return nearest_in(surface, lattice, box, position, radius_m,
                      [&](const Vec3f& p) { return is_standing(p); });
  }

  /// As `ChangedVoxel::gap`.
  template <class Surface>
  float gap_to(const Surface& surface, const Vec3f& position) const {
    return nearest_standing(surface, position, wide_gap_m()).distance_m / wide_gap_m();
  }

  Node node(const VoxelKey& key, const Voxel& voxel) const {
    const Vec3f position = lattice.position(key, voxel);
    return {key, voxel, position, ground.height_of(position)};
  }
};

}  // namespace changedet::lidar
