#include "camera/recognition/search.hpp"

#include <algorithm>

#include "camera/recognition/signatures.hpp"

namespace changedet::camera {
namespace {

constexpr std::size_t kShortlisted = 6;
constexpr PlaceId kPlacesAtOnce = 256;

}  // namespace

float likeness_to_place(const PlaceIndex& index, const SoughtPlace& sought, PlaceId id) {
  float best = 0;
  for (const Bytes& signature : index.signatures(id)) {
    best = std::max(best, sought.likeness(signature));
  }
  return best;
}

std::vector<PlaceRecord> shortlist(const PlaceIndex& index,
                                   const std::function<float(PlaceId)>& likeness,
                                   const Candidates& candidates, Workers& workers) {
  const auto& [size, begin, end] = candidates;
  std::vector<ScoredPlace> best;
  for (PlaceId first = begin; first < end; first += kPlacesAtOnce) {
    const std::size_t kept = best.size();
    const KeyRange batch{first, std::min(first + kPlacesAtOnce, end) - 1};
    for (const BlobKey& key : index.store().keys(Layer::camera_record, batch)) {
      const PlaceRecord place = index.require(key.x);
      if (place.size.has_shape_of(size)) best.push_back({place});
    }
    workers.for_each(best.size() - kept, 8, [&](std::size_t i) {
      ScoredPlace& entry = best[kept + i];
      entry.likeness = likeness(entry.place.id);
    });
    std::stable_sort(best.begin(), best.end(), [](const ScoredPlace& a, const ScoredPlace& b) {
      return a.likeness > b.likeness;
    });
    best.resize(std::min(best.size(), kShortlisted));
  }
  std::vector<PlaceRecord> places;
  places.reserve(best.size());
  for (const ScoredPlace& entry : best) places.push_back(entry.place);
  return places;
}

std::vector<PlaceRecord> shortlist(const PlaceIndex& index, const SoughtPlace& sought,
                                   const Candidates& candidates, Workers& workers) {
  return shortlist(
      index, [&](PlaceId id) { return likeness_to_place(index, sought, id); }, candidates, workers);
}

std::optional<PlaceRecord> find_same_view(const PlaceIndex& index, const SoughtPlace& sought,
                                          const Candidates& candidates, Workers& workers) {
  const std::vector<PlaceRecord> best = shortlist(index, sought, candidates, workers);
  if (best.empty() || likeness_to_place(index, sought, best[0].id) < kSameView) return std::nullopt;
  return best[0];
}

}  // namespace changedet::camera
