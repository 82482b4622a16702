#include "lidar/old_formats.hpp"

#include <cstdint>

#include "lidar/surfel_code.hpp"
#include "lidar/varint.hpp"
#include "lidar/view_code.hpp"

namespace changedet::lidar {
namespace {

// A format-2 blob opens with a value that no format-1 blob can.
constexpr std::uint8_t kCountedTile = 2;
constexpr std::uint16_t kScaledView = UINT16_MAX;

/// A tile's voxels are numbered along x, then y, then z.
constexpr std::uint64_t kRasterEnd = std::uint64_t{2} * kMaxKey << 2 * kTileShift;

VoxelKey key_at_raster(std::uint64_t raster, const TileKey& tile) {
  return tile * kTileSide + VoxelKey{static_cast<int>(raster % kTileSide),
                                     static_cast<int>(raster / kTileSide % kTileSide),
                                     static_cast<int>(raster >> 2 * kTileShift) - kMaxKey};
}

/// What format 2 adds to each voxel.
struct SurfelPlanes {
  Bytes counts, marks, ranges, axis_u, axis_v;

  static SurfelPlanes read(ByteReader& reader, std::size_t count) {
    SurfelPlanes p;
    for (Bytes* plane : {&p.counts, &p.marks, &p.ranges, &p.axis_u, &p.axis_v}) {
      *plane = reader.get_all<std::uint8_t>();
      reader.require(plane->size() == count);
    }
    return p;
  }

  SurfelCode at(std::size_t i, const VoxelCode& voxel) const {
    SurfelCode code;
    code.voxel = voxel;
    code.hits = counts[i] & 15;
    code.passes = counts[i] >> 4;
    code.brackets = marks[i] & 15;
    code.nearest = ranges[i] & 15;
    code.farthest = ranges[i] >> 4;
    // Version 0.2 kept the operator's trail, as what lay on its path and was seen only from close.
    constexpr int kTrailRangeSteps = 10;
    const bool optional = (marks[i] & 64) != 0 ||
                          ((marks[i] & 16) != 0 && kCountLevels[code.farthest] < kTrailRangeSteps);
    code.flags = axis_u[i] >> 6 | ((axis_v[i] & 64) != 0 ? SurfelCode::kTwoSided : 0) |
                 (optional ? SurfelCode::kOptional : 0);
    code.frozen = (marks[i] & 32) != 0;
    code.axis.u = axis_u[i] & 63;
    code.axis.v = axis_v[i] & 63;
    return code;
  }
};

/// There is a number for every cell of some rows: 0, or 1 more than the difference from the last.
std::vector<RangeView::Ray> get_dense_rays(ByteReader& reader, std::size_t first_row) {
  const std::size_t end_row = reader.get<std::uint16_t>();
  reader.require(first_row <= end_row && end_row <= RangeView::kAllRows);
  const Bytes bytes = reader.get_all<std::uint8_t>();
  ByteReader cells(bytes, "range view");
  std::vector<RangeView::Ray> rays;
  std::uint16_t steps = 0;
  for (std::size_t cell = first_row * RangeView::kColumns; cell < end_row * RangeView::kColumns;
       ++cell) {
    const std::uint64_t code = get_varint(cells);
    if (code == 0) continue;
    steps = steps_from(steps, code - 1, reader);
    rays.push_back(ray_in_cell(cell, steps));
  }
  reader.require(cells.done());
  return rays;
}

}  // namespace

StoredTile decode_old_tile(ByteView bytes, const TileKey& key) {
  ByteReader reader(bytes, "lidar tile");
  const auto flags = reader.get<std::uint8_t>();
  reader.require(flags <= (kCountedTile | 1));
  StoredTile stored{{{}, (flags & 1) != 0, {}}, (flags & kCountedTile) != 0};
  const Bytes skip_bytes = reader.get_all<std::uint8_t>();
  const VoxelPlanes voxels = VoxelPlanes::read(reader);
  const std::size_t count = voxels.up.size();
  const SurfelPlanes surfels = stored.counted ? SurfelPlanes::read(reader, count) : SurfelPlanes{};
  ByteReader skips(skip_bytes, "lidar tile"), colours(voxels.colours, "lidar tile");
  stored.tile.surfels.resize(count);
  std::uint64_t raster = 0;
  for (std::size_t i = 0; i < count; ++i) {
    raster += get_varint(skips);
    reader.require(raster < kRasterEnd);
    Surfel& surfel = stored.tile.surfels[i];
    surfel.key = key_at_raster(raster++, key);
    const VoxelCode voxel = voxels.at(i, colours);
    if (stored.counted) {
      surfels.at(i, voxel).restore(surfel);
    } else {
      voxel.restore(surfel.voxel);
    }
  }
  reader.require(reader.done() && skips.done() && colours.done());
  return stored;
}

RangeView decode_old_view(ByteView bytes) {
  ByteReader reader(bytes, "range view");
  // Format 1 kept neither: one was fixed, and the other is the default. It opens with a row.
  ViewScale scale{0.08F, 40};
  auto opening = reader.get<std::uint16_t>();
  if (opening == kScaledView) {
    scale = ViewScale::read(reader);
    opening = reader.get<std::uint16_t>();
  }
  const std::vector<RangeView::Ray> rays = get_dense_rays(reader, opening);
  reader.require(reader.done());
  return {rays, scale.step_m, scale.reach_m};
}

}  // namespace changedet::lidar
