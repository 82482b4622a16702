// How far a scan and a map contradict each other at a pose. A conflict is a surface that one has
// and the other sees through. Floors fit nearly anywhere, so the commonest plane counts for little.
#pragma once

#include <algorithm>
#include <array>
#include <numeric>
#include <vector>

#include "changedet/align/one_object.hpp"
#include "changedet/evidence/cloud_view.hpp"
#include "changedet/evidence/rays/keyframe_rays.hpp"
#include "changedet/map/local_map.hpp"

namespace changedet {

/// Counts of one visit's sampled surfaces that the other visit hit or saw through, binned by the
/// axis of their normal. The dominant axis is first, and the last bin is for no axis.
struct AxisTally {
  static constexpr int kOther = 3;
  static constexpr float kPriorCount = 20;  ///< A pseudocount that damps small samples.

  std::array<float, kOther + 1> agreeing{}, conflicting{};

  static float structure_of(const std::array<float, kOther + 1>& counts) {
    constexpr float kCommonestWeight = 0.1F;
    return std::accumulate(counts.begin() + 1, counts.end(), kCommonestWeight * counts[0]);
  }

  float conflict() const {
    return structure_of(conflicting) /
           (structure_of(conflicting) + structure_of(agreeing) + kPriorCount);
  }
};

struct Agreement {
  float inliers = 0;  ///< The share of the scan that lies on the map.
  AxisTally scan, map;
  bool is_one_object = false;  ///< All conflicts lie on one object.

  float conflict() const { return (scan.conflict() + map.conflict()) / 2; }

  /// Things that were only added, or only removed, conflict one way. A wrong pose does both ways.
  float mutual_conflict() const { return std::min(scan.conflict(), map.conflict()); }
  float greater_conflict() const { return std::max(scan.conflict(), map.conflict()); }

  float conflict_count() const {
    return AxisTally::structure_of(scan.conflicting) + AxisTally::structure_of(map.conflicting);
  }

  /// The number of agreeing surfaces along the least constrained axis.
  float weakest_support() const {
    return std::min(scan.agreeing[1] + map.agreeing[1], scan.agreeing[2] + map.agreeing[2]);
  }

  /// Conflicts relative to `weakest_support`. It is the first measure to rise when a pose slides
  /// along walls that still fit.
  float slide_odds() const {
    return (conflict_count() + AxisTally::kPriorCount) /
           (weakest_support() + AxisTally::kPriorCount);
  }

  /// The highest share of conflicts among the map's planes, over the axes.
  float worst_conflict() const {
    float worst = 0;
    for (int axis = 0; axis <= AxisTally::kOther; ++axis) {
      worst = std::max(worst, map.conflicting[axis] / (map.conflicting[axis] + map.agreeing[axis] +
                                                       AxisTally::kPriorCount));
    }
    return worst;
  }
};

namespace detail {

inline bool lies_on_map(const IcpResult& fit, std::size_t i) {
  return fit.distances[i] < fit.lattice.voxel_size_m();
}

/// The normals of the matched planes, commonest first. A 2D scanner sees no floor, so its own plane
/// takes the first place.
inline std::array<Vec3f, 3> normal_axes(const AlignmentSample& sample, const IcpResult& fit) {
  Moments moments;
  for (std::size_t i = 0; i < fit.matches.size(); ++i) {
    if (lies_on_map(fit, i)) moments.add(fit.matches[i].normal, fit.matches[i].weight);
  }
  if (sample.planar) moments.add(fit.local_pose().rotate({0, 0, 1}), 2.0F * sample.points.size());
  return moments.principal_axes();
}

inline bool is_along(const Vec3f& normal, const Vec3f& axis) {
  constexpr float kAlong = 0.7F;  // Within 45 degrees.
  return std::abs(dot(normal, axis)) > kAlong;
}

inline int axis_of(const Vec3f& normal, const std::array<Vec3f, 3>& axes) {
  int axis = 0;
  while (axis < AxisTally::kOther && !is_along(normal, axes[axis])) ++axis;
  return axis;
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

/// The widest tolerance, since the sweep may be skewed.
inline Tolerance tolerance_of(const IcpResult& fit) {
  return {fit.lattice.voxel_size_m(), fit.lattice.voxel_size_m()};
}

struct Comparison {
  AxisTally tally;
  std::vector<Vec3f> conflicts;
  float beyond = 0;  ///< Of a merged cloud: the points with nothing of the map above or below.

  void add_conflict(int axis, const Vec3f& position) {
    tally.conflicting[axis] += 1;
    conflicts.push_back(position);
  }
};

/// A match without a plane is most often a ring on the floor, and a rough one constrains little.
inline int axis_of(const PlaneMatch& match, const std::array<Vec3f, 3>& axes) {
  const int axis = match.weight == 0 ? 0 : axis_of(match.normal, axes);
  return match.weight == 1 || axis == 0 ? axis : AxisTally::kOther;
}

inline Surfel spot_at(const Lattice& lattice, const Vec3f& position) {
  const Lattice::Place place = lattice.place_of(position);
  Surfel spot;
  spot.key = place.key;
  spot.voxel.offset = place.offset;
  return spot;
}

/// Whether a merged cloud is empty around a spot that it should have sampled. High spots are
/// excluded, since they may be outside its sensor's field of view.
inline bool lacks(const SurfelGrid& cloud, const Surfel& spot) {
  constexpr int kClearVoxels = 2, kHighestVoxels = 12;
  return !cloud.any_in(keys_around(spot.key, kClearVoxels)) &&
         floor_below(cloud, spot, {0, 0, 1}, kHighestVoxels) > 0;
}

/// The axis that a cloud's own surface faces at a point, so that a new roof counts as little as the
/// ground that agrees.
inline int axis_in_cloud(const Vec3f& point, const AlignmentSample& sample, const IcpResult& fit,
                         const std::array<Vec3f, 3>& axes) {
  const Posef pose = fit.local_pose();
  Surfel own = spot_at(fit.lattice.anchored_at({}), pose.inverse() * point);
  fit_shape(own, *sample.cloud);
  return own.form == Form::flat ? axis_of(pose.rotate(own.axis.get()), axes) : AxisTally::kOther;
}

/// A piece of a cloud may reach past the map's edge. Points there are not conflicts.
inline void judge_by_cloud(const std::vector<Vec3f>& off_map, const AlignmentSample& sample,
                           const IcpResult& fit, const LocalMap& map,
                           const std::array<Vec3f, 3>& axes, Comparison& found) {
  const CloudView view(map.surfels(), {});
  for (const Vec3f& point : off_map) {
    const Surfel spot = spot_at(fit.lattice, point);
    const LocalMap::LoadedTile* tile = map.tile(tile_of(spot.key));
    if (!view.spans(spot.key)) {
      ++found.beyond;
    } else if (tile != nullptr && tile->from_cloud && lacks(map.surfels(), spot)) {
      found.add_conflict(axis_in_cloud(point, sample, fit, axes), point);
    }
  }
}

inline Comparison scan_against_map(const AlignmentSample& sample, const IcpResult& fit,
                                   const LocalMap& map, const std::array<Vec3f, 3>& axes) {
  const Posef pose = fit.local_pose();
  const std::vector<Keyframe> keyframes = map.keyframes_near(fit.pose().translation);
  const KeyframeRays rays(keyframes, fit.lattice);
  Comparison found;
  std::vector<Vec3f> off_map;
  for (std::size_t i = 0; i < fit.matches.size(); ++i) {
    const PlaneMatch& match = fit.matches[i];
    const Vec3f point =
        pose * fit.alignment.motion.apply(sample.points[i].point, sample.points[i].phase);
    // A surfel with no plane still shows that the map has something there.
    if (lies_on_map(fit, i) || norm(match.on_plane - point) < fit.lattice.voxel_size_m()) {
      found.tally.agreeing[axis_of(match, axes)] += 1;
    } else {
      off_map.push_back(point);
    }
  }
  rays.for_each_empty(off_map, tolerance_of(fit),
                      [&](std::size_t i) { found.add_conflict(AxisTally::kOther, off_map[i]); });
  if (sample.cloud) judge_by_cloud(off_map, sample, fit, map, axes, found);
  return found;
}

inline Comparison map_against_scan(const RangeView& view, const IcpResult& fit, const LocalMap& map,
                                   const std::array<Vec3f, 3>& axes) {
  const PlacedView rays(view, fit.local_pose());
  std::vector<PlacedSurfel> planes;
  for (const Surfel* surfel : sample_map(map.surfels(), fit.lattice, view.reach_m())) {
    if (surfel->form == Form::flat || view.planar())
      planes.push_back({surfel, position_in(fit.lattice, *surfel)});
  }
  Comparison found;
  rays.probe(planes, tolerance_of(fit), [&](std::size_t i, RayOutcome outcome) {
    const int axis =
        view.planar() ? AxisTally::kOther : axis_of(planes[i].surfel->axis.get(), axes);
    if (outcome != RayOutcome::hit) return found.add_conflict(axis, planes[i].position);
    found.tally.agreeing[axis] += 1;
  });
  return found;
}

inline Comparison map_against_cloud(const AlignmentSample& sample, const IcpResult& fit,
                                    const LocalMap& map, const std::array<Vec3f, 3>& axes) {
  const Posef piece_from_local = fit.local_pose().inverse();
  Comparison found;
  for (const Surfel* surfel : sample_map(map.surfels(), fit.lattice, sample.reach_m)) {
    if (surfel->form != Form::flat) continue;
    const Vec3f position = position_in(fit.lattice, *surfel);
    const Surfel spot = spot_at(fit.lattice.anchored_at({}), piece_from_local * position);
    const int axis = axis_of(surfel->axis.get(), axes);
    if (sample.cloud->any_in(keys_around(spot.key, 1))) {
      found.tally.agreeing[axis] += 1;
    } else if (lacks(*sample.cloud, spot)) {
      found.add_conflict(axis, position);
    }
  }
  return found;
}

}  // namespace detail

/// `view` holds the scan's rays.
inline Agreement measure_agreement(const AlignmentSample& sample, const RangeView& view,
                                   const IcpResult& fit, const LocalMap& map,
                                   const Parallel& parallel = {}) {
  const std::array<Vec3f, 3> axes = detail::normal_axes(sample, fit);
  detail::Comparison of_scan, of_map;
  parallel.all([&] { of_scan = detail::scan_against_map(sample, fit, map, axes); },
               [&] {
                 of_map = sample.cloud ? detail::map_against_cloud(sample, fit, map, axes)
                                       : detail::map_against_scan(view, fit, map, axes);
               });
  Agreement agreement{0, of_scan.tally, of_map.tally};
  std::vector<Vec3f>& conflicts = of_scan.conflicts;
  conflicts.insert(conflicts.end(), of_map.conflicts.begin(), of_map.conflicts.end());
  agreement.is_one_object = detail::is_one_object(conflicts, sample, fit);
  const auto& agreeing = agreement.scan.agreeing;
  const auto points = static_cast<float>(std::max<std::size_t>(fit.matches.size(), 1));
  agreement.inliers = std::accumulate(agreeing.begin(), agreeing.end(), 0.0F) /
                      std::max(points - of_scan.beyond, points / 2);
  return agreement;
}

}  // namespace changedet
