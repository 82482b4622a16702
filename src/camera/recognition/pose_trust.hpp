// Whether a drive's photos bear out its poses.
//
// Between leaves and snow, one photo of the right place often scores like one of a wrong place. A
// run of them does not. So photos that score well earn credit, and faint ones pass while it lasts.
#pragma once

#include <algorithm>
#include <utility>

#include "camera/models/place_model.hpp"

namespace changedet::camera {

class PoseTrust {
 public:
  /// Far below what this drive has scored so far.
  bool is_sudden_drop(float likeness) const { return likeness < mean_ / 4; }

  /// Call once for each photo, with its likeness to the place that its pose names.
  bool accept(float likeness) {
    constexpr float kMostDebt = 0.5F;  // After a run of failures, one look-alike is not enough.
    if (likeness < kAlike && is_sudden_drop(likeness)) {
      // Glare or a passing lorry spoils one photo, and says nothing of the poses.
      if (std::exchange(dropped_, true)) {
        mean_ = kUnrelated;
        credit_ = std::min(credit_, 0.0F);
      }
      return false;
    }
    dropped_ = false;
    mean_ += (likeness - mean_) / 5;
    credit_ = std::clamp(credit_ + likeness - kFaintlyAlike, -kMostDebt, kUnmistakable);
    return credit_ >= kAlike - kFaintlyAlike;
  }

 private:
  float mean_ = kUnrelated;
  float credit_ = 0;
  bool dropped_ = false;  // The previous photo was a sudden drop.
};

}  // namespace changedet::camera
