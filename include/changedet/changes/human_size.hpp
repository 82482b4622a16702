// Whether a change has the size of a person in any posture, or of a few people side by side.
#pragma once

#include <algorithm>
#include <cmath>

#include "changedet/core/span.hpp"
#include "changedet/voxel/shape.hpp"

namespace changedet {

/// In metres. The length and the width are level, along the principal axes of the plan.
struct Dimensions {
  float length = 0, width = 0, bottom = 0, top = 0;
  float roughness = 0;  ///< The standard deviation from the best plane.

  Dimensions(Span<const Vec3f> points, const Vec3f& up) {
    Scatter plan, whole;
    for (const Vec3f& point : points) {
      plan.add(point - up * dot(point, up));
      whole.add(point);
    }
    constexpr float kNoiseM = 1e-3F;
    const Vec3f along = plan.shape(kNoiseM).tangent, across = cross(up, along);
    Boxf box;
    for (const Vec3f& point : points)
      box.extend({dot(point, along), dot(point, across), dot(point, up)});
    length = std::max(box.size().x, box.size().y);
    width = std::min(box.size().x, box.size().y);
    bottom = box.min.z;
    top = box.max.z;
    roughness = whole.shape(kNoiseM).spread_m.x;
  }

  /// A door's leaf. No person that wide is that flat.
  bool is_panel() const { return length >= 0.65F && top - bottom >= 1.5F && roughness < 0.04F; }

  /// Whether one person could fill it, however large the body that it is part of.
  bool is_compact() const { return length < 0.9F && !is_panel(); }
};

/// `foot` is the bottom of the body that the change belongs to. A change that is the lesser part of
/// its body is a face of a vehicle, or else somebody who touches one.
inline bool could_be_people(const Dimensions& change, float foot, bool is_lesser_part) {
  constexpr float kPairWidthM = 1.3F, kDepthM = 0.65F, kLongestM = 2.3F;
  constexpr float kLyingTopM = 0.6F, kStandingTopM = 1.3F;
  if (change.is_compact() || (is_lesser_part && change.length < kPairWidthM)) return true;
  if (change.width >= kDepthM || change.length > kLongestM) return false;
  if (change.top - foot < kLyingTopM) return true;
  // A long object that fits neither a lying nor a standing person, such as a bicycle.
  return !is_lesser_part && !change.is_panel() &&
         (change.length < kPairWidthM || change.top - foot > kStandingTopM);
}

}  // namespace changedet
