// Counts a merged cloud against a map, and the map against it, in a few tiles at a time.
#pragma once

#include <tsl/robin_map.h>

#include <cstdint>
#include <optional>
#include <vector>

#include "changedet/evidence/cloud_view.hpp"
#include "changedet/evidence/drive.hpp"

namespace changedet {

class CloudCounter {
 public:
  /// It borrows both visits. `number` is the cloud's among the drive's frames.
  CloudCounter(LocalMap& map, SurfelGrid& drive, std::uint32_t number, const Tolerance& tolerance,
               const Vertical& vertical)
      : map_(map),
        drive_(drive),
        number_(number),
        tolerance_(tolerance),
        depth_voxels_(tolerance.depth_m(kTypicalRangeVoxels * tolerance.voxel_m) /
                      tolerance.voxel_m),
        vertical_(vertical) {}

  /// Both visits must have the tiles around these too.
  void count(const TileSet& tiles, const Parallel& parallel) {
    if (tiles.empty()) return;
    mapped_.emplace(map_.surfels(), vertical_, tiles);
    driven_.emplace(drive_, vertical_, tiles);
    const auto drive = blocks_by_tile(drive_, tiles), map = blocks_by_tile(map_.surfels(), tiles);
    parallel.for_each(drive.size(), 1, [&](std::size_t i) { count_driven(drive[i]); });
    parallel.for_each(map.size(), 1, [&](std::size_t i) {
      for (SurfelBlock* block : map[i]) count_mapped(*block);
    });
  }

  /// The cloud's counts at any spot in those tiles.
  RayOutcome outcome(const Surfel& spot) const {
    const RayCounts counts = counts_at(spot);
    if (counts.hits > 0) return RayOutcome::hit;
    return counts.any() ? RayOutcome::pass : RayOutcome::none;
  }

 private:
  static constexpr RayCounts kWithinSpacing{1, 0, 0, 0};

  using Blocks = std::vector<SurfelBlock*>;

  static std::vector<Blocks> blocks_by_tile(SurfelGrid& visit, const TileSet& tiles) {
    tsl::robin_map<TileKey, std::size_t, KeyHash> indices;
    for (const TileKey& key : tiles) indices.try_emplace(key, indices.size());
    std::vector<Blocks> blocks(tiles.size());
    const KeyBox bounds = blocks_over(tiles);
    for (SurfelBlock& block : visit.blocks()) {
      if (!bounds.contains({block.key.x, block.key.y, 0})) continue;
      if (const auto found = indices.find(tile_of(block.keys().min)); found != indices.end())
        blocks[found->second].push_back(&block);
    }
    return blocks;
  }

  /// Points that lie further apart would make no segment, so a change among them would be missed.
  static bool is_sampled(const SurfelGrid& visit, const VoxelKey& key) {
    constexpr int kLeastSurfels = 3, kRadius = 2;
    const KeyBox near = keys_around(key, kRadius);
    const SurfelBlock* own = visit.find_block(block_of(key));  // It mostly has enough.
    if (own != nullptr && count_bits(own->mask & slots_within(own->key, near)) >= kLeastSurfels)
      return true;
    int count = 0;
    return visit.any_stored_in(near, [&](const SurfelBlock& block, std::uint64_t inside) {
      count += static_cast<int>(count_bits(block.mask & inside));
      return count >= kLeastSurfels;
    });
  }

  /// `offset` is in voxels. Two clouds sample a surface at different spots, with no ray to say
  /// what lies between, so the limits are wider than a scan's.
  bool touches(const Surfel& mapped, const Vec3f& offset) const {
    constexpr float kBallVoxels = 1.25F;
    return mapped.form == Form::flat ? std::abs(dot(mapped.axis.get(), offset)) < depth_voxels_
                                     : squared_norm(offset) < square(kBallVoxels);
  }

  /// Of the surfels beside a spot for which `holds(surfel, offset)`, a solid one if there is any.
  template <class Holds>
  static const Surfel* find_touching(const SurfelGrid& visit, const Surfel& spot,
                                     const Holds& holds) {
    const Lattice in_voxels(1, spot.key);
    const Vec3f position = position_in(in_voxels, spot);
    return most_solid_around(visit, spot.key, [&](const Surfel& surfel) {
      return holds(surfel, position_in(in_voxels, surfel) - position);
    });
  }

  RayCounts counts_at(const Surfel& spot) const {
    const Surfel* touched = find_touching(
        drive_, spot, [&](const Surfel&, const Vec3f& offset) { return touches(spot, offset); });
    if (touched == nullptr && !driven_->is_within_spacing(spot, map_.surfels()))
      return driven_->infer(spot, map_.surfels());
    if (!is_sampled(drive_, spot.key)) return {};
    return touched != nullptr ? touched->own : kWithinSpacing;
  }

  void count_mapped(SurfelBlock& block) const {
    for (Surfel& surfel : block.surfels) {
      surfel.last_scan = number_;
      if (surfel.other.hits == 0) surfel.other = counts_at(surfel);
    }
    block.suspects = slots_where(block, block.mask, [](const Surfel& surfel) {
      return surfel.other.hits == 0 && weigh_mapped(surfel).verdict == Verdict::evidence;
    });
  }

  /// The blocks are those of one tile.
  void count_driven(const Blocks& blocks) const {
    if (blocks.empty()) return;
    std::vector<Surfel*> untouched;
    for (SurfelBlock* block : blocks) {
      for (Surfel& surfel : block->surfels) {
        surfel.last_scan = number_;
        const Surfel* touched = find_touching(
            map_.surfels(), surfel,
            [&](const Surfel& mapped, const Vec3f& offset) { return touches(mapped, offset); });
        surfel.other = touched != nullptr ? touched->own : RayCounts{};
        if (may_be_new(surfel)) fit_shape(surfel, drive_);
        if (touched == nullptr) untouched.push_back(&surfel);
      }
    }
    count_untouched(untouched, tile_of(blocks[0]->keys().min));
    for (SurfelBlock* block : blocks) {
      block->unshared = slots_where(*block, block->mask, may_be_new);
      block->suspects =
          slots_where(*block, block->unshared, [](const Surfel& one) { return one.other.any(); });
    }
  }

  /// By the map's rays, or else by what it implies as a cloud.
  void count_untouched(const std::vector<Surfel*>& surfels, const TileKey& tile) const {
    if (surfels.empty()) return;
    const Lattice lattice(map_.voxel_size_m(), centre_of(tile) + VoxelKey{0, 0, surfels[0]->key.z});
    MapCounts(map_, lattice, tolerance_).count_by_rays(surfels);
    if (!map_.is_from_cloud_around(tile)) return;
    for (Surfel* surfel : surfels) {
      if (surfel->other.any()) continue;
      surfel->other = mapped_->is_within_spacing(*surfel, drive_) ? kWithinSpacing
                                                                  : mapped_->infer(*surfel, drive_);
    }
  }

  LocalMap& map_;
  SurfelGrid& drive_;
  std::uint32_t number_;
  Tolerance tolerance_;
  float depth_voxels_;
  Vertical vertical_;
  std::optional<CloudView> mapped_, driven_;  // Of the tiles last counted.
};

}  // namespace changedet
