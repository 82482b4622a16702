// Whether something of a person's size sticks out from a side of an object. Somebody who leans on a
// car may be segmented with it, and hardly alters its overall shape.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "changedet/core/geometry.hpp"
#include "changedet/core/span.hpp"

namespace changedet {
namespace detail {

/// The sum of squares of a histogram along `axis`, which peaks when faces lie across it.
inline double sharpness_along(Span<const Vec3f> points, const Vec3f& axis) {
  constexpr float kBinM = 0.1F;
  constexpr unsigned kBins = 256;  // They wrap round.
  std::vector<int> counts(kBins);
  double sum = 0;
  for (const Vec3f& point : points) {
    const auto bin = static_cast<unsigned>(std::lround(dot(point, axis) / kBinM));
    sum += 2 * counts[bin % kBins]++ + 1;
  }
  return sum;
}

/// The level direction that an object's upright faces lie along, or across.
inline Vec3f heading_of(Span<const Vec3f> points, const Vec3f& up) {
  constexpr int kStepDeg = 3;
  constexpr std::size_t kMostPoints = 256;
  std::vector<Vec3f> some;
  for (std::size_t i = 0; i < points.size(); i += points.size() / kMostPoints + 1)
    some.push_back(points[i]);
  const Vec3f level = cross(up, std::abs(up.x) < 0.9F ? Vec3f{1, 0, 0} : Vec3f{0, 1, 0});
  const Vec3f first = level / norm(level), second = cross(up, first);
  Vec3f best = first;
  double sharpest = 0;
  for (int degrees = 0; degrees < 90; degrees += kStepDeg) {
    const auto angle = static_cast<float>(radians(degrees));
    const Vec3f axis = first * std::cos(angle) + second * std::sin(angle);
    const double sharpness = sharpness_along(some, axis) + sharpness_along(some, cross(up, axis));
    if (sharpness <= sharpest) continue;
    sharpest = sharpness;
    best = axis;
  }
  return best;
}

/// `points` have x outwards and z over the foot, and the first `changed` are the change's.
inline bool slab_is_human(Span<const Vec3f> points, std::size_t changed, float depth_m) {
  constexpr float kFloorM = 0.15F, kHipM = 0.9F, kChestM = 1.15F, kShoulderM = 1.3F,
                  kLyingTopM = 0.5F, kRoofM = 0.1F;
  constexpr float kLeastWidthM = 0.25F, kPairWidthM = 1.3F, kLongestM = 2.3F, kNarrowerM = 0.4F;
  Boxf whole, slab, chest;
  for (const Vec3f& point : points) {
    if (point.z > kFloorM) whole.extend(point);
  }
  const auto is_in_slab = [&](const Vec3f& point) {
    return point.z > kFloorM && point.x >= whole.max.x - depth_m;
  };
  int lead_of_change = 0;
  for (std::size_t i = 0; i < points.size(); ++i) {
    if (!is_in_slab(points[i])) continue;
    lead_of_change += i < changed ? 1 : -1;
    slab.extend(points[i]);
  }
  // Between a bonnet's height and a roof's, the end of a car's side has no width.
  for (const Vec3f& point : points) {
    if (is_in_slab(point) && point.z > kChestM && point.z < slab.max.z - kRoofM)
      chest.extend(point);
  }
  if (slab.empty() || lead_of_change < 0) return false;
  const float width = slab.size().y;
  if (slab.max.z < kLyingTopM)
    return whole.max.z > kHipM && depth_m > kLeastWidthM && width > kPairWidthM &&
           width < kLongestM;
  return slab.max.z > kShoulderM && slab.min.z < kHipM && !chest.empty() &&
         chest.size().y > kLeastWidthM &&
         width < std::min(kPairWidthM, whole.size().y - kNarrowerM);
}

}  // namespace detail

/// The first `changed` of `body` are the change's points. `foot` is the least of all along `up`.
inline bool has_human_protrusion(Span<const Vec3f> body, std::size_t changed, const Vec3f& up,
                                 float foot) {
  Vec3f outwards = detail::heading_of(body, up);
  std::vector<Vec3f> turned(body.size());
  for (int side = 0; side < 4; ++side) {
    const Vec3f along = cross(up, outwards);
    for (std::size_t i = 0; i < body.size(); ++i)
      turned[i] = {dot(body[i], outwards), dot(body[i], along), dot(body[i], up) - foot};
    for (const float depth_m : {0.15F, 0.3F, 0.45F}) {
      if (detail::slab_is_human(turned, changed, depth_m)) return true;
    }
    outwards = along;
  }
  return false;
}

}  // namespace changedet
