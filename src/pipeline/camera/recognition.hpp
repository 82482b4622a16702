// Searches a map's signatures for the places that a photo might show.
#pragma once

#include <vector>

#include "pipeline/camera/atlas.hpp"
#include "pipeline/workers.hpp"

namespace changedet::camera {

/// The few best among the ids from `begin` to before `end` that have the photo's shape, best first.
/// Its time grows with that range, and its memory does not.
std::vector<PlaceRecord> shortlist(const Atlas& atlas, const PlainPhoto& photo, PlaceId begin,
                                   PlaceId end, Workers& workers);

}  // namespace changedet::camera
