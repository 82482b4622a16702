// Which way is up, and how high a thing is above the surface below it. Either the world's z or
// the lidar's must be within 30 degrees of vertical, one way or the other, or no height is given.
#pragma once

#include <optional>
#include <vector>

#include "changedet/core/span.hpp"
#include "changedet/evidence/cloud_view.hpp"
#include "changedet/evidence/visits.hpp"
#include "changedet/segment/segment.hpp"

namespace changedet {

/// Out of doors most planes are ground, and walls face opposite ways. Nothing where no direction
/// stands out, as under a ceiling.
inline std::optional<Vec3f> find_up(const Visits& visits) {
  if (!visits.sensor) return visits.cloud_up.cast<float>();
  const SurfelGrid& map = visits.map;
  constexpr float kAlong = 0.9F, kLeastLead = 0.2F, kUpright = 0.87F;
  constexpr std::size_t kMostBlocks = 2000, kMostTried = 32;
  std::vector<Vec3f> normals;
  for (std::size_t i = 0; i < map.blocks().size(); i += map.blocks().size() / kMostBlocks + 1) {
    const std::vector<Surfel>& surfels = map.blocks()[i].surfels;
    if (surfels.empty()) continue;
    const Surfel& surfel = surfels[surfels.size() / 2];
    if (surfel.form == Form::flat && !surfel.two_sided && surfel.own.solid())
      normals.push_back(surfel.axis.get());
  }
  const auto sum_along = [&](const Vec3f& axis) {
    Vec3f sum;
    for (const Vec3f& normal : normals) {
      if (std::abs(dot(normal, axis)) > kAlong) sum += normal;
    }
    return sum;
  };
  Vec3f best;
  const Vec3f sensor_z = visits.sensor->rotate({0, 0, 1}).cast<float>();
  for (const Vec3f& axis : subsample(normals, kMostTried)) {
    if (std::max(std::abs(axis.z), std::abs(dot(axis, sensor_z))) < kUpright) continue;
    if (const Vec3f sum = sum_along(axis); squared_norm(sum) > squared_norm(best)) best = sum;
  }
  if (norm(best) <= kLeastLead * static_cast<float>(normals.size())) return std::nullopt;
  best = sum_along(best / norm(best));
  return best / norm(best);
}

/// In metres, over the first level surface of the map below it. It is never more than its height
/// over the lidar, so nothing within the robot's reach counts as high, even if `up` is a ceiling's.
inline float height_of(const Segment& segment, const Vec3f& up, const Visits& visits) {
  const SurfelGroup& thing = segment.surfels;
  const auto voxel_m = static_cast<float>(visits.voxel_size_m);
  if (!visits.sensor)
    return voxel_m * static_cast<float>(height_in_cloud(thing, visits.own(segment.kind), visits.map,
                                                        visits.cloud_up));
  constexpr float kAroundM = 1, kLevel = 0.8F;
  constexpr int kLeastSurfels = 4;
  const Lattice lattice(voxel_m, thing[0]->key);
  Vec3f foot = position_in(lattice, *thing[0]);
  for (const Surfel* surfel : thing) {
    if (dot(position_in(lattice, *surfel) - foot, up) < 0) foot = position_in(lattice, *surfel);
  }
  const float over_lidar_m =
      std::max(dot(foot - lattice.to_local(visits.sensor->translation), up), 0.0F);
  const float around_m = std::min(kAroundM, 2 * kBlockSide * voxel_m);
  for (int step = 0; static_cast<float>(step) * 2 * around_m < over_lidar_m; ++step) {
    const Vec3f below = foot - up * (static_cast<float>(2 * step) * around_m + around_m / 2);
    int level = 0;
    float depth_m = 0;
    visits.map.for_each_in(keys_around(lattice.key_of(below), lattice.voxels_in(around_m)),
                           [&](const Surfel& surfel) {
                             if (surfel.form != Form::flat || dot(surfel.axis.get(), up) < kLevel ||
                                 surfel.own.hit_rate() < 0.5F)
                               return;
                             ++level;
                             depth_m += dot(foot - position_in(lattice, surfel), up);
                           });
    if (level >= kLeastSurfels)
      return std::clamp(depth_m / static_cast<float>(level), 0.0F, over_lidar_m);
  }
  return over_lidar_m;
}

}  // namespace changedet
