// Whether a fit can be believed. Floors fit nearly anywhere, so what counts is how much of the scan
// and the map contradict each other, and whether one object could account for it.
#pragma once

#include <algorithm>
#include <array>
#include <numeric>
#include <vector>

#include "changedet/align/icp.hpp"
#include "changedet/evidence/rays/keyframe_rays.hpp"
#include "changedet/map/local_map.hpp"

namespace changedet {

/// Of an object's points, the share that are not strays.
inline constexpr double kBodyShare = 0.9;

/// Whether the points lie within something that could be moved, such as a lorry.
inline bool is_one_object(const std::vector<Vec3f>& points, float voxel_m) {
  constexpr float kRadiusVoxels = 45;
  Vec3f centre;
  for (const Vec3f& point : points) centre += point / static_cast<float>(points.size());
  const auto inside = std::count_if(points.begin(), points.end(), [&](const Vec3f& point) {
    return norm(point - centre) < kRadiusVoxels * voxel_m;
  });
  return static_cast<double>(inside) >= kBodyShare * static_cast<double>(points.size());
}

/// Shares from 0 to 1. A conflict is something that one of scan and map has and the other sees
/// through.
struct Agreement {
  float matched = 0;           ///< Of the scan, that lies on the map.
  float conflict = 0;          ///< Of what both see.
  float structure = 0;         ///< The same, leaving out the commonest plane.
  float worst = 0;             ///< The same, of the map's planes that face the worst way.
  bool is_one_object = false;  ///< The conflict is all one object, in a scene that is much larger.
};

namespace detail {

inline bool lies_on_map(const IcpResult& fit, std::size_t i) {
  return fit.distances[i] < fit.lattice.voxel_size_m();
}

/// The normals of the matched planes, commonest first.
inline std::array<Vec3f, 3> normal_axes(const IcpResult& fit) {
  Moments moments;
  for (std::size_t i = 0; i < fit.matches.size(); ++i) {
    if (lies_on_map(fit, i)) moments.add(fit.matches[i].normal, fit.matches[i].weight);
  }
  return moments.principal_axes();
}

inline bool is_along(const Vec3f& normal, const Vec3f& axis) {
  constexpr float kAlong = 0.7F;  // Within 45 degrees.
  return std::abs(dot(normal, axis)) > kAlong;
}

/// Whether `object` is compact and the scan reaches well behind it, as it does not behind a room's
/// wall.
inline bool stands_in_the_open(const std::vector<Vec3f>& object, const AlignmentSample& sample,
                               const Posef& pose, float voxel_m) {
  constexpr float kWellBehindVoxels = 10, kOneSided = 0.5F, kLeastBehind = 0.025F;
  Vec3f bearing;
  for (const Vec3f& point : object)
    bearing += (point - pose.translation) /
               (static_cast<float>(object.size()) * norm(point - pose.translation));
  std::vector<float> depths;
  depths.reserve(object.size());
  for (const Vec3f& point : object) depths.push_back(dot(point, bearing));
  const auto back =
      depths.begin() + static_cast<std::ptrdiff_t>(kBodyShare * static_cast<double>(depths.size()));
  std::nth_element(depths.begin(), back, depths.end());
  const auto behind =
      std::count_if(sample.points.begin(), sample.points.end(), [&](const SamplePoint& one) {
        return dot(pose * one.point, bearing) > *back + kWellBehindVoxels * voxel_m * norm(bearing);
      });
  return is_one_object(object, voxel_m) && norm(bearing) > kOneSided &&
         static_cast<float>(behind) > kLeastBehind * static_cast<float>(sample.points.size());
}

/// Some of the map's solid surfels within `range_m`, the same whatever else is loaded.
inline std::vector<const Surfel*> sample_map(const SurfelGrid& map, const Lattice& lattice,
                                             float range_m) {
  constexpr std::size_t kSurfels = 1500;
  std::vector<const SurfelBlock*> near(map.blocks().size());
  std::size_t blocks = 0, surfels = 0;
  for (const SurfelBlock& block : map.blocks()) {
    const auto is_near =
        static_cast<std::size_t>(squared_norm(block.centre(lattice)) <= square(range_m));
    near[blocks] = &block;
    blocks += is_near;
    surfels += is_near * block.surfels.size();
  }
  const auto stride = static_cast<std::uint32_t>(surfels / kSurfels + 1);
  std::vector<const Surfel*> sample;
  for (std::size_t b = 0; b < blocks; ++b) {
    const std::vector<Surfel>& held = near[b]->surfels;
    for (std::size_t i = static_cast<std::uint32_t>(KeyHash{}(near[b]->key)) % stride;
         i < held.size(); i += stride) {
      __builtin_prefetch(&held[i].own);
      sample.push_back(&held[i]);
    }
  }
  sample.erase(std::remove_if(sample.begin(), sample.end(),
                              [](const Surfel* surfel) { return !surfel->own.solid(); }),
               sample.end());
  return sample;
}

/// What agrees and what conflicts, by the axis that it faces; the last is for all others.
struct AxisTally {
  static constexpr int kOther = 3, kAxes = 4;

  std::array<float, kAxes> agreeing{}, conflicting{};
  std::vector<Vec3f> conflicts;

  static int axis_of(const Vec3f& normal, const std::array<Vec3f, 3>& axes, bool planar) {
    int axis = planar ? kOther : 0;
    while (axis < kOther && !is_along(normal, axes[axis])) ++axis;
    return axis;
  }

  void add(int axis, const Vec3f& position, bool agrees) {
    (agrees ? agreeing : conflicting)[axis] += 1;
    if (!agrees) conflicts.push_back(position);
  }

  float conflict(int first, int end) const {
    constexpr float kDoubt = 20;  // A handful of points proves nothing.
    const auto sum = [&](const std::array<float, kAxes>& of) {
      return std::accumulate(of.begin() + first, of.begin() + end, 0.0F);
    };
    return sum(conflicting) / (sum(conflicting) + sum(agreeing) + kDoubt);
  }
};

/// The widest, since the sweep may be skewed.
inline Tolerance tolerance_of(const IcpResult& fit) {
  return {fit.lattice.voxel_size_m(), fit.lattice.voxel_size_m()};
}

inline AxisTally scan_against_map(const AlignmentSample& sample, const IcpResult& fit,
                                  const LocalMap& map, const std::array<Vec3f, 3>& axes) {
  const Posef pose = fit.lattice.to_local(fit.alignment.map_from_sensor);
  const std::vector<Keyframe> keyframes =
      map.keyframes_near(fit.alignment.map_from_sensor.translation);
  const KeyframeRays rays(keyframes, fit.lattice);
  AxisTally tally;
  std::vector<Vec3f> off_map;
  for (std::size_t i = 0; i < fit.matches.size(); ++i) {
    const PlaneMatch& match = fit.matches[i];
    const Vec3f point =
        pose * fit.alignment.motion.apply(sample.points[i].point, sample.points[i].phase);
    // A surfel with no plane still shows that the map has something there.
    if (lies_on_map(fit, i) || norm(match.on_plane - point) < fit.lattice.voxel_size_m()) {
      tally.add(AxisTally::axis_of(match.normal, axes, sample.planar), point, true);
    } else {
      off_map.push_back(point);
    }
  }
  rays.for_each_empty(off_map, tolerance_of(fit),
                      [&](std::size_t i) { tally.add(AxisTally::kOther, off_map[i], false); });
  return tally;
}

inline AxisTally map_against_scan(const RangeView& view, const IcpResult& fit, const LocalMap& map,
                                  const std::array<Vec3f, 3>& axes) {
  const PlacedView rays(view, fit.lattice.to_local(fit.alignment.map_from_sensor));
  std::vector<PlacedSurfel> planes;
  for (const Surfel* surfel : sample_map(map.surfels(), fit.lattice, view.reach_m())) {
    if (surfel->form == Form::flat || view.planar())
      planes.push_back({surfel, position_in(fit.lattice, *surfel)});
  }
  AxisTally tally;
  rays.probe(planes, tolerance_of(fit), [&](std::size_t i, RayOutcome outcome) {
    tally.add(AxisTally::axis_of(planes[i].surfel->axis.get(), axes, view.planar()),
              planes[i].position, outcome == RayOutcome::hit);
  });
  return tally;
}

}  // namespace detail

/// `view` holds the scan's rays.
inline Agreement measure_agreement(const AlignmentSample& sample, const RangeView& view,
                                   const IcpResult& fit, const LocalMap& map,
                                   const Parallel& parallel = {}) {
  const std::array<Vec3f, 3> axes = detail::normal_axes(fit);
  detail::AxisTally of_scan, of_map;
  parallel.all([&] { of_scan = detail::scan_against_map(sample, fit, map, axes); },
               [&] { of_map = detail::map_against_scan(view, fit, map, axes); });

  constexpr int kAxes = detail::AxisTally::kAxes;
  Agreement agreement;
  agreement.matched = std::accumulate(of_scan.agreeing.begin(), of_scan.agreeing.end(), 0.0F) /
                      static_cast<float>(std::max<std::size_t>(fit.matches.size(), 1));
  agreement.conflict = (of_scan.conflict(0, kAxes) + of_map.conflict(0, kAxes)) / 2;
  agreement.structure = (of_scan.conflict(1, kAxes) + of_map.conflict(1, kAxes)) / 2;
  for (int axis = 0; axis < kAxes; ++axis)
    agreement.worst = std::max(agreement.worst, of_map.conflict(axis, axis + 1));
  std::vector<Vec3f>& conflicts = of_scan.conflicts;
  conflicts.insert(conflicts.end(), of_map.conflicts.begin(), of_map.conflicts.end());
  agreement.is_one_object =
      !conflicts.empty() &&
      detail::stands_in_the_open(conflicts, sample,
                                 fit.lattice.to_local(fit.alignment.map_from_sensor),
                                 fit.lattice.voxel_size_m());
  return agreement;
}

namespace detail {

/// Whether the surfaces face each other, as a room's walls do and the sides of an object do not.
/// `normals` point to the sensor's side. The order is random, so neighbours in it are fair pairs.
inline bool face_each_other(const std::vector<Vec3f>& points, const std::vector<Vec3f>& normals,
                            float voxel_m) {
  constexpr float kNookVoxels = 5;
  const auto is_in_front = [&](std::size_t i, std::size_t of) {
    return dot(points[i] - points[of], normals[of]) > kNookVoxels * voxel_m;
  };
  double facing = 0;
  for (std::size_t i = 1; i < points.size(); ++i)
    facing += static_cast<double>(is_in_front(i, i - 1) && is_in_front(i - 1, i));
  const double pairs_with_a_stray = 1 - square(kBodyShare);
  return facing > pairs_with_a_stray * static_cast<double>(points.size());
}

/// Whether the points that `matters`, of those that lie on the map but not on its commonest plane,
/// are all of one object.
template <class Matters>
bool is_held_by_one_object(const AlignmentSample& sample, const IcpResult& fit,
                           const Matters& matters) {
  const Posef pose = fit.lattice.to_local(fit.alignment.map_from_sensor);
  const Vec3f commonest = normal_axes(fit)[0];
  std::vector<Vec3f> holders, normals;
  for (std::size_t i = 0; i < fit.matches.size(); ++i) {
    const Vec3f &point = sample.points[i].point, &normal = fit.matches[i].normal;
    if (!lies_on_map(fit, i) || is_along(normal, commonest) || !matters(point, normal)) continue;
    holders.push_back(pose * point);
    normals.push_back(dot(normal, pose.rotate(point)) < 0 ? normal : -normal);
  }
  const float voxel_m = fit.lattice.voxel_size_m();
  return !holders.empty() && stands_in_the_open(holders, sample, pose, voxel_m) &&
         !face_each_other(holders, normals, voxel_m);
}

}  // namespace detail

inline bool fits_by_one_object(const AlignmentSample& sample, const IcpResult& fit) {
  return detail::is_held_by_one_object(sample, fit,
                                       [](const Vec3f&, const Vec3f&) { return true; });
}

/// Whether all that calls for the correction from `prior` is one object, which may itself have
/// moved.
inline bool rests_on_one_object(const AlignmentSample& sample, const IcpResult& fit,
                                const Pose& prior) {
  const float voxel_m = fit.lattice.voxel_size_m();
  const Posef pose = fit.lattice.to_local(fit.alignment.map_from_sensor),
              before = fit.lattice.to_local(prior);
  constexpr float kLeastMoveVoxels =
      2.5F;  // Poses are off by less far more often than things move.
  return norm(pose.translation - before.translation) > kLeastMoveVoxels * voxel_m &&
         detail::is_held_by_one_object(sample, fit, [&](const Vec3f& point, const Vec3f& normal) {
           return std::abs(dot(normal, pose * point - before * point)) > voxel_m;
         });
}

/// Whether `best` is told from `rival` by clearly more points than speak for the rival.
inline bool is_clearly_better(const IcpResult& best, const IcpResult& rival) {
  constexpr float kLeastRatio = 1.5F, kLeastLead = 0.01F;  // The lead is a share of the sample.
  float for_best = 0, for_rival = 0;
  for (std::size_t i = 0; i < std::min(best.matches.size(), rival.matches.size()); ++i) {
    for_best += static_cast<float>(detail::lies_on_map(best, i) && !detail::lies_on_map(rival, i));
    for_rival += static_cast<float>(detail::lies_on_map(rival, i) && !detail::lies_on_map(best, i));
  }
  return for_best > kLeastRatio * for_rival + kLeastLead * static_cast<float>(best.matches.size());
}

}  // namespace changedet
