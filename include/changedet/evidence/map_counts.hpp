// The map's counts at a spot where a later drive has a surfel.
#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "changedet/evidence/rays/keyframe_rays.hpp"
#include "changedet/map/local_map.hpp"

namespace changedet {

/// Of the surfels at and beside `key` for which `holds`, a solid one, or else the most nearly so.
/// `block` is the visit's block at `key`, or null if it has none.
template <class Holds>
const Surfel* most_solid_around(const SurfelGrid& visit, const SurfelBlock* block,
                                const VoxelKey& key, const Holds& holds) {
  const Surfel* best = nullptr;
  const auto offer = [&](const Surfel& surfel) {
    if (!holds(surfel)) return false;
    if (best == nullptr || surfel.own.hit_rate() > best->own.hit_rate()) best = &surfel;
    return best->own.solid();
  };
  const bool has_same = block != nullptr && block->has(slot_of(key));
  if (!has_same || !offer(block->at(slot_of(key)))) visit.any_of_in(keys_around(key, 1), offer);
  return best;
}

template <class Holds>
const Surfel* most_solid_around(const SurfelGrid& visit, const VoxelKey& key, const Holds& holds) {
  return most_solid_around(visit, visit.find_block(block_of(key)), key, holds);
}

/// Whether the cloud's surfels near a spot all lie to one side of it.
inline bool lies_past_rim(const SurfelGrid& cloud, const Lattice& lattice, const Vec3f& spot) {
  constexpr int kRadius = 3;
  const KeyBox near = keys_around(lattice.key_of(spot), kRadius);
  Vec3f towards;
  cloud.for_each_in(near, [&](const Surfel& one) { towards += position_in(lattice, one) - spot; });
  const float slack = norm(towards) * lattice.voxel_size_m() / 2;
  return !cloud.any_of_in(near, [&](const Surfel& one) {
    return dot(position_in(lattice, one) - spot, towards) <= -slack;
  });
}

/// A merged cloud has no rays. But if it has a surface behind a spot, and nothing at the spot, its
/// sensor would have seen an object there. `sight` is a unit vector.
inline bool has_surface_behind(const SurfelGrid& cloud, const Lattice& lattice,
                               const Vec3f& position, const Vec3f& sight, float depth_m) {
  constexpr int kStepVoxels = 2;
  constexpr int kFarthestVoxels = 100;
  for (int step = kStepVoxels; step < kFarthestVoxels; step += kStepVoxels) {
    const Vec3f probe = position + sight * (static_cast<float>(step) * lattice.voxel_size_m());
    const Surfel* met = nearest_surfel(
        cloud, lattice, probe, 1, [](const Surfel& surfel) { return surfel.form == Form::flat; });
    if (met == nullptr) continue;
    const Vec3f normal = met->axis.get();
    const float height_m = dot(normal, position - position_in(lattice, *met));
    if (std::abs(height_m) <= depth_m) return false;
    // A line that only passes the foot of a wall may have met a floor that the cloud lacks.
    constexpr float kHeadOn = 0.7F;
    const float along = -dot(normal, sight);
    return std::abs(along) < kHeadOn ||
           !lies_past_rim(cloud, lattice, position + sight * (height_m / along));
  }
  return false;
}

/// Whether a spot lies in the plane of a surface near it, as in a gap between a floor's samples.
inline bool continues_a_plane(const SurfelGrid& cloud, const Lattice& lattice,
                              const Vec3f& position, float depth_m) {
  constexpr int kReachVoxels = 8;
  int near = 0, coplanar = 0;
  cloud.for_each_in(keys_around(lattice.key_of(position), kReachVoxels), [&](const Surfel& surfel) {
    if (surfel.form != Form::flat) return;
    ++near;
    coplanar += static_cast<int>(
        std::abs(dot(surfel.axis.get(), position - position_in(lattice, surfel))) < depth_m);
  });
  constexpr double kLeastShare = 0.1;  // Walls and things stand near a floor, too.
  return coplanar > kLeastShare * near;
}

/// The counts that such an inference is equivalent to.
inline constexpr int kInferredPasses = 4;

/// The range from which a merged cloud is taken to have been seen.
inline constexpr float kTypicalRangeVoxels = 50;

/// The least range from which a surfel was seen.
inline float nearest_range_m(const Surfel& surfel, float voxel_m) {
  return voxel_m * (surfel.nearest == Surfel::kAnyRange
                        ? kTypicalRangeVoxels
                        : (static_cast<float>(surfel.nearest) - 0.5F) * Surfel::kRangeStep);
}

inline std::vector<PlacedSurfel> placed_in(const Lattice& lattice, Span<Surfel* const> surfels) {
  std::vector<PlacedSurfel> placed;
  placed.reserve(surfels.size());
  for (const Surfel* surfel : surfels) placed.push_back({surfel, position_in(lattice, *surfel)});
  return placed;
}

/// Asks the map about another visit's surfels near the anchor of a lattice.
class MapCounts {
 public:
  /// It borrows the map.
  MapCounts(const LocalMap& map, const Lattice& lattice, const Tolerance& tolerance)
      : map_(map),
        lattice_(lattice),
        tolerance_(tolerance),
        keyframes_(map.keyframes_near(lattice.to_world(Vec3f{}))),
        rays_(keyframes_, lattice) {}

  const std::vector<Keyframe>& keyframes() const { return keyframes_; }

  /// The map's surfel that one of another visit touches, or null. `block` is the map's there.
  const Surfel* touched_by(const Surfel& surfel, const SurfelBlock* block) const {
    const Float4 position = lanes_in(lattice_, surfel);
    const float range_m = nearest_range_m(surfel, tolerance_.voxel_m);
    return most_solid_around(map_.surfels(), block, surfel.key, [&](const Surfel& mapped) {
      return tolerance_.touches(mapped, vec_of(position - lanes_in(lattice_, mapped)), range_m);
    });
  }

  /// Sets `other` on surfels that touch none of the map's. Most lie where no keyframe saw, so a
  /// shape is asked for only when a ray gets that far: by `fit(surfel)`, once.
  template <class Fit = DoNothing>
  void count_by_rays(Span<Surfel* const> surfels, const Fit& fit = {}) const {
    constexpr int kEnough = 10;
    constexpr std::size_t kMostKeyframes = 128;  // About twice what one drive leaves in range.
    std::vector<std::uint8_t> is_fitted(surfels.size());
    const std::vector<RayCounts> counts = rays_.count(placed_in(lattice_, surfels), tolerance_,
                                                      kEnough, kMostKeyframes, [&](std::size_t i) {
                                                        if (std::exchange(is_fitted[i], 1) == 0)
                                                          fit(*surfels[i]);
                                                      });
    for (std::size_t i = 0; i < surfels.size(); ++i) {
      if (is_in_cloud(*surfels[i]) && std::exchange(is_fitted[i], 1) == 0) fit(*surfels[i]);
      surfels[i]->other = completed(*surfels[i], counts[i]);
      if (is_fitted[i] == 0 && surfels[i]->other.any()) fit(*surfels[i]);
    }
  }

  /// Sets `other` on any surfels, which must have their shapes.
  void count(Span<Surfel* const> surfels) const {
    std::vector<Surfel*> untouched;
    for (Surfel* surfel : surfels) {
      const Surfel* touched = touched_by(*surfel, map_.surfels().find_block(block_of(surfel->key)));
      if (touched != nullptr) {
        surfel->other = touched->own;
      } else {
        untouched.push_back(surfel);
      }
    }
    count_by_rays(untouched);
  }

 private:
  bool is_in_cloud(const Surfel& surfel) const {
    const LocalMap::LoadedTile* tile = map_.tile(tile_of(surfel.key));
    return tile != nullptr && tile->from_cloud;
  }

  /// Adds what returns cannot show: what was accepted as gone, the open sky, and what a merged
  /// cloud implies.
  RayCounts completed(const Surfel& surfel, const RayCounts& by_rays) const {
    const LocalMap::LoadedTile* tile = map_.tile(tile_of(surfel.key));
    if (tile == nullptr) return {};
    const Vec3f position = position_in(lattice_, surfel);
    if (tile->vacated.contains(surfel.key)) return RayCounts::of(0, kInferredPasses);
    if (by_rays.any()) return by_rays;
    // A ray that returned nothing is weak evidence, like one that only bracketed the spot.
    if (!tile->from_cloud)
      return {0, 0, static_cast<std::uint8_t>(rays_.count_open_sky(position, kInferredPasses)), 0};
    if (surfel.nearest == Surfel::kAnyRange) return {};  // It has no line of sight.
    const SurfelGrid& cloud = map_.surfels();
    const float depth_m = tolerance_.depth_m(nearest_range_m(surfel, tolerance_.voxel_m));
    // A lidar's ring, or a surface that it grazes, may lie between the rings that made the cloud.
    constexpr float kGrazing = 0.1F;
    const bool may_be_ring =
        surfel.form == Form::thin
            ? surfel.samples < 3
            : surfel.form == Form::flat &&
                  std::abs(dot(surfel.axis.get(), surfel.to_sensor.get())) < kGrazing;
    if (may_be_ring || continues_a_plane(cloud, lattice_, position, depth_m)) return {};
    const bool was_empty =
        has_surface_behind(cloud, lattice_, position, -surfel.to_sensor.get(), depth_m);
    return RayCounts::of(0, was_empty ? std::min<int>(surfel.samples, kInferredPasses) : 0);
  }

  const LocalMap& map_;
  Lattice lattice_;
  Tolerance tolerance_;
  std::vector<Keyframe> keyframes_;
  KeyframeRays rays_;
};

}  // namespace changedet
