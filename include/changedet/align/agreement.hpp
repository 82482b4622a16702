// Whether a fit can be believed. Floors fit nearly anywhere, so what counts is how much of the scan
// and the map contradict each other, and whether one object could account for it.
#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "changedet/align/icp.hpp"
#include "changedet/evidence/keyframe.hpp"
#include "changedet/map/local_map.hpp"

namespace changedet {

/// Whether nine in ten of the points lie within something that could be moved, such as a lorry.
inline bool is_one_object(const std::vector<Vec3f>& points, float voxel_m) {
  constexpr float kRadiusVoxels = 45;
  Vec3f centre;
  for (const Vec3f& point : points) centre += point / static_cast<float>(points.size());
  const auto inside = std::count_if(points.begin(), points.end(), [&](const Vec3f& point) {
    return norm(point - centre) < kRadiusVoxels * voxel_m;
  });
  return 10 * static_cast<std::size_t>(inside) >= 9 * points.size();
}

struct Agreement {
  float matched = 0;    ///< The share of the scan that lies on the map.
  float conflict = 0;   ///< The share of what both see that either sees through.
  float structure = 0;  ///< The same, leaving out the commonest plane.
  bool localised = false;  ///< The conflict is one object, in a scene that is much larger.
  float forward = 0, reverse = 0, worst = 0;
};

namespace detail {

inline bool lies_on_map(const IcpResult& fit, std::size_t i) {
  return fit.distances[i] < fit.lattice.voxel_size_m();
}

/// The normals of the matched planes, commonest first.
inline std::array<Vec3f, 3> normal_axes(const IcpResult& fit) {
  Eigen::Matrix3f moments = Eigen::Matrix3f::Zero();
  for (std::size_t i = 0; i < fit.matches.size(); ++i) {
    if (lies_on_map(fit, i)) moments += fit.matches[i].weight * outer(fit.matches[i].normal);
  }
  return principal_axes(moments);
}

inline bool is_along(const Vec3f& normal, const Vec3f& axis) { return std::abs(dot(normal, axis)) > 0.7F; }

/// Whether `object` is compact and the scan reaches well behind it, as it does not behind a room's wall.
inline bool stands_in_the_open(const std::vector<Vec3f>& object, const AlignmentSample& sample,
                               const Posef& pose, float voxel_m) {
  constexpr float kWellBehindVoxels = 25, kOneSided = 0.5F, kLeastBehind = 0.08F;
  Vec3f centre, bearing;
  const auto count = static_cast<float>(object.size());
  for (const Vec3f& point : object) {
    centre += point / count;
    bearing += (point - pose.translation) / (count * norm(point - pose.translation));
  }
  const auto behind = std::count_if(sample.points.begin(), sample.points.end(), [&](const SamplePoint& one) {
    return dot(pose * one.point - centre, bearing) > kWellBehindVoxels * voxel_m * norm(bearing);
  });
  return is_one_object(object, voxel_m) && norm(bearing) > kOneSided && static_cast<float>(behind) > kLeastBehind * static_cast<float>(sample.points.size());
}

/// A few thousand of the map's solid surfels within `range_m`, the same whatever else is loaded.
inline std::vector<const Surfel*> sample_map(const SurfelGrid& map, const Lattice& lattice, float range_m) {
  constexpr std::size_t kSurfels = 4000;
  std::vector<const SurfelBlock*> near;
  std::size_t surfels = 0;
  for (const SurfelBlock& block : map.blocks()) {
    if (squared_norm(block.centre(lattice)) > square(range_m)) continue;
    near.push_back(&block);
    surfels += block.surfels.size();
  }
  const std::size_t stride = surfels / kSurfels + 1;
  std::vector<const Surfel*> sample;
  for (const SurfelBlock* block : near) {
    for (std::size_t i = KeyHash{}(block->key) % stride; i < block->surfels.size(); i += stride) {
      if (block->surfels[i].own.solid()) sample.push_back(&block->surfels[i]);
    }
  }
  return sample;
}

}  // namespace detail

/// `view` holds the scan's rays.
inline Agreement measure_agreement(const AlignmentSample& sample, const RangeView& view, const IcpResult& fit, const LocalMap& map) {
  constexpr float kDoubt = 20;  // A handful of points proves nothing.
  const Lattice& lattice = fit.lattice;
  const float voxel_m = lattice.voxel_size_m();
  const Tolerance tolerance{voxel_m, voxel_m};  // The widest, since the sweep may be skewed.
  const Posef pose = lattice.to_local(fit.alignment.map_from_sensor);
  const std::array<Vec3f, 3> axes = detail::normal_axes(fit);
  std::vector<Vec3f> conflicts;

  const std::vector<Keyframe> keyframes = map.keyframes_near(fit.alignment.map_from_sensor.translation);
  const KeyframeRays map_rays(keyframes, lattice);
  float matched = 0, matched_structure = 0;
  for (std::size_t i = 0; i < fit.matches.size(); ++i) {
    const Vec3f point = pose * fit.alignment.motion.apply(sample.points[i].point, sample.points[i].phase);
    if (detail::lies_on_map(fit, i) || (fit.matches[i].on_plane != Vec3f{} && norm(fit.matches[i].on_plane - point) < voxel_m)) {
      matched += 1;
      matched_structure += static_cast<float>(sample.planar || !detail::is_along(fit.matches[i].normal, axes[0]));
    } else if (map_rays.show_empty(point, tolerance)) {
      conflicts.push_back(point);
    }
  }
  const auto intruding = static_cast<float>(conflicts.size());

  const PlacedView rays(view, pose);
  std::array<float, 4> hit{}, passed{};
  for (const Surfel* surfel : detail::sample_map(map.surfels(), lattice, view.reach_m())) {
    const Vec3f position = position_in(lattice, *surfel);
    const RayOutcome outcome = rays.probe(*surfel, position, tolerance);
    if (outcome == RayOutcome::none || (surfel->form != Form::flat && !sample.planar)) continue;
    int axis = 0;
    while (axis < 3 && !detail::is_along(surfel->axis.get(), axes[axis])) ++axis;
    (outcome == RayOutcome::hit ? hit : passed)[sample.planar ? 3 : axis] += 1;
    if (outcome != RayOutcome::hit) conflicts.push_back(position);
  }

  const auto share = [](float against, float in_favour) { return against / (against + in_favour + kDoubt); };
  Agreement agreement;
  agreement.matched = matched / static_cast<float>(std::max<std::size_t>(fit.matches.size(), 1));
  const float hit_rest = hit[1] + hit[2] + hit[3], passed_rest = passed[1] + passed[2] + passed[3];
  agreement.forward = share(intruding, matched_structure);
  agreement.reverse = share(passed_rest, hit_rest);
  for (int axis = 0; axis < 4; ++axis) agreement.worst = std::max(agreement.worst, share(passed[axis], hit[axis]));
  agreement.conflict = (share(intruding, matched) + share(passed[0] + passed_rest, hit[0] + hit_rest)) / 2;
  agreement.structure = (agreement.forward + agreement.reverse) / 2;
  agreement.localised = !conflicts.empty() && detail::stands_in_the_open(conflicts, sample, pose, voxel_m);
  return agreement;
}

namespace detail {

/// Whether the points that `matters`, of those that lie on the map but not on its commonest plane,
/// are all of one object.
template <class Matters>
bool is_held_by_one_object(const AlignmentSample& sample, const IcpResult& fit, const Matters& matters) {
  const Posef pose = fit.lattice.to_local(fit.alignment.map_from_sensor);
  const Vec3f commonest = normal_axes(fit)[0];
  std::vector<Vec3f> holders;
  for (std::size_t i = 0; i < fit.matches.size(); ++i) {
    const Vec3f &point = sample.points[i].point, &normal = fit.matches[i].normal;
    if (lies_on_map(fit, i) && !is_along(normal, commonest) && matters(point, normal)) holders.push_back(pose * point);
  }
  return !holders.empty() && stands_in_the_open(holders, sample, pose, fit.lattice.voxel_size_m());
}

}  // namespace detail

inline bool fits_by_one_object(const AlignmentSample& sample, const IcpResult& fit) {
  return detail::is_held_by_one_object(sample, fit, [](const Vec3f&, const Vec3f&) { return true; });
}

/// Whether all that calls for the correction from `prior` is one object, which may itself have moved.
inline bool rests_on_one_object(const AlignmentSample& sample, const IcpResult& fit, const Pose& prior) {
  const float voxel_m = fit.lattice.voxel_size_m();
  const Posef pose = fit.lattice.to_local(fit.alignment.map_from_sensor), before = fit.lattice.to_local(prior);
  constexpr float kLeastMoveVoxels = 2.5F;  // Poses are off by less far more often than things move.
  return norm(pose.translation - before.translation) > kLeastMoveVoxels * voxel_m &&
         detail::is_held_by_one_object(sample, fit, [&](const Vec3f& point, const Vec3f& normal) {
           return std::abs(dot(normal, pose * point - before * point)) > voxel_m;
         });
}

/// Whether `best` is told from `rival` by clearly more points than speak for the rival.
inline bool is_clearly_better(const IcpResult& best, const IcpResult& rival) {
  constexpr float kLeastLead = 0.01F;  // Of the sample.
  float for_best = 0, for_rival = 0;
  for (std::size_t i = 0; i < std::min(best.matches.size(), rival.matches.size()); ++i) {
    for_best += static_cast<float>(detail::lies_on_map(best, i) && !detail::lies_on_map(rival, i));
    for_rival += static_cast<float>(detail::lies_on_map(rival, i) && !detail::lies_on_map(best, i));
  }
  return for_best > TUNE(LEAD, 1.5F) * for_rival + kLeastLead * static_cast<float>(best.matches.size());
}

}  // namespace changedet
