// The camera's places in a map: where they are, and the stored visits of each. Nothing is held in
// memory but the header, so neither opening nor looking up depends on the length of the route.
//
// Layer, key and content:
// - camera_header, no key: u8 model, f64 place length, i64 next id, u64 places, u64 visits.
// - camera_record, id: i32 width and height, u8 posed, then 12 f64 of a 3x4 pose.
// - camera_index, tile x, y, z: u32 count, then i64 id and 3 f64 of position for each place.
// - camera_place, id, 0, visit serial: as the place model wrote it.
// - camera_signature, id, 0, visit serial: as place_signature.hpp wrote it.
// - camera_unsteady, id: i32 width and height, then a counted run of bytes, nonzero where unsteady.
//
// A tile is a cube of 16 place lengths.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "camera/photo.hpp"
#include "changedet/camera_options.hpp"
#include "changedet/core/pose.hpp"
#include "store/blob_store.hpp"

namespace changedet::camera {

using PlaceId = std::int64_t;  ///< From 0 in the order of mapping, and never used again.

struct PlaceIndexHeader {
  CameraModel model = CameraModel::cells;
  double place_length_m = 0;
  PlaceId next_id = 0;
  std::uint64_t places = 0, visits = 0;
};

struct PlaceRecord {
  PlaceId id = 0;
  PhotoSize size;
  std::optional<Pose> world_from_camera;
};

struct StoredVisit {
  Bytes content;
  Bytes signature;
};

/// Around a pose, in place lengths and in the angle between the two cameras.
struct PoseTolerance {
  double lengths = 0;
  double degrees = 0;
};

/// Photos this close should show the same things.
inline constexpr PoseTolerance kSamePlace{0.55, 10};

/// In place lengths; a turn of 20 degrees counts as one.
double separation(const Pose& a, const Pose& b, double place_length_m);

class PlaceIndex {
 public:
  /// Nothing if the store has no camera part.
  static std::optional<PlaceIndex> open(const BlobStore& store);

  const PlaceIndexHeader& header() const { return header_; }
  const BlobStore& store() const { return *store_; }

  std::optional<PlaceRecord> record(PlaceId id) const;

  /// Throws `invalid_argument` if there is no such place.
  PlaceRecord require(PlaceId id) const;

  /// Nearest first, counting both position and heading. `tolerance` is at most 8 lengths.
  std::vector<PlaceRecord> near(const Pose& world_from_camera,
                                const PoseTolerance& tolerance) const;

  /// Oldest first.
  std::vector<Bytes> visits(PlaceId id) const;
  std::vector<Bytes> signatures(PlaceId id) const;

  /// The mask of what kept changing while the place was mapped; empty for most.
  Image unsteady(PlaceId id) const;

 protected:
  struct IndexEntry {
    PlaceId id;
    Vec3d position;
  };

  PlaceIndex(const BlobStore& store, const PlaceIndexHeader& header)
      : header_(header), store_(&store) {}

  BlobKey tile_at(const Vec3d& position) const;
  std::vector<IndexEntry> read_tile(const BlobKey& key) const;
  std::vector<BlobKey> keys_of(Layer layer, PlaceId id) const;

  PlaceIndexHeader header_;

 private:
  std::vector<Bytes> blobs_of(Layer layer, PlaceId id) const;

  const BlobStore* store_;
};

class PlaceIndexEditor : public PlaceIndex {
 public:
  /// Starts a camera part with these settings, unless the store has one.
  PlaceIndexEditor(BlobStore& store, CameraModel model, double place_length_m);

  PlaceId add_place(const PhotoSize& size, const std::optional<Pose>& world_from_camera);
  void add_visit(PlaceId id, const StoredVisit& visit);

  /// An empty mask leaves the place as it is.
  void set_unsteady(PlaceId id, const Image& mask);

  /// A place goes with its last visit. Throws `invalid_argument` if there is no such visit.
  void forget_visit(PlaceId id, int visit);

  /// Writes the header; call it last.
  void save();

 private:
  void write_tile(const BlobKey& key, const std::vector<IndexEntry>& entries);
  void remove_place(const PlaceRecord& place);

  BlobStore& writable_;
};

}  // namespace changedet::camera
