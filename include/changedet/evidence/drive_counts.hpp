// All that a drive has counted, on the map and on itself. It keeps what is within range of the
// robot, and the blocks around each change that the robot has left behind.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <utility>
#include <vector>

#include "changedet/evidence/cloud_counts.hpp"
#include "changedet/evidence/coverage.hpp"
#include "changedet/evidence/drive.hpp"
#include "changedet/evidence/visits.hpp"

namespace changedet {

struct CountParams {
  float max_range_m = 40;
  float body_radius_m = 1;
  bool visibility = true;  ///< Without it, whatever the map lacks is new, and nothing has gone.
  bool accumulate = true;  ///< Without it, each scan is counted alone.
  /// Nothing is reported where it holds. It may be empty.
  std::function<bool(const Vec3d&)> is_ignored{};
};

class DriveCounts {
 public:
  /// It borrows the map.
  DriveCounts(const MapSource& map, CountParams params, Parallel parallel = {})
      : params_(std::move(params)),
        parallel_(std::move(parallel)),
        map_(map, params_.max_range_m),
        surface_(params_.is_ignored, map.voxel_size_m()) {}

  /// For the localizer, which loads tiles and changes no count.
  LocalMap& map() { return map_; }
  Visits visits() const {
    return {map_.surfels(), drive_.surfels(),   in_use_, map_.voxel_size_m(), scans_,
            sensor_,        &params_.is_ignored};
  }
  Coverage coverage() const { return {surface_.share(map_.surfels()), sectors_.blocked()}; }

  /// The one place where a scan enters the counts. `time_s` is that of a `FrameClock`.
  void add(const PlacedScan& scan, std::uint32_t lidar, double time_s) {
    const Vec3d& here = scan.map_from_sensor.translation;
    ++scans_;
    sensor_ = scan.map_from_sensor;
    map_.load_around(here, parallel_);
    use(map_.use_around(here));
    if (!params_.accumulate) forget_counts();
    if (carried_.count(lidar) == 0)
      carried_.try_emplace(lidar, params_.body_radius_m, map_.source().body(lidar));

    const bool is_repeat = params_.accumulate && drive_.repeats(scan);
    Turn turn = turns_.next(lidar, scan);
    turn.is_fresh_view |= !params_.accumulate;
    const MapCounter counter{scan, scans_, turn, is_repeat};
    const MapCounts map_counts(map_, scan.lattice, scan.tolerance);
    // Each side writes only its own visit's counts, and the drive reads only the map's own.
    parallel_.all(
        [&] {
          const std::vector<BlockSlots> due =
              drive_.add(scan, scans_, time_s, turn, carried_.at(lidar), parallel_);
          drive_.compare(due, scan, map_.surfels(), map_counts, params_.visibility, parallel_);
        },
        [&] {
          mark_reach(map_.surfels(), scan.lattice, params_.max_range_m);
          count_direct_hits(map_.surfels(), counter, parallel_);
          count_scan(map_.surfels(), scan, counter, parallel_);
        });
    if (!params_.visibility) forget_absences();
    drive_.remember(scan);
    sectors_.add(lidar, {scan.map_from_sensor, field_of(*scan.view), scan.view},
                 map_counts.keyframes(), map_.voxel_size_m());
  }

  /// The same for a merged cloud. A change at its edge may reach into the tiles beside it.
  void add(const CloudTiles& cloud, float noise_m) {
    ++scans_;
    sensor_.reset();
    TileSet around, fresh;
    for (const auto& [key, voxels] : cloud) {
      for (int i = 0; i < 9; ++i) around.insert(key + TileKey{i % 3 - 1, i / 3 - 1, 0});
    }
    map_.load({around.begin(), around.end()}, parallel_);
    for (const TileKey& key : around) {
      if (!std::exchange(map_.loaded(key).in_use, true)) fresh.insert(key);
    }
    use(fresh);
    count_cloud(cloud, scans_, {static_cast<float>(map_.voxel_size_m()), noise_m}, map_,
                drive_.surfels(), parallel_);
    if (!params_.visibility) forget_absences();
  }

  /// For a scan that was not compared, whose surroundings were in reach all the same. Until the
  /// drive has been on the map, `here` is in the frame of its poses.
  void skip(const Vec3d& here, bool was_on_map) {
    if (was_on_map) {
      map_.load_around(here, parallel_);
      mark_reach(map_.surfels(), Lattice::near(map_.voxel_size_m(), here), params_.max_range_m);
    } else {
      unplaced_.extend(here);
    }
    surface_.add(map_.unload(map_.left_behind(here, false)));
  }

  /// Counts the reach of the scans that were skipped before the drive was on the map.
  void place_skipped(const Pose& map_from_drive) {
    for (const Vec3d& position : unplaced_.take()) skip(map_from_drive * position, true);
  }

  TileSet tiles_left_behind(const Vec3d& here) const { return map_.left_behind(here, true); }

  /// Drops the counts of some tiles, but for those around `kept`, which return with their tile.
  void unload(const TileSet& tiles, const std::vector<VoxelKey>& kept) {
    constexpr int kContextBlocks = 2;
    if (tiles.empty()) return;
    VoxelGrid<std::uint8_t> kept_blocks;
    for (const VoxelKey& key : kept) kept_blocks.insert(block_of(key));
    const auto park = [&](std::vector<SurfelBlock> blocks, SurfelGrid& parked) {
      for (SurfelBlock& block : blocks) {
        // A tile that was loaded and never used is fresh from the map, and has no counts to keep.
        if (in_use_.count(tile_of(block.keys().min)) != 0 &&
            kept_blocks.any_in(keys_around(block.key, kContextBlocks)))
          parked.put(std::move(block));
      }
    };
    std::vector<SurfelBlock> mapped = map_.unload(tiles);
    surface_.add(mapped);
    park(std::move(mapped), parked_map_);
    park(extract_tiles(drive_.surfels(), tiles), parked_drive_);
    for (const TileKey& key : tiles) in_use_.erase(key);
  }

  /// This also finds the surfels around a change that was left behind. Null if there is none.
  const Surfel* mapped_at(const VoxelKey& key) const {
    const Surfel* parked = parked_map_.find(key);
    return parked != nullptr ? parked : map_.surfels().find(key);
  }

  template <class Visit>
  void for_each_driven(const KeyBox& box, const Visit& visit) const {
    drive_.surfels().for_each_in(box, visit);
    parked_drive_.for_each_in(box, visit);
  }

 private:
  void use(const TileSet& tiles) {
    in_use_.insert(tiles.begin(), tiles.end());
    for (SurfelBlock& block : extract_tiles(parked_map_, tiles))
      map_.surfels().put(std::move(block));
    for (SurfelBlock& block : extract_tiles(parked_drive_, tiles))
      drive_.surfels().put(std::move(block));
  }

  void forget_absences() {
    for (SurfelBlock& block : map_.surfels().blocks()) block.suspects = 0;
  }

  void forget_counts() {
    surface_.add(map_.surfels().blocks());
    drive_.surfels() = {};
    for (SurfelBlock& block : map_.surfels().blocks()) {
      for (Surfel& surfel : block.surfels) surfel.other = {};
    }
  }

  CountParams params_;
  Parallel parallel_;
  LocalMap map_;
  TileSet in_use_;
  Drive drive_;
  SurfelGrid parked_map_, parked_drive_;
  std::map<std::uint32_t, CarriedSpace> carried_;  // By lidar.
  Turns turns_;
  SurfaceCoverage surface_;
  SectorCoverage sectors_;
  UnplacedRoute unplaced_;
  std::uint32_t scans_ = 0;
  std::optional<Pose> sensor_;  // Of the latest.
};

}  // namespace changedet
