#include "pipeline/camera/tracker.hpp"

#include <algorithm>
#include <string>

namespace changedet::camera {
namespace {

constexpr std::uint64_t kRecentFrames = 4;  // Long enough for a robot's cameras to take turns.
constexpr float kLeastAffinity = 0.1F;

Box in_pixels(const Boxf& box, const PhotoSize& size) {
  const auto corner = [&](const Vec3f& at) {
    return Vec3d{std::round(at.x * size.width), std::round(at.y * size.height), 0};
  };
  return {corner(box.min), corner(box.max)};
}

std::vector<Boxf> boxes_but(const std::vector<Region>& regions, const Region& left_out) {
  std::vector<Boxf> boxes;
  for (const Region& region : regions) {
    if (&region != &left_out) boxes.push_back(region.box);
  }
  return boxes;
}

}  // namespace

std::vector<std::optional<Change>> ChangeTracker::update(const std::vector<Region>& regions,
                                                         const Observation& observation) {
  const PlaceId place = observation.places.front().id;
  std::set<std::size_t> unmatched = tracks_near(observation);
  std::shared_ptr<const Bytes> photo;
  std::vector<std::optional<Change>> shown;
  for (const Region& region : regions) {
    std::size_t index = tracks_.size();
    float best = kLeastAffinity;
    for (const std::size_t candidate : unmatched) {
      const float value = affinity(tracks_[candidate], region, observation);
      if (value > best) std::tie(index, best) = std::pair(candidate, value);
    }
    if (unmatched.erase(index) == 0) tracks_.emplace_back();
    tracks_at_[place].insert(index);

    Seen& seen = tracks_[index].places[place];
    seen.box_in_place = observation.photo_from_place.inverse() * region.box;
    if (region.confidence > seen.confidence) {
      if (!photo) photo = std::make_shared<Bytes>(observation.encode());
      seen.best = {place, region.box, boxes_but(regions, region), photo};
      seen.confidence = region.confidence;
    }
    shown.push_back(extend(tracks_[index], region, observation));
  }
  for (const std::size_t index : unmatched) {
    if (should_show(tracks_[index], observation)) ++tracks_[index].missed;
  }
  return shown;
}

std::vector<Change> ChangeTracker::changes() const {
  std::vector<Change> all;
  for (const Track& track : tracks_) {
    if (track.change.id == 0) continue;
    all.push_back(track.change);
    all.back().confidence = confidence(track);
  }
  std::sort(all.begin(), all.end(), [](const Change& a, const Change& b) { return a.id < b.id; });
  return all;
}

Bytes ChangeTracker::evidence(std::uint64_t change_id) const {
  for (const Track& track : tracks_) {
    if (change_id == 0 || track.change.id != change_id) continue;
    std::vector<Sighting> sightings;
    sightings.reserve(track.places.size());
    for (const auto& entry : track.places) sightings.push_back(entry.second.best);
    return encode_evidence(sightings);
  }
  throw Error(ErrorCode::invalid_argument, "there is no change " + std::to_string(change_id));
}

std::set<std::size_t> ChangeTracker::tracks_near(const Observation& observation) const {
  std::set<std::size_t> indices;
  for (const PlaceRecord& place : observation.places) {
    const auto found = tracks_at_.find(place.id);
    if (found != tracks_at_.end()) indices.insert(found->second.begin(), found->second.end());
  }
  return indices;
}

float ChangeTracker::affinity(const Track& track, const Region& region,
                              const Observation& observation) {
  const auto fit = [&](const Boxf& box) {
    return box_overlap(with_parallax(box), with_parallax(region.box));
  };
  const auto seen = track.places.find(observation.places.front().id);
  if (seen != track.places.end())
    return fit(observation.photo_from_place * seen->second.box_in_place);
  return observation.frame - track.last_frame <= kRecentFrames ? fit(track.last_box) : 0;
}

bool ChangeTracker::should_show(const Track& track, const Observation& observation) {
  const auto seen = track.places.find(observation.places.front().id);
  if (seen == track.places.end()) return false;
  const Boxf expected = observation.photo_from_place * seen->second.box_in_place;
  return Boxf{{0, 0, 0}, {1, 1, 0}}.contains(expected.centre());
}

// Photos of one spot share their mistakes, so each scales the odds instead of multiplying them.
float ChangeTracker::confidence(const Track& track) {
  const float best = std::min(track.change.confidence, 0.99F);
  const float odds = best / (1 - best) * static_cast<float>(track.shown) / (1.0F + track.missed);
  return odds / (1 + odds);
}

std::optional<Change> ChangeTracker::extend(Track& track, const Region& region,
                                            const Observation& observation) {
  ++track.shown;
  track.last_frame = observation.frame;
  track.last_box = region.box;
  if (track.shown == min_photos_) track.change.id = ids_.next();
  Change now{track.change.id,   region.kind,
             Sensor::camera,    in_pixels(region.box, observation.size),
             region.confidence, observation.frame};
  if (now.confidence > track.change.confidence) track.change = now;
  if (now.id == 0) return std::nullopt;
  now.confidence = confidence(track);
  return now;
}

}  // namespace changedet::camera
