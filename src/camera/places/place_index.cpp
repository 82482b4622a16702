#include "camera/places/place_index.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <string>

#include "changedet/core/limits.hpp"

namespace changedet::camera {
namespace {

constexpr double kLengthsInTile = 16;
constexpr double kDegreesInLength = 20;

double turn_degrees(const Pose& a, const Pose& b) {
  return (a.inverse() * b).angle_rad() / radians(1);
}

}  // namespace

double separation(const Pose& a, const Pose& b, double place_length_m) {
  return std::hypot(norm(a.translation - b.translation) / place_length_m,
                    turn_degrees(a, b) / kDegreesInLength);
}

std::optional<PlaceIndex> PlaceIndex::open(const BlobStore& store) {
  const auto bytes = store.get({Layer::camera_header});
  if (!bytes) return std::nullopt;
  ByteReader reader(*bytes, "camera header");
  const auto model = reader.get<std::uint8_t>();
  const PlaceIndexHeader header{static_cast<CameraModel>(model), reader.get<double>(),
                                reader.get<PlaceId>(), reader.get<std::uint64_t>(),
                                reader.get<std::uint64_t>()};
  reader.require(reader.done() && header.model <= CameraModel::learned);
  reader.require(header.place_length_m >= 0.01 && header.place_length_m <= limits::kCoordinateM);
  reader.require(header.next_id >= 0 && header.next_id <= INT32_MAX);
  return PlaceIndex(store, header);
}

std::optional<PlaceRecord> PlaceIndex::record(PlaceId id) const {
  const auto bytes = store_->get({Layer::camera_record, id});
  if (!bytes) return std::nullopt;
  ByteReader reader(*bytes, "camera place");
  PlaceRecord place{id, reader.get<PhotoSize>(), std::nullopt};
  if (reader.get<std::uint8_t>() != 0) {
    place.world_from_camera = Pose::from_rows(reader.get<std::array<double, 12>>().data());
    reader.require(place.world_from_camera->is_rigid() &&
                   norm(place.world_from_camera->translation) <= 2 * limits::kCoordinateM);
  }
  reader.require(reader.done() && place.size.width > 0 && place.size.height > 0);
  return place;
}

PlaceRecord PlaceIndex::require(PlaceId id) const {
  if (const auto place = record(id)) return *place;
  throw Error(ErrorCode::invalid_argument, "the map has no camera place " + std::to_string(id));
}

std::vector<PlaceRecord> PlaceIndex::near(const Pose& world_from_camera,
                                          const PoseTolerance& tolerance) const {
  const Vec3d& centre = world_from_camera.translation;
  const double radius = tolerance.lengths * header_.place_length_m;
  const Box around = Box{centre, centre}.grown(radius);
  const BlobKey low = tile_at(around.min), high = tile_at(around.max);
  std::vector<std::pair<double, PlaceRecord>> found;
  for (const BlobKey& tile : store_->keys(Layer::camera_index, {low.x, high.x, low.y, high.y})) {
    if (tile.part < low.part || tile.part > high.part) continue;
    for (const IndexEntry& entry : read_tile(tile)) {
      if (!(norm(entry.position - centre) < radius)) continue;
      const auto place = record(entry.id);
      if (!place || !place->world_from_camera) {
        throw Error(ErrorCode::damaged_map, "damaged camera index");
      }
      if (turn_degrees(*place->world_from_camera, world_from_camera) > tolerance.degrees) continue;
      found.emplace_back(
          separation(*place->world_from_camera, world_from_camera, header_.place_length_m), *place);
    }
  }
  std::stable_sort(found.begin(), found.end(),
                   [](const auto& a, const auto& b) { return a.first < b.first; });
  std::vector<PlaceRecord> places;
  places.reserve(found.size());
  for (const auto& entry : found) places.push_back(entry.second);
  return places;
}

std::vector<Bytes> PlaceIndex::visits(PlaceId id) const {
  return blobs_of(Layer::camera_place, id);
}

std::vector<Bytes> PlaceIndex::signatures(PlaceId id) const {
  return blobs_of(Layer::camera_signature, id);
}

Image PlaceIndex::unsteady(PlaceId id) const {
  const auto bytes = store_->get({Layer::camera_unsteady, id});
  if (!bytes) return {};
  ByteReader reader(*bytes, "unsteady pixels of a camera place");
  const auto [width, height] = reader.get<PhotoSize>();
  Image mask{width, height, PixelFormat::grey8, reader.get_all<std::uint8_t>()};
  reader.require(reader.done() && width > 0 && height > 0 &&
                 mask.bytes.size() == static_cast<std::size_t>(width) * height);
  return mask;
}

BlobKey PlaceIndex::tile_at(const Vec3d& position) const {
  const auto tile = [&](double metres) {
    return static_cast<std::int64_t>(std::floor(metres / kLengthsInTile / header_.place_length_m));
  };
  return {Layer::camera_index, tile(position.x), tile(position.y), tile(position.z)};
}

std::vector<PlaceIndex::IndexEntry> PlaceIndex::read_tile(const BlobKey& key) const {
  const auto bytes = store_->get(key);
  if (!bytes) return {};
  return ByteReader(*bytes, "camera index").get_all<IndexEntry>();
}

std::vector<BlobKey> PlaceIndex::keys_of(Layer layer, PlaceId id) const {
  return store_->keys(layer, {id, id, 0, 0});
}

std::vector<Bytes> PlaceIndex::blobs_of(Layer layer, PlaceId id) const {
  std::vector<Bytes> blobs;
  for (const BlobKey& key : keys_of(layer, id)) blobs.push_back(store_->get(key).value_or(Bytes{}));
  if (blobs.empty()) throw Error(ErrorCode::damaged_map, "a camera place has lost its visits");
  return blobs;
}

PlaceIndexEditor::PlaceIndexEditor(BlobStore& store, CameraModel model, double place_length_m)
    : PlaceIndex(store, {model, place_length_m}), writable_(store) {
  if (const auto existing = open(store)) header_ = existing->header();
}

PlaceId PlaceIndexEditor::add_place(const PhotoSize& size,
                                    const std::optional<Pose>& world_from_camera) {
  const PlaceId id = header_.next_id++;
  ++header_.places;
  ByteWriter writer;
  writer.put(size);
  writer.put(static_cast<std::uint8_t>(world_from_camera.has_value()));
  if (world_from_camera) {
    writer.put(world_from_camera->rows());
    const BlobKey tile = tile_at(world_from_camera->translation);
    std::vector<IndexEntry> entries = read_tile(tile);
    entries.push_back({id, world_from_camera->translation});
    write_tile(tile, entries);
  }
  writable_.put({Layer::camera_record, id}, writer.take());
  return id;
}

void PlaceIndexEditor::add_visit(PlaceId id, const StoredVisit& visit) {
  const std::vector<BlobKey> earlier = keys_of(Layer::camera_place, id);
  const std::int64_t serial = earlier.empty() ? 0 : earlier.back().part + 1;
  writable_.put({Layer::camera_place, id, 0, serial}, visit.content);
  writable_.put({Layer::camera_signature, id, 0, serial}, visit.signature);
  ++header_.visits;
}

void PlaceIndexEditor::set_unsteady(PlaceId id, const Image& mask) {
  if (mask.bytes.empty()) return;
  ByteWriter writer;
  writer.put(PhotoSize{mask.width, mask.height});
  writer.put_all(mask.bytes);
  writable_.put({Layer::camera_unsteady, id}, writer.take());
}

void PlaceIndexEditor::forget_visit(PlaceId id, int visit) {
  const PlaceRecord place = require(id);
  const std::vector<BlobKey> keys = keys_of(Layer::camera_place, id);
  if (visit < 0 || static_cast<std::size_t>(visit) >= keys.size()) {
    throw Error(ErrorCode::invalid_argument,
                "camera place " + std::to_string(id) + " has no visit " + std::to_string(visit) +
                    ": it has " + std::to_string(keys.size()) + ", counted from 0");
  }
  writable_.erase(keys[visit]);
  writable_.erase({Layer::camera_signature, id, 0, keys[visit].part});
  --header_.visits;
  if (keys.size() == 1) remove_place(place);
}

void PlaceIndexEditor::save() {
  ByteWriter writer;
  writer.put(static_cast<std::uint8_t>(header_.model));
  writer.put(header_.place_length_m);
  writer.put(header_.next_id);
  writer.put(header_.places);
  writer.put(header_.visits);
  writable_.put({Layer::camera_header}, writer.take());
}

void PlaceIndexEditor::write_tile(const BlobKey& key, const std::vector<IndexEntry>& entries) {
  ByteWriter writer;
  writer.put_all(entries);
  writable_.put(key, writer.take());
}

void PlaceIndexEditor::remove_place(const PlaceRecord& place) {
  writable_.erase({Layer::camera_record, place.id});
  writable_.erase({Layer::camera_unsteady, place.id});
  --header_.places;
  if (!place.world_from_camera) return;
  const BlobKey tile = tile_at(place.world_from_camera->translation);
  std::vector<IndexEntry> entries = read_tile(tile);
  const auto is_it = [&](const IndexEntry& entry) { return entry.id == place.id; };
  entries.erase(std::remove_if(entries.begin(), entries.end(), is_it), entries.end());
  write_tile(tile, entries);
}

}  // namespace changedet::camera
