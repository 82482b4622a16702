// What a merged cloud implies about a spot where it has no point. It has no rays, but whoever
// sampled the surface all around below a spot would have sampled a thing that stood there. So the
// upper of two surfaces is the change, at any distance, and the ground that it hides is unobserved.
#pragma once

#include <algorithm>
#include <array>
#include <climits>
#include <cstdint>
#include <optional>

#include "changedet/core/span.hpp"
#include "changedet/voxel/surfel_grid.hpp"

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

  /// One quarter of `layers`, from 0 to 3 in turn about the axis.
  KeyBox quadrant(int index, int low, int high, int radius) const {
    const Vec3i diagonal = u_ * (index == 0 || index == 3 ? 1 : -1) + v_ * (index < 2 ? 1 : -1);
    KeyBox box;
    box.extend(centre_ + up_ * low + diagonal);
    box.extend(centre_ + up_ * high + diagonal * radius);
    return box;
  }

  void fill(const VoxelKey& key) {
    const int u = dot(key - centre_, u_), v = dot(key - centre_, v_);
    filled_ |= std::uint64_t{1} << ((v + kRadius) * kSide + u + kRadius);
    sides_ |= static_cast<unsigned>(u > 0 && v >= 0) | static_cast<unsigned>(u <= 0 && v > 0) << 1 |
              static_cast<unsigned>(u < 0 && v <= 0) << 2 |
              static_cast<unsigned>(u >= 0 && v < 0) << 3;
  }

  int filled() const { return static_cast<int>(count_bits(filled_)); }
  bool surrounds_centre() const { return sides_ == 15; }

 private:
  VoxelKey centre_;
  Vec3i up_, u_, v_;
  std::uint64_t filled_ = 0;
  unsigned sides_ = 0;
};

/// A surface that lies all around a spot's foot.
struct Floor {
  int depth = 0;    ///< In voxels below the spot.
  int columns = 0;  ///< Of a `ColumnPatch`, those in which it was sampled.
};

/// The first of those `usable` surfels that is a voxel or more below a spot, and at most `deepest`.
template <class Usable>
std::optional<Floor> floor_below(const SurfelGrid& cloud, const Surfel& spot, const Vec3i& up,
                                 int deepest, const Usable& usable) {
  const Lattice in_voxels(1, spot.key);
  const auto height_of = [&](const Surfel& surfel) {
    return dot(position_in(in_voxels, surfel), up.cast<float>());
  };
  const float highest = height_of(spot) - 1;
  ColumnPatch patch(spot.key, up);
  int nearest = 0;
  for (int depth = 1; depth <= deepest; depth += kBlockSide) {
    const bool was_found = patch.surrounds_centre();  // It may go on in the next layers.
    cloud.for_each_in(patch.layers(1 - depth - kBlockSide, -depth), [&](const Surfel& surfel) {
      if (height_of(surfel) > highest || !usable(surfel)) return;
      patch.fill(surfel.key);
      if (!was_found) nearest = dot(spot.key - surfel.key, up);
    });
    if (was_found) break;
  }
  return patch.surrounds_centre() ? std::optional(Floor{nearest, patch.filled()}) : std::nullopt;
}

inline std::optional<Floor> floor_below(const SurfelGrid& cloud, const Surfel& spot,
                                        const Vec3i& up, int deepest) {
  return floor_below(cloud, spot, up, deepest, [](const Surfel&) { return true; });
}

/// In voxels: how far below a thing its own cloud's floor is looked for.
inline constexpr int kHighestOverFloor = 64;

/// In voxels, from a thing's foot to its own cloud's floor below its middle. A building or a box
/// hides its floor, so if there is none the thing is taken to reach down to it.
inline int height_in_cloud(const SurfelGroup& thing, const SurfelGrid& cloud, const Vec3i& up) {
  Vec3d middle;
  int foot = INT_MAX;
  for (const Surfel* surfel : thing) {
    middle += (surfel->key - thing[0]->key).cast<double>() / static_cast<double>(thing.size());
    foot = std::min(foot, dot(surfel->key, up));
  }
  Surfel spot;
  spot.key = thing[0]->key + middle.cast<int>();
  spot.key += up * (foot - dot(spot.key, up));
  return floor_below(cloud, spot, up, kHighestOverFloor).value_or(Floor{}).depth;
}

inline bool is_level(const Surfel& surfel, const Vec3i& up) {
  constexpr float kLevel = 0.8F;
  return surfel.form == Form::flat && std::abs(dot(surfel.axis.get(), up.cast<float>())) > kLevel;
}

/// Up is z, unless far more of the cloud stands over a floor along another axis.
inline Vertical find_vertical(const SurfelGrid& cloud) {
  constexpr std::size_t kSamples = 400;
  constexpr int kDeepest = 16, kSolidFloor = 30, kLeastLead = kSamples / 10;
  SurfelGroup sample;
  std::size_t surfels = 0;
  for (const SurfelBlock& block : cloud.blocks()) surfels += block.surfels.size();
  for (const SurfelBlock& block : cloud.blocks()) {
    const std::size_t stride = surfels / kSamples + 1;
    for (std::size_t i = KeyHash{}(block.key) % stride; i < block.surfels.size(); i += stride)
      sample.push_back(&block.surfels[i]);
  }
  const auto count_standing = [&](const Vec3i& up) {
    return std::count_if(sample.begin(), sample.end(), [&](const Surfel* surfel) {
      const auto floor = floor_below(cloud, *surfel, up, kDeepest,
                                     [&](const Surfel& below) { return is_level(below, up); });
      return floor && floor->columns > kSolidFloor;
    });
  };
  Vertical vertical;
  auto most = 3 * count_standing(vertical.up) + kLeastLead;
  for (const Vec3i& up : {Vec3i{0, 0, -1}, {0, 1, 0}, {0, -1, 0}, {1, 0, 0}, {-1, 0, 0}}) {
    if (const auto standing = count_standing(up); standing > most) {
      most = standing;
      vertical.up = up;
    }
  }
  const auto level = std::count_if(sample.begin(), sample.end(),
                                   [&](const Surfel* one) { return is_level(*one, vertical.up); });
  constexpr double kLeastGround = 0.15;
  vertical.has_ground =
      static_cast<double>(level) >= kLeastGround * static_cast<double>(sample.size());
  return vertical;
}

class CloudView {
 public:
  /// It borrows the cloud, whose blocks must stay the same.
  CloudView(const SurfelGrid& cloud, const Vertical& vertical)
      : cloud_(cloud), vertical_(vertical) {
    for (const SurfelBlock& block : cloud.blocks()) {
      const int level = dot(block.key, vertical.up);
      Extent& extent = extents_[block.key - vertical.up * level];
      extent = {std::min(extent.low, level), std::max(extent.high, level)};
    }
  }

  /// Whether it has anything near a spot in plan.
  bool spans(const VoxelKey& key) const {
    return extent_around(key).high > 0 || extent_around(key).low < 0;
  }

  /// For a surfel of another `visit` that the cloud does not touch. The better the cloud sampled
  /// the floor, the more passes it counts for.
  RayCounts infer(const Surfel& spot, const SurfelGrid& visit) const {
    constexpr int kColumnsPerPass = 6, kPassesWithoutGround = 3;
    const Extent extent = extent_around(spot.key);
    const std::optional<Floor> floor = floor_below(cloud_, spot, vertical_.up, -extent.low);
    if (!floor && (vertical_.has_ground || !lies_between_things(spot.key))) return {};
    if (is_covered(spot, visit, extent.high)) return {};
    return RayCounts::of(
        0, floor ? std::max(floor->columns / kColumnsPerPass, 1) : kPassesWithoutGround);
  }

 private:
  struct Extent {
    int low = INT_MAX, high = INT_MIN;
  };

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
    return is_level(spot, vertical_.up) &&
           floor_below(
               cloud_, spot, -vertical_.up, std::min(highest, kTallest),
               [&](const Surfel& above) { return !visit.any_in(keys_around(above.key, 1)); });
  }

  /// Without ground, the cloud shows that it looked at a spot by what it has on opposite sides.
  bool lies_between_things(const VoxelKey& key) const {
    constexpr int kRadius = 24, kLayers = 2;
    const ColumnPatch patch(key, vertical_.up);
    const auto has = [&](int side) {
      return cloud_.any_in(patch.quadrant(side, -kLayers, kLayers, kRadius));
    };
    return (has(0) && has(2)) || (has(1) && has(3));
  }

  const SurfelGrid& cloud_;
  Vertical vertical_;
  tsl::robin_map<VoxelKey, Extent, KeyHash> extents_;  // Of each column of blocks, in blocks.
};

}  // namespace changedet
