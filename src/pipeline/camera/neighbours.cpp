#include "pipeline/camera/neighbours.hpp"

#include <algorithm>
#include <cstdlib>

namespace changedet::camera {
namespace {

constexpr Reach kPoseError{2, 40}, kBeside{2.5, 40}, kAhead{4, 60};
constexpr double kLengthsToOtherView = 5;

[[noreturn]] void refuse_shape(const PhotoSize& photo, const PhotoSize& mapped) {
  throw Error(ErrorCode::invalid_argument, "a photo of " + photo.text() +
                                               " has another shape than the map's, which are " +
                                               mapped.text());
}

std::vector<PlaceRecord> first_with_shape(const std::vector<PlaceRecord>& places,
                                          const PhotoSize& size, std::size_t most) {
  std::vector<PlaceRecord> fitting;
  for (const PlaceRecord& place : places) {
    const auto is_it = [&](const PlaceRecord& other) { return other.id == place.id; };
    if (fitting.size() < most && place.size.has_shape_of(size) &&
        std::none_of(fitting.begin(), fitting.end(), is_it)) {
      fitting.push_back(place);
    }
  }
  return fitting;
}

/// Without poses, the order of mapping is all that is known of the route.
double lengths_apart(const Atlas& atlas, const PlaceRecord& a, const PlaceRecord& b) {
  if (!a.world_from_camera || !b.world_from_camera)
    return static_cast<double>(std::abs(a.id - b.id));
  return separation(*a.world_from_camera, *b.world_from_camera, atlas.header().place_length_m);
}

}  // namespace

void require_shape(const Atlas& atlas, const PhotoSize& size) {
  constexpr PlaceId kAtOnce = 64;
  std::optional<PhotoSize> other;
  for (PlaceId first = 0; first < atlas.header().next_id; first += kAtOnce) {
    for (const BlobKey& key :
         atlas.store().keys(Layer::camera_record, {first, first + kAtOnce - 1})) {
      const PhotoSize mapped = atlas.require(key.x).size;
      if (mapped.has_shape_of(size)) return;
      other = mapped;
    }
  }
  if (other) refuse_shape(size, *other);
}

std::vector<PlaceRecord> places_at(const Atlas& atlas, const Pose& pose, const PhotoSize& size) {
  const std::vector<PlaceRecord> all = atlas.near(pose, kPoseError);
  std::vector<PlaceRecord> fitting = first_with_shape(all, size, 3);
  if (fitting.empty() && !all.empty()) refuse_shape(size, all.front().size);
  return fitting;
}

std::vector<PlaceRecord> places_around(const Atlas& atlas, const PlaceRecord& place) {
  std::vector<PlaceRecord> places;
  if (place.world_from_camera) {
    places = atlas.near(*place.world_from_camera, kBeside);
  } else {
    for (const int step : {1, -1, 2}) {
      if (const auto other = atlas.record(place.id + step)) places.push_back(*other);
    }
  }
  places.insert(places.begin(), place);
  return first_with_shape(places, place.size, 5);
}

std::vector<PlaceRecord> places_ahead(const Atlas& atlas, const PlaceRecord& place,
                                      const Vec3d& direction) {
  if (!place.world_from_camera) return {};
  Pose ahead = *place.world_from_camera;
  ahead.translation += direction * (kBeside.lengths * atlas.header().place_length_m);
  return first_with_shape(atlas.near(ahead, kAhead), place.size, 5);
}

std::vector<PlaceRecord> places_far_from(const Atlas& atlas, const PlaceRecord& place) {
  const PlaceId count = atlas.header().next_id;
  std::vector<PlaceRecord> places;
  for (const int eighths : {4, 2, 6, 3, 5, 1, 7}) {
    const auto other = atlas.record((place.id + count * eighths / 8) % count);
    if (other && lengths_apart(atlas, place, *other) >= kLengthsToOtherView)
      places.push_back(*other);
  }
  return first_with_shape(places, place.size, 3);
}

}  // namespace changedet::camera
