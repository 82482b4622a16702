// What the sensor pipelines see of a map file: keyed blobs, and the edits laid over them.
#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <optional>
#include <vector>

#include "changedet/core/bytes.hpp"
#include "changedet/core/polygon.hpp"
#include "changedet/core/results.hpp"

namespace changedet {

/// The values are pinned: they are stored.
enum class Layer {
  lidar_header = 1,
  lidar_model = 2,
  lidar_tile = 3,
  lidar_view = 4,
  lidar_places = 5,
  camera_header = 16,
  camera_vocabulary = 17,
  camera_index = 18,
  camera_place = 19,
  camera_record = 20,
  camera_signature = 21,
  camera_weights = 22,
  camera_unsteady = 23,
};

struct BlobKey {
  Layer layer = Layer::lidar_header;
  std::int64_t x = 0, y = 0, part = 0;
};

/// Inclusive bounds on a key's x and y.
struct KeyRange {
  static constexpr std::int64_t kAny = std::numeric_limits<std::int64_t>::max();
  std::int64_t min_x = -kAny, max_x = kAny, min_y = -kAny, max_y = kAny;
};

/// A blob in pieces that hold unlike values. It is read back as one.
using BlobSections = std::vector<Bytes>;

inline Bytes joined(const BlobSections& sections) {
  Bytes bytes;
  for (const Bytes& section : sections) bytes.insert(bytes.end(), section.begin(), section.end());
  return bytes;
}

/// Blobs are compressed and checksummed on the way in. Any thread may call any method.
class BlobStore {
 public:
  virtual ~BlobStore() = default;

  virtual std::optional<Bytes> get(const BlobKey& key) const = 0;
  /// In order of x, y and part.
  virtual std::vector<BlobKey> keys(Layer layer, const KeyRange& range) const = 0;
  virtual void put(const BlobKey& key, ByteView bytes) = 0;
  /// A store that compresses gives each section an entropy code of its own.
  virtual void put_sections(const BlobKey& key, const BlobSections& sections) {
    put(key, joined(sections));
  }
  virtual void erase(const BlobKey& key) = 0;
};

struct AcceptedEvidence {
  Change change;
  Bytes evidence;       ///< As the sensor's detector gave it.
  bool either = false;  ///< The states before and after are both normal.
};

struct BoundedPolygon {
  Box bounds;
  Polygon polygon;
};

/// A rectangle of a camera place's picture.
struct PictureRegion {
  std::int64_t place = 0;
  Boxf box;  ///< In shares of the picture's width and height.
};

/// One sensor's edits, oldest first. They never rewrite a blob, so each can be undone exactly.
struct MapEdits {
  std::vector<AcceptedEvidence> accepted;
  std::vector<Box> ignored;
  std::vector<BoundedPolygon> ignored_polygons{};
  std::vector<PictureRegion> ignored_in_pictures{};

  /// Whether a point of the map's frame lies in an ignored box or polygon.
  bool ignores(const Vec3d& world) const {
    return std::any_of(ignored.begin(), ignored.end(),
                       [&](const Box& box) { return box.contains(world); }) ||
           std::any_of(ignored_polygons.begin(), ignored_polygons.end(), [&](const auto& area) {
             return area.bounds.contains(world) && area.polygon.contains(world);
           });
  }
};

}  // namespace changedet
