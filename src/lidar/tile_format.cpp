// A tile's surfels as a blob. They go block by block, and each is coded as its difference from a
// neighbour.
#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>

#include "changedet/core/bits.hpp"
#include "lidar/format.hpp"
#include "lidar/old_formats.hpp"
#include "lidar/planes.hpp"
#include "lidar/surfel_code.hpp"

namespace changedet::lidar {
namespace {

constexpr const char* kWhat = "lidar tile";

// The first byte, whose lowest bit is `from_cloud`. Older formats have lower values.
constexpr std::uint8_t kBlockTile = 4;

enum Plane {
  kBlockSkips,  // The empty blocks before each block.
  kFilledRows,  // For each block, a bit for each byte of its mask that is not zero.
  kRows,        // Those bytes.
  kAcross,
  kUp,
  kHits,
  kPasses,
  kRanges,
  kFlatAxes,  // Normals vary less along a plane, so they have an entropy code of their own.
  kOtherAxes,
  kColours,
  kPlanes,
};

constexpr int kBlocksAcross = kTileSide / kBlockSide, kLowestBlock = -kMaxKey / kBlockSide;

/// Numbers a tile's blocks along x, then y, then z.
std::uint64_t number_of(const VoxelKey& block) {
  const auto level = static_cast<std::uint64_t>(block.z - kLowestBlock);
  return (level * kBlocksAcross + (block.y & (kBlocksAcross - 1))) * kBlocksAcross +
         (block.x & (kBlocksAcross - 1));
}

VoxelKey block_numbered(std::uint64_t number, const TileKey& tile) {
  return tile * kBlocksAcross +
         VoxelKey{static_cast<int>(number % kBlocksAcross),
                  static_cast<int>(number / kBlocksAcross % kBlocksAcross),
                  static_cast<int>(number / kBlocksAcross / kBlocksAcross) + kLowestBlock};
}

/// Predicts a surfel by the one before it in its block along x, else y, else z, else by the last.
class Neighbours {
 public:
  const SurfelCode& predict(std::uint64_t mask, int slot) const {
    const std::uint64_t near = mask & kBefore[slot];
    const int nearest = 63 - __builtin_clzll(near | 1), none = -static_cast<int>(near == 0);
    return codes_[nearest | (last_slot_ & none)];  // A branch here would be unpredictable.
  }

  /// Where to keep the surfel that was just predicted. It may be where the prediction is.
  SurfelCode& keep(int slot) { return codes_[last_slot_ = slot]; }

 private:
  static constexpr auto kBefore = [] {
    std::array<std::uint64_t, kBlockSlots> before{};
    for (int slot = 0; slot < kBlockSlots; ++slot) {
      for (const int step : {1, kBlockSide, kBlockSide * kBlockSide}) {
        if (slot / step % kBlockSide > 0) before[slot] |= std::uint64_t{1} << (slot - step);
      }
    }
    return before;
  }();

  std::array<SurfelCode, kBlockSlots> codes_{};
  int last_slot_ = 0;
};

// Differences wrap around, so each takes as many bits as its field.
constexpr int kNibble = 15, kChannel = 31, kAxisStep = Octahedral::kSide - 1;
constexpr int kFrozenShift = 7;

std::uint8_t nibbles(int low, int high) {
  return static_cast<std::uint8_t>((low & kNibble) | (high & kNibble) << 4);
}

class TileWriter {
 public:
  void begin_block(std::uint64_t number, std::uint64_t mask) {
    put_varint(planes_[kBlockSkips], number - std::exchange(next_block_, number + 1));
    int filled = 0;
    for (int row = 0; row < 8; ++row) {
      const auto bits = static_cast<std::uint8_t>(mask >> 8 * row);
      if (bits == 0) continue;
      filled |= 1 << row;
      put(kRows, bits);
    }
    put(kFilledRows, filled);
    mask_ = mask;
  }

  void add(int slot, const SurfelCode& code) {
    const SurfelCode& near = neighbours_.predict(mask_, slot);
    const int up = code.voxel.up, near_up = near.voxel.up;
    put(kAcross, (code.voxel.across ^ (near.voxel.across & VoxelCode::kColoured)) |
                     static_cast<int>(code.frozen != near.frozen) << kFrozenShift);
    put(kUp, nibbles(up - near_up, (up >> 4) - (near_up >> 4)));
    put(kHits, nibbles(code.hits, code.flags ^ near.flags));
    put(kPasses, nibbles(code.passes, code.brackets));
    put(kRanges, nibbles(code.nearest - near.nearest, code.farthest - code.nearest));
    const Plane axes = code.form() == Form::flat ? kFlatAxes : kOtherAxes;
    put(axes, (code.axis.u - near.axis.u) & kAxisStep);
    put(axes, (code.axis.v - near.axis.v) & kAxisStep);
    if (code.voxel.coloured()) put_colour(code.voxel.colour, near.voxel.colour);
    neighbours_.keep(slot) = code;
  }

  std::array<Bytes, kPlanes> take() { return std::move(planes_); }

 private:
  void put(Plane plane, int value) { planes_[plane].push_back(static_cast<std::uint8_t>(value)); }

  /// The channels mostly change together, so red and blue are relative to the change in green.
  void put_colour(const Rgb& colour, const Rgb& near) {
    const int green = colour.g - near.g;
    for (const int change : {colour.r - near.r - green, green, colour.b - near.b - green})
      put(kColours, change & kChannel);
  }

  std::array<Bytes, kPlanes> planes_;
  Neighbours neighbours_;
  std::uint64_t next_block_ = 0, mask_ = 0;
};

struct BlockMask {
  VoxelKey key;
  std::uint64_t mask = 0;
};

using PlaneViews = std::array<ByteView, kPlanes>;

std::vector<BlockMask> read_blocks(const PlaneViews& planes, const TileKey& tile) {
  ByteReader skips(planes[kBlockSkips], kWhat), rows(planes[kRows], kWhat);
  std::vector<BlockMask> blocks;
  blocks.reserve(planes[kFilledRows].size());
  std::uint64_t number = 0, surfels = 0;
  for (const std::uint8_t filled : planes[kFilledRows]) {
    number += get_varint(skips);
    skips.require(number < number_of({0, 0, -kLowestBlock}));
    std::uint64_t mask = 0;
    for_each_slot(filled,
                  [&](int row) { mask |= std::uint64_t{rows.get<std::uint8_t>()} << 8 * row; });
    blocks.push_back({block_numbered(number++, tile), mask});
    surfels += count_bits(mask);
  }
  skips.require(skips.done() && rows.done());
  for (const Plane plane : {kAcross, kUp, kHits, kPasses, kRanges})
    skips.require(planes[plane].size() == surfels);
  return blocks;
}

/// The inverse of `TileWriter::add`, for planes that `read_blocks` has checked.
class SurfelReader {
 public:
  explicit SurfelReader(const PlaneViews& planes)
      : planes_(planes),
        axes_{{{planes[kOtherAxes], kWhat}, {planes[kFlatAxes], kWhat}}},
        colours_(planes[kColours], kWhat) {}

  /// `code` may be `near`. Building it elsewhere and copying it would stall the next read.
  void read(std::size_t i, const SurfelCode& near, SurfelCode& code) {
    const int across = planes_[kAcross][i], up = planes_[kUp][i], hits = planes_[kHits][i],
              passes = planes_[kPasses][i], ranges = planes_[kRanges][i];
    code.voxel.across = across ^ (near.voxel.across & VoxelCode::kColoured);
    code.frozen = near.frozen != (across >> kFrozenShift != 0);
    code.voxel.up = nibbles(near.voxel.up + up, (near.voxel.up >> 4) + (up >> 4));
    code.hits = hits & kNibble;
    code.flags = near.flags ^ hits >> 4;
    code.passes = passes & kNibble;
    code.brackets = passes >> 4;
    code.nearest = (near.nearest + ranges) & kNibble;
    code.farthest = (code.nearest + (ranges >> 4)) & kNibble;
    const auto turn = axes_[static_cast<int>(code.form() == Form::flat)].get<Octahedral>();
    code.axis.u = (near.axis.u + turn.u) & kAxisStep;
    code.axis.v = (near.axis.v + turn.v) & kAxisStep;
    code.voxel.colour = code.voxel.coloured() ? get_colour(near.voxel.colour) : Rgb{};
  }

  void finish() const { colours_.require(axes_[0].done() && axes_[1].done() && colours_.done()); }

 private:
  Rgb get_colour(const Rgb& near) {
    const auto change = colours_.get<Rgb>();
    const auto wrapped = [](int value) { return static_cast<std::uint8_t>(value & kChannel); };
    return {wrapped(near.r + change.g + change.r), wrapped(near.g + change.g),
            wrapped(near.b + change.g + change.b)};
  }

  PlaneViews planes_;
  std::array<ByteReader, 2> axes_;  // By whether the surfel is flat.
  ByteReader colours_;
};

std::vector<Surfel> read_surfels(const PlaneViews& planes, const TileKey& tile) {
  const std::vector<BlockMask> blocks = read_blocks(planes, tile);
  std::vector<Surfel> surfels(planes[kUp].size());
  SurfelReader reader(planes);
  Neighbours neighbours;
  std::size_t i = 0;
  for (const BlockMask& block : blocks) {
    for_each_slot(block.mask, [&](int slot) {
      const SurfelCode& near = neighbours.predict(block.mask, slot);
      SurfelCode& code = neighbours.keep(slot);
      reader.read(i, near, code);
      Surfel& surfel = surfels[i++];
      surfel.key = key_at_slot(block.key, slot);
      code.restore(surfel);
    });
  }
  reader.finish();
  return surfels;
}

/// The surfels of one block that follow each other in a tile's list.
struct Run {
  std::uint64_t block = 0;
  Span<const Surfel> surfels;
};

/// A tile's surfels mostly come block by block, so there are far fewer runs to sort.
std::vector<Run> sorted_runs(const std::vector<Surfel>& surfels) {
  std::vector<Run> runs;
  for (std::size_t first = 0, end = 0; first < surfels.size(); first = end) {
    const VoxelKey block = block_of(surfels[first].key);
    while (end < surfels.size() && block_of(surfels[end].key) == block) ++end;
    runs.push_back({number_of(block), {&surfels[first], end - first}});
  }
  std::sort(runs.begin(), runs.end(), [](const Run& a, const Run& b) { return a.block < b.block; });
  return runs;
}

}  // namespace

BlobSections encode(const Tile& tile) {
  const std::vector<Run> runs = sorted_runs(tile.surfels);
  TileWriter writer;
  std::array<const Surfel*, kBlockSlots> at_slot{};
  for (auto run = runs.begin(); run != runs.end();) {
    const std::uint64_t block = run->block;
    std::uint64_t mask = 0;
    for (; run != runs.end() && run->block == block; ++run) {
      for (const Surfel& surfel : run->surfels) {
        at_slot[slot_of(surfel.key)] = &surfel;
        mask |= std::uint64_t{1} << slot_of(surfel.key);
      }
    }
    writer.begin_block(block, mask);
    for_each_slot(mask, [&](int slot) { writer.add(slot, SurfelCode::of(*at_slot[slot])); });
  }
  ByteWriter opening;
  opening.put(static_cast<std::uint8_t>(kBlockTile | static_cast<int>(tile.from_cloud)));
  return sections_of(std::move(opening), writer.take());
}

StoredTile decode_tile(ByteView bytes, const TileKey& key) {
  const auto opening = ByteReader(bytes, kWhat).get<std::uint8_t>();
  if ((opening & ~1) != kBlockTile) return decode_old_tile(bytes, key);
  StoredTile stored;
  stored.tile.from_cloud = (opening & 1) != 0;
  stored.tile.surfels =
      read_surfels(planes_in<kPlanes>({bytes.data() + 1, bytes.size() - 1}, kWhat), key);
  return stored;
}

}  // namespace changedet::lidar
