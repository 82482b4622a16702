// All that a drive has counted, on the map and on itself. It keeps what is within range of the
// robot, and the blocks around each change that the robot has left behind.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include "changedet/evidence/cloud_counts.hpp"
#include "changedet/evidence/coverage.hpp"
#include "changedet/evidence/drive.hpp"
#include "changedet/lidar/findings.hpp"
#include "changedet/objects/tracker.hpp"

namespace changedet {

class DriveState {
 public:
  /// It borrows all its arguments.
  DriveState(const MapSource& map, const LidarParams& params, const Parallel& parallel)
      : params_(params), parallel_(parallel), map_(map, params.max_range_m) {}

  /// For the localizer, which loads tiles and changes no count.
  LocalMap& map() { return map_; }
  Visits visits() const { return {map_.surfels(), drive_.surfels(), map_.voxel_size_m(), scans_}; }
  Coverage coverage() const { return {surface_.share(map_.surfels()), sectors_.blocked()}; }

  /// The one place where a scan enters the drive's state.
  void commit(const PlacedScan& scan, std::uint32_t lidar, const ChangeTracker& tracker) {
    const Vec3d& here = scan.map_from_sensor.translation;
    ++scans_;
    map_.load_around(here, parallel_);
    leave(map_.left_behind(here, true), tracker);
    return_to(map_.use_around(here));
    if (!params_.tracking) forget_counts();
    if (bodies_.count(lidar) == 0) bodies_.emplace(lidar, map_.source().body(lidar));

    const bool is_repeat = params_.tracking && drive_.repeats(scan);
    Turn turn = turns_.next(lidar, scan);
    turn.is_fresh_view |= !params_.tracking;
    const MapCounter counter{scan, scans_, turn, is_repeat};
    const MapCounts map_counts(map_, scan.lattice, scan.tolerance);
    // Each side writes only its own visit's counts, and the drive reads only the map's own.
    parallel_.all(
        [&] {
          const std::vector<BlockSlots> due =
              drive_.add(scan, scans_, turn, bodies_.at(lidar), parallel_);
          drive_.compare(due, scan, map_.surfels(), map_counts, params_.visibility, parallel_);
        },
        [&] {
          mark_reach(map_.surfels(), scan.lattice, params_.max_range_m);
          count_direct_hits(map_.surfels(), counter, parallel_);
          count_scan(map_.surfels(), scan, counter, parallel_);
        });
    drive_.remember(scan);
    sectors_.add(lidar, {scan.map_from_sensor, field_of(*scan.view), {}}, map_counts.keyframes(),
                 map_.voxel_size_m());
  }

  /// The same for a merged cloud. A change at its edge may reach into the tiles beside it.
  void commit(const CloudTiles& cloud, float noise_m) {
    ++scans_;
    TileSet around, fresh;
    for (const auto& [key, voxels] : cloud) {
      for (int i = 0; i < 9; ++i) around.insert(key + TileKey{i % 3 - 1, i / 3 - 1, 0});
    }
    map_.load({around.begin(), around.end()}, parallel_);
    for (const TileKey& key : around) {
      if (!std::exchange(map_.loaded(key).in_use, true)) fresh.insert(key);
    }
    return_to(fresh);
    count_cloud(cloud, scans_, {static_cast<float>(map_.voxel_size_m()), noise_m}, map_,
                drive_.surfels(), parallel_);
  }

  /// For a scan that was not compared. What a robot passes once it has been on the map was in
  /// reach.
  void skip(const Vec3d& here, bool was_on_map) {
    if (was_on_map)
      mark_reach(map_.surfels(), Lattice::near(map_.voxel_size_m(), here), params_.max_range_m);
    surface_.add(map_.unload(map_.left_behind(here, false)));
  }

  TrackerQueries queries() const {
    return {[this](const Box& box) { return is_in_use(box); },
            [this](const Finding& finding) { return is_passed_through(finding); }};
  }

  /// These also find the surfels of a change that was left behind. Null if there is none.
  const Surfel* mapped_at(const VoxelKey& key) const {
    return find(key, map_.surfels(), parked_map_);
  }
  const Surfel* driven_at(const VoxelKey& key) const {
    return find(key, drive_.surfels(), parked_drive_);
  }

  template <class Visit>
  void for_each_driven(const KeyBox& box, const Visit& visit) const {
    drive_.surfels().for_each_in(box, visit);
    parked_drive_.for_each_in(box, visit);
  }

 private:
  static const Surfel* find(const VoxelKey& key, const SurfelGrid& near, const SurfelGrid& parked) {
    const Surfel* surfel = parked.find(key);
    return surfel != nullptr ? surfel : near.find(key);
  }

  void leave(const TileSet& far, const ChangeTracker& tracker) {
    if (far.empty()) return;
    const auto key_at = [&](const Vec3d& position) {
      return Lattice::near(map_.voxel_size_m(), position).anchor();
    };
    std::vector<KeyBox> changes;
    for (const Track& track : tracker.near())
      changes.push_back(KeyBox{key_at(track.change.box.min), key_at(track.change.box.max)}.grown(
          Neighbourhood::kRadius + 1));
    for (const Track& track : tracker.distant()) {
      const KeyBox keys = KeyBox{key_at(track.change.box.min), key_at(track.change.box.max)}.grown(
          Neighbourhood::kRadius + 1);
      const auto touches = [&](const TileKey& tile) {
        return KeyBox{tile_of(keys.min), tile_of(keys.max)}.contains(tile);
      };
      if (std::any_of(far.begin(), far.end(), touches)) changes.push_back(keys);
    }
    const auto park = [&](std::vector<SurfelBlock> blocks, SurfelGrid& parked) {
      for (SurfelBlock& block : blocks) {
        const bool is_needed = std::any_of(changes.begin(), changes.end(), [&](const KeyBox& box) {
          return box.overlaps(block.keys());
        });
        // A tile that was loaded and never used is fresh from the map, and has no counts to keep.
        if (is_needed && parked.find_block(block.key) == nullptr) parked.put(std::move(block));
      }
    };
    std::vector<SurfelBlock> mapped = map_.unload(far);
    surface_.add(mapped);
    park(std::move(mapped), parked_map_);
    park(extract_tiles(drive_.surfels(), far), parked_drive_);
  }

  void return_to(const TileSet& tiles) {
    for (SurfelBlock& block : extract_tiles(parked_map_, tiles))
      map_.surfels().put(std::move(block));
    for (SurfelBlock& block : extract_tiles(parked_drive_, tiles))
      drive_.surfels().put(std::move(block));
  }

  void forget_counts() {
    surface_.add(map_.surfels().blocks());
    drive_.surfels() = {};
    for (SurfelBlock& block : map_.surfels().blocks()) {
      for (Surfel& surfel : block.surfels) surfel.other = {};
    }
  }

  bool is_in_use(const Box& box) const {
    const TileKey low = tile_at(box.min, map_.voxel_size_m()),
                  high = tile_at(box.max, map_.voxel_size_m());
    for (const TileKey& corner :
         {low, high, TileKey{low.x, high.y, 0}, TileKey{high.x, low.y, 0}}) {
      if (map_.tile(corner) == nullptr || !map_.tile(corner)->in_use) return false;
    }
    return true;
  }

  bool is_passed_through(const Finding& finding) const {
    const auto passed =
        std::count_if(finding.present.begin(), finding.present.end(), [&](const VoxelKey& key) {
          const Surfel* surfel = drive_.surfels().find(key);
          return surfel != nullptr && surfel->own.passes_since_hit > 1;
        });
    return 2 * static_cast<std::size_t>(passed) > finding.present.size();
  }

  const LidarParams& params_;
  const Parallel& parallel_;
  LocalMap map_;
  Drive drive_;
  SurfelGrid parked_map_, parked_drive_;
  std::map<std::uint32_t, BodyMask> bodies_;
  Turns turns_;
  SurfaceCoverage surface_;
  SectorCoverage sectors_;
  std::uint32_t scans_ = 0;
};

}  // namespace changedet
