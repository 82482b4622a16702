#include "camera/places/neighbours.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>

#include "camera/recognition/search.hpp"
#include "camera/recognition/signatures.hpp"

namespace changedet::camera {
namespace {

constexpr PoseTolerance kPoseError{2, 40}, kBeside{2.5, 40}, kAhead{4, 60};
constexpr int kLengthsToOtherView = 5;

// Shares of the route at which to look for other views. Even ones would fall on the laps of a route
// without poses, so that takes multiples of the golden ratio.
using RouteShares = std::array<double, 7>;
constexpr RouteShares kEvenShares{0.5, 0.25, 0.75, 0.375, 0.625, 0.125, 0.875};
constexpr RouteShares kGoldenShares{0.618, 0.236, 0.854, 0.472, 0.090, 0.708, 0.326};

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

/// Without poses, the route may have come back to a view, whatever the order of mapping says.
bool shows_other_things(const PlaceIndex& index, const PlaceRecord& a, const PlaceRecord& b) {
  if (a.world_from_camera && b.world_from_camera) {
    return separation(*a.world_from_camera, *b.world_from_camera, index.header().place_length_m) >=
           kLengthsToOtherView;
  }
  if (std::abs(a.id - b.id) < kLengthsToOtherView) return false;
  const Bytes first = index.signatures(a.id).front();
  return likeness_to_place(index, seek_place(first), b.id) < kSameView;
}

}  // namespace

void require_shape(const PlaceIndex& index, const PhotoSize& size) {
  constexpr PlaceId kAtOnce = 64;
  std::optional<PhotoSize> other;
  for (PlaceId first = 0; first < index.header().next_id; first += kAtOnce) {
    for (const BlobKey& key :
         index.store().keys(Layer::camera_record, {first, first + kAtOnce - 1})) {
      const PhotoSize mapped = index.require(key.x).size;
      if (mapped.has_shape_of(size)) return;
      other = mapped;
    }
  }
  if (!other) return;
  throw Error(ErrorCode::invalid_argument, "a photo of " + size.text() +
                                               " has another shape than the map's, which are " +
                                               other->text());
}

std::vector<PlaceRecord> places_at(const PlaceIndex& index, const Pose& pose,
                                   const PhotoSize& size) {
  return first_with_shape(index.near(pose, kPoseError), size, 3);
}

std::vector<PlaceRecord> places_around(const PlaceIndex& index, const PlaceRecord& place) {
  std::vector<PlaceRecord> places;
  if (place.world_from_camera) {
    places = index.near(*place.world_from_camera, kBeside);
  } else {
    for (const int step : {1, -1, 2}) {
      if (const auto other = index.record(place.id + step)) places.push_back(*other);
    }
  }
  places.insert(places.begin(), place);
  return first_with_shape(places, place.size, 5);
}

std::vector<PlaceRecord> places_ahead(const PlaceIndex& index, const PlaceRecord& place,
                                      const Vec3d& direction) {
  if (!place.world_from_camera) return {};
  Pose ahead = *place.world_from_camera;
  ahead.translation += direction * (kBeside.lengths * index.header().place_length_m);
  return first_with_shape(index.near(ahead, kAhead), place.size, 5);
}

std::vector<PlaceRecord> places_far_from(const PlaceIndex& index, const PlaceRecord& place) {
  const PlaceId count = index.header().next_id;
  std::vector<PlaceRecord> places;
  for (const double share : place.world_from_camera ? kEvenShares : kGoldenShares) {
    const auto step = static_cast<PlaceId>(share * static_cast<double>(count));
    const auto other = index.record((place.id + step) % count);
    if (other && shows_other_things(index, place, *other)) places.push_back(*other);
  }
  return first_with_shape(places, place.size, 3);
}

}  // namespace changedet::camera
