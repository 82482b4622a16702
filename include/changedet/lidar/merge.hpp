// Joins two maps: in their common frame, or where a search finds one in the other.
#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "changedet/align/place_search.hpp"
#include "changedet/core/error.hpp"
#include "changedet/core/write_mode.hpp"

namespace changedet {
namespace detail {

struct Overlap {
  static constexpr std::size_t kLeastCompared = 200;
  static constexpr float kMatchedVoxels = 1.25F;

  std::size_t compared = 0, matched = 0;

  bool exists() const { return compared >= kLeastCompared; }
  double share() const { return static_cast<double>(matched) / static_cast<double>(compared); }
};

/// Compares the surfaces of `source` with whatever `target` has near them. Where it has nothing
/// near, it may not have seen the place. The commonest plane is left out, since floors agree
/// anywhere.
inline Overlap overlap_in_place(const MapSource& source, const MapSource& target) {
  constexpr int kNearVoxels = 4;
  constexpr std::size_t kStride = 7;
  const auto is_solid = [](const Surfel& surfel) { return surfel.own.solid(); };
  Overlap overlap;
  const std::vector<TileKey> theirs = target.tiles();
  for (const TileKey& key : source.tiles()) {
    if (!std::binary_search(theirs.begin(), theirs.end(), key, KeyOrder{})) continue;
    LocalMap local(target, 0);
    local.load({key});
    const Tile tile = source.tile(key);
    Moments moments;
    for (const Surfel& surfel : tile.surfels)
      moments.add(surfel.axis.get(), static_cast<float>(surfel.form == Form::flat));
    const Vec3f commonest = moments.principal_axes()[0];
    for (std::size_t i = 0; i < tile.surfels.size(); i += kStride) {
      const Surfel& surfel = tile.surfels[i];
      if (!is_solid(surfel) || surfel.form != Form::flat || is_along(surfel.axis.get(), commonest))
        continue;
      const Lattice in_voxels(1, surfel.key);
      const Vec3f position = position_in(in_voxels, surfel);
      const Surfel* nearest =
          nearest_surfel(local.surfels(), in_voxels, position, 2 * kNearVoxels, is_solid);
      overlap.compared += static_cast<std::size_t>(nearest != nullptr);
      overlap.matched +=
          static_cast<std::size_t>(nearest != nullptr && norm(position_in(in_voxels, *nearest) -
                                                              position) < Overlap::kMatchedVoxels);
    }
  }
  return overlap;
}

/// Where the surroundings of one of the source's keyframes lie in the target, if in just one place.
inline std::optional<Pose> search_from(const Keyframe& keyframe, const MapSource& source,
                                       const MapSource& target, const Parallel& parallel) {
  const float range_m = keyframe.view->reach_m();
  const Lattice lattice = Lattice::near(source.voxel_size_m(), keyframe.pose.translation);
  const PlacedView rays(*keyframe.view, lattice.to_local(keyframe.pose));
  LocalMap local(source, range_m);
  local.load_around(keyframe.pose.translation, parallel);
  PlaceQuery query{keyframe.pose.translation, {}};
  for (const SurfelBlock& block : local.surfels().blocks()) {
    for (const Surfel& surfel : block.surfels) {
      const Vec3f position = position_in(lattice, surfel);
      if (surfel.own.solid() &&
          rays.probe({&surfel, position}, {lattice.voxel_size_m(), 0}) == RayOutcome::hit)
        query.points.push_back(position - rays.origin);
    }
  }
  PlaceSearch search(target, std::move(query), range_m);
  search.finish(parallel);
  return search.map_from_drive();
}

/// A transform on which two searches agree, from keyframes spread along the source's route.
inline std::optional<Pose> search_for_overlap(const MapSource& source, const MapSource& target,
                                              const Parallel& parallel) {
  constexpr std::size_t kMostSearches = 24;
  std::vector<TileKey> route = source.tiles();
  route.erase(std::remove_if(route.begin(), route.end(),
                             [&](const TileKey& key) { return !source.is_on_route(key); }),
              route.end());
  std::vector<Pose> found;
  for (std::size_t i = 0; i < route.size(); i += 2 * route.size() / kMostSearches + 1) {
    std::vector<Keyframe> keyframes = source.keyframes(route[i]);
    if (keyframes.size() > 2) keyframes.erase(keyframes.begin() + 1, keyframes.end() - 1);
    for (const Keyframe& keyframe : keyframes) {
      const std::optional<Pose> moved = search_from(keyframe, source, target, parallel);
      if (!moved) continue;
      for (const Pose& other : found) {
        if (is_same_fit(other * keyframe.pose, *moved * keyframe.pose, source.voxel_size_m()))
          return moved;
      }
      found.push_back(*moved);
    }
  }
  return std::nullopt;
}

inline Surfel moved_surfel(Surfel surfel, const Pose& moved, double voxel_size_m) {
  const Vec3d position = moved * world_position(voxel_size_m, surfel.key, surfel.voxel);
  const Lattice lattice = Lattice::near(voxel_size_m, position);
  const Lattice::Place place = lattice.place_of(lattice.to_local(position));
  surfel.key = place.key;
  surfel.voxel.offset = place.offset;
  surfel.axis = Direction(moved.rotate(surfel.axis.get().cast<double>()).cast<float>());
  return surfel;
}

/// Where both have a surfel, that of `target` stays, unless only the other is solid.
inline void merge_tile(const TileKey& key, const Tile& added, MapStore& target) {
  Tile tile = target.tile(key);
  tile.from_cloud |= added.from_cloud;
  VoxelGrid<std::size_t> index;
  for (std::size_t i = 0; i < tile.surfels.size(); ++i) index.at(tile.surfels[i].key) = i;
  for (const Surfel& surfel : added.surfels) {
    if (!index.contains(surfel.key)) {
      index.at(surfel.key) = tile.surfels.size();
      tile.surfels.push_back(surfel);
    }
    Surfel& held = tile.surfels[index.at(surfel.key)];
    if (!held.own.solid() && surfel.own.solid()) held = surfel;
  }
  target.put_tile(key, tile);
}

}  // namespace detail

/// Nothing if `source` can be merged as it lies; otherwise the transform into the frame of
/// `target`. Throws `mismatch` if the two overlap, disagree there, and fit together nowhere else.
inline std::optional<Pose> frame_for_merging(const MapSource& source, const MapSource& target,
                                             Placement placement, const Parallel& parallel = {}) {
  const bool may_move = placement == Placement::search;
  constexpr double kLeastAgreement = 0.6;
  const detail::Overlap overlap = detail::overlap_in_place(source, target);
  if (overlap.exists() && overlap.share() >= kLeastAgreement) return std::nullopt;
  const std::optional<Pose> moved =
      may_move ? detail::search_for_overlap(source, target, parallel) : std::nullopt;
  if (moved || !overlap.exists()) return moved;
  throw Error(ErrorCode::mismatch,
              "where the maps overlap, only " + std::to_string(std::lround(100 * overlap.share())) +
                  " % of their structure coincides; they are not in one world frame, and " +
                  (may_move ? "no common place was found"
                            : "a map is moved only with --move (Placement::search), and only if it "
                              "has no edits or photos"));
}

inline void merge_maps(const MapSource& source, MapStore& target,
                       const std::optional<Pose>& target_from_source) {
  const double voxel_size_m = source.voxel_size_m();
  TileSet around;
  for (const TileKey& key : source.tiles()) {
    const Tile tile = source.tile(key);
    std::map<TileKey, Tile, KeyOrder> parts;
    for (const Surfel& stored : tile.surfels) {
      const Surfel surfel = target_from_source
                                ? detail::moved_surfel(stored, *target_from_source, voxel_size_m)
                                : stored;
      parts[tile_of(surfel.key)].surfels.push_back(surfel);
    }
    for (auto& [at, part] : parts) {
      part.from_cloud = tile.from_cloud;
      detail::merge_tile(at, part, target);
    }
    // The sensor may have stood over a tile in which it saw nothing.
    for (const TileKey& near : tiles_near(centre_of(key), kTileSide)) around.insert(near);
  }
  for (const TileKey& key : around) {
    std::map<TileKey, std::vector<Keyframe>, KeyOrder> held;
    for (Keyframe& keyframe : source.keyframes(key)) {
      if (target_from_source) keyframe.pose = *target_from_source * keyframe.pose;
      const auto [entry, is_new] =
          held.try_emplace(tile_at(keyframe.pose.translation, voxel_size_m));
      if (is_new) entry->second = target.keyframes(entry->first);
      const auto is_same = [&](const Keyframe& other) {
        return other.field == keyframe.field &&
               is_same_fit(other.pose, keyframe.pose, kStillVoxels * voxel_size_m);
      };
      if (std::none_of(entry->second.begin(), entry->second.end(), is_same))
        target.add_keyframe(keyframe);
    }
  }
}

}  // namespace changedet
