// Fits a merged cloud to a map, by the part of it around its middle.
#pragma once

#include <algorithm>
#include <vector>

#include "changedet/align/localizer.hpp"

namespace changedet {

/// The result's pose carries the cloud's own frame into the map's. It loads the tiles that it
/// needs.
inline Localization localize_cloud(const PointView& points, const Pose& given, float range_m,
                                   const AlignParams& params, LocalMap& map,
                                   const Parallel& parallel) {
  constexpr std::size_t kMostPoints = 400'000;
  constexpr float kLeastMatched = 0.5F;
  FilteredScan part;
  part.max_range_m = range_m;
  for (std::size_t i = 0; i < points.count; i += points.count / kMostPoints + 1) {
    if (is_finite(points.position(i)) && points.position(i) != Vec3f{})
      part.points.push_back(points.position(i));
  }
  if (part.points.empty()) return {FrameStatus::lost, reason::kFewPoints, {given}};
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
    return {FrameStatus::unmapped, reason::kOffMap, {given}};
  map.load_around(prior.translation, parallel);
  AlignmentSample sample = sample_scan(part, static_cast<float>(map.voxel_size_m()));
  sample.has_viewpoint = false;
  const Icp icp(sample, map.surfels(), map.voxel_size_m(), parallel);
  IcpResult fit = icp.evaluate({prior});
  if (params.enabled) {
    IcpResult moved = icp.fit_coarse_to_fine(prior, prior);
    if (moved.score > fit.score && !rests_on_one_object(sample, moved, prior))
      fit = std::move(moved);
  }
  const Agreement agreement = measure_agreement(sample, {}, fit, map);
  if (agreement.matched < kLeastMatched || agreement.structure > kLeastMatched) {
    return agreement.matched > 0 ? Localization{FrameStatus::lost, reason::kMisfit, {given}}
                                 : Localization{FrameStatus::unmapped, reason::kOffMap, {given}};
  }
  return {FrameStatus::ok,
          "",
          {fit.alignment.map_from_sensor * cloud_from_middle.inverse()},
          fit.noise_m};
}

}  // namespace changedet
