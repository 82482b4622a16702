// Whether some of a scan's points are all of one thing that could have been moved.
#pragma once

#include <algorithm>
#include <vector>

#include "changedet/align/icp.hpp"

namespace changedet::detail {

/// The share of an object's points that are not outliers.
inline constexpr double kBodyShare = 0.9;

inline Vec3f mean_of(const std::vector<Vec3f>& vectors) {
  Vec3f mean;
  for (const Vec3f& one : vectors) mean += one / static_cast<float>(vectors.size());
  return mean;
}

/// Whether the points lie within something the size of a lorry.
inline bool is_compact(const std::vector<Vec3f>& points, float voxel_m) {
  constexpr float kRadiusVoxels = 45;
  const Vec3f centre = mean_of(points);
  const auto inside = std::count_if(points.begin(), points.end(), [&](const Vec3f& point) {
    return norm(point - centre) < kRadiusVoxels * voxel_m;
  });
  return static_cast<double>(inside) >= kBodyShare * static_cast<double>(points.size());
}

/// Whether the scan reaches well past `object` along `away`, as it does not past a room's wall.
inline bool is_seen_past(const std::vector<Vec3f>& object, const Vec3f& away,
                         const AlignmentSample& sample, const IcpResult& fit) {
  constexpr float kWellPastVoxels = 10, kLeastPast = 0.025F;
  std::vector<float> depths;
  depths.reserve(object.size());
  for (const Vec3f& point : object) depths.push_back(dot(point, away));
  const auto back =
      depths.begin() + static_cast<std::ptrdiff_t>(kBodyShare * static_cast<double>(depths.size()));
  std::nth_element(depths.begin(), back, depths.end());
  const float past = *back + kWellPastVoxels * fit.lattice.voxel_size_m() * norm(away);
  const Posef pose = fit.local_pose();
  const auto count =
      std::count_if(sample.points.begin(), sample.points.end(),
                    [&](const SamplePoint& one) { return dot(pose * one.point, away) > past; });
  return static_cast<float>(count) > kLeastPast * static_cast<float>(sample.points.size());
}

/// Whether `object` is compact, lies to one side of the sensor, and has open space behind it: along
/// the line of sight, or behind its face, whose mean normal is `facing` if that is known.
inline bool is_one_object(const std::vector<Vec3f>& object, const AlignmentSample& sample,
                          const IcpResult& fit, const Vec3f& facing = {}) {
  constexpr float kOneSided = 0.5F;
  const Vec3f sensor = fit.local_pose().translation;
  Vec3f bearing;
  for (const Vec3f& point : object)
    bearing += (point - sensor) / (static_cast<float>(object.size()) * norm(point - sensor));
  return norm(bearing) > kOneSided && is_compact(object, fit.lattice.voxel_size_m()) &&
         (is_seen_past(object, bearing, sample, fit) || is_seen_past(object, -facing, sample, fit));
}

}  // namespace changedet::detail
