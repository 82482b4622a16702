// Which places matter to a photo, as far as the map's poses and image shapes can tell.
#pragma once

#include <vector>

#include "camera/places/place_index.hpp"

namespace changedet::camera {

/// Throws `invalid_argument` if the map has places and none of this shape.
void require_shape(const PlaceIndex& index, const PhotoSize& size);

/// Those of this shape that a slightly wrong pose could mean, nearest first.
std::vector<PlaceRecord> places_at(const PlaceIndex& index, const Pose& pose,
                                   const PhotoSize& size);

/// The place itself, then those beside it on the route.
std::vector<PlaceRecord> places_around(const PlaceIndex& index, const PlaceRecord& place);

/// Those that come next in a direction of travel, which is a unit vector or zero.
std::vector<PlaceRecord> places_ahead(const PlaceIndex& index, const PlaceRecord& place,
                                      const Vec3d& direction);

/// Up to three from the rest of the route, too far away to show the same things.
std::vector<PlaceRecord> places_far_from(const PlaceIndex& index, const PlaceRecord& place);

}  // namespace changedet::camera
