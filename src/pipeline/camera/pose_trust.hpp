// Whether a drive's photos bear out its poses.
//
// Between leaves and snow, one photo of the right place often scores like one of a wrong place. A
// run of them does not, so a faint photo passes if the drive so far has been faint but steady.
#pragma once

#include "pipeline/camera/place_model.hpp"

namespace changedet::camera {

class PoseTrust {
 public:
  /// Far below what this drive has scored so far.
  bool is_sudden_drop(float likeness) const { return likeness < mean_ / 4; }

  bool accepts(float likeness) const {
    constexpr float kFaintDrive = 0.65F;  // A running mean that unrelated places do not keep up.
    return likeness >= kAlike || (!is_sudden_drop(likeness) && mean_after(likeness) >= kFaintDrive);
  }

  /// Call once for each photo, with its likeness to the place that its pose names.
  void add(float likeness) {
    mean_ = is_sudden_drop(likeness) && likeness < kAlike ? kUnrelated : mean_after(likeness);
  }

 private:
  float mean_after(float likeness) const { return mean_ + (likeness - mean_) / 5; }

  float mean_ = kUnrelated;
};

}  // namespace changedet::camera
