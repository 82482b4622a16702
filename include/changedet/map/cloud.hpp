// A merged cloud, sorted into the tiles of a map so that it can be worked through a strip at a
// time. Its points may come in any order.
#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <map>
#include <unordered_map>
#include <utility>
#include <vector>

#include "changedet/map/deformation.hpp"
#include "changedet/map/tile.hpp"
#include "changedet/voxel/filtered_scan.hpp"
#include "changedet/voxel/surfel_grid.hpp"

namespace changedet {

/// Whoever made a cloud is trusted to have left out what moved, so even one point is solid.
inline constexpr int kTrustedHits = 3;

/// A voxel that came without sensor positions. Each of its points is one more hit.
inline Surfel surfel_without_rays(const VoxelKey& key, const Voxel& voxel,
                                  std::uint32_t points = 1) {
  constexpr std::uint32_t kMostHits = 15;
  Surfel surfel;
  surfel.key = key;
  surfel.voxel = voxel;
  surfel.samples = static_cast<std::uint8_t>(std::min(kTrustedHits + points, kMostHits));
  surfel.own = RayCounts::of(surfel.samples, 0);
  surfel.two_sided = true;
  surfel.nearest = surfel.farthest = Surfel::kAnyRange;
  return surfel;
}

inline int points_in(const Surfel& surfel) { return std::max(surfel.own.hits - kTrustedHits, 1); }

/// Rows of tiles across the longer side of their bounds, in order along it.
inline std::vector<TileSet> strips_of(const TileSet& tiles) {
  if (tiles.empty()) return {};
  KeyBox bounds;
  for (const TileKey& key : tiles) bounds.extend(key);
  const auto along = bounds.size().x >= bounds.size().y ? &TileKey::x : &TileKey::y;
  std::map<int, TileSet> rows;
  for (const TileKey& key : tiles) rows[key.*along].insert(key);
  std::vector<TileSet> strips;
  strips.reserve(rows.size());
  for (auto& [position, row] : rows) strips.push_back(std::move(row));
  return strips;
}

class TiledCloud {
 public:
  /// It borrows the points. Those that are invalid, or past the largest coordinate, are left out.
  TiledCloud(const PointView& points, const Deformation& map_from_cloud, double voxel_size_m)
      : points_(points), voxel_size_m_(voxel_size_m), intensities_(rank_intensities(points)) {
    const Box limit =
        Box{{}, {}}.grown(std::min(limits::kCoordinateM, kFarthestKey * voxel_size_m));
    for (std::size_t i = 0; i < points.count; ++i) {
      if (!is_valid_in_cloud(points.position(i))) continue;
      const Vec3d world = map_from_cloud * points.position(i);
      if (limit.contains(world)) add(static_cast<std::uint32_t>(i), world);
    }
    for (const auto& [key, tile] : members_) tiles_.insert(key);
  }

  /// Those that it has points in.
  const TileSet& tiles() const { return tiles_; }

  /// Calls `visit(index, place)` for each point in a tile.
  template <class Visit>
  void for_each_point(const TileKey& tile, const Visit& visit) const {
    const auto found = members_.find(tile);
    if (found == members_.end()) return;
    for (const Member& member : found->second.members)
      visit(member.index, place_of(member, tile, found->second.level));
  }

  /// Forgets a tile's points, but for those that `keeps(index, place)`. Threads may each do a tile.
  template <class Keeps>
  void keep_points(const TileKey& tile, const Keeps& keeps) {
    const auto found = members_.find(tile);
    if (found == members_.end()) return;
    std::deque<Member> kept;
    for (const Member& member : found->second.members) {
      if (keeps(member.index, place_of(member, tile, found->second.level))) kept.push_back(member);
    }
    found->second.members = std::move(kept);
  }

  /// A tile's surfels, which have no shapes yet.
  std::vector<SurfelBlock> blocks_in(const TileKey& tile) const {
    VoxelGrid<VoxelMean> sums;
    sums.reserve(square(kTileSide));
    for_each_point(tile, [&](std::size_t i, const Lattice::Place& place) {
      sums.at(place.key).add({place.offset, intensities_.empty() ? std::uint8_t{} : intensities_[i],
                              points_.has_colour() ? points_.colour(i) : Rgb{},
                              points_.has_colour()});
    });
    std::vector<SurfelBlock> blocks;
    blocks.reserve(sums.blocks().size());
    for (const auto& filled : sums.blocks()) {
      SurfelBlock& block = blocks.emplace_back();
      block.key = filled.key;
      block.mask = filled.mask;
      block.surfels.reserve(count_bits(filled.mask));
      for_each_slot(filled.mask, [&](int slot) {
        const VoxelMean& sum = sums[filled.index[slot]];
        block.surfels.push_back(
            surfel_without_rays(key_at_slot(filled.key, slot), sum.mean(), sum.count()));
      });
    }
    return blocks;
  }

  /// Adds its surfels in some tiles to a visit, but for where that `keeps(surfel)` its own.
  template <class Keeps>
  void add_to(SurfelGrid& visit, const TileSet& some, const Keeps& keeps,
              const Parallel& parallel) const {
    const std::vector<TileKey> keys(some.begin(), some.end());
    std::vector<std::vector<SurfelBlock>> made(keys.size());
    parallel.for_each(keys.size(), 1, [&](std::size_t i) { made[i] = blocks_in(keys[i]); });
    for (std::vector<SurfelBlock>& blocks : made) {
      for (SurfelBlock& block : blocks) {
        if (visit.find_block(block.key) == nullptr) {
          visit.put(std::move(block));
          continue;
        }
        for (const Surfel& surfel : block.surfels) {
          if (Surfel& held = visit.at(surfel.key); !keeps(held)) held = surfel;
        }
      }
    }
  }

 private:
  /// A point, in 256ths of a voxel from its tile's corner and level.
  struct Member {
    std::uint32_t index;
    std::int32_t z;
    std::uint16_t x, y;
  };
  struct Members {
    int level = 0;                 // In voxels.
    std::deque<Member> members{};  // A vector would hold up to twice the memory while it grows.
  };

  static Lattice::Place place_of(const Member& member, const TileKey& tile, int level) {
    return Lattice(1, tile * kTileSide + VoxelKey{0, 0, level})
        .place_at({member.x, member.y, member.z});
  }

  void add(std::uint32_t index, const Vec3d& world) {
    constexpr int kShift = 8 + kTileShift, kMask = (1 << kShift) - 1;
    const auto fine = [per_m = 256 / voxel_size_m_](double metres) {
      const double steps = metres * per_m;
      const auto truncated = static_cast<std::int64_t>(steps);
      return truncated - static_cast<std::int64_t>(steps < static_cast<double>(truncated));
    };
    const std::int64_t x = fine(world.x), y = fine(world.y), z = fine(world.z);
    Members& tile = members_[{static_cast<int>(x >> kShift), static_cast<int>(y >> kShift), 0}];
    if (tile.members.empty()) tile.level = static_cast<int>(z >> 8);
    const std::int64_t rise = z - std::int64_t{tile.level} * 256;
    if (std::abs(rise) > INT32_MAX) return;
    tile.members.push_back({index, static_cast<std::int32_t>(rise),
                            static_cast<std::uint16_t>(x & kMask),
                            static_cast<std::uint16_t>(y & kMask)});
  }

  PointView points_;
  double voxel_size_m_;
  std::vector<std::uint8_t> intensities_;
  std::unordered_map<TileKey, Members, KeyHash> members_;
  TileSet tiles_;
};

}  // namespace changedet
