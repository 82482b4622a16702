#include "camera/changes/evidence.hpp"

#include <algorithm>
#include <functional>

namespace changedet::camera {
namespace {

constexpr float kStillDifferent =
    0.3F;  // The share of a detection that another comparison flags too.

bool is_near_photo(const Boxf& box, float margin) {
  const Boxf photo = kWholePhoto.grown(margin);
  return photo.contains(box.min) && photo.contains(box.max);
}

bool is_in_photo(const Boxf& box) { return is_near_photo(box, 0.01F); }

bool lies_on(const Detection& detection, const EvidencePhoto& evidence,
             const Homography& photo_from_evidence) {
  const auto fit = [&](const Boxf& box) {
    return nearness(detection.box, photo_from_evidence * box);
  };
  const Boxf room = with_parallax(with_parallax(photo_from_evidence * evidence.box));
  return shared_area(detection.box, room) >= box_area(detection.box) / 2 &&
         std::all_of(evidence.others.begin(), evidence.others.end(),
                     [&](const Boxf& other) { return fit(other) <= fit(evidence.box); });
}

/// The share of a detection of `flagged` that `other` flags too.
float share_flagged(const Detection& detection, const Image& flagged, const Image& other) {
  const auto count =
      std::count_if(detection.pixels.begin(), detection.pixels.end(), [&](int pixel) {
        const int x = pixel % flagged.width, y = pixel / flagged.width;
        return value_at(other, (x + 0.5F) / flagged.width, (y + 0.5F) / flagged.height) != 0;
      });
  return static_cast<float>(count) / static_cast<float>(detection.pixels.size());
}

/// Where the spot no longer looks as it was accepted, although it looks as mapped.
void flag_undone(const EvidencePhoto& evidence, const Comparison& with_evidence,
                 const PhotoSize& size, Comparison& with_map) {
  for (const Detection& detection : find_detections(with_evidence)) {
    const Boxf box = with_evidence.photo_from_place * evidence.box;
    if (lies_on(detection, evidence, with_evidence.photo_from_place) &&
        shared_area(detection.box, box) > 0 &&
        share_flagged(detection, with_evidence.flagged, with_map.flagged) < kStillDifferent) {
      copy_detection(detection, size, with_evidence, with_map);
    }
  }
}

}  // namespace

Bytes encode_evidence(const std::vector<EvidencePhoto>& photos) {
  ByteWriter writer;
  writer.put(static_cast<std::uint32_t>(photos.size()));
  for (const EvidencePhoto& photo : photos) {
    writer.put(photo.place);
    writer.put(photo.box);
    writer.put_all(photo.others);
    writer.put_all(*photo.photo);
  }
  for (const EvidencePhoto& photo : photos) {
    if (photo.box_in_place) writer.put(*photo.box_in_place);
  }
  return writer.take();
}

std::vector<EvidencePhoto> decode_evidence(ByteView bytes) {
  ByteReader reader(bytes, "evidence of a camera change");
  std::vector<EvidencePhoto> photos;
  for (auto left = reader.get<std::uint32_t>(); left > 0; --left) {
    const EvidencePhoto& photo = photos.emplace_back(
        EvidencePhoto{reader.get<PlaceId>(), reader.get<Boxf>(), reader.get_all<Boxf>(),
                      std::make_shared<Bytes>(reader.get_all<std::uint8_t>())});
    reader.require(is_in_photo(photo.box) &&
                   std::all_of(photo.others.begin(), photo.others.end(), is_in_photo));
  }
  if (reader.done()) return photos;
  for (EvidencePhoto& photo : photos) {
    reader.require(is_near_photo(photo.box_in_place.emplace(reader.get<Boxf>()), 100));
  }
  reader.require(reader.done());
  return photos;
}

AcceptedChanges::AcceptedChanges(const std::vector<AcceptedEvidence>& accepted,
                                 const PlaceModel& model)
    : model_(model) {
  for (std::size_t change = 0; change < accepted.size(); ++change) {
    for (const EvidencePhoto& photo : decode_evidence(accepted[change].evidence)) {
      // In format 1, accepting always left both states normal.
      entries_.emplace(photo.place,
                       Entry{change, accepted[change].either || !photo.box_in_place, photo});
    }
  }
}

/// Each change's photo at the first of `places` that has one, unless a later change replaced it.
auto AcceptedChanges::in_force(const std::vector<PlaceRecord>& places) const
    -> std::vector<const Entry*> {
  constexpr float kSameSpot = 0.5F;
  std::map<std::size_t, const Entry*, std::greater<>> newest_first;
  for (const PlaceRecord& place : places) {
    const auto [begin, end] = entries_.equal_range(place.id);
    for (auto entry = begin; entry != end; ++entry) {
      newest_first.emplace(entry->second.change, &entry->second);
    }
  }
  std::vector<const Entry*> entries;
  for (const auto& change : newest_first) {
    const EvidencePhoto& earlier = change.second->evidence;
    const auto replaces_it = [&](const Entry* later) {
      return !later->either && later->evidence.place == earlier.place &&
             nearness(later->evidence.spot(), earlier.spot()) > kSameSpot;
    };
    if (std::none_of(entries.begin(), entries.end(), replaces_it)) entries.push_back(change.second);
  }
  return entries;
}

void AcceptedChanges::apply(Comparison& comparison, const Query& query, const PhotoSize& size,
                            const std::vector<PlaceRecord>& places, Workers& workers) const {
  const std::vector<const Entry*> entries = in_force(places);
  if (entries.empty()) return;
  std::map<Bytes, std::optional<Comparison>> compared;  // Changes often share a photo.
  const auto compare_with = [&](const Entry& entry) -> const std::optional<Comparison>& {
    const auto [slot, added] = compared.try_emplace(*entry.evidence.photo);
    if (added) slot->second = query.compare(*model_.decompress({slot->first}), workers);
    return slot->second;
  };
  for (const Entry* entry : entries) {
    if (entry->either || entry->evidence.place != places[0].id) continue;
    if (const auto& other = compare_with(*entry))
      flag_undone(entry->evidence, *other, size, comparison);
  }
  for (const Detection& detection : find_detections(comparison)) {
    const auto explains = [&](const Entry* entry) {
      const std::optional<Comparison>& other = compare_with(*entry);
      return other && lies_on(detection, entry->evidence, other->photo_from_place) &&
             share_flagged(detection, comparison.flagged, other->flagged) < kStillDifferent;
    };
    if (std::any_of(entries.begin(), entries.end(), explains))
      erase_detection(detection, size, comparison);
  }
}

}  // namespace changedet::camera
