// The local ground, as the lowest surface that never climbs more steeply than a ramp. No plane is
// assumed.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "changedet/core/geometry.hpp"

namespace changedet {

class GroundGrid {
 public:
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
    float& lowest = lowest_[cell_at(static_cast<int>(at.x), static_cast<int>(at.y))];
    lowest = std::min(lowest, point.z);
  }

  /// Call once, after the last `add`.
  void estimate() {
    drop_reflections();
    fronts_.resize(lowest_.size());
    std::transform(lowest_.begin(), lowest_.end(), fronts_.begin(), [](float z) {
      return Front{z, z};
    });
    spread(+1);
    spread(-1);
  }

  /// Zero where no ground is known at all.
  float height_of(const Vec3f& point) const {
    const auto along = [&](float metres) {
      return std::clamp(static_cast<int>(metres * per_metre_), 0, side_ - 1);
    };
    const float level =
        fronts_[cell_at(along(point.x - corner_.x), along(point.y - corner_.y))].level;
    return level == kUnknown ? 0 : point.z - level;
  }

 private:
  static constexpr float kUnknown = 1e6F;
  static constexpr float kRampSlope = 0.2F;
  /// Out of sight the ground may do anything, so a terrace is ground again soon after its wall.
  static constexpr float kHiddenSlope = 0.8F, kRampRiseM = 0.3F;
  static constexpr float kRoughnessM = 0.06F;
  static constexpr float kReflectionDepthM = 0.5F;
  static constexpr int kPatch = 4;

  struct Front {
    float level;    ///< Of the nearest ground.
    float ceiling;  ///< How high it could have climbed since.
  };

  int cell_at(int x, int y) const { return (y + 1) * stride_ + x + 1; }

  /// The lower quartile of the known values in a square of a table.
  template <int kSide>
  static float lower_quartile(const float* first, int stride, int columns, int rows) {
    std::array<float, std::size_t{kSide} * kSide> known;
    std::size_t count = 0;
    for (int y = 0; y < rows; ++y) {
      for (int x = 0; x < columns; ++x) {
        known[count] = first[y * stride + x];
        count += static_cast<std::size_t>(known[count] != kUnknown);
      }
    }
    if (count == 0) return kUnknown;
    const std::size_t rank = std::min((count + 3) / 4, count - 1);
    std::nth_element(known.begin(), known.begin() + rank, known.begin() + count);
    return known[rank];
  }

  /// Beams mirrored by puddles and car doors land far below the ground, in small clumps.
  void drop_reflections() {
    const int patches = (side_ + kPatch - 1) / kPatch, stride = patches + 4;
    std::vector<float> levels(static_cast<std::size_t>(stride) * stride, kUnknown);
    const auto extent = [&](int patch) { return std::min(kPatch, side_ - patch * kPatch); };
    for (int y = 0; y < patches; ++y) {
      for (int x = 0; x < patches; ++x) {
        levels[(y + 2) * stride + x + 2] = lower_quartile<kPatch>(
            &lowest_[cell_at(x * kPatch, y * kPatch)], stride_, extent(x), extent(y));
      }
    }
    for (int y = 0; y < patches; ++y) {
      for (int x = 0; x < patches; ++x) {
        if (levels[(y + 2) * stride + x + 2] == kUnknown) continue;
        const float floor =
            lower_quartile<5>(&levels[y * stride + x], stride, 5, 5) - kReflectionDepthM;
        for (int row = 0; row < extent(y); ++row) {
          float* first = &lowest_[cell_at(x * kPatch, y * kPatch + row)];
          std::replace_if(
              first, first + extent(x), [&](float z) { return z < floor; }, kUnknown);
        }
      }
    }
  }

  /// One chamfer pass. Each cell learns how high ground could have climbed from its neighbours,
  /// and takes the neighbour's level if its own lowest point is above that.
  void spread(int direction) {
    const float diagonal_m = cell_m_ * std::sqrt(2.0F);
    for (int row = 0; row < side_; ++row) {
      const int first = cell_at(0, direction > 0 ? row : side_ - 1 - row);
      const int behind = -direction * stride_;
      for (int cell = first; cell < first + side_; ++cell) {
        inherit(cell, cell + behind, cell_m_);
        inherit(cell, cell + behind - 1, diagonal_m);
        inherit(cell, cell + behind + 1, diagonal_m);
      }
      int cell = direction > 0 ? first : first + side_ - 1;
      for (int column = 0; column < side_; ++column, cell += direction)
        inherit(cell, cell - direction, cell_m_);
    }
  }

  void inherit(int cell, int from, float step_m) {
    const Front source = fronts_[from];
    const float slope = source.ceiling - source.level < kRampRiseM ? kRampSlope : kHiddenSlope;
    const float ceiling = source.ceiling + slope * step_m;
    if (ceiling >= fronts_[cell].ceiling) return;
    fronts_[cell] = {lowest_[cell] < ceiling + kRoughnessM ? lowest_[cell] : source.level, ceiling};
  }

  Vec3f corner_;
  float cell_m_ = 1, per_metre_ = 1;
  int side_ = 0, stride_ = 0;
  std::vector<float> lowest_;
  std::vector<Front> fronts_;
};

}  // namespace changedet
