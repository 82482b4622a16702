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
#include "changedet/map/cloud.hpp"

namespace changedet {

struct CountParams {
  float max_range_m = 40;
  float body_radius_m = 1;
  /// While a merged cloud is counted, past this many only those around evidence stay in memory.
  std::size_t most_blocks = 60'000;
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
    return {map_.surfels(), drive_.surfels(),    in_use_,     map_.voxel_size_m(), scans_,
            sensor_,        &params_.is_ignored, vertical_.up};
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
    RoundRobinStep step = round_robin_.next(lidar, scan);
    step.is_fresh_view |= !params_.accumulate;
    const MapCounter counter{scan, scans_, step, is_repeat};
    const MapCounts map_counts(map_, scan.lattice, scan.tolerance);
    const std::vector<Drive::Unshared> unshared = drive_.add_returns(
        counter, time_s, carried_.at(lidar), map_.surfels(), map_counts, parallel_);
    // Each side writes only its own visit's counts, and the drive reads only the map's own.
    parallel_.all(
        [&] {
          drive_.add_rays({scan, scans_, step}, unshared, map_counts, params_.visibility,
                          parallel_);
        },
        [&] {
          mark_reach(map_.surfels(), scan.lattice, params_.max_range_m);
          count_scan(map_.surfels(), scan, counter, parallel_);
        });
    if (!params_.visibility) forget_absences();
    const Keyframe keyframe{scan.map_from_sensor, field_of(*scan.view), scan.view};
    drive_.remember(keyframe, scan.tolerance.voxel_m);
    sectors_.add(lidar, keyframe, map_counts.keyframes(), map_.voxel_size_m());
  }

  /// The same for a merged cloud, a strip of tiles at a time. The tiles around where it was placed
  /// must be loaded. `kept` is as for `unload`. `on_counted(tiles, counter, share)` follows each
  /// strip, with the share of the cloud that is done.
  template <class OnCounted>
  void add(const TiledCloud& cloud, float noise_m, std::vector<VoxelKey> kept,
           const OnCounted& on_counted) {
    ++scans_;
    sensor_.reset();
    vertical_ = find_vertical(map_.surfels());
    // A thing that has gone from the cloud's edge may reach into the tiles beside it.
    const TileSet covered = with_neighbours(cloud.tiles());
    const std::vector<TileSet> strips = strips_of(covered);
    unload(without(map_.all_tiles(), covered), kept);
    TileSet behind;
    for (std::size_t i = 0; i < strips.size(); ++i) {
      if (i == 0) open_strip(cloud, strips[0]);
      if (i + 1 < strips.size()) open_strip(cloud, strips[i + 1]);
      load_keyframes_for(strips[i], cloud);
      CloudCounter counter(map_, drive_.surfels(), scans_,
                           {static_cast<float>(map_.voxel_size_m()), noise_m}, vertical_);
      counter.count(strips[i], parallel_);
      on_counted(strips[i], counter,
                 static_cast<double>(i + 1) / static_cast<double>(strips.size()));
      finish_strip(strips[i], cloud, kept);
      if (!thinned_.empty() ||
          map_.surfels().blocks().size() + drive_.surfels().blocks().size() > params_.most_blocks) {
        unload(behind, kept);
        thinned_.merge(behind);
      }
      behind.insert(strips[i].begin(), strips[i].end());
    }
    use(thinned_);
    if (!params_.visibility) forget_absences();
  }

  /// The tiles of which the last cloud left only the blocks around evidence. They must be unloaded
  /// before the map is used again.
  TileSet take_thinned() { return std::exchange(thinned_, {}); }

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
    if (tiles.empty()) return;
    VoxelGrid<std::uint8_t> kept_blocks;
    for (const VoxelKey& key : kept) kept_blocks.insert(block_of(key));
    const auto park = [&](std::vector<SurfelBlock> blocks, SurfelGrid& parked) {
      for (SurfelBlock& block : blocks) {
        // A tile that was loaded and never used is fresh from the map, and has no counts to keep.
        if (in_use_.count(tile_of(block.keys().min)) == 0 ||
            !kept_blocks.any_in(keys_around(block.key, kContextBlocks)))
          continue;
        block.touched = {};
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
  static constexpr int kContextBlocks = 2;

  void use(const TileSet& tiles) {
    if (tiles.empty()) return;
    in_use_.insert(tiles.begin(), tiles.end());
    for (SurfelBlock& block : extract_tiles(parked_map_, tiles))
      map_.surfels().put(std::move(block));
    for (SurfelBlock& block : extract_tiles(parked_drive_, tiles))
      drive_.surfels().put(std::move(block));
    for (SurfelGrid* visit : {&map_.surfels(), &drive_.surfels()}) {
      for (SurfelBlock& block : visit->blocks()) {
        if (!block.touched.is_set()) block.touched.set(scans_);
      }
    }
  }

  void open_strip(const TiledCloud& cloud, const TileSet& strip) {
    const std::vector<TileKey> keys(strip.begin(), strip.end());
    map_.load(keys, parallel_);
    use(map_.use(keys));
    cloud.add_to(
        drive_.surfels(), strip, [](const Surfel&) { return false; }, parallel_);
  }

  /// Where the map was made from scans, they were taken from up to their range away.
  void load_keyframes_for(const TileSet& strip, const TiledCloud& cloud) {
    TileSet wanted;
    for (const TileKey& key : strip) {
      if (cloud.tiles().count(key) == 0 || map_.is_from_cloud_around(key)) continue;
      for (const TileKey& near :
           map_.tiles_around(centre_of(key).cast<double>() * map_.voxel_size_m()))
        wanted.insert(near);
    }
    map_.unload(without(without(map_.all_tiles(), in_use_), wanted));
    map_.load({wanted.begin(), wanted.end()}, parallel_);
  }

  /// Marks what was in reach, and adds to `kept` the evidence and the floor below it.
  void finish_strip(const TileSet& strip, const TiledCloud& cloud, std::vector<VoxelKey>& kept) {
    for (SurfelGrid* visit : {&map_.surfels(), &drive_.surfels()}) {
      for (SurfelBlock& block : visit->blocks()) {
        const VoxelKey corner = block.keys().min;
        if (strip.count(tile_of(corner)) == 0) continue;
        block.in_reach |= cloud.tiles().count(tile_of(corner)) != 0;
        for (int depth = 0; block.suspects != 0 && depth <= kHighestOverFloor;
             depth += 2 * kContextBlocks * kBlockSide)
          kept.push_back(corner - vertical_.up * depth);
      }
    }
  }

  void forget_absences() {
    for (SurfelBlock& block : map_.surfels().blocks()) {
      block.suspects = 0;
      block.touched = {};
    }
  }

  void forget_counts() {
    surface_.add(map_.surfels().blocks());
    drive_.surfels() = {};
    for (SurfelBlock& block : map_.surfels().blocks()) {
      for (Surfel& surfel : block.surfels) surfel.other = {};
      block.touched = {};
    }
  }

  CountParams params_;
  Parallel parallel_;
  LocalMap map_;
  TileSet in_use_, thinned_;
  Drive drive_;
  SurfelGrid parked_map_, parked_drive_;
  std::map<std::uint32_t, CarriedSpace> carried_;  // By lidar.
  RoundRobin round_robin_;
  SurfaceCoverage surface_;
  SectorCoverage sectors_;
  UnplacedRoute unplaced_;
  std::uint32_t scans_ = 0;
  std::optional<Pose> sensor_;  // Of the latest.
  Vertical vertical_;           // Of the latest merged cloud.
};

}  // namespace changedet
