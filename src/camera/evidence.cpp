#include "camera/evidence.hpp"

#include <algorithm>
#include <set>

namespace changedet::camera {
namespace {

bool is_in_photo(const Boxf& box) {
  const Boxf photo = Boxf{{0, 0, 0}, {1, 1, 0}}.grown(0.01F);
  return photo.contains(box.min) && photo.contains(box.max);
}

bool lies_on(const Region& region, const Sighting& sighting, const ViewShift& photo_from_sighting) {
  const auto fit = [&](const Boxf& box) {
    return box_overlap(with_parallax(region.box), with_parallax(photo_from_sighting * box));
  };
  const Boxf room = with_parallax(with_parallax(photo_from_sighting * sighting.box));
  return shared_area(region.box, room) >= box_area(region.box) / 2 &&
         std::all_of(sighting.others.begin(), sighting.others.end(),
                     [&](const Boxf& other) { return fit(other) <= fit(sighting.box); });
}

/// The share of a region of `flagged` that `other` flags too.
float share_flagged(const Region& region, const Image& flagged, const Image& other) {
  const auto count = std::count_if(region.pixels.begin(), region.pixels.end(), [&](int pixel) {
    const int x = pixel % flagged.width, y = pixel / flagged.width;
    return value_at(other, (x + 0.5F) / flagged.width, (y + 0.5F) / flagged.height) != 0;
  });
  return static_cast<float>(count) / static_cast<float>(region.pixels.size());
}

}  // namespace

Bytes encode_evidence(const std::vector<Sighting>& sightings) {
  ByteWriter writer;
  writer.put(static_cast<std::uint32_t>(sightings.size()));
  for (const Sighting& sighting : sightings) {
    writer.put(sighting.place);
    writer.put(sighting.box);
    writer.put_all(sighting.others);
    writer.put_all(*sighting.photo);
  }
  return writer.take();
}

std::vector<Sighting> decode_evidence(ByteView bytes) {
  ByteReader reader(bytes, "evidence of a camera change");
  std::vector<Sighting> sightings;
  for (auto left = reader.get<std::uint32_t>(); left > 0; --left) {
    const Sighting& sighting = sightings.emplace_back(
        Sighting{reader.get<PlaceId>(), reader.get<Boxf>(), reader.get_all<Boxf>(),
                 std::make_shared<Bytes>(reader.get_all<std::uint8_t>())});
    reader.require(is_in_photo(sighting.box) &&
                   std::all_of(sighting.others.begin(), sighting.others.end(), is_in_photo));
  }
  reader.require(reader.done());
  return sightings;
}

AcceptedChanges::AcceptedChanges(const std::vector<AcceptedEvidence>& accepted,
                                 const PlaceModel& model)
    : model_(model) {
  for (std::size_t change = 0; change < accepted.size(); ++change) {
    for (const Sighting& sighting : decode_evidence(accepted[change].evidence)) {
      sightings_.emplace(sighting.place, Entry{change, sighting});
    }
  }
}

std::vector<bool> AcceptedChanges::explain(const std::vector<Region>& regions, const Image& flagged,
                                           const Query& query,
                                           const std::vector<PlaceRecord>& places,
                                           Workers& workers) const {
  constexpr float kStillDifferent = 0.3F;
  std::vector<bool> explained(regions.size(), false);
  std::set<std::size_t> tried;
  std::map<Bytes, std::optional<Comparison>> compared;  // Changes often share a photo.
  for (const PlaceRecord& place : places) {
    const auto [begin, end] = sightings_.equal_range(place.id);
    for (auto entry = begin; entry != end; ++entry) {
      if (std::find(explained.begin(), explained.end(), false) == explained.end()) return explained;
      const auto& [change, sighting] = entry->second;
      if (!tried.insert(change).second) continue;
      const auto [slot, added] = compared.try_emplace(*sighting.photo);
      std::optional<Comparison>& comparison = slot->second;
      if (added) comparison = query.compare(*model_.decompress({*sighting.photo}), workers);
      for (std::size_t i = 0; comparison && i < regions.size(); ++i) {
        explained[i] = explained[i] ||
                       (lies_on(regions[i], sighting, comparison->photo_from_place) &&
                        share_flagged(regions[i], flagged, comparison->flagged) < kStillDifferent);
      }
    }
  }
  return explained;
}

}  // namespace changedet::camera
