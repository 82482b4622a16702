// The lidar mapper. It fits each scan to the map so far, so that jitter and drift leave no doubled
// walls, and keeps the map in the frame that the poses were given in.
#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "changedet/core/error.hpp"
#include "changedet/lidar/detector.hpp"
#include "changedet/lidar/initial_scans.hpp"
#include "changedet/lidar/map_writer.hpp"
#include "changedet/lidar/params.hpp"
#include "changedet/map/cloud.hpp"
#include "changedet/map/extension.hpp"

namespace changedet {
namespace detail {

/// Moves a fit back towards the given pose, by less than the map can resolve. Good poses are then
/// used exactly, and the fits' errors do not accumulate into drift. Rotation is limited separately
/// from translation, since a small persistent tilt causes drift in height.
inline Pose held_to(const Pose& fitted, const Pose& given, double voxel_size_m) {
  constexpr double kUnseenVoxels = 0.1, kShare = 0.03, kFarOffVoxels = 10;
  const auto share_back = [&](double off_voxels) {
    const double back_voxels = kUnseenVoxels + kShare * std::min(off_voxels, kFarOffVoxels);
    return back_voxels / std::max(off_voxels, back_voxels);
  };
  Vector6 step = -log_between(fitted, given);
  const double of_shift = share_back(step.head<3>().norm() / voxel_size_m),
               of_turn = share_back(step.tail<3>().norm() * kLeverVoxels);
  if (of_shift == 1 && of_turn == 1) return given;
  step.head<3>() *= of_shift;
  step.tail<3>() *= of_turn;
  return times_exp(fitted, step);
}

}  // namespace detail

class LidarMapper {
 public:
  /// A `store` that has tiles is extended. It must outlive the mapper, and so must `model`, by
  /// which an extending drive's changes are found and kept out of the map.
  LidarMapper(MapStore& store, LidarParams params, Parallel parallel = {},
              const VoxelModel& model = kUninformedModel, BaseMap::Overlay edits = {})
      : params_(std::move(params)),
        parallel_(std::move(parallel)),
        store_(store),
        base_(store_),
        edited_base_(store_, std::move(edits)),
        base_map_(base_, params_.max_range_m),
        against_base_(edited_base_, model, params_, parallel_),
        writer_(store_, params_.count, parallel_,
                [this](const TileSet& tiles) { return against_base_.tracker().voxels_in(tiles); }),
        extending_(!base_.tiles().empty()),
        to_own_(aligning(params_.align, AlignPurpose::mapping, SearchScope::never)),
        to_base_(aligning(params_.align, AlignPurpose::extension, SearchScope::over_map)) {}

  void add(const Scan& scan) {
    if (scan.merged) return extending_ ? extend_with_cloud(scan) : write(as_given(scan), scan);
    Held held{filter_scan(scan, params_.min_range_m, params_.max_range_m, parallel_),
              scan.world_from_sensor, scan.lidar, clock_.advance(scan.time_s)};
    turn_optical_frame(held.scan);
    held.given = held.scan.pose_of_points(held.given);
    ++summary_.scans;
    extending_ ? extend(std::move(held)) : begin_or_place(std::move(held));
  }

  /// A merged cloud, in any order.
  void add_cloud(const PointView& points, const Pose& world_from_cloud,
                 const OnProgress& on_progress = {}) {
    Scan cloud{points, world_from_cloud};
    cloud.merged = true;
    cloud.on_progress = on_progress;
    add(cloud);
  }

  /// Throws `bad_input` or `mismatch`, with the likely cause, if the drive would make a bad map.
  void finish() {
    extending_ ? release() : begin();
    place_held(SIZE_MAX);
    const std::string share =
        std::to_string(misfits_) + " of the " + std::to_string(misfits_ + fits_) + " scans ";
    if (misfits_ > fits_ && extending_)
      throw Error(ErrorCode::mismatch, share +
                                           "over the map do not fit it; is the drive of this site, "
                                           "and in the same world frame?");
    if (misfits_ > fits_)
      throw Error(ErrorCode::bad_input,
                  share +
                      "do not fit the others at their poses; are the poses those of these scans, "
                      "in the lidar's own frame and on its clock?");
    if (!has_points_)
      throw Error(ErrorCode::bad_input,
                  "no valid point lay within range, so there is nothing to map");
    writer_.finish();
  }

  MappingSummary summary() const {
    return {summary_.scans, summary_.scans_left_out,
            noise_sum_m_ / static_cast<double>(std::max<std::uint64_t>(fitted_, 1))};
  }

 private:
  struct Held {
    FilteredScan scan;
    Pose given;
    std::uint32_t lidar = 0;
    double time_s = 0;
  };

  static AlignParams aligning(AlignParams params, AlignPurpose purpose, SearchScope widest) {
    params.purpose = purpose;
    params.search = std::min(params.search, widest);
    return params;
  }

  Localization localize(IcpLocalizer& localizer, const Held& held, LocalMap& map) const {
    return params_.maps_by_fits
               ? localizer.localize(held.scan, held.given, map, parallel_)
               : GivenPoseLocalizer().localize(held.scan, held.given, map, parallel_);
  }

  bool hold(Held held, std::size_t most_scans) {
    constexpr std::size_t kMostPoints = 4'000'000;
    held_points_ += held.scan.points.size();
    held_.push_back(std::move(held));
    return held_.size() < most_scans && held_points_ < kMostPoints;
  }

  void begin_or_place(Held held) {
    constexpr std::size_t kInitialScans = 10;
    const bool may_wait = hold(std::move(held), kInitialScans);
    // Those that waited are caught up with one at a time, so that no call takes long.
    if (begun_) return place_held(2);
    if (!may_wait) begin();
  }

  void place_held(std::size_t most) {
    for (; most > 0 && !held_.empty(); --most) {
      Held next = std::move(held_.front());
      held_.pop_front();
      place(next);
    }
  }

  /// Corrects the first scan by the other initial ones.
  void begin() {
    if (std::exchange(begun_, true)) return;
    if (params_.maps_by_fits && held_.size() > 2) {
      std::vector<InitialScan> initial;
      initial.reserve(held_.size());
      for (const Held& held : held_) {
        if (held.lidar == held_[0].lidar) initial.push_back({held.scan, held.given});
      }
      const Alignment first = align_first_scan(initial, store_.voxel_size_m(), parallel_);
      deskew(held_[0].scan, first.motion, parallel_);
      to_own_.correct(held_[0].given, held_to(first, held_[0].scan, held_[0].given));
    }
  }

  /// The pose at the middle of the sweep, for a given one that is of the stamp.
  Pose held_to(const Alignment& fitted, const FilteredScan& scan, const Pose& given) const {
    const Pose middle = given * fitted.motion.step_to(scan.stamp_phase).inverse();
    return detail::held_to(fitted.map_from_sensor, middle, store_.voxel_size_m());
  }

  /// Fits a scan to what this drive has mapped, or leaves it out.
  void place(Held& held) {
    const Localization found = localize(to_own_, held, writer_.map());
    if (found.status == FrameStatus::lost) return leave_out(found);
    Pose pose = found.alignment.map_from_sensor;
    if (found.status == FrameStatus::ok) {
      pose = held_to(found.alignment, held.scan, anchor_ * held.given);
      to_own_.correct(held.given, pose);
    }
    // A scan that was moved far from its predicted pose is no evidence that the poses are good.
    constexpr double kMostJumpM = 1;
    const Pose predicted = std::exchange(correction_, pose * held.given.inverse()) * held.given;
    if (!extending_)
      ++(norm(pose.translation - predicted.translation) > kMostJumpM ? misfits_ : fits_);
    write(held, found, pose);
  }

  Localization locate_on_base(const Held& held) {
    Localization found = localize(to_base_, held, base_map_);
    base_map_.unload(base_map_.left_behind(found.alignment.map_from_sensor.translation, true));
    return found;
  }

  /// At the map's fringe, a fit may share nothing with it but the road.
  bool is_well_within_base(const Localization& found) const {
    constexpr double kOnRouteVoxels = 25;
    if (found.status != FrameStatus::ok) return false;
    const Vec3d& here = found.alignment.map_from_sensor.translation;
    const std::vector<Keyframe> near = base_map_.keyframes_near(here);
    const LocalMap::LoadedTile* tile = base_map_.tile(tile_at(here, store_.voxel_size_m()));
    return (tile != nullptr && tile->from_cloud) ||
           std::any_of(near.begin(), near.end(), [&](const Keyframe& keyframe) {
             return norm(keyframe.pose.translation - here) < kOnRouteVoxels * store_.voxel_size_m();
           });
  }

  /// Until a drive is well within the map, the error of its poses is unknown. So its scans wait.
  void extend(Held held) {
    constexpr std::size_t kMostWaiting = 1000;
    const Localization found = locate_on_base(held);
    const bool is_first_within = !anchored_ && is_well_within_base(found);
    anchored_ |= is_first_within;
    if (is_first_within && has_points_)
      require_no_offset(found.alignment.pose_at(held.scan.stamp_phase), held.given);
    if (begun_) return extend_with(held, found);
    if (found.status == FrameStatus::ok) last_fit_ = held_.size();
    if (!hold(std::move(held), kMostWaiting) || anchored_) release();
  }

  /// Adds the waiting scans outwards from the last that fitted the map.
  void release() {
    begun_ = true;
    std::deque<Held> waiting = std::exchange(held_, {});
    const Pose at_fit = to_base_.map_from_drive().value_or(Pose{});
    const std::size_t after_fit = last_fit_ ? *last_fit_ + 1 : 0;
    last_fit_.reset();
    for (std::size_t i = after_fit; i-- > 0;) extend_with(waiting[i], locate_on_base(waiting[i]));
    if (after_fit > 0) {
      anchor_ = at_fit;
      for (IcpLocalizer* localizer : {&to_base_, &to_own_}) localizer->correct({}, at_fit);
    }
    for (std::size_t i = after_fit; i < waiting.size(); ++i)
      extend_with(waiting[i], locate_on_base(waiting[i]));
  }

  void extend_with(Held& held, const Localization& found) {
    if (found.status == FrameStatus::lost) return leave_out(found);
    if (found.status == FrameStatus::unmapped) return place(held);
    const Pose& pose = found.alignment.map_from_sensor;
    anchor_ = found.alignment.pose_at(held.scan.stamp_phase) * held.given.inverse();
    to_own_.correct(held.given, pose);
    ++fits_;
    write(held, found, pose);
  }

  TiledCloud as_given(const Scan& cloud) const {
    return {cloud.points, Deformation(cloud.world_from_sensor), store_.voxel_size_m()};
  }

  /// The strip that two neighbouring surveys share may fit at a wrong pose, so it moves neither.
  bool is_mostly_shared(const TileSet& tiles) const {
    const std::vector<TileKey> mapped = base_.tiles();
    const std::size_t shared = tiles.size() - without(tiles, {mapped.begin(), mapped.end()}).size();
    return 2 * shared > std::min(tiles.size(), mapped.size());
  }

  void extend_with_cloud(const Scan& scan) {
    TiledCloud cloud = as_given(scan);
    float noise_m = 0;
    if (params_.maps_by_fits && is_mostly_shared(cloud.tiles())) {
      IcpLocalizer nearby(aligning(params_.align, AlignPurpose::extension, SearchScope::never));
      LocatedFrame located = locate_cloud(scan, nearby, base_map_, params_.max_range_m, parallel_);
      base_map_.unload(base_map_.all_tiles());
      if (located.found.status == FrameStatus::lost)
        throw Error(ErrorCode::mismatch,
                    std::string("the cloud does not fit the map; ") + located.found.reason);
      if (located.cloud) cloud = std::move(*located.cloud);
      noise_m = located.found.noise_m;
    }
    against_base_.compare(cloud, noise_m);
    write(cloud, scan);
  }

  void write(const TiledCloud& cloud, const Scan& scan) {
    writer_.add(cloud, scan.on_progress);
    has_points_ |= !cloud.tiles().empty();
  }

  /// Scans that could wait no longer were added at their given poses, and cannot be moved.
  void require_no_offset(const Pose& fitted, const Pose& given) const {
    const double off_m = norm(fitted.translation - given.translation);
    if (off_m < 2 * store_.voxel_size_m()) return;
    throw Error(ErrorCode::mismatch,
                "the drive meets the map " + std::to_string(std::lround(100 * off_m)) +
                    " cm off, long after its start; begin an extending drive on the map");
  }

  void leave_out(const Localization& found) {
    ++summary_.scans_left_out;
    misfits_ += static_cast<std::uint64_t>(found.refusal != Refusal::few_points);
  }

  void write(Held& held, const Localization& found, const Pose& pose) {
    deskew(held.scan, found.alignment.motion, parallel_);
    if (found.status == FrameStatus::ok) {
      noise_sum_m_ += found.noise_m;
      ++fitted_;
    }
    if (extending_) base_map_.load_around(pose.translation, parallel_);
    PlacedScan placed = place_scan(held.scan, pose, store_.voxel_size_m(), found.noise_m, parallel_,
                                   found.view, std::move(spent_voxels_));
    if (extending_) against_base_.compare(placed, held.lidar, held.time_s);
    writer_.add(placed, held.lidar, held.time_s, extending_ ? &base_map_ : nullptr);
    has_points_ |= placed.voxels.size() > 0;
    spent_voxels_ = std::move(placed.voxels);
  }

  LidarParams params_;
  Parallel parallel_;
  ExtendedMap store_;
  BaseMap base_, edited_base_;
  LocalMap base_map_;
  LidarDetector<GivenPoseLocalizer> against_base_;
  MapWriter writer_;
  bool extending_;
  FrameClock clock_;
  IcpLocalizer to_own_, to_base_;
  Pose correction_;  // Of the last scan that was placed.
  Pose anchor_;      // From the drive's frame to the map's, by the last fit to the old map.
  std::deque<Held> held_;
  std::size_t held_points_ = 0;
  std::optional<std::size_t> last_fit_;  // Of those that are held.
  bool begun_ = false, anchored_ = false, has_points_ = false;
  ScanVoxels spent_voxels_;  // Kept for their memory.
  MappingSummary summary_;
  std::uint64_t fits_ = 0, misfits_ = 0, fitted_ = 0;
  double noise_sum_m_ = 0;
};

}  // namespace changedet
