// Follows detections from photo to photo, so that one thing has one id. Photos that agree or
// disagree with it move its confidence, and once its spot is seen clear it becomes a passer.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "camera/changes/evidence.hpp"
#include "camera/changes/stays.hpp"
#include "camera/changes/track_path.hpp"
#include "facade/sensor_pipeline.hpp"

namespace changedet::camera {

/// One compared photo.
struct Observation {
  Sighting when;
  PhotoSize size;
  std::vector<PlaceRecord> places;  ///< Its own, then those beside it.
  Viewpoint viewpoint;
  Boxf judged;                    ///< As in `Comparison`.
  std::function<Bytes()> encode;  ///< Called at most once, if the photo is needed as evidence.
  double watched_s = 0;  ///< The drive's time so far, less that of photos that were not compared.

  PlaceId place() const { return places.front().id; }
};

struct TrackedPhoto {
  /// For each detection, its change as this photo shows it; nothing if too few photos have so far.
  std::vector<std::optional<Change>> shown;
  std::vector<Event> events;
};

class ImageTracker {
 public:
  ImageTracker(ChangeIds& ids, int min_photos, double confirm_after_s = Options{}.confirm_after_s)
      : ids_(ids), min_photos_(min_photos), confirm_after_s_(confirm_after_s) {}

  TrackedPhoto update(const std::vector<Detection>& detections, const Observation& observation);

  std::vector<Change> changes() const;
  std::vector<Passer> passers() const { return ended_; }
  std::vector<Passer> drain_passers() { return std::exchange(ended_, {}); }
  Bytes evidence(std::uint64_t change_id) const;

  /// Whether anything stands on that spot, reported or not.
  bool is_taken(const EvidencePhoto& spot) const;

 private:
  struct Seen {
    EvidencePhoto best;  ///< Its photo is null once it has been dropped.
    float confidence = 0;
    Boxf first_box, last_box;  ///< In the place.
    Boxf standing_box{};       ///< Where it has stood since it, or the camera, last moved.
    PhotoCount last_photo = 0;
    std::vector<std::uint32_t> pixels{};  ///< Of the last sighting, while the track is held back.
  };

  struct ImageTrack {
    Change change;   ///< As the best photo since it was reported shows it. Until then, the id is 0.
    float peak = 0;  ///< The highest confidence of any photo.
    std::int64_t shown = 0, missed = 0;
    int seen_clear = 0;  ///< By how many photos in a row.
    bool confirmed = false, travelled = false;
    PhotoCount first_photo = 0, last_photo = 0;
    double stood_s = 0;   ///< In view, on one spot.
    double judged_s = 0;  ///< When a photo last showed it, or its spot without it.
    Boxf last_box;
    TrackPath path;
    std::map<PlaceId, Seen> places;

    Change summary() const;
    Passer passer() const;
    bool has_walked_out() const;
    bool should_show(const Observation& observation) const;
  };

  using TrackKey = std::uint64_t;

  std::set<TrackKey> tracks_near(const Observation& observation) const;
  std::vector<TrackKey> claim_tracks(const std::vector<Detection>& detections,
                                     const Observation& observation, const Stay& stay,
                                     std::set<TrackKey>& unmatched);
  float affinity(const ImageTrack& track, const Detection& detection,
                 const Observation& observation, const Stay& stay) const;
  void follow(ImageTrack& track, const Detection& detection, const Observation& observation) const;
  bool time_standing(ImageTrack& track, Seen& seen, const Stay& stay) const;
  Change report(ImageTrack& track, const Detection& detection, const Observation& observation,
                bool stayed, std::vector<Event>& events);
  void miss(TrackKey key, const Stay& stay, std::vector<Event>& events);
  void end(TrackKey key, std::vector<Event>& events);
  void end_tracks_left_behind(std::vector<Event>& events);
  void drop_stale_photos();

  ChangeIds& ids_;
  int min_photos_;
  double confirm_after_s_;
  double watched_s_ = 0;
  PhotoCount photo_ = 0;
  Stays stays_;
  TrackKey next_key_ = 0;
  std::map<TrackKey, ImageTrack> tracks_;
  std::map<PlaceId, std::set<TrackKey>> tracks_at_;
  std::set<TrackKey> held_back_;         // The unreported tracks that still have their photos.
  std::map<TrackKey, PlaceId> doubted_;  // They end unless the rest of this pass shows them.
  std::vector<Passer> ended_;
};

}  // namespace changedet::camera
