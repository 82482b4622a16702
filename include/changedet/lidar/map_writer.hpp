// Counts placed scans into the tiles around the robot, and stores each tile once it is left behind.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "changedet/evidence/drive_counts.hpp"
#include "changedet/map/cloud.hpp"

namespace changedet {

class MapWriter {
 public:
  /// The voxels in some tiles that a detector reports against the map as it was before.
  using Reported = std::function<std::vector<VoxelKey>(const TileSet&)>;

  /// It borrows `store`, whose frozen surfels it never changes.
  MapWriter(MapStore& store, const CountParams& params, Parallel parallel = {},
            Reported reported = {})
      : store_(store),
        parallel_(std::move(parallel)),
        reported_(std::move(reported)),
        body_radius_m_(params.body_radius_m),
        map_(store, params.max_range_m) {}

  LocalMap& map() { return map_; }

  /// `base` is the map as it was before this drive, if there was one. What the drive hits where
  /// that was seen empty is a change: it is kept as empty, so that it is reported until accepted.
  void add(const PlacedScan& scan, std::uint32_t lidar, double time_s, const LocalMap* base) {
    const Vec3d& here = scan.map_from_sensor.translation;
    map_.load_around(here, parallel_);
    close(map_.left_behind(here, true));
    map_.use_around(here);
    ++scans_;

    const std::vector<Keyframe> keyframes = map_.keyframes_near(here);
    const KeyframeRays earlier(keyframes, scan.lattice);
    CarriedSpace& carried = carried_.try_emplace(lidar, body_radius_m_, BodyCells{}).first->second;
    carried.update(scan, time_s, earlier, map_.surfels());
    const std::vector<BlockSlots> due =
        add_samples(map_.surfels(), scan, scans_, carried, parallel_);
    std::optional<MapCounts> by_base;
    if (base != nullptr) by_base.emplace(*base, scan.lattice, scan.tolerance);
    parallel_.for_chunks(due.size(), 96, [&](std::size_t begin, std::size_t end) {
      const std::vector<Surfel*> surfels = surfels_of({&due[begin], end - begin});
      refit(surfels, scan, earlier);
      if (by_base) by_base->count(surfels);
    });
    count_scan(map_.surfels(), scan, PassCounter{scans_, round_robin_.next(lidar, scan).quarter()},
               parallel_);
    keep_if_keyframe(scan, keyframes);
  }

  /// A strip is stored once the next is there to give its surfels their neighbours.
  void add(const TiledCloud& cloud, const OnProgress& on_progress) {
    const std::vector<TileSet> strips = strips_of(cloud.tiles());
    for (std::size_t i = 0; i < strips.size(); ++i) {
      const std::vector<TileKey> keys(strips[i].begin(), strips[i].end());
      map_.load(keys, parallel_);
      map_.use(keys);
      for (const TileKey& key : keys) map_.loaded(key).from_cloud = true;
      cloud.add_to(
          map_.surfels(), strips[i],
          [](const Surfel& held) { return held.frozen || held.own.solid(); }, parallel_);
      close(without(map_.all_tiles(), strips[i]));
      if (on_progress) on_progress(static_cast<double>(i + 1) / static_cast<double>(strips.size()));
    }
  }

  void finish() {
    close(map_.all_tiles());
    for (const auto& [lidar, carried] : carried_) {
      if (const BodyCells cells = carried.body_cells(); !cells.empty())
        store_.put_body(lidar, cells);
    }
  }

 private:
  /// For `count_scan`: adds a scan's passes to the surfels that it did not just hit.
  struct PassCounter {
    std::uint32_t number;
    std::uint64_t slots_in_turn;

    static std::uint64_t slots(const SurfelBlock& block) { return block.mask; }
    static std::uint64_t asked_first(const SurfelBlock& block) { return block.mask; }
    /// A surfel with one hit may be noise, so it is not assumed to be a dark surface.
    static bool from_anywhere(const Surfel& surfel) { return surfel.own.hits < 2; }
    static bool count(SurfelBlock&, Surfel& surfel, RayOutcome outcome) {
      surfel.own.add(outcome);
      return false;
    }

    /// A surfel with hits and no pass is probed at every fourth scan, which saves much work.
    bool counts(const Surfel& surfel) const {
      constexpr int kHitsToSettle = 4;
      const bool rests = all_true(surfel.own.hits >= kHitsToSettle, surfel.own.passes == 0,
                                  (slots_in_turn >> slot_of(surfel.key) & 1) == 0);
      return all_true(!surfel.frozen, !rests);
    }
  };

  /// Fits their shapes, and gives the new ones the passes that came before them.
  void refit(Span<Surfel* const> due, const PlacedScan& scan, const KeyframeRays& earlier) const {
    std::vector<Surfel*> fresh;
    for (Surfel* surfel : due) {
      fit_shape(*surfel, map_.surfels());
      if (surfel->samples == 1) fresh.push_back(surfel);
    }
    const auto counts = earlier.earlier_counts(placed_in(scan.lattice, fresh), scan.tolerance);
    for (std::size_t i = 0; i < fresh.size(); ++i) fresh[i]->own.passes = counts[i].passes;
    for (Surfel* surfel : due)
      surfel->own.passes += static_cast<int>(surfel->carried || scan.has_only_a_speck(*surfel));
  }

  void keep_if_keyframe(const PlacedScan& scan, const std::vector<Keyframe>& near) {
    const Keyframe keyframe{scan.map_from_sensor, field_of(*scan.view), scan.view};
    if (!adds_to(near, keyframe, map_.voxel_size_m())) return;
    store_.add_keyframe(keyframe);
    map_.loaded(tile_of(scan.lattice.anchor())).keyframes.push_back(keyframe);
  }

  /// A reported change is kept as empty, also where the old map could not see it. What the old map
  /// could not see around it may be more of it, so its absence will be no change.
  void hold_back(const std::vector<VoxelKey>& reported) {
    constexpr float kAroundM = 0.6F;
    const int around = Lattice(map_.voxel_size_m(), {}).voxels_in(kAroundM);
    for (const VoxelKey& key : reported) {
      Surfel* own = map_.surfels().find(key);
      if (own == nullptr || own->frozen) continue;
      if (!own->other.any()) own->other = RayCounts::of(0, kInferredPasses);
      map_.surfels().for_each_in(keys_around(key, around), [&](const Surfel& surfel) {
        if (!surfel.frozen && !surfel.optional) map_.surfels().find(surfel.key)->optional = true;
      });
    }
  }

  /// A surfel's last shape is fitted here, when it has all its neighbours.
  void close(const TileSet& keys) {
    if (keys.empty()) return;
    if (reported_) hold_back(reported_(keys));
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
        if (surfel.carried) continue;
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
  Reported reported_;
  float body_radius_m_;
  LocalMap map_;
  std::map<std::uint32_t, CarriedSpace> carried_;  // By lidar.
  RoundRobin round_robin_;
  std::uint32_t scans_ = 0;
};

}  // namespace changedet
