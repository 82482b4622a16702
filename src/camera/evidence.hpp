// What an accepted camera change leaves in a map, and how it silences that change and no other.
//
// The evidence is a u32 count of sightings. Each is an i64 place id, a box of 6 f32, a counted run
// of other boxes, and a counted run of bytes: the photo, stored like a visit.
#pragma once

#include <map>
#include <memory>
#include <vector>

#include "camera/atlas.hpp"
#include "camera/regions.hpp"

namespace changedet::camera {

/// The photo that showed a change best at one place.
struct Sighting {
  PlaceId place = 0;
  Boxf box;                  ///< In shares of the photo.
  std::vector<Boxf> others;  ///< The photo's other changes, which were not accepted with it.
  std::shared_ptr<const Bytes> photo;
};

Bytes encode_evidence(const std::vector<Sighting>& sightings);
std::vector<Sighting> decode_evidence(ByteView bytes);

class AcceptedChanges {
 public:
  AcceptedChanges(const std::vector<AcceptedEvidence>& accepted, const PlaceModel& model);

  /// For each region, whether it lies where an accepted change was and still looks as it did then.
  /// A change's sighting at the first of `places` that has one is used.
  std::vector<bool> explain(const std::vector<Region>& regions, const Image& flagged,
                            const Query& query, const std::vector<PlaceRecord>& places,
                            Workers& workers) const;

 private:
  struct Entry {
    std::size_t change;
    Sighting sighting;
  };

  const PlaceModel& model_;
  std::multimap<PlaceId, Entry> sightings_;
};

}  // namespace changedet::camera
