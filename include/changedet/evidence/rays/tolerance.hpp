// How near a return must be to a surfel to be of the same surface, and how far beyond to have
// passed it. Every length follows the voxel size, the measured noise and the range.
#pragma once

#include <algorithm>
#include <cmath>

#include "changedet/core/bits.hpp"
#include "changedet/voxel/surfel.hpp"

namespace changedet {

/// The step to which a scan's ranges are quantised: half the least tolerance.
inline constexpr float kRangeStepVoxels = 0.125F;

struct Tolerance {
  static constexpr float kBallVoxels = 0.75F;  ///< The reach of a hit on a surfel with no plane.
  static constexpr float kMeetVoxels =
      0.45F;  ///< Just under half, so a ray meets one surfel of a row.
  static constexpr float kSureVoxels = 30;

  float voxel_m = 0.2F;
  float noise_m = 0;  ///< The spread of a scan about the map's planes, as alignment measured it.

  /// Across a surface, as seen from `range_m` away.
  float depth_m(float range_m) const {
    constexpr float kSigmas = 2.5F, kLeastVoxels = 0.25F;
    constexpr float kAngularErrorRad = 0.003F;  // What alignment and beam width leave.
    return std::clamp(kSigmas * noise_m, kLeastVoxels * voxel_m, kBallVoxels * voxel_m) +
           kAngularErrorRad * range_m;
  }

  /// Whether a return at `offset` from a surfel's mean is a hit. Along a plane the limit is wide,
  /// since two visits sample it at different spots.
  bool touches(bool is_flat, const Vec3f& axis, const Vec3f& offset, float range_m) const {
    const float squared = squared_norm(offset), depth = depth_m(range_m);
    const bool is_in_ball =
        any_true(squared < square(kBallVoxels * voxel_m), squared < square(depth));
    return any_true(all_true(!is_flat, is_in_ball),
                    all_true(is_flat, squared < square(voxel_m + depth / 2),
                             std::abs(dot(axis, offset)) < depth));
  }

  /// At long range the limits are too wide to tell an object from the wall behind it. A return that
  /// is only within the widened limits rules out a pass, but is not counted as a hit.
  float sure_range_m(float range_m) const { return std::min(range_m, kSureVoxels * voxel_m); }

  bool touches(const Surfel& surfel, const Vec3f& offset, float range_m) const {
    return touches(surfel.form == Form::flat, surfel.axis.get(), offset, range_m);
  }

  /// A ray that comes this near to a surfel's mean has met it.
  float radius_m() const { return kMeetVoxels * voxel_m; }
};

}  // namespace changedet
