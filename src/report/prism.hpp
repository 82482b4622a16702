// The space that a lidar change takes: its footprint, over the heights of its box.
#pragma once

#include "changedet/core/results.hpp"

namespace changedet::report {

class Prism {
 public:
  explicit Prism(const Change& change);

  bool is_within(double distance_m, const Vec3d& point) const;

  /// The box's size. For a slanted change that fills little of its box: length, width and height.
  Vec3d size() const;

 private:
  Box box_;
  Polygon footprint_;
};

}  // namespace changedet::report
