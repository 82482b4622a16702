// What an accepted camera change leaves in a map, and how it silences that change and no other.
//
// The evidence is a u32 count of photos. Each is an i64 place id, a box of 6 f32, a counted run of
// other boxes, and a counted run of bytes: the photo, stored like a visit. From format 2, a box in
// the place follows for each.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "camera/changes/detections.hpp"
#include "camera/places/place_index.hpp"

namespace changedet::camera {

/// The photo that showed a change best at one place.
struct EvidencePhoto {
  PlaceId place = 0;
  Boxf box;                  ///< In shares of the photo.
  std::vector<Boxf> others;  ///< The photo's other changes, which were not accepted with it.
  std::shared_ptr<const Bytes> photo;
  std::optional<Boxf> box_in_place{};  ///< Format 1 has none.

  const Boxf& spot() const { return box_in_place ? *box_in_place : box; }
};

Bytes encode_evidence(const std::vector<EvidencePhoto>& photos);
std::vector<EvidencePhoto> decode_evidence(ByteView bytes);

class AcceptedChanges {
 public:
  AcceptedChanges(const std::vector<AcceptedEvidence>& accepted, const PlaceModel& model);

  /// Amends a photo's comparison with `places[0]`: what looks as it was accepted is no change, and
  /// an accepted change that has been undone is one. The other places are those beside it.
  void apply(Comparison& comparison, const Query& query, const PhotoSize& size,
             const std::vector<PlaceRecord>& places, Workers& workers) const;

 private:
  struct Entry {
    std::size_t change;  // Counted from the oldest.
    bool either;
    EvidencePhoto evidence;
  };

  std::vector<const Entry*> in_force(const std::vector<PlaceRecord>& places) const;

  const PlaceModel& model_;
  std::multimap<PlaceId, Entry> entries_;
};

}  // namespace changedet::camera
