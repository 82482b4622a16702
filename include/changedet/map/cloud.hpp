// A merged cloud, sorted into the tiles of a map so that it can be worked through a strip at a
// time. Its points may come in any order.
#pragma once

#include <tsl/robin_map.h>

#include <algorithm>
#include <cstdint>
#include <deque>
#include <map>
#include <unordered_map>
#include <utility>
#include <vector>

#include "changedet/core/error.hpp"
#include "changedet/map/deformation.hpp"
#include "changedet/map/tile.hpp"
#include "changedet/voxel/filtered_scan.hpp"
#include "changedet/voxel/surfel_grid.hpp"

namespace changedet {

/// Moving objects are assumed to have been removed from a cloud, so even one point is solid.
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
    if (points.count > limits::kPointsPerCloud)
      throw Error(ErrorCode::invalid_argument, "the cloud has too many points");
    const Box limit =
        Box{{}, {}}.grown(std::min(limits::kCoordinateM, kFarthestKey * voxel_size_m));
    CubeIndex index;
    for (std::size_t i = 0; i < points.count; ++i) {
      if (!is_valid_in_cloud(points.position(i))) continue;
      const Vec3d world = map_from_cloud * points.position(i);
      if (limit.contains(world)) add(i, world, index);
    }
    for (const auto& [key, levels] : cubes_) tiles_.insert(key);
  }

  /// Those that it has points in.
  const TileSet& tiles() const { return tiles_; }

  /// Calls `visit(index, place)` for each point in a tile.
  template <class Visit>
  void for_each_point(const TileKey& tile, const Visit& visit) const {
    const auto found = cubes_.find(tile);
    if (found == cubes_.end()) return;
    for (const auto& [level, members] : found->second) {
      for (const Member& member : members)
        visit(member.index(), member.place_in({tile.x, tile.y, level}));
    }
  }

  /// Forgets a tile's points, but for those that `keeps(index, place)`. Threads may each do a tile.
  template <class Keeps>
  void keep_points(const TileKey& tile, const Keeps& keeps) {
    const auto found = cubes_.find(tile);
    if (found == cubes_.end()) return;
    for (auto& [level, members] : found->second) {
      for (const Member& member : std::exchange(members, {})) {
        if (keeps(member.index(), member.place_in({tile.x, tile.y, level})))
          members.push_back(member);
      }
    }
  }

  /// A tile's surfels, which have no shapes yet.
  std::vector<SurfelBlock> blocks_in(const TileKey& tile) const {
    std::vector<SurfelBlock> blocks;
    const auto found = cubes_.find(tile);
    if (found == cubes_.end()) return blocks;
    for (const auto& [level, members] : found->second)
      add_blocks({tile.x, tile.y, level}, members, blocks);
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
  static constexpr int kBlocksAcross = kTileSide / kBlockSide;
  static constexpr int kBlocksInCube = kBlocksAcross * kBlocksAcross * kBlocksAcross;

  /// A point in a cube that is as wide as a tile, to a 64th of a voxel.
  struct Member {
    static constexpr int kStepBits = 6, kBits = kTileShift + kStepBits, kMask = (1 << kBits) - 1;
    static_assert(limits::kPointsPerCloud >> (64 - 3 * kBits) == 0);

    std::uint64_t bits;  // x, y, z and the index, from the lowest. Bit fields are slow to write.

    std::size_t index() const { return bits >> 3 * kBits; }
    Vec3i steps() const {
      const auto field = [&](int i) { return static_cast<int>(bits >> i * kBits & kMask); };
      return {field(0), field(1), field(2)};
    }
    VoxelKey key_in_cube() const {
      return {steps().x >> kStepBits, steps().y >> kStepBits, steps().z >> kStepBits};
    }
    int slot() const { return slot_of(key_in_cube()); }
    /// Numbered along x, then y, then z.
    int block() const {
      return dot(block_of(key_in_cube()), Vec3i{1, kBlocksAcross, square(kBlocksAcross)});
    }

    Lattice::Place place_in(const Vec3i& cube) const {
      return {cube * kTileSide + key_in_cube(),
              (steps() * 4 + Vec3i{2, 2, 2}).cast<std::uint8_t>()};
    }
  };
  /// A tile's cubes, by level. A vector would hold up to twice the memory while it grows.
  using Cubes = std::map<int, std::deque<Member>>;

  /// Finds a cube faster than `cubes_` does.
  using CubeIndex = tsl::robin_map<Vec3i, std::deque<Member>*, KeyHash>;

  void add(std::size_t index, const Vec3d& world, CubeIndex& cube_index) {
    const auto steps = [per_m = (1 << Member::kStepBits) / voxel_size_m_](double metres) {
      const auto truncated = static_cast<std::int64_t>(metres * per_m);
      return truncated - static_cast<std::int64_t>(metres * per_m < static_cast<double>(truncated));
    };
    const auto cube = [](std::int64_t at) { return static_cast<int>(at >> Member::kBits); };
    const auto within = [](std::int64_t at) {
      return static_cast<std::uint64_t>(at & Member::kMask);
    };
    const std::int64_t x = steps(world.x), y = steps(world.y), z = steps(world.z);
    const Vec3i key{cube(x), cube(y), cube(z)};
    auto found = cube_index.find(key);
    if (found == cube_index.end())
      found = cube_index.emplace(key, &cubes_[{key.x, key.y, 0}][key.z]).first;
    constexpr int kBits = Member::kBits;
    found->second->push_back({within(x) | within(y) << kBits | within(z) << 2 * kBits |
                              std::uint64_t{index} << 3 * kBits});
  }

  Voxel sample_of(const Member& member) const {
    const bool coloured = points_.has_colour();
    return {member.place_in({}).offset,
            intensities_.empty() ? std::uint8_t{} : intensities_[member.index()],
            coloured ? points_.colour(member.index()) : Rgb{}, coloured};
  }

  /// The masks come first, so that each voxel's sum has a place without a search.
  void add_blocks(const Vec3i& cube, const std::deque<Member>& members,
                  std::vector<SurfelBlock>& blocks) const {
    std::vector<std::uint64_t> masks(kBlocksInCube);
    for (const Member& member : members) masks[member.block()] |= std::uint64_t{1} << member.slot();
    std::vector<std::uint32_t> firsts(kBlocksInCube + 1);
    for (int i = 0; i < kBlocksInCube; ++i) firsts[i + 1] = firsts[i] + count_bits(masks[i]);
    std::vector<VoxelMean> sums(firsts.back());
    for (const Member& member : members) {
      const std::uint64_t before =
          masks[member.block()] & ((std::uint64_t{1} << member.slot()) - 1);
      sums[firsts[member.block()] + count_bits(before)].add(sample_of(member));
    }
    for (int i = 0; i < kBlocksInCube; ++i) {
      if (masks[i] == 0) continue;
      const VoxelKey in_cube{i % kBlocksAcross, i / kBlocksAcross % kBlocksAcross,
                             i / square(kBlocksAcross)};
      blocks.push_back(block_of_means(cube * kBlocksAcross + in_cube, masks[i], &sums[firsts[i]]));
    }
  }

  /// There is one sum for each slot of `mask`.
  static SurfelBlock block_of_means(const VoxelKey& key, std::uint64_t mask, const VoxelMean* sum) {
    SurfelBlock block;
    block.key = key;
    block.mask = mask;
    block.surfels.reserve(count_bits(mask));
    for_each_slot(mask, [&](int slot) {
      block.surfels.push_back(
          surfel_without_rays(key_at_slot(key, slot), sum->mean(), sum->count()));
      ++sum;
    });
    return block;
  }

  PointView points_;
  double voxel_size_m_;
  std::vector<std::uint8_t> intensities_;
  std::unordered_map<TileKey, Cubes, KeyHash> cubes_;
  TileSet tiles_;
};

}  // namespace changedet
