// Infers free space from a merged cloud, which has no rays. A sensor that sampled the surface all
// around below a spot would also have sampled an object standing there. So the upper of two
// surfaces is the change, at any distance, and the ground that it hides is unobserved.
#pragma once

#include <tsl/robin_map.h>

#include <algorithm>
#include <climits>
#include <cstdint>

#include "changedet/core/span.hpp"
#include "changedet/map/cloud.hpp"

namespace changedet {

/// Which of a cloud's axes is up, and whether it has the ground, which some surveys filter out.
struct Vertical {
  Vec3i up{0, 0, 1};
  bool has_ground = true;
};

/// The columns of voxels around a spot, along an axis, and which of them are filled.
class ColumnPatch {
 public:
  static constexpr int kRadius = 3, kSide = 2 * kRadius + 1;

  ColumnPatch(const VoxelKey& centre, const Vec3i& up)
      : centre_(centre), up_(up), u_{up.z, up.x, up.y}, v_{up.y, up.z, up.x} {}

  /// From `low` to `high` voxels above the centre.
  KeyBox layers(int low, int high, int radius = kRadius) const {
    KeyBox box;
    box.extend(centre_ + up_ * low - (u_ + v_) * radius);
    box.extend(centre_ + up_ * high + (u_ + v_) * radius);
    return box;
  }

  /// The part of those layers that is `near` to `far` voxels out along both other axes, in one of
  /// the quadrants, which are numbered from 0 to 3 in turn.
  KeyBox quadrant(int index, int low, int high, int near, int far) const {
    const Vec3i diagonal = u_ * (index == 0 || index == 3 ? 1 : -1) + v_ * (index < 2 ? 1 : -1);
    KeyBox box;
    box.extend(centre_ + up_ * low + diagonal * near);
    box.extend(centre_ + up_ * high + diagonal * far);
    return box;
  }

  /// `offset` runs from the spot to the surfel at `key`, in voxels. A side counts from one voxel
  /// out, which the noise of a wall does not reach.
  void fill(const VoxelKey& key, const Vec3f& offset) {
    constexpr float kDirections[][2] = {
        {1, 0}, {0.924F, 0.383F}, {0.707F, 0.707F}, {0.383F, 0.924F}};
    const VoxelKey step = key - centre_;
    filled_ |= std::uint64_t{1} << ((dot(step, v_) + kRadius) * kSide + dot(step, u_) + kRadius);
    if (surrounds_centre()) return;
    const float u = dot(offset, u_.cast<float>()), v = dot(offset, v_.cast<float>());
    unsigned side = 0;
    for (const auto& [c, s] : kDirections) {
      for (const float out : {c * u + s * v, c * v - s * u, -c * u - s * v, s * u - c * v})
        sides_ |= static_cast<unsigned>(out > 1) << side++;
    }
  }

  int filled() const { return static_cast<int>(count_bits(filled_)); }
  bool surrounds_centre() const { return sides_ == UINT16_MAX; }

 private:
  VoxelKey centre_;
  Vec3i up_, u_, v_;
  std::uint64_t filled_ = 0;
  unsigned sides_ = 0;
};

/// How many columns of a spot's `ColumnPatch` are filled by the first surface that lies all around
/// its foot; 0 if there is none. Only `usable` surfels count, from one voxel down to `deepest`.
template <class Usable>
int floor_below(const SurfelGrid& cloud, const Surfel& spot, const Vec3i& up, int deepest,
                const Usable& usable) {
  const Lattice in_voxels(1, spot.key);
  const Vec3f position = position_in(in_voxels, spot);
  ColumnPatch patch(spot.key, up);
  for (int depth = 1; depth <= deepest; depth += kBlockSide) {
    const bool was_found = patch.surrounds_centre();  // It may go on in the next layers.
    cloud.for_each_in(patch.layers(1 - depth - kBlockSide, -depth), [&](const Surfel& surfel) {
      const Vec3f offset = position_in(in_voxels, surfel) - position;
      if (dot(offset, up.cast<float>()) <= -1 && usable(surfel)) patch.fill(surfel.key, offset);
    });
    if (was_found) break;
  }
  return patch.surrounds_centre() ? patch.filled() : 0;
}

inline int floor_below(const SurfelGrid& cloud, const Surfel& spot, const Vec3i& up, int deepest) {
  return floor_below(cloud, spot, up, deepest, [](const Surfel&) { return true; });
}

inline bool is_level(const Surfel& surfel, const Vec3i& up) {
  constexpr float kLevel = 0.8F;
  return surfel.form == Form::flat && std::abs(dot(surfel.axis.get(), up.cast<float>())) > kLevel;
}

/// In voxels: how far below a thing its floor is looked for.
inline constexpr int kHighestOverFloor = 64;

/// In voxels: how far a thing's own `cloud` goes on below its foot, down to the first level surface
/// of the map. It is 0 for a roof, which hides all below it, and large for a crown.
inline int height_in_cloud(const SurfelGroup& thing, const SurfelGrid& cloud, const SurfelGrid& map,
                           const Vec3i& up) {
  constexpr int kLeastLevel = 4;
  Vec3d middle;
  int foot = INT_MAX;
  for (const Surfel* surfel : thing) {
    middle += (surfel->key - thing[0]->key).cast<double>() / static_cast<double>(thing.size());
    foot = std::min(foot, dot(surfel->key, up));
  }
  const VoxelKey centre = thing[0]->key + middle.cast<int>();
  const ColumnPatch patch(centre + up * (foot - dot(centre, up)), up);
  int height = 0, level = 0;
  for (int depth = 0; depth < kHighestOverFloor && level < kLeastLevel; depth += 2) {
    const KeyBox layers = patch.layers(-depth - 1, -depth);
    if (cloud.any_in(layers)) height = depth;
    map.for_each_in(layers,
                    [&](const Surfel& one) { level += static_cast<int>(is_level(one, up)); });
  }
  return height;
}

/// A subsample of about `count` surfels, independent of the order of the blocks.
inline SurfelGroup sample_of(const SurfelGrid& cloud, std::size_t count) {
  std::size_t surfels = 0;
  for (const SurfelBlock& block : cloud.blocks()) surfels += block.surfels.size();
  const std::size_t stride = surfels / count + 1;
  SurfelGroup sample;
  for (const SurfelBlock& block : cloud.blocks()) {
    for (std::size_t i = KeyHash{}(block.key) % stride; i < block.surfels.size(); i += stride)
      sample.push_back(&block.surfels[i]);
  }
  return sample;
}

/// Up is z, unless far more of the cloud stands over a floor in another direction, and little in
/// the opposite one. That holds out of doors; a room's floor, walls and ceiling are too alike.
inline Vertical find_vertical(const SurfelGrid& cloud) {
  constexpr int kSamples = 800, kDeepest = 16, kSolidFloor = 30, kLeastLead = kSamples / 60;
  const SurfelGroup sample = sample_of(cloud, kSamples);
  const auto count_standing = [&](const Vec3i& up) {
    return std::count_if(sample.begin(), sample.end(), [&](const Surfel* surfel) {
      return floor_below(cloud, *surfel, up, kDeepest,
                         [&](const Surfel& below) { return is_level(below, up); }) > kSolidFloor;
    });
  };
  const auto count_level = [&](const Vec3i& up) {
    return std::count_if(sample.begin(), sample.end(),
                         [&](const Surfel* one) { return is_level(*one, up); });
  };
  Vertical vertical;
  // Things stand before walls on both sides, but only on one side of the ground.
  auto most =
      3 * std::max(count_standing({0, 0, 1}) - count_standing({0, 0, -1}), std::ptrdiff_t{0}) +
      kLeastLead;
  const auto level_along_z = count_level({0, 0, 1});
  for (const Vec3i& up : {Vec3i{0, 0, -1}, {0, 1, 0}, {0, -1, 0}, {1, 0, 0}, {-1, 0, 0}}) {
    if (count_level(up) < level_along_z) continue;
    if (const auto standing = count_standing(up);
        standing > most && standing > 5 * count_standing(-up) + kLeastLead) {
      most = standing;
      vertical.up = up;
    }
  }
  const auto level = count_level(vertical.up);
  constexpr double kLeastGround = 0.15;
  vertical.has_ground =
      static_cast<double>(level) >= kLeastGround * static_cast<double>(sample.size());
  return vertical;
}

/// The bounds in x and y of some tiles' blocks. There must be a tile.
inline KeyBox blocks_over(const TileSet& tiles) {
  KeyBox bounds;
  for (const TileKey& key : tiles) {
    bounds.extend(block_of(key * kTileSide));
    bounds.extend(block_of(key * kTileSide + VoxelKey{kTileSide - 1, kTileSide - 1, 0}));
  }
  return bounds;
}

class CloudView {
 public:
  /// It borrows the cloud, whose blocks must stay the same.
  CloudView(const SurfelGrid& cloud, const Vertical& vertical)
      : cloud_(cloud), vertical_(vertical) {
    for (const SurfelBlock& block : cloud.blocks()) extend_column(block.key);
  }

  /// The same, for spots in some tiles only.
  CloudView(const SurfelGrid& cloud, const Vertical& vertical, const TileSet& tiles)
      : cloud_(cloud), vertical_(vertical) {
    const KeyBox near = blocks_over(tiles).grown(1);
    const auto is_near = [&](const VoxelKey& key, int VoxelKey::*axis) {
      return vertical.up.*axis != 0 || (key.*axis >= near.min.*axis && key.*axis <= near.max.*axis);
    };
    for (const SurfelBlock& block : cloud.blocks()) {
      if (is_near(block.key, &VoxelKey::x) && is_near(block.key, &VoxelKey::y))
        extend_column(block.key);
    }
  }

  /// Whether it has anything near a spot in plan.
  bool spans(const VoxelKey& key) const {
    return extent_around(key).high > 0 || extent_around(key).low < 0;
  }

  /// For a surfel of another `visit` that the cloud does not touch. The better the cloud sampled
  /// the floor, the more passes it counts for. Without ground, only many points are surely missed.
  RayCounts infer(const Surfel& spot, const SurfelGrid& visit) const {
    constexpr int kColumnsPerPass = 6, kPointsMissedByChance = 2, kMostPasses = 8;
    const Extent extent = extent_around(spot.key);
    const int columns = floor_below(cloud_, spot, vertical_.up, -extent.low);
    const bool has_looked = columns > 0 || (vertical_.has_ground ? has_sparse_floor(spot)
                                                                 : lies_between_things(spot.key));
    if (!has_looked || is_covered(spot, visit, extent.high)) return {};
    if (vertical_.has_ground && columns > 0)
      return RayCounts::of(0, std::max(columns / kColumnsPerPass, 1));
    if (vertical_.has_ground) return {0, 0, 2, 0};
    const int passes = std::clamp(points_in(spot) - kPointsMissedByChance, 0, kMostPasses);
    return {0, static_cast<std::uint8_t>(passes), 1, 0};
  }

  /// Where a spot's own `visit` is sparse, as in a distant tree crown, any point of the cloud that
  /// is near it and no lower may belong to the same object.
  bool is_within_spacing(const Surfel& spot, const SurfelGrid& visit) const {
    constexpr int kPointsOfSurface = 8, kNear = 2;
    int points = 0;
    return !visit.any_of_in(keys_around(spot.key, 1), [&](const Surfel& one) {
      return (points += points_in(one)) >= kPointsOfSurface;
    }) && cloud_.any_in(ColumnPatch(spot.key, vertical_.up).layers(0, kNear, kNear));
  }

 private:
  struct Extent {
    int low = INT_MAX, high = INT_MIN;
  };

  void extend_column(const VoxelKey& block_key) {
    const int level = dot(block_key, vertical_.up);
    Extent& extent = extents_[block_key - vertical_.up * level];
    extent = {std::min(extent.low, level), std::max(extent.high, level)};
  }

  /// How far the cloud reaches above and below a spot at most, in voxels.
  Extent extent_around(const VoxelKey& key) const {
    const int level = dot(block_of(key), vertical_.up);
    const KeyBox patch = ColumnPatch(key, vertical_.up).layers(0, 0);
    Extent around{0, 0};
    for_each_key({block_of(patch.min), block_of(patch.max)}, [&](const VoxelKey& block_key) {
      const auto found = extents_.find(block_key - vertical_.up * level);
      if (found == extents_.end()) return;
      around = {std::min(around.low, (found->second.low - level - 1) * kBlockSide),
                std::max(around.high, (found->second.high - level + 1) * kBlockSide)};
    });
    return around;
  }

  /// A floor or a shelf is hidden by what stands on it, whatever lies below.
  bool is_covered(const Surfel& spot, const SurfelGrid& visit, int highest) const {
    constexpr int kTallest = 16;
    const auto is_unshared = [&](const Surfel& above) {
      return !visit.any_in(keys_around(above.key, 1));
    };
    return is_level(spot, vertical_.up) &&
           floor_below(cloud_, spot, -vertical_.up, std::min(highest, kTallest), is_unshared) > 0;
  }

  /// For a spot in the open, between the rings that a far lidar leaves on the ground.
  bool has_sparse_floor(const Surfel& spot) const {
    constexpr int kDeepest = 10, kNear = 2, kFar = 8;
    const ColumnPatch patch(spot.key, vertical_.up);
    const auto has = [&](int side) {
      return cloud_.any_in(patch.quadrant(side, -kDeepest, -kNear, kNear, kFar));
    };
    return !is_level(spot, vertical_.up) && has(0) && has(2) && has(1) && has(3) &&
           !cloud_.any_in(patch.layers(0, ColumnPatch::kRadius));
  }

  /// Without ground, the cloud shows that it looked at a spot by what it has on opposite sides.
  bool lies_between_things(const VoxelKey& key) const {
    constexpr int kRadius = 24, kLayers = 2;
    const ColumnPatch patch(key, vertical_.up);
    const auto has = [&](int side) {
      return cloud_.any_in(patch.quadrant(side, -kLayers, kLayers, 1, kRadius));
    };
    return (has(0) && has(2)) || (has(1) && has(3));
  }

  const SurfelGrid& cloud_;
  Vertical vertical_;
  tsl::robin_map<VoxelKey, Extent, KeyHash> extents_;  // Of each column of blocks, in blocks.
};

}  // namespace changedet
