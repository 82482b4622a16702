// Counts placed scans into the tiles around the robot, and stores each tile once it is left behind.
#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "changedet/evidence/body.hpp"
#include "changedet/evidence/map_counts.hpp"
#include "changedet/evidence/missing_hits.hpp"
#include "changedet/map/cloud.hpp"

namespace changedet {

class MapWriter {
 public:
  /// It borrows `store`, whose frozen surfels it never changes.
  MapWriter(MapStore& store, float range_m, Parallel parallel = {})
      : store_(store), parallel_(std::move(parallel)), map_(store, range_m) {}

  LocalMap& map() { return map_; }

  /// `base` is the map as it was before this drive, if there was one. What the drive hits where
  /// that was seen empty is a change: it is kept as empty, so that it is reported until accepted.
  void add(const PlacedScan& scan, std::uint32_t lidar, const LocalMap* base) {
    const Vec3d& here = scan.map_from_sensor.translation;
    map_.load_around(here, parallel_);
    close(map_.left_behind(here, true));
    map_.use_around(here);
    ++scans_;

    const std::vector<Keyframe> keyframes = map_.keyframes_near(here);
    const KeyframeRays earlier(keyframes, scan.lattice);
    BodyMask& body = bodies_[lidar];
    body.learn(scan, earlier);
    const float per_voxel = 1 / scan.tolerance.voxel_m;
    const std::vector<Surfel*> due = add_samples(map_.surfels(), scan, scans_, [&](std::size_t i) {
      return body.contains(scan.rays.sensor_from_local *
                           scan.lattice.position(scan.voxels.key(i), scan.voxels.voxels[i]) *
                           per_voxel);
    });
    path_.advance(scan, map_.surfels());
    parallel_.for_each(due.size(), 256, [&](std::size_t i) {
      Surfel& surfel = *due[i];
      fit_shape(surfel, map_.surfels());
      if (surfel.samples == 1)
        surfel.own.passes =
            earlier.earlier_passes(surfel, position_in(scan.lattice, surfel), scan.tolerance);
      if (scan.has_only_a_speck(surfel)) ++surfel.own.passes;
    });
    if (base != nullptr) keep_changes_out(due, scan, *base);
    count_passes(scan);
    keep_if_keyframe(scan, keyframes);
  }

  /// `voxels` are those of a merged cloud within one tile.
  void add_cloud(const TileKey& key, const VoxelGrid<VoxelMean>& voxels) {
    const VoxelKey centre = key * kTileSide + VoxelKey{kTileSide / 2, kTileSide / 2, 0};
    close(map_.left_behind(centre.cast<double>() * map_.voxel_size_m(), true));
    map_.load(tiles_near(centre, kTileSide));
    LocalMap::LoadedTile& tile = map_.loaded(key);
    tile.from_cloud = tile.in_use = true;
    for (std::size_t i = 0; i < voxels.size(); ++i) {
      Surfel& surfel = map_.surfels().at(voxels.key(i));
      if (!surfel.frozen && !surfel.own.solid())
        surfel = surfel_without_rays(voxels.key(i), voxels[i].mean());
    }
  }

  void finish() {
    close(map_.all_tiles());
    for (const auto& [lidar, body] : bodies_) {
      if (const auto cells = body.cells(); !cells.empty()) store_.put_body(lidar, cells);
    }
  }

 private:
  void count_passes(const PlacedScan& scan) {
    for_each_visible(map_.surfels(), scan, parallel_, [&](SurfelBlock& block) {
      for (Surfel& surfel : block.surfels) {
        if (!surfel.frozen && surfel.last_scan != scans_ &&
            !is_settled(surfel, surfel.own, 4, scans_))
          surfel.own.add(scan.own_outcome(surfel));
      }
    });
  }

  void keep_changes_out(const std::vector<Surfel*>& due, const PlacedScan& scan,
                        const LocalMap& base) {
    const std::vector<Keyframe> keyframes = base.keyframes_near(scan.map_from_sensor.translation);
    const KeyframeRays rays(keyframes, scan.lattice);
    parallel_.for_each(due.size(), 256, [&](std::size_t i) {
      Surfel& surfel = *due[i];
      const Vec3f position = position_in(scan.lattice, surfel);
      const float range_m = norm(position - scan.rays.origin);
      const Surfel* touched =
          touched_surfel(base.surfels(), scan.lattice, position, range_m, scan.tolerance);
      surfel.other = touched != nullptr
                         ? touched->own
                         : count_by_rays(surfel, base, rays, scan.lattice, range_m, scan.tolerance);
    });
  }

  void keep_if_keyframe(const PlacedScan& scan, const std::vector<Keyframe>& near) {
    const Keyframe keyframe{scan.map_from_sensor, field_of(*scan.view), scan.view};
    if (!adds_to(near, keyframe, map_.voxel_size_m())) return;
    store_.add_keyframe(keyframe);
    map_.loaded(tile_of(scan.lattice.anchor())).keyframes.push_back(keyframe);
  }

  /// A surfel's last shape is fitted here, when it has all its neighbours.
  void close(const TileSet& keys) {
    if (keys.empty()) return;
    std::vector<SurfelBlock>& blocks = map_.surfels().blocks();
    parallel_.for_each(blocks.size(), 256, [&](std::size_t i) {
      if (keys.count(tile_of(blocks[i].keys().min)) == 0) return;
      for (Surfel& surfel : blocks[i].surfels) {
        if (!surfel.frozen) fit_shape(surfel, map_.surfels());
      }
    });
    std::map<TileKey, Tile, KeyOrder> tiles;
    for (const TileKey& key : keys) {
      if (map_.tile(key)->in_use) tiles[key].from_cloud = map_.tile(key)->from_cloud;
    }
    for (SurfelBlock& block : map_.unload(keys)) {
      const auto tile = tiles.find(tile_of(block.keys().min));
      if (tile == tiles.end()) continue;
      for (Surfel& surfel : block.surfels) {
        if (surfel.other.any() &&
            !is_shared(surfel.other, static_cast<float>(surfel.other.passes))) {
          surfel.own = std::exchange(surfel.other, {});
          surfel.frozen = true;
        }
        surfel.other = {};
        surfel.last_scan = 0;
        tile->second.surfels.push_back(surfel);
      }
    }
    for (const auto& [key, tile] : tiles) {
      if (!tile.surfels.empty()) store_.put_tile(key, tile);
    }
  }

  MapStore& store_;
  Parallel parallel_;
  LocalMap map_;
  std::map<std::uint32_t, BodyMask> bodies_;
  SensorPath path_;
  std::uint32_t scans_ = 0;
};

}  // namespace changedet
