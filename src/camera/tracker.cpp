#include "camera/tracker.hpp"

#include <algorithm>
#include <string>

namespace changedet::camera {
namespace {

constexpr std::uint64_t kRecentFrames = 4;  // Long enough for a robot's cameras to take turns.
constexpr int kMissesToEnd = 5;  // In a row. What shows on that spot afterwards is another change.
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
  drop_stale_photos(observation.frame);
  std::set<TrackKey> unmatched = tracks_near(observation);
  std::shared_ptr<const Bytes> photo;
  std::vector<std::optional<Change>> shown;
  for (const Region& region : regions) {
    const TrackKey key = claim_track(region, observation, unmatched);
    Track& track = tracks_[key];
    tracks_at_[place].insert(key);

    Seen& seen = track.places[place];
    seen.box_in_place = observation.photo_from_place.inverse() * region.box;
    if (!seen.best.photo || region.confidence > seen.confidence) {
      if (!photo) photo = std::make_shared<Bytes>(observation.encode());
      seen.best = {place, region.box, boxes_but(regions, region), photo};
      seen.confidence = region.confidence;
    }
    shown.push_back(extend(track, region, observation));
    if (shown.back()) {
      held_back_.erase(key);
    } else {
      held_back_.insert(key);
    }
  }
  for (const TrackKey key : unmatched) {
    if (should_show(tracks_.at(key), observation)) miss(key);
  }
  return shown;
}

std::vector<Change> ChangeTracker::changes() const {
  std::vector<Change> all;
  for (const auto& [key, track] : tracks_) {
    if (track.change.id == 0) continue;
    all.push_back(track.change);
    all.back().confidence = confidence(track);
  }
  std::sort(all.begin(), all.end(), [](const Change& a, const Change& b) { return a.id < b.id; });
  return all;
}

Bytes ChangeTracker::evidence(std::uint64_t change_id) const {
  for (const auto& [key, track] : tracks_) {
    if (change_id == 0 || track.change.id != change_id) continue;
    std::vector<Sighting> sightings;
    for (const auto& [place, seen] : track.places) {
      if (seen.best.photo) sightings.push_back(seen.best);
    }
    return encode_evidence(sightings);
  }
  throw Error(ErrorCode::invalid_argument, "there is no change " + std::to_string(change_id));
}

auto ChangeTracker::tracks_near(const Observation& observation) const -> std::set<TrackKey> {
  std::set<TrackKey> keys;
  for (const PlaceRecord& place : observation.places) {
    const auto found = tracks_at_.find(place.id);
    if (found != tracks_at_.end()) keys.insert(found->second.begin(), found->second.end());
  }
  return keys;
}

/// Takes the track that fits best out of `unmatched`, or else gives a new key.
auto ChangeTracker::claim_track(const Region& region, const Observation& observation,
                                std::set<TrackKey>& unmatched) -> TrackKey {
  TrackKey key = next_key_;
  float best = kLeastAffinity;
  for (const TrackKey candidate : unmatched) {
    const float value = affinity(tracks_.at(candidate), region, observation);
    if (value > best) std::tie(key, best) = std::pair(candidate, value);
  }
  return unmatched.erase(key) > 0 ? key : next_key_++;
}

float ChangeTracker::affinity(const Track& track, const Region& region,
                              const Observation& observation) {
  if (track.missed_in_a_row >= kMissesToEnd) return 0;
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
  const float best = std::min(track.peak, 0.99F);
  const float odds = best / (1 - best) * static_cast<float>(track.shown) / (1.0F + track.missed);
  return odds / (1 + odds);
}

std::optional<Change> ChangeTracker::extend(Track& track, const Region& region,
                                            const Observation& observation) {
  ++track.shown;
  track.missed_in_a_row = 0;
  track.peak = std::max(track.peak, region.confidence);
  track.last_frame = observation.frame;
  track.last_box = region.box;
  if (track.shown < min_photos_) return std::nullopt;
  if (track.change.id == 0) track.change.id = ids_.next(track.change);
  Change now{track.change.id,   region.kind,
             Sensor::camera,    in_pixels(region.box, observation.size),
             region.confidence, observation.frame};
  if (now.confidence > track.change.confidence) track.change = now;
  now.confidence = confidence(track);
  return now;
}

/// A track that ends before it is reported never will be, so nothing of it is kept.
void ChangeTracker::miss(TrackKey key) {
  Track& track = tracks_.at(key);
  ++track.missed;
  if (++track.missed_in_a_row < kMissesToEnd || track.change.id != 0) return;
  for (const auto& entry : track.places) tracks_at_.at(entry.first).erase(key);
  held_back_.erase(key);
  tracks_.erase(key);
}

/// An unreported track that the robot has left keeps only its boxes. A later pass that confirms it
/// brings a photo of its own.
void ChangeTracker::drop_stale_photos(std::uint64_t frame) {
  for (auto key = held_back_.begin(); key != held_back_.end();) {
    Track& track = tracks_.at(*key);
    if (frame - track.last_frame <= kRecentFrames) {
      ++key;
      continue;
    }
    for (auto& entry : track.places) entry.second.best = {};
    key = held_back_.erase(key);
  }
}

}  // namespace changedet::camera
