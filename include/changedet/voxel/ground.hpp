// The local ground, as the lowest surface that never climbs more steeply than a ramp. No plane is
// assumed.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "changedet/voxel/voxel.hpp"

namespace changedet {

class GroundGrid {
 public:
  static constexpr float kUnknown = 1e6F;

  /// Starts a square of `side` cells, whose least x and y are those of `corner`.
  void reset(const Vec3f& corner, float cell_m, int side) {
    corner_ = corner;
    cell_m_ = cell_m;
    per_metre_ = 1 / cell_m;
    side_ = side;
    stride_ = side + 2;  // A border of unknown cells spares the passes their bounds checks.
    lowest_.assign(static_cast<std::size_t>(stride_) * stride_, kUnknown);
  }

  /// A point outside the square is left out.
  void add(const Vec3f& point) {
    const Vec3f at = (point - corner_) * per_metre_;
    if (std::min(at.x, at.y) < 0 || std::max(at.x, at.y) >= static_cast<float>(side_)) return;
    float& lowest = lowest_[cell_of(point)];
    lowest = std::min(lowest, point.z);
  }

  /// Call once, after the last `add`.
  void estimate() {
    level_ = lowest_;
    drop_pits();
    ceiling_ = level_;
    spread(+1);
    spread(-1);
  }

  /// Zero where no ground is known at all.
  float height_of(const Vec3f& point) const {
    const float level = level_[cell_of(point)];
    return level == kUnknown ? 0 : point.z - level;
  }

 private:
  static constexpr float kMaxSlope = 0.2F;
  static constexpr float kRoughnessM = 0.06F;
  static constexpr float kPitDepthM = 0.3F;

  std::size_t cell_of(const Vec3f& point) const {
    const auto along = [&](float metres) {
      return 1 + std::clamp(static_cast<int>(metres * per_metre_), 0, side_ - 1);
    };
    return along(point.y - corner_.y) * stride_ + along(point.x - corner_.x);
  }

  /// A beam mirrored by a puddle or a car door lands far below the ground, alone.
  void drop_pits() {
    for (int cell = stride_ + 1; cell < stride_ * (side_ + 1) - 1; ++cell) {
      if (lowest_[cell] == kUnknown) continue;
      int level_with = 0, known = 0;
      for (const int row : {cell - stride_, cell, cell + stride_}) {
        for (int other = row - 1; other <= row + 1; ++other) {
          known += static_cast<int>(lowest_[other] != kUnknown);
          level_with += static_cast<int>(lowest_[other] < lowest_[cell] + kPitDepthM);
        }
      }
      if (level_with == 1 || (level_with == 2 && known >= 5)) level_[cell] = kUnknown;
    }
  }

  /// One chamfer pass. Each cell learns how high ground could have climbed from its neighbours,
  /// and takes the neighbour's level if its own lowest point is above that.
  void spread(int direction) {
    const float straight = kMaxSlope * cell_m_, diagonal = straight * std::sqrt(2.0F);
    for (int row = 1; row <= side_; ++row) {
      int cell = direction > 0 ? row * stride_ + 1 : (side_ + 1 - row) * stride_ + side_;
      for (int column = 0; column < side_; ++column, cell += direction) {
        const int behind = cell - direction * stride_;
        inherit(cell, behind, straight);
        inherit(cell, behind - 1, diagonal);
        inherit(cell, behind + 1, diagonal);
        inherit(cell, cell - direction, straight);
      }
    }
  }

  void inherit(int cell, int from, float climb) {
    const float ceiling = ceiling_[from] + climb;
    if (ceiling >= ceiling_[cell]) return;
    ceiling_[cell] = ceiling;
    if (std::abs(lowest_[cell] - ceiling) > kRoughnessM) level_[cell] = level_[from];
  }

  Vec3f corner_;
  float cell_m_ = 1, per_metre_ = 1;
  int side_ = 0, stride_ = 0;
  std::vector<float> lowest_, ceiling_, level_;
};

}  // namespace changedet
