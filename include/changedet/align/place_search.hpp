// Finds a drive on a map with no guess, from a few scans joined by their odometry. It takes the z
// axes of both to be vertical. A place is accepted only if it is verified in 3D, and no other is.
#pragma once

#include <algorithm>
#include <climits>
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "changedet/align/correlation.hpp"
#include "changedet/align/pose_test.hpp"
#include "changedet/align/rivals.hpp"

namespace changedet {

/// Points with the drive's axes, about the last place of the sensor.
struct PlaceQuery {
  Vec3d origin;
  std::vector<Vec3f> points;
  RangeView view{};     ///< Of that last scan, with the same axes; empty if there was none.
  bool planar = false;  ///< From a 2D scanner, which is taken to be level.
  bool merged = false;  ///< A piece of a merged cloud.
};

inline PlaceQuery query_of_cloud(const FilteredScan& piece, const Pose& drive_from_piece) {
  PlaceQuery query{drive_from_piece.translation, piece.points};
  detail::rotate_all(query.points, drive_from_piece);
  query.merged = true;
  return query;
}

namespace detail {

/// The heights for the query's origin at which most of its points meet the map, in their columns.
/// There may be several, as in a building.
inline std::vector<double> likely_heights(const AlignmentSample& sample, const Pose& level,
                                          const LocalMap& map) {
  constexpr float kRivalShare = 0.7F;
  constexpr int kApartVoxels = 8;
  const Lattice lattice = Lattice::near(map.voxel_size_m(), level.translation);
  const Posef pose = lattice.to_local(level);
  VoxelGrid<std::vector<Vec3f>> columns;
  for (const SamplePoint& point : sample.points) {
    const VoxelKey key = lattice.key_of(pose * point.point);
    columns.at({key.x, key.y, 0}).push_back(pose * point.point);
  }
  struct Votes {
    float count = 0, sum_m = 0;  ///< The sum is of the rises themselves, which are finer.
  };
  std::map<int, Votes> votes;
  for (const SurfelBlock& block : map.surfels().blocks()) {
    if (!columns.any_in({{block.keys().min.x, block.keys().min.y, 0},
                         {block.keys().max.x, block.keys().max.y, 0}}))
      continue;
    for (const Surfel& surfel : block.surfels) {
      const auto column = columns.find({surfel.key.x, surfel.key.y, 0});
      if (column == columns.kNone || !surfel.own.solid()) continue;
      for (const Vec3f& point : columns[column]) {
        if (!sample.planar && sample.has_viewpoint && !surfel.faces(pose.translation - point))
          continue;
        Votes& bin = votes[surfel.key.z - lattice.key_of(point).z];
        bin = {bin.count + 1, bin.sum_m + position_in(lattice, surfel).z - point.z};
      }
    }
  }
  std::vector<std::pair<int, Votes>> ranked(votes.begin(), votes.end());
  std::stable_sort(ranked.begin(), ranked.end(),
                   [](const auto& a, const auto& b) { return a.second.count > b.second.count; });
  std::vector<double> heights;
  for (const auto& [rise, bin] : ranked) {
    const double height = bin.sum_m / bin.count;
    const auto is_same = [&](double other) {
      return std::abs(other - height) < kApartVoxels * map.voxel_size_m();
    };
    constexpr std::size_t kMostStoreys = 3;
    if (bin.count > kRivalShare * ranked[0].second.count && heights.size() < kMostStoreys &&
        std::none_of(heights.begin(), heights.end(), is_same))
      heights.push_back(height);
  }
  return heights;
}

}  // namespace detail

/// One search, a bounded piece of work at a time.
class PlaceSearch {
 public:
  /// `map` must outlive it.
  PlaceSearch(const MapSource& map, PlaceQuery query, float range_m,
              std::shared_ptr<ReadMasks> read = std::make_shared<ReadMasks>())
      : query_(std::move(query)),
        correlation_(map, query_.points, query_.planar, std::move(read)),
        local_(map, range_m) {
    FilteredScan joined;
    joined.points = query_.points;
    joined.returns = joined.points.size();
    joined.max_range_m = range_m;
    joined.merged = query_.merged;
    sample_ = sample_scan(joined, static_cast<float>(map.voxel_size_m()));
    sample_.planar = query_.planar;
  }

  bool done() const {
    constexpr float kRivalShare = 0.6F;  // A peak under this share of the best is no candidate.
    const std::vector<PlacePeak>& peaks = correlation_.peaks();
    return correlation_.done() &&
           (next_ == peaks.size() || peaks[next_].score < kRivalShare * peaks[0].score);
  }

  /// Does up to that many shares of the work, but stops once it has used its `budget`. That is in
  /// surfels loaded, and a position that it correlates takes as long as several.
  void advance(int shares, std::size_t budget, const Parallel& parallel) {
    constexpr std::size_t kPositionsEachShare = 35'000, kPositionCost = 8;
    constexpr int kPeaksEachShare = 4;
    const std::size_t loaded_before = local_.surfels_loaded();
    std::size_t positions = 0;
    const auto goes_on = [&] {
      return !done() &&
             local_.surfels_loaded() - loaded_before + kPositionCost * positions < budget;
    };
    for (; shares > 0 && goes_on(); --shares) {
      if (!correlation_.done()) {
        positions +=
            correlation_.advance(std::min(kPositionsEachShare, budget / kPositionCost), parallel);
        continue;
      }
      for (int i = 0; i < kPeaksEachShare && goes_on(); ++i)
        verify(correlation_.peaks()[next_++], parallel);
    }
  }

  void finish(const Parallel& parallel) { advance(INT_MAX, SIZE_MAX, parallel); }

  /// Once it is done: whether more than one place fits.
  bool is_ambiguous() const {
    return std::any_of(verified_.begin(), verified_.end(), [&](const Hypothesis& rival) {
      return !is_same_fit(rival.pose(), best().pose(), 2 * local_.voxel_size_m()) &&
             !is_clearly_better(best(), rival);
    });
  }

  std::optional<Pose> map_from_drive() const {
    return is_ambiguous() ? std::nullopt : best_map_from_drive();
  }

  /// That of the best place, even if others are as good.
  std::optional<Pose> best_map_from_drive() const {
    if (verified_.empty()) return std::nullopt;
    return best().pose() * Pose::from_translation(-query_.origin);
  }

 private:
  const Hypothesis& best() const {
    return *std::max_element(
        verified_.begin(), verified_.end(),
        [](const Hypothesis& a, const Hypothesis& b) { return a.fit.score < b.fit.score; });
  }

  void verify(const PlacePeak& peak, const Parallel& parallel) {
    constexpr float kLeastPlanarScore = 0.3F;
    local_.unload(local_.left_behind(peak.position, true));
    local_.load_around(peak.position, parallel);
    const Icp icp(sample_, local_.surfels(), local_.voxel_size_m(), parallel);
    Pose start = Pose::from_yaw(peak.yaw_rad, peak.position);
    for (const double height : detail::likely_heights(sample_, start, local_)) {
      start.translation.z = height;
      const Pose rough = icp.fit(start, start, kCoarseRounds).alignment.map_from_sensor;
      IcpResult fit = icp.fit(rough, rough, kFineRounds);
      const Agreement agreement = measure_agreement(sample_, query_.view, fit, local_);
      // A horizontal slice has neighbours in any floor or tree crown, so a 2D scan must match
      // lines.
      const bool lies_on_lines = !sample_.planar || fit.score > kLeastPlanarScore;
      if (lies_on_lines && !test_pose(agreement, Prior::searched) &&
          !fits_by_one_object(sample_, fit))
        verified_.push_back({std::move(fit), agreement});
    }
  }

  PlaceQuery query_;
  AlignmentSample sample_;
  PlaceCorrelation correlation_;
  LocalMap local_;
  std::size_t next_ = 0;
  std::vector<Hypothesis> verified_;
};

/// The latest scans of a drive that is lost, for the next search.
class RecentScans {
 public:
  void add(const FilteredScan& scan, const Pose& drive_from_sensor, float voxel_m) {
    const Lattice lattice(voxel_m, {});
    const Posef turn = Pose{drive_from_sensor.rotation, {}}.cast<float>();
    VoxelGrid<Vec3f> filled;
    for (std::size_t i = 0; i < scan.points.size(); ++i) {
      if (scan.in_range(i))
        filled.at(lattice.key_of(turn * scan.points[i])) = turn * scan.points[i];
    }
    PlaceQuery& held = scans_.emplace_back(PlaceQuery{drive_from_sensor.translation, {}});
    for (std::size_t i = 0; i < filled.size(); ++i) held.points.push_back(filled[i]);
    while (scans_.size() > kMostScans ||
           norm(scans_.front().origin - held.origin) > scan.max_range_m / 2)
      scans_.pop_front();
  }

  /// Thinned scans must be accumulated before upright structure shows.
  bool are_enough(std::size_t least_scans) const {
    std::size_t points = 0;
    for (const PlaceQuery& scan : scans_) points += scan.points.size();
    return scans_.size() >= least_scans && (points >= kEnoughPoints || scans_.size() == kMostScans);
  }

  /// `last` is the scan that was added last.
  PlaceQuery join(const FilteredScan& last, const Pose& drive_from_sensor, float voxel_m) const {
    PlaceQuery query{drive_from_sensor.translation, {}};
    for (const Vec3f& point : last.points)
      query.points.push_back(drive_from_sensor.rotate(point.cast<double>()).cast<float>());
    query.view = RangeView::of(query.points, kRangeStepVoxels * voxel_m, last.max_range_m);
    query.planar = std::all_of(last.points.begin(), last.points.end(), is_in_scan_plane);
    query.points.clear();
    for (const PlaceQuery& scan : scans_) {
      for (const Vec3f& point : scan.points)
        query.points.push_back(point + (scan.origin - query.origin).cast<float>());
    }
    return query;
  }

 private:
  static constexpr std::size_t kMostScans = 8, kEnoughPoints = 8'000;

  std::deque<PlaceQuery> scans_;
};

/// Searches one map for a drive, again and again, with the work spread over its scans.
class DriveSearch {
 public:
  void add(const FilteredScan& scan, const Pose& drive_from_sensor, const MapSource& map) {
    recent_.add(scan, drive_from_sensor, static_cast<float>(map.voxel_size_m()));
    if (is_resting_) is_resting_ = !has_new_view(scan, drive_from_sensor);
  }

  bool is_running() const { return search_ != nullptr; }
  bool is_ready(std::size_t least_scans) const {
    return is_running() || (!is_resting() && recent_.are_enough(least_scans));
  }

  /// A search that found nothing is not repeated until the view changes.
  bool is_resting() const { return is_resting_; }

  /// Does one scan's share, and hands the search over once it is done. The very first share is
  /// larger, so that on a small map it costs no scan. `scan` is the one that was added last. If the
  /// answer `may_wait`, a call loads no more than about the map around one place.
  std::unique_ptr<PlaceSearch> advance(const FilteredScan& scan, const Pose& drive_from_sensor,
                                       const MapSource& map, const Parallel& parallel,
                                       bool may_wait = false) {
    constexpr int kFirstShares = 5;
    constexpr std::size_t kUnhurriedBudget = 80'000;
    if (!search_) {
      search_ = std::make_unique<PlaceSearch>(
          map, recent_.join(scan, drive_from_sensor, static_cast<float>(map.voxel_size_m())),
          scan.max_range_m, read_);
      searched_from_ = drive_from_sensor;
    }
    if (may_wait) {
      search_->advance(kFirstShares, kUnhurriedBudget, parallel);
    } else {
      search_->advance(std::exchange(has_begun_, true) ? 1 : kFirstShares, SIZE_MAX, parallel);
    }
    if (!search_->done()) return nullptr;
    is_resting_ = !search_->best_map_from_drive();
    scans_rested_ = 0;
    return std::move(search_);
  }

 private:
  /// A robot that stands still may have had its view blocked, so time counts too.
  bool has_new_view(const FilteredScan& scan, const Pose& drive_from_sensor) {
    constexpr int kLongestRestScans = 30;
    const Pose step = searched_from_.inverse() * drive_from_sensor;
    return ++scans_rested_ > kLongestRestScans || norm(step.translation) > scan.max_range_m / 4 ||
           step.angle_rad() > radians(30);
  }

  RecentScans recent_;
  std::shared_ptr<ReadMasks> read_ = std::make_shared<ReadMasks>();  // For the next search too.
  std::unique_ptr<PlaceSearch> search_;
  Pose searched_from_;
  int scans_rested_ = 0;
  bool has_begun_ = false, is_resting_ = false;
};

}  // namespace changedet
