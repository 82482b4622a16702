#include "camera/changes/tracker.hpp"

#include <algorithm>
#include <iterator>
#include <string>

namespace changedet::camera {
namespace {

constexpr int kClearPhotosToEnd = 5;  // What shows on that spot afterwards is another change.
constexpr float kLeastAffinity = 0.1F;

Box in_pixels(const Boxf& box, const PhotoSize& size) {
  const auto corner = [&](const Vec3f& at) {
    return Vec3d{std::round(at.x * size.width), std::round(at.y * size.height), 0};
  };
  return {corner(box.min), corner(box.max)};
}

std::vector<Boxf> boxes_but(const std::vector<Detection>& detections, const Detection& left_out) {
  std::vector<Boxf> boxes;
  for (const Detection& detection : detections) {
    if (&detection != &left_out) boxes.push_back(detection.box);
  }
  return boxes;
}

/// The share of the larger of two sorted lists that the other holds too.
float pixel_overlap(const std::vector<std::uint32_t>& a, const std::vector<std::uint32_t>& b) {
  std::vector<std::uint32_t> shared;
  std::set_intersection(a.begin(), a.end(), b.begin(), b.end(), std::back_inserter(shared));
  return static_cast<float>(shared.size()) /
         static_cast<float>(std::max({a.size(), b.size(), std::size_t{1}}));
}

Boxf in_place(const Detection& detection, const Observation& observation) {
  return observation.viewpoint.photo_from_place.inverse() * detection.box;
}

/// By the earlier change's photo at the nearest place that has one.
double likeness_to_earlier(const AcceptedEvidence& earlier, const Detection& detection,
                           const Observation& observation) {
  const std::vector<EvidencePhoto> photos = decode_evidence(earlier.evidence);
  for (const PlaceRecord& place : observation.places) {
    for (const EvidencePhoto& photo : photos) {
      if (photo.place != place.id) continue;
      const double near = nearness(photo.spot(), in_place(detection, observation));
      if (near <= 2 * kLeastAffinity) return 0;
      return place.id == observation.place() ? near : near / 2;  // A neighbour sees it elsewhere.
    }
  }
  return 0;
}

}  // namespace

// Photos of one spot share their mistakes, so each scales the odds instead of multiplying them.
Change ImageTracker::ImageTrack::summary() const {
  const float best = std::min(peak, 0.99F);
  const float odds = best / (1 - best) * static_cast<float>(shown) / static_cast<float>(1 + missed);
  Change result = change;
  result.confidence = odds / (1 + odds);
  return result;
}

// That it has gone does not make it less likely that it was there.
Passer ImageTracker::ImageTrack::passer() const {
  Passer result{change, path.points()};
  result.change.box = path.bounds();
  result.change.confidence = peak;
  return result;
}

bool ImageTracker::ImageTrack::has_walked_out() const {
  constexpr float kEdge = 0.02F;
  constexpr double kPauseS = 0.5;
  return travelled && stood_s < kPauseS &&
         (std::min(last_box.min.x, last_box.min.y) < kEdge ||
          std::max(last_box.max.x, last_box.max.y) > 1 - kEdge);
}

bool ImageTracker::ImageTrack::should_show(const Observation& observation) const {
  const auto seen = places.find(observation.place());
  return seen != places.end() &&
         observation.judged.contains(observation.viewpoint.photo_from_place *
                                     seen->second.last_box.centre());
}

TrackedPhoto ImageTracker::update(const std::vector<Detection>& detections,
                                  const Observation& observation) {
  const Stay& stay = stays_.add(++photo_, observation.places, observation.viewpoint);
  watched_s_ = observation.watched_s;
  TrackedPhoto result;
  drop_stale_photos();
  end_tracks_left_behind(result.events);
  std::set<TrackKey> unmatched = tracks_near(observation);
  std::shared_ptr<const Bytes> photo;
  const std::vector<TrackKey> keys = claim_tracks(detections, observation, stay, unmatched);
  for (std::size_t i = 0; i < detections.size(); ++i) {
    const Detection& detection = detections[i];
    const TrackKey key = keys[i];
    ImageTrack& track = tracks_[key];
    tracks_at_[observation.place()].insert(key);
    doubted_.erase(key);
    follow(track, detection, observation);
    Seen& seen = track.places.at(observation.place());
    const bool stayed = time_standing(track, seen, stay);
    track.travelled =
        stay.still_since <= track.first_photo && nearness(seen.first_box, seen.last_box) == 0;
    if (!seen.best.photo || detection.confidence > seen.confidence) {
      if (!photo) photo = std::make_shared<Bytes>(observation.encode());
      seen.best = {observation.place(), detection.box, boxes_but(detections, detection), photo,
                   seen.last_box};
      seen.confidence = detection.confidence;
    }
    if (track.shown < min_photos_) {
      held_back_.insert(key);
      result.shown.emplace_back();
    } else {
      held_back_.erase(key);
      result.shown.emplace_back(report(track, detection, observation, stayed, result.events));
    }
  }
  for (const TrackKey key : unmatched) {
    if (tracks_.at(key).should_show(observation)) miss(key, stay, result.events);
    if (tracks_.count(key) > 0 && tracks_.at(key).seen_clear >= kClearPhotosToEnd) {
      doubted_.emplace(key, observation.place());
    }
  }
  return result;
}

std::vector<Change> ImageTracker::changes() const {
  std::vector<Change> all;
  for (const auto& [key, track] : tracks_) {
    if (track.change.id != 0) all.push_back(track.summary());
  }
  std::sort(all.begin(), all.end(), [](const Change& a, const Change& b) { return a.id < b.id; });
  return all;
}

Bytes ImageTracker::evidence(std::uint64_t change_id) const {
  for (const auto& [key, track] : tracks_) {
    if (change_id == 0 || track.change.id != change_id) continue;
    std::vector<EvidencePhoto> photos;
    for (const auto& [place, seen] : track.places) {
      if (seen.best.photo) photos.push_back(seen.best);
    }
    return encode_evidence(photos);
  }
  throw Error(ErrorCode::invalid_argument, "there is no change " + std::to_string(change_id));
}

bool ImageTracker::is_taken(const EvidencePhoto& spot) const {
  const auto keys = tracks_at_.find(spot.place);
  return keys != tracks_at_.end() &&
         std::any_of(keys->second.begin(), keys->second.end(), [&](TrackKey key) {
           const ImageTrack& track = tracks_.at(key);
           return track.seen_clear < kClearPhotosToEnd &&
                  shared_area(track.places.at(spot.place).last_box, spot.spot()) > 0;
         });
}

auto ImageTracker::tracks_near(const Observation& observation) const -> std::set<TrackKey> {
  std::set<TrackKey> keys;
  for (const PlaceRecord& place : observation.places) {
    const auto found = tracks_at_.find(place.id);
    if (found != tracks_at_.end()) keys.insert(found->second.begin(), found->second.end());
  }
  return keys;
}

/// A key for each detection. The pairs that fit best are matched first, and their tracks taken out
/// of `unmatched`. The other detections get new keys.
auto ImageTracker::claim_tracks(const std::vector<Detection>& detections,
                                const Observation& observation, const Stay& stay,
                                std::set<TrackKey>& unmatched) -> std::vector<TrackKey> {
  std::multimap<float, std::pair<std::size_t, TrackKey>, std::greater<>> pairs;
  for (std::size_t i = 0; i < detections.size(); ++i) {
    for (const TrackKey key : unmatched) {
      const float value = affinity(tracks_.at(key), detections[i], observation, stay);
      if (value > kLeastAffinity) pairs.emplace(value, std::pair(i, key));
    }
  }
  const TrackKey none = next_key_;
  std::vector<TrackKey> keys(detections.size(), none);
  for (const auto& [value, pair] : pairs) {
    if (keys[pair.first] == none && unmatched.erase(pair.second) > 0)
      keys[pair.first] = pair.second;
  }
  for (TrackKey& key : keys) {
    if (key == none) key = next_key_++;
  }
  return keys;
}

/// A still camera has no parallax to allow for. There, only a recent sighting on the same pixels
/// counts towards reporting a track, or rain would add up to a change.
float ImageTracker::affinity(const ImageTrack& track, const Detection& detection,
                             const Observation& observation, const Stay& stay) const {
  constexpr float kSamePixels = 0.4F;
  constexpr int kMostPhotosBetween = 1;
  const auto seen = track.places.find(observation.place());
  if (seen == track.places.end()) {
    return photo_ - track.last_photo <= kRecentPhotos ? nearness(track.last_box, detection.box) : 0;
  }
  if (track.change.id == 0 && stay.still_since <= track.last_photo &&
      (track.seen_clear > kMostPhotosBetween ||
       pixel_overlap(seen->second.pixels, detection.pixels) < kSamePixels)) {
    return 0;
  }
  return nearness(seen->second.last_box, in_place(detection, observation));
}

void ImageTracker::follow(ImageTrack& track, const Detection& detection,
                          const Observation& observation) const {
  if (track.shown++ == 0) {
    track.first_photo = photo_;
    track.change.first_seen = observation.when;
  }
  track.change.last_seen = observation.when;
  track.seen_clear = 0;
  track.peak = std::max(track.peak, detection.confidence);
  track.last_photo = photo_;
  track.last_box = detection.box;
  track.path.extend(in_pixels(detection.box, observation.size));
  const Boxf box = in_place(detection, observation);
  Seen& seen = track.places.try_emplace(observation.place(), Seen{{}, 0, box, box}).first->second;
  seen.pixels = track.shown < min_photos_ ? detection.pixels : std::vector<std::uint32_t>{};
  seen.last_box = box;
}

/// Returns whether a recent photo from this place showed the thing on the same spot. Only then does
/// this photo's interval count. Parallax moves the spot, so it is taken anew when the camera moves.
bool ImageTracker::time_standing(ImageTrack& track, Seen& seen, const Stay& stay) const {
  constexpr float kUnmoved = 0.6F;
  const PhotoCount before = std::exchange(seen.last_photo, photo_);
  const bool is_recent = before != 0 && photo_ - before <= kRecentPhotos;
  const bool stayed = is_recent && box_overlap(seen.standing_box, seen.last_box) > kUnmoved;
  const double interval_s = watched_s_ - std::exchange(track.judged_s, watched_s_);
  if (is_recent) track.stood_s = stayed ? track.stood_s + interval_s : 0;
  if (!stayed || stay.still_since > before) seen.standing_box = seen.last_box;
  return stayed;
}

Change ImageTracker::report(ImageTrack& track, const Detection& detection,
                            const Observation& observation, bool stayed,
                            std::vector<Event>& events) {
  Change now = track.change;
  now.kind = detection.kind;
  now.sensor = Sensor::camera;
  now.box = in_pixels(detection.box, observation.size);
  now.confidence = detection.confidence;
  now.frame = observation.when.frame;
  const bool begins = now.id == 0;
  if (begins) {
    now.id = ids_.next(now, [&](const AcceptedEvidence& earlier) {
      return likeness_to_earlier(earlier, detection, observation);
    });
  }
  if (begins || now.confidence > track.change.confidence) track.change = now;
  now.confidence = track.summary().confidence;
  if (begins) events.push_back({EventKind::began, now});
  constexpr double kRoundingS = 1e-6;
  if (stayed && track.stood_s + kRoundingS >= confirm_after_s_ &&
      !std::exchange(track.confirmed, true)) {
    events.push_back({EventKind::confirmed, now});
  }
  return now;
}

/// A moving camera loses sight of what it passes, so only a still one, or a later pass, can see
/// that a spot is clear.
void ImageTracker::miss(TrackKey key, const Stay& stay, std::vector<Event>& events) {
  constexpr PhotoCount kPhotosToSettle = 30;  // A creeping robot is still for a few.
  ImageTrack& track = tracks_.at(key);
  ++track.missed;
  track.judged_s = watched_s_;
  const bool still =
      stay.still_since <= track.first_photo ||
      (stay.still_since <= track.last_photo && photo_ - stay.still_since >= kPhotosToSettle);
  if (!still && stay.arrived <= track.last_photo) return;
  if (track.has_walked_out()) return end(key, events);
  track.seen_clear = std::min(track.seen_clear + 1, kClearPhotosToEnd);
  if (track.seen_clear == kClearPhotosToEnd &&
      photo_ - stay.still_since >= (still ? 0 : kPhotosToSettle)) {
    end(key, events);
  }
}

/// A track that ends before it is reported never will be, so nothing of it is kept.
void ImageTracker::end(TrackKey key, std::vector<Event>& events) {
  const ImageTrack& track = tracks_.at(key);
  if (track.change.id != 0) {
    ended_.push_back(track.passer());
    events.push_back({EventKind::ended, ended_.back().change, EndReason::left});
  }
  for (const auto& entry : track.places) tracks_at_.at(entry.first).erase(key);
  held_back_.erase(key);
  doubted_.erase(key);
  tracks_.erase(key);
}

void ImageTracker::end_tracks_left_behind(std::vector<Event>& events) {
  for (auto entry = doubted_.begin(); entry != doubted_.end();) {
    const auto [key, place] = *entry++;
    if (!stays_.is_near(place, photo_)) end(key, events);
  }
}

/// An unreported track that the robot has left keeps only its boxes. A later pass that confirms it
/// brings a photo of its own.
void ImageTracker::drop_stale_photos() {
  for (auto key = held_back_.begin(); key != held_back_.end();) {
    ImageTrack& track = tracks_.at(*key);
    if (photo_ - track.last_photo <= kRecentPhotos) {
      ++key;
      continue;
    }
    for (auto& [place, seen] : track.places) {
      seen.best = {};
      if (!stays_.is_near(place, photo_)) seen.pixels = std::vector<std::uint32_t>();
    }
    key = held_back_.erase(key);
  }
}

}  // namespace changedet::camera
