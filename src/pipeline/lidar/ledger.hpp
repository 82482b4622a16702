// The changes of one drive: which tracks are reported, under which id, and as what.
#pragma once

#include <vector>

#include "changedet/objects/tracker.hpp"
#include "pipeline/lidar/format.hpp"
#include "pipeline/lidar/scene.hpp"
#include "pipeline/sensor_pipeline.hpp"

namespace changedet::lidar {

/// A change, and the tracks that it is made of: the main one, its fragments, and what it replaced.
struct Finding {
  Change change;
  std::vector<const Track*> tracks;

  bool seen_in(std::uint64_t scan) const {
    return std::any_of(tracks.begin(), tracks.end(),
                       [&](const Track* track) { return track->last_scan == scan; });
  }
};

class Ledger {
 public:
  Ledger(const LidarOptions& options, double voxel_size_m, ChangeIds& ids)
      : options_(options), voxel_size_m_(voxel_size_m), ids_(ids) {}

  /// Takes back what this scan denies, such as the place that a walker has left.
  void refute(const Scene& scene);
  void add(const std::vector<Piece>& pieces, std::uint64_t scan);

  /// The tracks within the scan's range that would be reported.
  std::vector<const Track*> believed_near(const Scene& scene) const;

  /// Ends a scan, and returns the findings within its range.
  std::vector<Finding> settle(const Scene& scene, std::uint64_t scan);

  std::vector<Change> changes() const;
  Amendment amendment(std::uint64_t change_id) const;

 private:
  float confidence(const Track& track) const;
  bool is_believed(const Track& track) const {
    return confidence(track) >= options_.min_confidence;
  }
  std::vector<const Track*> believed_in(const KeyBox& region) const;
  std::vector<Finding> findings(const KeyBox& region) const;

  const LidarOptions& options_;
  double voxel_size_m_;
  ChangeIds& ids_;
  Tracker tracker_;
};

}  // namespace changedet::lidar
