// The lidar detector: the public stages, composed. The compiled library runs exactly this.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "changedet/align/cloud_alignment.hpp"
#include "changedet/core/stopwatch.hpp"
#include "changedet/evidence/watch.hpp"
#include "changedet/lidar/drive_state.hpp"
#include "changedet/lidar/labels.hpp"
#include "changedet/lidar/thesis.hpp"

namespace changedet {

class LidarDetector {
 public:
  /// `map` and `model` must outlive it. Ids count from 1 unless `ids` gives them.
  LidarDetector(const MapSource& map, const VoxelModel& model, LidarParams params,
                Parallel parallel = {}, ChangeTracker::IdSource ids = {})
      : model_(model),
        params_(std::move(params)),
        parallel_(std::move(parallel)),
        voxel_size_m_(map.voxel_size_m()),
        localizer_(params_.align),
        state_(map, params_, parallel_),
        tracker_(voxel_size_m_, std::move(ids), !params_.tracking) {}
  LidarDetector(const LidarDetector&) = delete;
  LidarDetector& operator=(const LidarDetector&) = delete;

  /// A scan that is not `ok` leaves the counts and the changes as they were.
  ScanResult detect(const Scan& scan) {
    if (scan.merged) return detect_in_cloud(scan);
    Stopwatch watch;
    const Sighting now{frames_++, scan.time_s};
    FilteredScan filtered =
        filter_points(scan, params_.min_range_m, params_.max_range_m, parallel_);
    watch.lap("read");

    Localization found;
    parallel_.all(
        [&] {
          found = localizer_.localize(filtered, scan.world_from_sensor, state_.map(), parallel_);
        },
        [&] { filtered.colours = colours_of(scan, filtered); });
    watch.lap("align");
    if (found.status != FrameStatus::ok) return not_compared(scan, found, watch);

    const Pose& pose = found.alignment.map_from_sensor;
    deskew(filtered, found.alignment.motion, parallel_);
    PlacedScan placed;
    parallel_.all(
        [&] {
          placed = place_scan(filtered, pose, voxel_size_m_, found.noise_m, parallel_, found.view);
        },
        [&] { state_.map().read_ahead(pose.translation); });
    watch.lap("voxelise");

    state_.commit(placed, scan.lidar, tracker_);
    watches_.count(placed);
    watch.lap("count");

    ScanResult result = find_and_track(found, now, watch);
    const Visits visits = state_.visits();
    result.labels = label_points(filtered, placed, visits.map, visits.drive, tracker_.near(),
                                 params_.method != Method::full, parallel_);
    watch.lap("label");
    result.times = watch.take();
    return result;
  }

  /// Every change that still stands, by id.
  std::vector<Change> changes() const {
    std::vector<Change> all;
    tracker_.for_each_standing([&](const Track& track) { all.push_back(track.change); });
    std::sort(all.begin(), all.end(), [](const Change& a, const Change& b) { return a.id < b.id; });
    return all;
  }

  std::optional<Pose> map_from_drive() const { return localizer_.map_from_drive(); }
  const DriveState& state() const { return state_; }
  const ChangeTracker& tracker() const { return tracker_; }
  ChangeTracker& tracker() { return tracker_; }
  const ChangeWatches& watches() const { return watches_; }
  ChangeWatches& watches() { return watches_; }

 private:
  ScanResult not_compared(const Scan& scan, const Localization& found, Stopwatch& watch) {
    state_.skip(found.alignment.map_from_sensor.translation, map_from_drive().has_value());
    return {found.status,
            found.alignment.map_from_sensor,
            std::vector<PointLabel>(scan.points.count),
            {},
            watch.take(),
            found.reason};
  }

  ScanResult find_and_track(const Localization& found, const Sighting& now, Stopwatch& watch) {
    std::vector<Finding> findings =
        params_.method == Method::full
            ? finder_.find(state_.visits(), model_, params_, parallel_)
            : find_changes_by_thesis(state_.visits(), model_, params_, parallel_);
    watch.lap("segment");

    ScanResult result{FrameStatus::ok, found.alignment.map_from_sensor, {}, {}, {}};
    result.events = tracker_.update(std::move(findings), now, state_.queries());
    for (const Track& track : tracker_.near()) {
      if (track.standing && track.finding.shown > 0) result.changes.push_back(track.change);
    }
    watch.lap("track");
    return result;
  }

  ScanResult detect_in_cloud(const Scan& scan) {
    Stopwatch watch;
    const Sighting now{frames_++, scan.time_s};
    const Localization found =
        localize_cloud(scan.points, scan.world_from_sensor, params_.max_range_m, params_.align,
                       state_.map(), parallel_);
    watch.lap("align");
    if (found.status != FrameStatus::ok) return not_compared(scan, found, watch);

    const CloudTiles cloud =
        voxelize_cloud(scan.points, found.alignment.map_from_sensor, voxel_size_m_);
    state_.commit(cloud, found.noise_m);
    watch.lap("count");

    ScanResult result = find_and_track(found, now, watch);
    result.labels = label_cloud(scan.points, found.alignment.map_from_sensor, voxel_size_m_,
                                state_.visits().drive, tracker_.near(), parallel_);
    watch.lap("label");
    result.times = watch.take();
    return result;
  }

  const VoxelModel& model_;
  LidarParams params_;
  Parallel parallel_;
  double voxel_size_m_;
  Localizer localizer_;
  DriveState state_;
  ChangeFinder finder_;
  ChangeTracker tracker_;
  ChangeWatches watches_;
  std::uint64_t frames_ = 0;
};

}  // namespace changedet
