// Follows flagged regions from photo to photo, so that one object is one change with one id, and
// lets the photos that agree or disagree with it move its confidence.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <vector>

#include "camera/evidence.hpp"
#include "facade/sensor_pipeline.hpp"

namespace changedet::camera {

/// One compared photo.
struct Observation {
  std::uint64_t frame = 0;
  PhotoSize size;
  std::vector<PlaceRecord> places;  ///< Its own, then those beside it.
  ViewShift photo_from_place;
  std::function<Bytes()> encode;  ///< Called at most once, if the photo is needed as evidence.
};

class ChangeTracker {
 public:
  ChangeTracker(ChangeIds& ids, int min_photos) : ids_(ids), min_photos_(min_photos) {}

  /// For each region, its change as this photo shows it; nothing if too few photos have so far.
  std::vector<std::optional<Change>> update(const std::vector<Region>& regions,
                                            const Observation& observation);

  std::vector<Change> changes() const;
  Bytes evidence(std::uint64_t change_id) const;

 private:
  struct Seen {
    Sighting best;  ///< Its photo is null once it has been dropped.
    float confidence = 0;
    Boxf box_in_place;  ///< Where it was last.
  };

  struct Track {
    Change change;   ///< As the best photo since it was reported shows it. Until then, the id is 0.
    float peak = 0;  ///< The highest confidence of any photo.
    int shown = 0, missed = 0, missed_in_a_row = 0;
    std::uint64_t last_frame = 0;
    Boxf last_box;
    std::map<PlaceId, Seen> places;
  };

  using TrackKey = std::uint64_t;

  std::set<TrackKey> tracks_near(const Observation& observation) const;
  TrackKey claim_track(const Region& region, const Observation& observation,
                       std::set<TrackKey>& unmatched);
  static float affinity(const Track& track, const Region& region, const Observation& observation);
  static bool should_show(const Track& track, const Observation& observation);
  static float confidence(const Track& track);
  std::optional<Change> extend(Track& track, const Region& region, const Observation& observation);
  void miss(TrackKey key);
  void drop_stale_photos(std::uint64_t frame);

  ChangeIds& ids_;
  int min_photos_;
  TrackKey next_key_ = 0;
  std::map<TrackKey, Track> tracks_;
  std::map<PlaceId, std::set<TrackKey>> tracks_at_;
  std::set<TrackKey> held_back_;  // The unreported tracks that still have their photos.
};

}  // namespace changedet::camera
