// Pairs a scan's points with the planes of a map.
#pragma once

#include <vector>

#include "changedet/align/sample.hpp"
#include "changedet/voxel/surfel_grid.hpp"

namespace changedet {

/// Where a scan was taken, and how the sensor moved meanwhile.
struct Alignment {
  Pose map_from_sensor;
  SweepMotion motion{};

  /// `map_from_sensor` is at the middle of the sweep. This is the pose at another phase of it.
  Pose pose_at(float phase) const { return map_from_sensor * motion.step_to(phase); }
};

/// A point and its plane, which is in the frame of some `Lattice`.
struct PlaneMatch {
  Vec3f on_plane, normal;
  float weight = 0;  ///< 0 if the point has none; less than 1 for a surface that is hardly flat.

  float distance(const Vec3f& point) const { return dot(point - on_plane, normal); }
};

namespace detail {

inline constexpr float kRoughWeight = 0.3F, kAlongSpinAxis = 0.7F;

/// A plane that contains the rays which hit it is a 2D scanner's scan plane, not a surface.
inline bool is_edge_on(const Surfel& surfel) {
  constexpr float kLeastSine = 0.004F;
  const Vec3f to_sensor = surfel.to_sensor.get();
  return std::abs(dot(surfel.axis.get(), to_sensor)) < kLeastSine * squared_norm(to_sensor);
}

/// `sight` runs from the surfel to the sensor, whose own z axis is `spin_axis`.
inline PlaneMatch plane_of(const Surfel& surfel, const Vec3f& position, const Vec3f& sight,
                           const Vec3f& spin_axis) {
  const Vec3f axis = surfel.axis.get();
  if (surfel.form == Form::flat) return {position, axis, is_edge_on(surfel) ? 0.0F : 1.0F};
  if (surfel.form == Form::scattered) return {position, axis, kRoughWeight};
  // A line along the beams' sweep is a ring, which moves with the sensor.
  if (surfel.form == Form::lone || std::abs(dot(axis, spin_axis)) < kAlongSpinAxis)
    return {position, {}, 0};
  const Vec3f facing = sight - axis * dot(sight, axis);
  return {position, facing / (norm(facing) + 1e-9F), kRoughWeight};
}

/// Whether a surfel's plane is parallel to a 2D scanner's: a floor, or a corner in a 2D map.
inline bool is_level(const Surfel& surfel, const Vec3f& spin_axis) {
  return surfel.form == Form::flat && std::abs(dot(surfel.axis.get(), spin_axis)) > kAlongSpinAxis;
}

/// A 2D scanner's match is a line in its own plane, fitted to the surfels around. Where those make
/// no line, as at a post, the distance is to the surfel itself.
inline PlaneMatch line_of(const Surfel& surfel, const SurfelGrid& map, const Lattice& lattice,
                          const Vec3f& point, const Vec3f& spin_axis) {
  constexpr float kLeastLinear = 0.6F;
  const Vec3f position = position_in(lattice, surfel);
  const auto in_plane = [&](const Vec3f& v) { return v - spin_axis * dot(v, spin_axis); };
  const auto match = [&](const Vec3f& normal, float weight) {
    return PlaneMatch{position, normal / (norm(normal) + 1e-9F), weight};
  };
  if (surfel.form == Form::flat && !is_level(surfel, spin_axis))
    return match(in_plane(surfel.axis.get()), 1);
  Scatter scatter;
  map.for_each_in(keys_around(surfel.key, 2), [&](const Surfel& other) {
    const Vec3f offset = position_in(lattice, other) - position;
    if (other.own.solid() && std::abs(dot(offset, spin_axis)) < lattice.voxel_size_m() / 2)
      scatter.add(in_plane(offset));
  });
  const Shape shape = scatter.shape(kLeastSpreadVoxels * lattice.voxel_size_m());
  if (scatter.count() > 2 && shape.linear > kLeastLinear)
    return match(cross(shape.tangent, spin_axis), 1);
  return match(in_plane(point - position), kRoughWeight);
}

inline PlaneMatch match_point(const AlignmentSample& sample, const Vec3f& point, const Posef& pose,
                              const SurfelGrid& map, const Lattice& lattice, int radius) {
  const Vec3f sight = pose.translation - point, spin_axis = pose.rotate({0, 0, 1});
  if (sample.planar) {
    const Surfel* nearest = nearest_surfel(map, lattice, point, radius, [&](const Surfel& surfel) {
      return surfel.own.solid() && (!is_level(surfel, spin_axis) ||
                                    std::abs(dot(position_in(lattice, surfel) - point, spin_axis)) <
                                        lattice.voxel_size_m() / 2);
    });
    return nearest != nullptr ? line_of(*nearest, map, lattice, point, spin_axis) : PlaneMatch{};
  }
  const Surfel* nearest = nearest_surfel(map, lattice, point, radius, [&](const Surfel& surfel) {
    return surfel.own.solid() && (!sample.has_viewpoint || surfel.faces(sight));
  });
  return nearest != nullptr ? plane_of(*nearest, position_in(lattice, *nearest), sight, spin_axis)
                            : PlaneMatch{};
}

struct MatchQuery {
  const AlignmentSample& sample;
  const SweepMotion& motion;
  const Posef& pose;
  const SurfelGrid& map;
  const Lattice& lattice;
  int radius;
};

/// For a batch of the sample's points, from `first` on.
inline void match_points(const MatchQuery& query, std::size_t first, Span<PlaneMatch> matches) {
  const auto& [sample, motion, pose, map, lattice, radius] = query;
  PointBatch points;
  for (std::size_t i = 0; i < matches.size(); ++i) {
    const SamplePoint& one = sample.points[first + i];
    points.set(i, pose * motion.apply(one.point, one.phase));
  }
  // The points lie far apart in memory, so prefetching hides the cache misses.
  for (std::size_t i = 0; i < matches.size(); ++i) map.prefetch(lattice.key_of(points[i]));
  for (std::size_t i = 0; i < matches.size(); ++i)
    matches[i] = match_point(sample, points[i], pose, map, lattice, radius);
}

}  // namespace detail

/// For each of the first `count` points, the nearest solid surfel within `radius` voxels that faces
/// the sensor. So a floor is never taken for the ceiling beneath it.
inline std::vector<PlaneMatch> match_planes(const AlignmentSample& sample, std::size_t count,
                                            const Alignment& at, const SurfelGrid& map,
                                            const Lattice& lattice, int radius,
                                            const Parallel& parallel = {}) {
  const Posef pose = lattice.to_local(at.map_from_sensor);
  std::vector<PlaneMatch> matches(std::min(count, sample.points.size()));
  parallel.for_chunks(matches.size(), PointBatch::kMost, [&](std::size_t begin, std::size_t end) {
    widest<detail::match_points>()({sample, at.motion, pose, map, lattice, radius}, begin,
                                   {&matches[begin], end - begin});
  });
  return matches;
}

}  // namespace changedet
