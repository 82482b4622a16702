// Follows flagged regions from photo to photo, so that one object is one change with one id, and
// lets the photos that agree or disagree with it move its confidence.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <vector>

#include "pipeline/camera/evidence.hpp"
#include "pipeline/sensor_pipeline.hpp"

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
    Sighting best;
    float confidence = 0;
    Boxf box_in_place;  ///< Where it was last.
  };

  struct Track {
    Change change;  ///< As its best photo shows it. The id is 0 until it is reported.
    int shown = 0, missed = 0;
    std::uint64_t last_frame = 0;
    Boxf last_box;
    std::map<PlaceId, Seen> places;
  };

  std::set<std::size_t> tracks_near(const Observation& observation) const;
  static float affinity(const Track& track, const Region& region, const Observation& observation);
  static bool should_show(const Track& track, const Observation& observation);
  static float confidence(const Track& track);
  std::optional<Change> extend(Track& track, const Region& region, const Observation& observation);

  ChangeIds& ids_;
  int min_photos_;
  std::vector<Track> tracks_;
  std::map<PlaceId, std::set<std::size_t>> tracks_at_;
};

}  // namespace changedet::camera
