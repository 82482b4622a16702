#include "lidar/format.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>

#include "changedet/core/limits.hpp"
#include "lidar/varint.hpp"

namespace changedet::lidar {
namespace {

// A format-2 blob opens with a value that no format-1 blob can.
constexpr std::uint8_t kCountedTile = 2;

constexpr int kMaxKey = 1 << 30;  // Leaves room to add and subtract keys.

/// Numbers a tile's voxels along x, then y, then z.
std::uint64_t raster_of(const VoxelKey& key) {
  const auto level = static_cast<std::uint64_t>(std::int64_t{key.z} + kMaxKey);
  return (level << kTileShift | (key.y & (kTileSide - 1))) << kTileShift |
         (key.x & (kTileSide - 1));
}

VoxelKey key_at_raster(std::uint64_t raster, const TileKey& tile) {
  return tile * kTileSide + VoxelKey{static_cast<int>(raster % kTileSide),
                                     static_cast<int>(raster / kTileSide % kTileSide),
                                     static_cast<int>(raster >> 2 * kTileShift) - kMaxKey};
}

/// Keeps 3 bits of x and y, 4 of z and of intensity, and 5 of each colour.
struct VoxelPlanes {
  Bytes across, up, colours;

  void pack(const Voxel& v) {
    across.push_back(static_cast<std::uint8_t>(v.offset.x >> 5 | v.offset.y >> 5 << 3 |
                                               static_cast<int>(v.coloured) << 6));
    up.push_back(static_cast<std::uint8_t>(v.offset.z >> 4 | (v.intensity + 16) / 17 << 4));
    if (!v.coloured) return;
    for (const int channel : {v.colour.r, v.colour.g, v.colour.b}) colours.push_back(channel >> 3);
  }

  Voxel unpack(std::size_t i, ByteReader& colour_reader) const {
    const int rank = up[i] >> 4;
    Voxel v;
    v.offset =
        Vec3i{(across[i] & 7) * 32 + 16, (across[i] >> 3 & 7) * 32 + 16, (up[i] & 15) * 16 + 8}
            .cast<std::uint8_t>();
    v.intensity = static_cast<std::uint8_t>(rank == 0 ? 0 : rank * 17 - 8);
    v.coloured = (across[i] & 64) != 0;
    if (!v.coloured) return v;
    for (std::uint8_t* channel : {&v.colour.r, &v.colour.g, &v.colour.b}) {
      *channel = static_cast<std::uint8_t>(colour_reader.get<std::uint8_t>() * 8 + 4);
    }
    return v;
  }

  void write(ByteWriter& writer) const {
    for (const Bytes* plane : {&across, &up, &colours}) writer.put_all(*plane);
  }

  static VoxelPlanes read(ByteReader& reader) {
    VoxelPlanes planes{reader.get_all<std::uint8_t>(), reader.get_all<std::uint8_t>(),
                       reader.get_all<std::uint8_t>()};
    reader.require(planes.across.size() == planes.up.size());
    return planes;
  }
};

/// Rounds to sixteen values that are exact while small, and then grow by about a third.
constexpr std::array<std::uint8_t, 16> kCountLevels{0,  1,  2,  3,  4,  6,  8,   11,
                                                    15, 20, 28, 40, 60, 90, 150, 255};

int level_of(int count) {
  const auto* above = std::lower_bound(kCountLevels.begin() + 1, kCountLevels.end(), count);
  return static_cast<int>(above - kCountLevels.begin()) -
         static_cast<int>(*above - count > count - above[-1]);
}

std::uint8_t pack_counts(int low, int high) {
  return static_cast<std::uint8_t>(level_of(low) | level_of(high) << 4);
}

/// A direction folded onto a square, whose 63 steps a side hold the six axes exactly.
struct Octahedral {
  static constexpr float kHalf = 31;

  static Vec3f folded(const Vec3f& v) {
    if (v.z >= 0) return v;
    return {std::copysign(1 - std::abs(v.y), v.x), std::copysign(1 - std::abs(v.x), v.y), v.z};
  }

  static std::pair<int, int> pack(const Vec3f& axis) {
    const Vec3f flat =
        folded(axis / (std::abs(axis.x) + std::abs(axis.y) + std::abs(axis.z) + 1e-9F));
    return {floor_to_int((flat.x + 1) * kHalf + 0.5F), floor_to_int((flat.y + 1) * kHalf + 0.5F)};
  }

  static Vec3f unpack(int u, int v) {
    const float x = static_cast<float>(u) / kHalf - 1, y = static_cast<float>(v) / kHalf - 1;
    const Vec3f axis = folded({x, y, 1 - std::abs(x) - std::abs(y)});
    return axis / norm(axis);
  }
};

/// What format 2 adds to each voxel. Like values lie together, so that they compress.
struct SurfelPlanes {
  Bytes counts, marks, ranges, axis_u, axis_v;

  void pack(const Surfel& surfel) {
    const auto [u, v] = Octahedral::pack(surfel.axis.get());
    counts.push_back(pack_counts(surfel.own.hits, surfel.own.passes));
    marks.push_back(static_cast<std::uint8_t>(level_of(surfel.own.brackets) |
                                              static_cast<int>(surfel.frozen) << 5 |
                                              static_cast<int>(surfel.optional) << 6));
    ranges.push_back(pack_counts(surfel.nearest, surfel.farthest));
    axis_u.push_back(static_cast<std::uint8_t>(u | static_cast<int>(surfel.form) << 6));
    axis_v.push_back(static_cast<std::uint8_t>(v | static_cast<int>(surfel.two_sided) << 6));
  }

  void unpack(std::size_t i, Surfel& surfel) const {
    surfel.own = {kCountLevels[counts[i] & 15], kCountLevels[counts[i] >> 4],
                  kCountLevels[marks[i] & 15], 0};
    // No count can be so high, and another hit would wrap it.
    for (std::uint8_t* count : {&surfel.own.hits, &surfel.own.passes})
      *count = std::min<int>(*count, RayCounts::kMemory);
    surfel.samples = std::max<std::uint8_t>(surfel.own.hits, 1);
    surfel.frozen = (marks[i] & 32) != 0;
    surfel.nearest = kCountLevels[ranges[i] & 15];
    surfel.farthest = kCountLevels[ranges[i] >> 4];
    // Version 0.2 kept the operator's trail, as what lay on its path and was seen only from close.
    constexpr int kTrailRangeSteps = 10;
    surfel.optional =
        (marks[i] & 64) != 0 || ((marks[i] & 16) != 0 && surfel.farthest < kTrailRangeSteps);
    surfel.form = static_cast<Form>(axis_u[i] >> 6);
    surfel.two_sided = (axis_v[i] & 64) != 0;
    surfel.to_sensor = surfel.axis = Direction(Octahedral::unpack(axis_u[i] & 63, axis_v[i] & 63));
  }

  std::array<Bytes*, 5> all() { return {&counts, &marks, &ranges, &axis_u, &axis_v}; }
};

void put_loose_voxels(ByteWriter& writer, const VoxelSet& voxels) {
  std::vector<VoxelKey> keys;
  VoxelPlanes planes;
  for (const auto& [key, voxel] : voxels) {
    keys.push_back(key);
    planes.pack(voxel);
  }
  writer.put_all(keys);
  planes.write(writer);
}

VoxelSet get_loose_voxels(ByteReader& reader) {
  const auto keys = reader.get_all<VoxelKey>();
  const VoxelPlanes planes = VoxelPlanes::read(reader);
  reader.require(keys.size() == planes.up.size());
  ByteReader colours(planes.colours, "accepted change");
  std::vector<VoxelSet::Member> voxels;
  for (std::size_t i = 0; i < keys.size(); ++i) {
    reader.require(keys_around({}, kMaxKey).contains(keys[i]));
    voxels.push_back({keys[i], planes.unpack(i, colours)});
  }
  return VoxelSet(std::move(voxels));
}

}  // namespace

Bytes encode(const Header& header) {
  ByteWriter writer;
  writer.put(header.voxel_size_m);
  return writer.take();
}

Header decode_header(ByteView bytes) {
  ByteReader reader(bytes, "lidar header");
  const Header header{reader.get<double>()};
  reader.require(header.voxel_size_m >= 0.01 && header.voxel_size_m <= 10 && reader.done());
  return header;
}

Bytes encode(const Tile& tile) {
  std::vector<std::pair<std::uint64_t, const Surfel*>> order;
  order.reserve(tile.surfels.size());
  for (const Surfel& surfel : tile.surfels) order.emplace_back(raster_of(surfel.key), &surfel);
  std::sort(order.begin(), order.end());

  Bytes skips;
  VoxelPlanes voxels;
  SurfelPlanes surfels;
  std::uint64_t next = 0;
  for (const auto& [raster, surfel] : order) {
    put_varint(skips, raster - next);
    next = raster + 1;
    voxels.pack(surfel->voxel);
    surfels.pack(*surfel);
  }
  ByteWriter writer;
  writer.put(static_cast<std::uint8_t>(kCountedTile | static_cast<int>(tile.from_cloud)));
  writer.put_all(skips);
  voxels.write(writer);
  for (const Bytes* plane : surfels.all()) writer.put_all(*plane);
  return writer.take();
}

StoredTile decode_tile(ByteView bytes, const TileKey& key) {
  ByteReader reader(bytes, "lidar tile");
  const auto flags = reader.get<std::uint8_t>();
  reader.require(flags <= (kCountedTile | 1));
  StoredTile stored{{{}, (flags & 1) != 0, {}}, (flags & kCountedTile) != 0};
  const Bytes skip_bytes = reader.get_all<std::uint8_t>();
  const VoxelPlanes voxels = VoxelPlanes::read(reader);
  SurfelPlanes surfels;
  for (Bytes* plane : surfels.all()) {
    if (stored.counted) *plane = reader.get_all<std::uint8_t>();
    reader.require(!stored.counted || plane->size() == voxels.up.size());
  }
  ByteReader skips(skip_bytes, "lidar tile"), colours(voxels.colours, "lidar tile");
  stored.tile.surfels.resize(voxels.up.size());
  std::uint64_t raster = 0;
  for (std::size_t i = 0; i < voxels.up.size(); ++i) {
    raster += get_varint(skips);
    reader.require(raster < raster_of({0, 0, kMaxKey}));
    Surfel& surfel = stored.tile.surfels[i];
    surfel.key = key_at_raster(raster++, key);
    surfel.voxel = voxels.unpack(i, colours);
    if (stored.counted) surfels.unpack(i, surfel);
  }
  reader.require(reader.done() && skips.done() && colours.done());
  return stored;
}

Bytes encode(const UprightMask& upright_mask) {
  ByteWriter writer;
  writer.put(upright_mask);
  return writer.take();
}

UprightMask decode_upright_mask(ByteView bytes) {
  ByteReader reader(bytes, "place index");
  const auto upright_mask = reader.get<UprightMask>();
  reader.require(reader.done());
  return upright_mask;
}

Bytes encode(const MapEdit& edit) {
  ByteWriter writer;
  put_loose_voxels(writer, edit.added);
  put_loose_voxels(writer, edit.removed);
  return writer.take();
}

MapEdit decode_edit(ByteView bytes) {
  ByteReader reader(bytes, "accepted change");
  MapEdit edit{get_loose_voxels(reader), get_loose_voxels(reader)};
  reader.require(reader.done());
  return edit;
}

Bytes encode(const std::vector<KeyframeRecord>& keyframes) {
  ByteWriter writer;
  writer.put_all(keyframes);
  return writer.take();
}

std::vector<KeyframeRecord> decode_keyframes(ByteView bytes) {
  ByteReader reader(bytes, "list of keyframes");
  auto keyframes = reader.get_all<KeyframeRecord>();
  for (const KeyframeRecord& keyframe : keyframes) {
    reader.require(keyframe.pose.is_rigid(0.1) &&
                   norm(keyframe.pose.translation) < 2 * limits::kCoordinateM);
  }
  reader.require(reader.done());
  return keyframes;
}

Bytes encode_body(const std::vector<std::uint16_t>& cells) {
  ByteWriter writer;
  writer.put_all(cells);
  return writer.take();
}

std::vector<std::uint16_t> decode_body(ByteView bytes) {
  ByteReader reader(bytes, "body mask");
  auto cells = reader.get_all<std::uint16_t>();
  reader.require(reader.done());
  return cells;
}

std::optional<Header> read_header(const BlobStore& store) {
  const auto bytes = store.get({Layer::lidar_header});
  return bytes ? std::optional(decode_header(*bytes)) : std::nullopt;
}

Bytes read_blob(const BlobStore& store, const BlobKey& key) {
  auto bytes = store.get(key);
  if (!bytes) throw Error(ErrorCode::damaged_map, "part of the lidar map is missing");
  return std::move(*bytes);
}

}  // namespace changedet::lidar
