// Searches a map for the places that a photo might show.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "camera/places/place_index.hpp"
#include "changedet/vision/place_signature.hpp"
#include "kernels/workers.hpp"

namespace changedet::camera {

/// The places with a photo's shape, among the ids from `begin` to before `end`. A search's time
/// grows with that range, and its memory does not.
struct Candidates {
  PhotoSize size;
  PlaceId begin = 0, end = 0;
};

struct ScoredPlace {
  PlaceRecord place;
  float likeness = 0;
};

/// The highest likeness to a signature of the place's visits.
float likeness_to_place(const PlaceIndex& index, const SoughtPlace& sought, PlaceId id);

/// The few most alike, best first. Several threads call `likeness`.
std::vector<PlaceRecord> shortlist(const PlaceIndex& index,
                                   const std::function<float(PlaceId)>& likeness,
                                   const Candidates& candidates, Workers& workers);

/// By their signatures.
std::vector<PlaceRecord> shortlist(const PlaceIndex& index, const SoughtPlace& sought,
                                   const Candidates& candidates, Workers& workers);

/// The best, if it shows the very same view.
std::optional<PlaceRecord> find_same_view(const PlaceIndex& index, const SoughtPlace& sought,
                                          const Candidates& candidates, Workers& workers);

}  // namespace changedet::camera
