// Fits a merged cloud to a map, by the part of it around its middle.
#pragma once

#include <algorithm>
#include <vector>

#include "changedet/align/localization.hpp"
#include "changedet/align/rivals.hpp"

namespace changedet {

enum class CloudPose { as_given, fitted };

/// The result's pose carries the cloud's own frame into the map's. It loads the tiles that it
/// needs.
inline Localization localize_cloud(const PointView& points, const Pose& given, float range_m,
                                   CloudPose pose, LocalMap& map, const Parallel& parallel) {
  constexpr std::size_t kMostPoints = 400'000;
  constexpr float kLeastMatched = 0.5F;
  FilteredScan part;
  part.max_range_m = range_m;
  for (std::size_t i = 0; i < points.count; i += points.count / kMostPoints + 1) {
    if (is_finite(points.position(i)) && points.position(i) != Vec3f{})
      part.points.push_back(points.position(i));
  }
  if (part.points.empty()) return Localization::refused(Refusal::few_points, given);
  Vec3f middle;
  for (const auto axis : {&Vec3f::x, &Vec3f::y, &Vec3f::z}) {
    const auto median = part.points.begin() + static_cast<std::ptrdiff_t>(part.points.size() / 2);
    std::nth_element(part.points.begin(), median, part.points.end(),
                     [&](const Vec3f& a, const Vec3f& b) { return a.*axis < b.*axis; });
    middle.*axis = (*median).*axis;
  }
  for (Vec3f& point : part.points) point = point - middle;
  part.returns = part.points.size();

  const Pose cloud_from_middle = Pose::from_translation(middle.cast<double>()),
             prior = given * cloud_from_middle;
  if (!Box{{}, {}}.grown(kFarthestKey * map.voxel_size_m()).contains(prior.translation))
    return Localization::refused(Refusal::off_map, given);
  map.load_around(prior.translation, parallel);
  AlignmentSample sample = sample_scan(part, static_cast<float>(map.voxel_size_m()));
  sample.has_viewpoint = false;
  const Icp icp(sample, map.surfels(), map.voxel_size_m(), parallel);
  IcpResult fit = icp.evaluate({prior});
  if (pose == CloudPose::fitted) {
    IcpResult moved = icp.fit_coarse_to_fine(prior, prior);
    if (moved.score > fit.score && !rests_on_one_object(sample, moved, prior))
      fit = std::move(moved);
  }
  const Agreement agreement = measure_agreement(sample, {}, fit, map);
  Localization found{FrameStatus::ok, "", {fit.pose() * cloud_from_middle.inverse()}, fit.noise_m};
  if (agreement.inliers < kLeastMatched || agreement.conflict() > kLeastMatched)
    found =
        Localization::refused(agreement.inliers > 0 ? Refusal::misfit : Refusal::off_map, given);
  found.fit = {agreement.inliers, agreement.conflict(), fit.information};
  return found;
}

}  // namespace changedet
