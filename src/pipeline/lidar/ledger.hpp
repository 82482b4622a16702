// The changes of one drive: which tracks are reported, under which id, and as what.
#pragma once

#include <vector>

#include "changedet/objects/tracker.hpp"
#include "pipeline/lidar/format.hpp"
#include "pipeline/lidar/scene.hpp"
#include "pipeline/sensor_pipeline.hpp"

namespace changedet::lidar {

/// A track that is reported, with those of the things that it replaced.
struct Finding {
  Change change;
  const Track* track = nullptr;
  std::vector<const Track*> replaced;
};

class Ledger {
 public:
  Ledger(const LidarOptions& options, double voxel_size_m, ChangeIds& ids)
      : options_(options), voxel_size_m_(voxel_size_m), ids_(ids) {}

  /// Takes back what this scan denies, such as the place that a walker has left.
  void refute(const Scene& scene);
  void add(const std::vector<Piece>& pieces, std::uint64_t scan);

  /// The tracks that reach into the scan's range.
  std::vector<const Track*> tracks_near(const Scene& scene) const;

  /// Ends a scan, and returns the findings within its range.
  std::vector<Finding> settle(const Scene& scene, std::uint64_t scan);

  std::vector<Change> changes() const;
  Amendment amendment(std::uint64_t change_id) const;

 private:
  float confidence(const Track& track) const;
  std::vector<Finding> findings(const KeyBox& region) const;

  const LidarOptions& options_;
  double voxel_size_m_;
  ChangeIds& ids_;
  Tracker tracker_;
};

}  // namespace changedet::lidar
