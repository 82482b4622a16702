// The lidar detector: the public stages, composed. The compiled library runs exactly this.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "changedet/align/localizer.hpp"
#include "changedet/align/located_frame.hpp"
#include "changedet/changes/watch.hpp"
#include "changedet/core/frame_clock.hpp"
#include "changedet/core/stopwatch.hpp"
#include "changedet/lidar/labels.hpp"
#include "changedet/lidar/params.hpp"
#include "changedet/segment/evidence_segmenter.hpp"

namespace changedet {

/// A stage of one's own needs what the default one has in public:
///
///     Localizer(AlignParams)               localize(scan, pose, map, parallel), map_from_drive()
///     Segmenter(model, SegmentParams)      (visits, parallel) -> segments; kAccumulates
///     Scorer(model, ScoreParams)           (segments, visits, parallel) -> candidates
template <class Localizer = IcpLocalizer, class Segmenter = GraphCutSegmenter,
          class Scorer = FittedScorer>
class LidarDetector {
 public:
  /// `map` and `model` must outlive it. Ids count from 1 unless `ids` gives them.
  LidarDetector(const MapSource& map, const VoxelModel& model, LidarParams params,
                Parallel parallel = {}, ChangeTracker::IdSource ids = {})
      : params_(for_segmenter(std::move(params))),
        parallel_(std::move(parallel)),
        voxel_size_m_(map.voxel_size_m()),
        localizer_(params_.align),
        counts_(map, params_.count, parallel_),
        segmenter_(model, params_.segment),
        scorer_(model, params_.score),
        tracker_(params_.track, std::move(ids)) {}
  LidarDetector(const LidarDetector&) = delete;
  LidarDetector& operator=(const LidarDetector&) = delete;

  /// A scan that is not `ok` adds nothing to the counts and the changes.
  ScanResult detect(const Scan& scan) {
    Stopwatch watch;
    const Moment now = next_moment(scan.time_s);
    unload(counts_.take_thinned());
    LocatedFrame located =
        scan.merged ? locate_cloud(scan, localizer_, counts_.map(), params_.max_range_m, parallel_)
                    : locate_scan(scan, watch);
    const Localization& found = located.found;
    watch.lap("align");

    const std::vector<Event> withdrawn = act_on(found, now);
    ScanResult result = found.status != FrameStatus::ok ? not_compared(scan, found, watch)
                        : located.cloud ? compare_cloud(scan, *located.cloud, found, now, watch)
                                        : compare_at(found, located.points, now, watch);
    result.events.insert(result.events.begin(), withdrawn.begin(), withdrawn.end());
    if (const std::optional<Pose> placed = map_from_drive()) counts_.place_skipped(*placed);
    describe_pose(found, located.points, located.given, params_.align, result);
    result.map_from_sensor = result.map_from_sensor * located.points_from_frame;
    return result;
  }

  /// For a caller that has placed the scan itself. The result has no labels.
  ScanResult compare(const PlacedScan& scan, std::uint32_t lidar, std::optional<double> time_s) {
    Stopwatch watch;
    const Moment now = next_moment(time_s);
    count(scan, lidar, now);
    return find_changes(scan.map_from_sensor, now, watch);
  }

  /// The same, for a merged cloud.
  ScanResult compare(TiledCloud cloud, float noise_m) {
    Stopwatch watch;
    count(cloud, noise_m, [](const TileSet&, double) {});
    return find_changes({}, next_moment({}), watch);
  }

  /// Every change that still stands, by id.
  std::vector<Change> changes() const {
    std::vector<Change> all;
    tracker_.for_each_standing([&](const Track& track) { all.push_back(track.change); });
    std::sort(all.begin(), all.end(), [](const Change& a, const Change& b) { return a.id < b.id; });
    return all;
  }

  std::optional<Pose> map_from_drive() const { return localizer_.map_from_drive(); }
  Localizer& localizer() { return localizer_; }
  Scorer& scorer() { return scorer_; }
  const DriveCounts& counts() const { return counts_; }
  const ChangeTracker& tracker() const { return tracker_; }
  ChangeTracker& tracker() { return tracker_; }
  const ChangeWatches& watches() const { return watches_; }
  ChangeWatches& watches() { return watches_; }

 private:
  /// The evidence from before the first provisional scan.
  struct Checkpoint {
    DriveCounts counts;
    ChangeWatches watches;
    std::uint64_t frame = 0;
  };

  LocatedFrame locate_scan(const Scan& scan, Stopwatch& watch) {
    LocatedFrame located{filter_points(scan, params_.min_range_m, params_.max_range_m, parallel_)};
    turn_optical_frame(located.points);
    watch.lap("read");
    located.given = located.points.pose_of_points(scan.world_from_sensor);
    parallel_.all(
        [&] {
          located.found =
              localizer_.localize(located.points, located.given, counts_.map(), parallel_);
        },
        [&] { located.points.colours = colours_of(scan, located.points); });
    return located;
  }

  static LidarParams for_segmenter(LidarParams params) {
    if constexpr (!Segmenter::kAccumulates) {
      params.count.visibility = params.count.accumulate = false;
      params.track.keep_all = true;
    }
    return params;
  }

  Moment next_moment(std::optional<double> time_s) {
    return {{frames_++, time_s}, clock_.advance(time_s)};
  }

  /// Keeps or restores the checkpoint, and returns the events that this causes.
  std::vector<Event> act_on(const Localization& found, const Moment& now) {
    if (found.trust == Trust::provisional) {
      if (!checkpoint_) checkpoint_ = Checkpoint{counts_, watches_, now.sighting.frame};
      return {};
    }
    std::optional<Checkpoint> kept = std::exchange(checkpoint_, std::nullopt);
    if (!kept || found.trust == Trust::settled) return {};
    counts_ = std::move(kept->counts);
    watches_ = std::move(kept->watches);
    std::vector<Event> events = tracker_.withdraw_since(kept->frame);
    if (found.status == FrameStatus::ok) return events;
    // No scan is counted now, and the changes that the misplaced scans ended must be restored.
    Stopwatch unused;
    const std::vector<Event> restored = find_changes({}, now, unused).events;
    events.insert(events.end(), restored.begin(), restored.end());
    return events;
  }

  ScanResult compare_at(const Localization& found, FilteredScan& filtered, const Moment& now,
                        Stopwatch& watch) {
    const Pose& pose = found.alignment.map_from_sensor;
    deskew(filtered, found.alignment.motion, parallel_);
    PlacedScan placed;
    parallel_.all(
        [&] {
          placed = place_scan(filtered, pose, voxel_size_m_, found.noise_m, parallel_, found.view,
                              std::move(spent_voxels_));
        },
        [&] { counts_.map().read_ahead(pose.translation); });
    watch.lap("voxelise");

    count(placed, filtered.lidar, now);
    watch.lap("count");

    ScanResult result = find_changes(pose, now, watch);
    result.labels = label_points(filtered, placed, counts_.visits(), tracker_,
                                 !Segmenter::kAccumulates, parallel_);
    spent_voxels_ = std::move(placed.voxels);
    watch.lap("label");
    result.times = watch.take();
    return result;
  }

  ScanResult compare_cloud(const Scan& scan, TiledCloud& cloud, const Localization& found,
                           const Moment& now, Stopwatch& watch) {
    std::vector<PointLabel> labels(scan.points.count);
    count(cloud, found.noise_m, [&](const TileSet& tiles, double share) {
      label_unchanged(cloud, tiles, counts_.visits(), labels, parallel_);
      if (scan.on_progress) scan.on_progress(share);
    });
    watch.lap("count");

    ScanResult result = find_changes({}, now, watch);
    label_changed(cloud, tracker_, labels, parallel_);
    result.labels = std::move(labels);
    watch.lap("label");
    result.times = watch.take();
    return result;
  }

  ScanResult not_compared(const Scan& scan, const Localization& found, Stopwatch& watch) {
    counts_.skip(found.alignment.map_from_sensor.translation, map_from_drive().has_value());
    return {found.status,
            found.alignment.map_from_sensor,
            std::vector<PointLabel>(scan.points.count),
            {},
            watch.take(),
            found.reason,
            {},
            {},
            found.fit};
  }

  void unload(const TileSet& tiles) { counts_.unload(tiles, tracker_.voxels_in(tiles)); }

  void count(const PlacedScan& scan, std::uint32_t lidar, const Moment& now) {
    unload(counts_.tiles_left_behind(scan.map_from_sensor.translation));
    counts_.add(scan, lidar, now.time_s);
    watches_.count(scan);
  }

  /// Calls `counted(tiles, share of the cloud)` after each strip.
  template <class Counted>
  void count(TiledCloud& cloud, float noise_m, const Counted& counted) {
    TileSet touched = with_neighbours(cloud.tiles());
    touched.merge(counts_.map().all_tiles());
    counts_.add(cloud, noise_m, tracker_.voxels_in(touched),
                [&](const TileSet& tiles, const CloudCounter& counter, double share) {
                  watches_.count(tiles, counter);
                  counted(tiles, share);
                });
  }

  ScanResult find_changes(const Pose& map_from_sensor, const Moment& now, Stopwatch& watch) {
    const Visits visits = counts_.visits();
    const std::vector<Segment> segments = segmenter_(visits, parallel_);
    watch.lap("segment");
    std::vector<Candidate> candidates = scorer_(segments, visits, parallel_);
    watch.lap("score");

    ScanResult result{FrameStatus::ok, map_from_sensor, {}, {}, {}};
    result.events = tracker_.update(std::move(candidates), visits, now);
    tracker_.for_each_standing([&](const Track& track) {
      if (track.latest.shown > 0) result.changes.push_back(track.change);
    });
    watch.lap("track");
    return result;
  }

  LidarParams params_;
  Parallel parallel_;
  double voxel_size_m_;
  Localizer localizer_;
  DriveCounts counts_;
  Segmenter segmenter_;
  Scorer scorer_;
  ChangeTracker tracker_;
  ChangeWatches watches_;
  std::optional<Checkpoint> checkpoint_;
  ScanVoxels spent_voxels_;  // Kept for their memory.
  FrameClock clock_;
  std::uint64_t frames_ = 0;
};

}  // namespace changedet
