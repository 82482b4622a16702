// What travels with a lidar: the robot's body, and whoever walks beside it.
#pragma once

#include <algorithm>
#include <bitset>
#include <cstdint>
#include <deque>
#include <iterator>
#include <optional>
#include <vector>

#include "changedet/evidence/rays/keyframe.hpp"
#include "changedet/evidence/rays/placed_scan.hpp"

namespace changedet {

/// The cells of the sensor's frame that the body fills. A wall alongside also keeps its cells as
/// the robot moves, but only the body keeps entering space that earlier scans saw to be empty.
class BodyMask {
 public:
  static constexpr int kSide = 32;  ///< In voxels.
  static constexpr std::size_t kCells = std::size_t{kSide} * kSide * kSide;

  BodyMask() = default;
  /// From the `cells` of an earlier drive.
  explicit BodyMask(const std::vector<std::uint16_t>& known) {
    for (const std::uint16_t cell : known) recent_[cell % kCells] = UINT8_MAX;
  }

  /// `point` is in the sensor's frame, in voxels.
  bool contains(const Vec3f& point) const {
    const auto cell = cell_of(point);
    return cell && is_body(*cell);
  }

  /// The slots of one of a scan's blocks that it fills.
  std::uint64_t slots_in(const ScanVoxels::Block& block, const PlacedScan& scan) const {
    std::uint64_t slots = 0;
    if (!keys_around(block_of(scan.lattice.anchor()), kSide / 2 / kBlockSide).contains(block.key))
      return slots;
    for_each_slot(block.mask, [&](int slot) {
      const VoxelKey key = key_at_slot(block.key, slot);
      const Vec3f position = scan.lattice.position(key, scan.voxels.voxels[block.index[slot]]);
      set_slot(slots, key,
               contains(scan.rays.sensor_from_local * position / scan.tolerance.voxel_m));
    });
    return slots;
  }

  /// Learns from one scan in each step of the robot. `earlier` are this visit's keyframes.
  void learn(const PlacedScan& scan, const KeyframeRays& earlier) {
    const Vec3d& here = scan.map_from_sensor.translation;
    const float voxel_m = scan.tolerance.voxel_m;
    if (last_step_ && norm(here - *last_step_) < kStepVoxels * voxel_m) return;
    last_step_ = here;
    if (earlier.empty()) return;
    std::vector<Vec3f> positions;
    std::vector<std::size_t> filled;
    scan.voxels.for_each_voxel(keys_around(scan.lattice.anchor(), kSide / 2),
                               [&](const VoxelKey& key, const Voxel& voxel) {
                                 const Vec3f position = scan.lattice.position(key, voxel);
                                 const auto cell =
                                     cell_of(scan.rays.sensor_from_local * position / voxel_m);
                                 if (!cell) return;
                                 positions.push_back(position);
                                 filled.push_back(*cell);
                               });
    // The body hides part of the space that it will enter, so a known cell need only stay filled.
    std::vector<std::size_t> body;
    std::copy_if(filled.begin(), filled.end(), std::back_inserter(body),
                 [&](std::size_t cell) { return is_body(cell); });
    earlier.for_each_empty(positions, scan.tolerance,
                           [&](std::size_t i) { body.push_back(filled[i]); });
    ++steps_;
    for (std::uint8_t& steps : recent_) steps = static_cast<std::uint8_t>(steps << 1);
    for (const std::size_t cell : body) {
      steps_as_body_[cell] += 1 - (recent_[cell] & 1);
      recent_[cell] |= 1;
    }
  }

  /// Those that were body for most of the drive, to be stored. An operator wanders.
  std::vector<std::uint16_t> cells() const {
    std::vector<std::uint16_t> lasting;
    for (std::size_t i = 0; i < kCells; ++i) {
      if (steps_as_body_[i] >= 2 && 2 * steps_as_body_[i] >= steps_)
        lasting.push_back(static_cast<std::uint16_t>(i));
    }
    return lasting;
  }

 private:
  static constexpr float kStepVoxels = 2.5F;
  static constexpr std::size_t kStepsOfBody =
      3;  // A thing that is passed fills a cell for one or two.

  bool is_body(std::size_t cell) const {
    return std::bitset<8>(recent_[cell]).count() >= kStepsOfBody;
  }

  static std::optional<std::size_t> cell_of(const Vec3f& point) {
    if (squared_norm(point) >= square(kSide / 2.0F - 0.5F)) return std::nullopt;
    const Vec3i at = (point + Vec3f{1, 1, 1} * (kSide / 2.0F)).cast<int>();
    return (at.z * kSide + at.y) * kSide + at.x;
  }

  // For each cell, a bit for each of the last steps.
  std::vector<std::uint8_t> recent_ = std::vector<std::uint8_t>(kCells);
  std::vector<std::uint32_t> steps_as_body_ = std::vector<std::uint32_t>(kCells);
  std::optional<Vec3d> last_step_;
  std::uint32_t steps_ = 0;
};

/// Where the sensor has lately been. Nothing that stands still can be there.
class SensorPath {
 public:
  /// Extends the path to the scan, and sets `on_path` on the visit's surfels beside it.
  void advance(const PlacedScan& scan, SurfelGrid& visit) {
    const Vec3d& here = scan.map_from_sensor.translation;
    const double step_m = kStepVoxels * scan.tolerance.voxel_m;
    if (!spots_.empty() && norm(here - spots_.back()) > kSpots * step_m) spots_.clear();
    if (spots_.empty()) spots_.push_back(here);
    for (double gap_m = 0; (gap_m = norm(here - spots_.back())) > step_m;)
      spots_.push_back(spots_.back() + (here - spots_.back()) * (step_m / gap_m));
    while (spots_.size() > kSpots) spots_.pop_front();

    constexpr float kBodyVoxels = 4.5F;
    for (const Vec3d& spot : spots_) {
      const Vec3f centre = scan.lattice.to_local(spot);
      visit.for_each_in(keys_around(scan.lattice.key_of(centre), static_cast<int>(kBodyVoxels) + 1),
                        [&](const Surfel& surfel) {
                          if (!surfel.on_path && !surfel.frozen &&
                              norm(position_in(scan.lattice, surfel) - centre) <
                                  kBodyVoxels * scan.tolerance.voxel_m)
                            visit.find(surfel.key)->on_path = true;
                        });
    }
  }

 private:
  static constexpr double kStepVoxels = 2;
  static constexpr std::size_t kSpots = 12;

  std::deque<Vec3d> spots_;
};

}  // namespace changedet
