#include "lidar/format.hpp"

#include <algorithm>
#include <cstdint>

#include "changedet/core/limits.hpp"

namespace changedet::lidar {
namespace {

constexpr int kMaxKey = 1 << 30;  // Leaves room to add and subtract keys.

void put_varint(Bytes& out, std::uint64_t value) {
  for (; value >= 128; value >>= 7) out.push_back(static_cast<std::uint8_t>(value | 128));
  out.push_back(static_cast<std::uint8_t>(value));
}

std::uint32_t zigzag(int value) { return value < 0 ? -2 * value - 1 : 2 * value; }
int unzigzag(std::uint32_t code) {
  return static_cast<int>(code >> 1) ^ -static_cast<int>(code & 1);
}

std::uint64_t get_varint(ByteReader& reader) {
  std::uint64_t value = 0;
  for (int shift = 0;; shift += 7) {
    reader.require(shift < 49);
    const std::uint64_t byte = reader.get<std::uint8_t>();
    value |= (byte & 127) << shift;
    if (byte < 128) return value;
  }
}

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

void put_loose_voxels(ByteWriter& writer, const VoxelGrid<Voxel>& voxels) {
  std::vector<VoxelKey> keys;
  VoxelPlanes planes;
  for (std::size_t i = 0; i < voxels.size(); ++i) {
    keys.push_back(voxels.key(i));
    planes.pack(voxels[i]);
  }
  writer.put_all(keys);
  planes.write(writer);
}

VoxelGrid<Voxel> get_loose_voxels(ByteReader& reader) {
  const auto keys = reader.get_all<VoxelKey>();
  const VoxelPlanes planes = VoxelPlanes::read(reader);
  reader.require(keys.size() == planes.up.size());
  ByteReader colours(planes.colours, "accepted change");
  VoxelGrid<Voxel> voxels;
  for (std::size_t i = 0; i < keys.size(); ++i) {
    reader.require(keys_around({}, kMaxKey).contains(keys[i]));
    voxels.at(keys[i]) = planes.unpack(i, colours);
  }
  return voxels;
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
  reader.require(header.voxel_size_m >= 0.05 && header.voxel_size_m <= 10 && reader.done());
  return header;
}

Bytes encode(const Tile& tile) {
  std::vector<std::pair<std::uint64_t, std::uint32_t>> order(tile.voxels.size());
  for (std::uint32_t i = 0; i < order.size(); ++i) order[i] = {raster_of(tile.voxels.key(i)), i};
  std::sort(order.begin(), order.end());

  Bytes skips;
  VoxelPlanes planes;
  std::uint64_t next = 0;
  for (const auto& [raster, i] : order) {
    put_varint(skips, raster - next);
    next = raster + 1;
    planes.pack(tile.voxels[i]);
  }
  ByteWriter writer;
  writer.put(static_cast<std::uint8_t>(tile.from_cloud));
  writer.put_all(skips);
  planes.write(writer);
  return writer.take();
}

Tile decode_tile(ByteView bytes, const TileKey& key) {
  ByteReader reader(bytes, "lidar tile");
  Tile tile;
  tile.from_cloud = reader.get<std::uint8_t>() != 0;
  const Bytes skip_bytes = reader.get_all<std::uint8_t>();
  const VoxelPlanes planes = VoxelPlanes::read(reader);
  ByteReader skips(skip_bytes, "lidar tile"), colours(planes.colours, "lidar tile");
  std::uint64_t raster = 0;
  for (std::size_t i = 0; i < planes.up.size(); ++i) {
    raster += get_varint(skips);
    reader.require(raster < raster_of({0, 0, kMaxKey}));
    tile.voxels.at(key_at_raster(raster++, key)) = planes.unpack(i, colours);
  }
  reader.require(reader.done() && skips.done() && colours.done());
  return tile;
}

// Row by row, since a beam sweeps along a row: 0 for no return, or the step from the last range.
Bytes encode(const RangeView& view) {
  Bytes cells;
  int last = 0;
  for (int row = view.first_row(); row < view.end_row(); ++row) {
    for (int column = 0; column < RangeView::kColumns; ++column) {
      const int steps = view.steps_at(column, row);
      put_varint(cells, steps == 0 ? 0 : zigzag(steps - last) + 1);
      if (steps != 0) last = steps;
    }
  }
  ByteWriter writer;
  writer.put(static_cast<std::uint16_t>(view.first_row()));
  writer.put(static_cast<std::uint16_t>(view.end_row()));
  writer.put_all(cells);
  return writer.take();
}

RangeView decode_view(ByteView bytes) {
  ByteReader reader(bytes, "range view");
  const int first_row = reader.get<std::uint16_t>(), end_row = reader.get<std::uint16_t>();
  reader.require(first_row <= end_row && end_row <= RangeView::kAllRows);
  const Bytes cell_bytes = reader.get_all<std::uint8_t>();
  ByteReader cells(cell_bytes, "range view");
  RangeView view(first_row, end_row - first_row);
  int steps = 0;
  for (int row = first_row; row < end_row; ++row) {
    for (int column = 0; column < RangeView::kColumns; ++column) {
      const std::uint64_t code = get_varint(cells);
      if (code == 0) continue;
      reader.require(code < 1 << 18);
      steps += unzigzag(static_cast<std::uint32_t>(code - 1));
      reader.require(steps > 0 && steps <= UINT16_MAX);
      view.set(column, row, static_cast<std::uint16_t>(steps));
    }
  }
  reader.require(reader.done() && cells.done());
  return view;
}

Bytes encode(const Amendment& amendment) {
  ByteWriter writer;
  put_loose_voxels(writer, amendment.added);
  put_loose_voxels(writer, amendment.removed);
  return writer.take();
}

Amendment decode_amendment(ByteView bytes) {
  ByteReader reader(bytes, "accepted change");
  Amendment amendment{get_loose_voxels(reader), get_loose_voxels(reader)};
  reader.require(reader.done());
  return amendment;
}

Bytes encode(const std::vector<Station>& stations) {
  ByteWriter writer;
  writer.put_all(stations);
  return writer.take();
}

std::vector<Station> decode_stations(ByteView bytes) {
  ByteReader reader(bytes, "list of range views");
  auto stations = reader.get_all<Station>();
  for (const auto& [pose, field, spacing_m] : stations) {
    reader.require(pose.is_rigid(0.1) && norm(pose.translation) < 2 * limits::kCoordinateM &&
                   spacing_m > 0 && spacing_m < 100);
  }
  reader.require(reader.done());
  return stations;
}

std::optional<Header> read_header(const BlobStore& store) {
  const auto bytes = store.get({Layer::lidar_header});
  return bytes ? std::optional(decode_header(*bytes)) : std::nullopt;
}

Tile read_tile(const BlobStore& store, const TileKey& key) {
  const auto bytes = store.get(tile_blob(key));
  return bytes ? decode_tile(*bytes, key) : Tile{};
}

std::vector<Station> read_stations(const BlobStore& store, const TileKey& key) {
  const auto bytes = store.get(stations_blob(key));
  return bytes ? decode_stations(*bytes) : std::vector<Station>{};
}

Bytes read_blob(const BlobStore& store, const BlobKey& key) {
  auto bytes = store.get(key);
  if (!bytes) throw Error(ErrorCode::damaged_map, "part of the lidar map is missing");
  return std::move(*bytes);
}

}  // namespace changedet::lidar
