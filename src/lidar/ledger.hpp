// The changes of one drive: which tracks are reported, under which id, and as what.
#pragma once

#include <list>
#include <optional>
#include <vector>

#include "changedet/objects/tracker.hpp"
#include "facade/sensor_pipeline.hpp"
#include "lidar/format.hpp"
#include "lidar/scene.hpp"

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

  /// Starts a scan. Tracks beyond its range rest, so a long drive costs no more than a short one.
  void focus(const Scene& scene);

  /// Takes back what this scan denies, such as the place that a walker has left.
  void refute(const Scene& scene);
  void add(const std::vector<Piece>& pieces, std::uint64_t scan);

  /// The tracks within the scan's range that would be reported.
  std::vector<const Track*> believed() const;

  /// Ends a scan, and returns the findings within its range.
  std::vector<Finding> settle(std::uint64_t scan);

  std::vector<Change> changes() const;
  Amendment amendment(std::uint64_t change_id) const;

 private:
  float confidence(const Track& track) const;
  bool is_believed(const Track& track) const {
    return confidence(track) >= options_.min_confidence;
  }
  std::vector<Finding> findings_of(std::vector<const Track*> tracks) const;
  const std::vector<Finding>& all_findings() const;

  const LidarOptions& options_;
  double voxel_size_m_;
  ChangeIds& ids_;
  Tracker tracker_;
  std::list<Track> resting_;
  mutable std::optional<std::vector<Finding>> all_findings_;  // Until the next scan.
};

}  // namespace changedet::lidar
