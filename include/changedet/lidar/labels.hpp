// Gives each point of a scan its state.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "changedet/changes/tracker.hpp"
#include "changedet/evidence/drive.hpp"
#include "changedet/map/cloud.hpp"

namespace changedet {
namespace detail {

inline PointLabel label_of(const Change& change) {
  return {change.kind == ChangeKind::altered ? PointState::altered : PointState::appeared,
          static_cast<std::uint16_t>(change.id)};
}

enum class OnMap { no_map_near, on_surface, clear_of_surface };

/// The map's solid surfels around one of a scan's voxels.
class Surroundings {
 public:
  /// It borrows both.
  Surroundings(const SurfelGrid& map, const PlacedScan& scan) : map_(map), scan_(scan) {}

  /// The limit is tighter than a hit's, since a change is already known to be here.
  OnMap place_of(const Vec3f& point, std::uint32_t voxel) {
    constexpr float kOfDepth = 0.3F, kOfVoxel = 0.2F;
    if (voxel != voxel_) gather(voxel);
    if (near_.empty()) return OnMap::no_map_near;
    const float depth_m = kOfDepth * scan_.tolerance.depth_m(scan_.range_to(point));
    const auto holds_it = [&](const PlacedSurfel& near) {
      const Vec3f offset = point - near.position;
      return near.surfel->form == Form::flat
                 ? std::abs(dot(near.surfel->axis.get(), offset)) < depth_m
                 : norm(offset) < kOfVoxel * scan_.tolerance.voxel_m;
    };
    return std::any_of(near_.begin(), near_.end(), holds_it) ? OnMap::on_surface
                                                             : OnMap::clear_of_surface;
  }

 private:
  /// Consecutive points mostly share a voxel.
  void gather(std::uint32_t voxel) {
    voxel_ = voxel;
    near_.clear();
    map_.for_each_in(keys_around(scan_.voxels.key(voxel), 1), [&](const Surfel& surfel) {
      if (surfel.own.solid()) near_.push_back({&surfel, position_in(scan_.lattice, surfel)});
    });
  }

  const SurfelGrid& map_;
  const PlacedScan& scan_;
  std::uint32_t voxel_ = ScanVoxels::kNoVoxel;
  std::vector<PlacedSurfel> near_;
};

struct VoxelLabel {
  PointLabel plain;   ///< The label if no change is near.
  PointLabel change;  ///< Of a change that it is in or beside.
  bool is_member = false;
};

inline std::vector<VoxelLabel> label_voxels(const PlacedScan& scan, const SurfelGrid& drive,
                                            const ChangeTracker& tracker, bool by_voxel) {
  std::vector<VoxelLabel> voxels(scan.voxels.size());
  for (const ScanVoxels::Block& block : scan.voxels.sums.blocks()) {
    const SurfelBlock* driven = drive.find_block(block.key);
    if (driven == nullptr) continue;
    for_each_slot(block.mask & driven->mask & ~(by_voxel ? 0 : driven->unshared),
                  [&](int slot) { voxels[block.index[slot]].plain.state = PointState::unchanged; });
  }
  tracker.for_each_standing([&](const Track& track) {
    if (track.latest.shown == 0) return;
    for (const VoxelSet::Member& member : track.latest.voxels.present) {
      scan.voxels.sums.for_each_in(keys_around(member.key, by_voxel ? 0 : 1),
                                   [&](const VoxelKey& at, std::uint32_t i) {
                                     if (voxels[i].is_member) return;
                                     voxels[i].change = label_of(track.change);
                                     voxels[i].is_member = at == member.key;
                                   });
    }
  });
  return voxels;
}

}  // namespace detail

/// A point takes its voxel's state, which is `unchanged` only where the map has hits. At the rim of
/// a change, where a voxel may hold both it and what it stands on, each point is judged alone.
/// With `by_voxel`, as in the thesis, a voxel is changed or unchanged as a whole.
inline std::vector<PointLabel> label_points(const FilteredScan& points, const PlacedScan& scan,
                                            const Visits& visits, const ChangeTracker& tracker,
                                            bool by_voxel, const Parallel& parallel = {}) {
  const std::vector<detail::VoxelLabel> voxels =
      detail::label_voxels(scan, visits.drive, tracker, by_voxel);
  const Posef local_from_sensor = scan.lattice.to_local(scan.map_from_sensor);
  std::vector<PointLabel> labels(points.points.size());
  parallel.for_chunks(labels.size(), 8192, [&](std::size_t begin, std::size_t end) {
    detail::Surroundings surroundings(visits.map, scan);
    for (std::size_t i = begin; i < end; ++i) {
      const std::uint32_t index = scan.voxels.voxel_of_point[i];
      if (index == ScanVoxels::kNoVoxel) continue;
      const detail::VoxelLabel& voxel = voxels[index];
      labels[i] = voxel.is_member ? voxel.change : voxel.plain;
      if (!voxel.change.changed() ||
          (voxel.is_member && (by_voxel || voxel.change.state == PointState::altered)))
        continue;
      const detail::OnMap place =
          surroundings.place_of(local_from_sensor * points.points[i], index);
      if (place == detail::OnMap::clear_of_surface) labels[i] = voxel.change;
      if (place == detail::OnMap::on_surface) labels[i] = {PointState::unchanged, 0};
    }
  });
  return labels;
}

/// For the tiles of a merged cloud that have just been counted. To spare memory, the cloud then
/// forgets their points in blocks where the visits agree.
inline void label_unchanged(TiledCloud& cloud, const TileSet& tiles, const Visits& visits,
                            std::vector<PointLabel>& labels, const Parallel& parallel) {
  const std::vector<TileKey> keys(tiles.begin(), tiles.end());
  parallel.for_each(keys.size(), 1, [&](std::size_t i) {
    cloud.keep_points(keys[i], [&](std::size_t point, const Lattice::Place& place) {
      const SurfelBlock* driven = visits.drive.find_block(block_of(place.key));
      if (driven == nullptr) return false;
      if ((driven->unshared >> slot_of(place.key) & 1) == 0)
        labels[point].state = PointState::unchanged;
      if (driven->unshared != 0) return true;
      const SurfelBlock* mapped = visits.map.find_block(driven->key);
      return mapped != nullptr && mapped->suspects != 0;
    });
  });
}

inline void label_changed(const TiledCloud& cloud, const ChangeTracker& tracker,
                          std::vector<PointLabel>& labels, const Parallel& parallel) {
  VoxelGrid<PointLabel> changed;
  TileSet tiles;
  tracker.for_each_standing([&](const Track& track) {
    tiles.insert(track.tiles.begin(), track.tiles.end());
    for (const VoxelSet::Member& member : track.latest.voxels.present)
      changed.at(member.key) = detail::label_of(track.change);
  });
  const std::vector<TileKey> keys(tiles.begin(), tiles.end());
  parallel.for_each(keys.size(), 1, [&](std::size_t i) {
    cloud.for_each_point(keys[i], [&](std::size_t point, const Lattice::Place& place) {
      if (const auto found = changed.find(place.key); found != changed.kNone)
        labels[point] = changed[found];
    });
  });
}

}  // namespace changedet
