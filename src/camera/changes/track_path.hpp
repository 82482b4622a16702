// A thing's way through the photos, in a bounded number of points however long it stays.
#pragma once

#include <cstddef>
#include <vector>

#include "changedet/core/geometry.hpp"

namespace changedet::camera {

class TrackPath {
 public:
  void extend(const Box& box) {
    bounds_.extend(box.min);
    bounds_.extend(box.max);
    if (count_ > 0 && (count_ - 1) % stride_ != 0) points_.pop_back();  // It was only the latest.
    if (points_.size() == kMostPoints) thin_out();
    points_.push_back(box.centre());
    ++count_;
  }

  /// Evenly spaced in time, with the first and the latest among them.
  const std::vector<Vec3d>& points() const { return points_; }
  const Box& bounds() const { return bounds_; }

 private:
  static constexpr std::size_t kMostPoints = 64;

  void thin_out() {
    for (std::size_t i = 0; i < kMostPoints / 2; ++i) points_[i] = points_[2 * i];
    points_.resize(kMostPoints / 2);
    stride_ *= 2;
  }

  std::vector<Vec3d> points_;
  Box bounds_;
  std::size_t count_ = 0, stride_ = 1;
};

}  // namespace changedet::camera
