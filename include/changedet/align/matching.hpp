// Pairs a scan's points with the planes of a map.
#pragma once

#include <array>
#include <vector>

#include "changedet/align/sample.hpp"
#include "changedet/voxel/surfel_grid.hpp"

namespace changedet {

/// Where a scan was taken, and how the sensor moved meanwhile.
struct Alignment {
  Pose map_from_sensor;
  SweepMotion motion{};
};

/// A point and its plane, which is in the frame of some `Lattice`.
struct PlaneMatch {
  Vec3f on_plane, normal;
  float weight = 0;  ///< 0 if the point has none; less than 1 for a surface that is hardly flat.

  float distance(const Vec3f& point) const { return dot(point - on_plane, normal); }
};

namespace detail {

/// `sight` runs from the surfel to the sensor, whose own z axis is `spin_axis`.
inline PlaneMatch plane_of(const Surfel& surfel, const Vec3f& position, const Vec3f& sight,
                           const Vec3f& spin_axis, bool planar) {
  constexpr float kRoughWeight = 0.3F, kCrossesBeams = 0.7F;
  const Vec3f axis = surfel.axis.get();
  if (surfel.form == Form::flat) return {position, axis, 1};
  if (surfel.form == Form::scattered) return {position, axis, kRoughWeight};
  // A line along the beams' sweep is a ring, which moves with the sensor. A 2D scanner has no
  // other.
  if (surfel.form == Form::lone || (!planar && std::abs(dot(axis, spin_axis)) < kCrossesBeams))
    return {position, {}, 0};
  const Vec3f facing = sight - axis * dot(sight, axis);
  return {position, facing / (norm(facing) + 1e-9F), planar ? 1 : kRoughWeight};
}

}  // namespace detail

/// For each of the first `count` points, the nearest solid surfel within `radius` voxels that faces
/// the sensor. So a floor is never taken for the ceiling beneath it.
inline std::vector<PlaneMatch> match_planes(const AlignmentSample& sample, std::size_t count,
                                            const Alignment& at, const SurfelGrid& map,
                                            const Lattice& lattice, int radius,
                                            const Parallel& parallel = {}) {
  const Posef pose = lattice.to_local(at.map_from_sensor);
  const Vec3f spin_axis = pose.rotate({0, 0, 1});
  std::vector<PlaneMatch> matches(std::min(count, sample.points.size()));
  constexpr std::size_t kChunk = 64;
  parallel.for_chunks(matches.size(), kChunk, [&](std::size_t begin, std::size_t end) {
    std::array<Vec3f, kChunk> points;
    for (std::size_t i = begin; i < end; ++i)
      points[i - begin] = pose * at.motion.apply(sample.points[i].point, sample.points[i].phase);
    // The points lie far apart, so each would otherwise wait for memory in turn.
    for (std::size_t i = begin; i < end; ++i) map.prefetch(lattice.key_of(points[i - begin]));
    for (std::size_t i = begin; i < end; ++i) {
      const Vec3f sight = pose.translation - points[i - begin];
      const Surfel* nearest =
          nearest_surfel(map, lattice, points[i - begin], radius, [&](const Surfel& surfel) {
            return surfel.own.solid() &&
                   (sample.planar || !sample.has_viewpoint || surfel.faces(sight));
          });
      if (nearest != nullptr)
        matches[i] = detail::plane_of(*nearest, position_in(lattice, *nearest), sight, spin_axis,
                                      sample.planar);
    }
  });
  return matches;
}

}  // namespace changedet
