#include "lidar/format.hpp"

#include <cstdint>
#include <utility>

#include "changedet/core/limits.hpp"
#include "lidar/surfel_code.hpp"

namespace changedet::lidar {
namespace {

void put_loose_voxels(ByteWriter& writer, const VoxelSet& voxels) {
  std::vector<VoxelKey> keys;
  VoxelPlanes planes;
  for (const auto& [key, voxel] : voxels) {
    keys.push_back(key);
    planes.add(VoxelCode::of(voxel));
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
    Voxel voxel;
    planes.at(i, colours).restore(voxel);
    voxels.push_back({keys[i], voxel});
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
