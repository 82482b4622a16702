#include "pipeline/camera/recognition.hpp"

#include <algorithm>

#include "pipeline/camera/words/words.hpp"

namespace changedet::camera {
namespace {

constexpr std::size_t kShortlisted = 6;
constexpr PlaceId kPlacesAtOnce = 256;

struct Scored {
  PlaceRecord place;
  float likeness = 0;
};

}  // namespace

std::vector<PlaceRecord> shortlist(const Atlas& atlas, const PlainPhoto& photo, PlaceId begin,
                                   PlaceId end, Workers& workers) {
  const SoughtPlace sought = seek_place(photo.view());
  std::vector<Scored> best;
  for (PlaceId first = begin; first < end; first += kPlacesAtOnce) {
    const std::size_t kept = best.size();
    const KeyRange batch{first, std::min(first + kPlacesAtOnce, end) - 1};
    for (const BlobKey& key : atlas.store().keys(Layer::camera_record, batch)) {
      const PlaceRecord place = atlas.require(key.x);
      if (place.size.has_shape_of(photo.size())) best.push_back({place});
    }
    workers.for_each(best.size() - kept, 8, [&](std::size_t i) {
      Scored& entry = best[kept + i];
      for (const Bytes& signature : atlas.signatures(entry.place.id)) {
        entry.likeness = std::max(entry.likeness, sought.likeness(signature));
      }
    });
    std::stable_sort(best.begin(), best.end(),
                     [](const Scored& a, const Scored& b) { return a.likeness > b.likeness; });
    best.resize(std::min(best.size(), kShortlisted));
  }
  std::vector<PlaceRecord> places;
  places.reserve(best.size());
  for (const Scored& entry : best) places.push_back(entry.place);
  return places;
}

}  // namespace changedet::camera
