// What travels with a lidar: the robot's body, and an escort who walks with it. Both keep their
// place in the sensor's frame while they enter space that earlier scans saw empty. A wall alongside
// keeps its place too, but was never seen through.
#pragma once

#include <algorithm>
#include <bitset>
#include <cstdint>
#include <deque>
#include <optional>
#include <vector>

#include "changedet/evidence/rays/keyframe_rays.hpp"
#include "changedet/evidence/rays/placed_scan.hpp"
#include "changedet/map/body_cells.hpp"

namespace changedet {

/// Slots of one of a scan's blocks.
struct CarriedSlots {
  std::uint64_t body = 0, escort = 0;
};

/// It learns once in each step of the robot, which is half a metre.
class CarriedSpace {
 public:
  /// `mapped_body` is the `body_cells` of the mapping drive, which may have had an operator. So
  /// those that neither lie within `body_radius_m` nor join such cells are trusted only once this
  /// drive carries something there too.
  CarriedSpace(float body_radius_m, const BodyCells& mapped_body) {
    const auto is_within = [&](std::size_t i) {
      return norm(BodyGrid::centre_of(i)) < body_radius_m;
    };
    std::vector<std::size_t> trusted;
    for (const std::size_t index : mapped_body) {
      cells_[index % cells_.size()].may_be_body = true;
      if (index < cells_.size() && is_within(index)) trusted.push_back(index);
    }
    for (std::size_t n = 0; n < trusted.size(); ++n) {
      BodyGrid::for_each_around(trusted[n], 1, [&](std::size_t i) {
        if (!cells_[i].may_be_body || std::exchange(cells_[i].has_moved, true)) return;
        cells_[i].recent_steps = UINT8_MAX;
        trusted.push_back(i);
      });
    }
    for (std::size_t i = 0; i < cells_.size(); ++i) cells_[i].may_be_body |= is_within(i);
  }

  /// Takes in a scan before it is added to `visit`, whose keyframes are `earlier`. Surfels that
  /// turn out to have been made by something carried are marked.
  void update(const PlacedScan& scan, double time_s, const KeyframeRays& earlier,
              SurfelGrid& visit) {
    if (!last_step_) {
      last_step_ = scan.map_from_sensor;
      last_step_s_ = last_scan_s_ = time_s;
      for (Cell& cell : cells_) cell.filled_s = time_s;
    }
    const std::vector<Return> returns = read_returns(scan, time_s, visit);
    if (has_stepped(scan.map_from_sensor)) {
      mark_earlier_surfels(learn(returns, scan, earlier), visit, scan.tolerance.voxel_m);
      last_step_ = scan.map_from_sensor;
      last_step_s_ = time_s;
    }
    is_moving_ = steps_ > 0 && time_s - last_step_s_ <= kStillAfterS;
  }

  CarriedSlots slots_in(const ScanVoxels::Block& block, const PlacedScan& scan) const {
    CarriedSlots slots;
    for_each_near(block, scan, [&](const VoxelKey& key, const Vec3f&, std::size_t index) {
      const Cell& cell = cells_[index];
      const bool is_body = cell.may_be_body && cell.has_moved;
      if (cell.is_carried() && (is_body || is_moving_))
        set_slot(is_body ? slots.body : slots.escort, key, true);
    });
    return slots;
  }

  /// Those that were carried for most of the drive, to be stored. An escort wanders.
  BodyCells body_cells() const {
    BodyCells lasting;
    for (std::size_t i = 0; i < cells_.size(); ++i) {
      if (cells_[i].steps >= 2 && 2 * cells_[i].steps >= steps_)
        lasting.push_back(static_cast<std::uint16_t>(i));
    }
    return lasting;
  }

 private:
  static constexpr double kStepM = 0.5, kStillAfterS = 1, kEmptyAfterS = 0.5;
  static constexpr std::size_t kRecentSteps = 8;
  static constexpr int kWanderCells = 2;  // How far an escort moves in a few steps.

  struct Cell {
    std::uint8_t recent_steps = 0;  // A bit for each, set if something moved in or near it.
    bool has_moved = false;         // What fills it came there through empty space.
    bool may_be_body = false;
    std::uint32_t steps = 0;  // In which it held something carried.
    std::uint32_t filled_scan = 0;
    double filled_s = 0;

    /// A walker who crosses is near a cell for one step or two.
    bool is_carried() const { return std::bitset<kRecentSteps>(recent_steps).count() >= 3; }
  };

  /// The first of a scan's returns in a cell.
  struct Return {
    std::size_t cell;
    Vec3f position;
  };

  template <class Visit>
  static void for_each_near(const ScanVoxels::Block& block, const PlacedScan& scan,
                            const Visit& visit) {
    const int reach = scan.lattice.voxels_in(BodyGrid::kRangeM) / kBlockSide + 1;
    if (!keys_around(block_of(scan.lattice.anchor()), reach).contains(block.key)) return;
    for_each_slot(block.mask, [&](int slot) {
      const VoxelKey key = key_at_slot(block.key, slot);
      const Vec3f position = scan.lattice.position(key, scan.voxels.voxels[block.index[slot]]);
      if (const auto cell = BodyGrid::cell_of(scan.rays.sensor_from_local * position))
        visit(key, position, *cell);
    });
  }

  /// A rotation is measured by how far it moves a point at a range of one metre.
  bool has_stepped(const Pose& pose) const {
    const Pose step = last_step_->inverse() * pose;
    return norm(step.translation) + step.angle_rad() >= kStepM;
  }

  /// What arrives in a cell that has been empty is not what was carried there before.
  std::vector<Return> read_returns(const PlacedScan& scan, double time_s, const SurfelGrid& visit) {
    ++scans_;
    std::vector<Return> returns;
    for (const ScanVoxels::Block& block : scan.voxels.sums.blocks()) {
      for_each_near(block, scan, [&](const VoxelKey& key, const Vec3f& position, std::size_t i) {
        if (visit.find(key) == nullptr) first_hits_.back().at(key) = static_cast<std::uint16_t>(i);
        Cell& cell = cells_[i];
        if (cell.filled_scan == scans_) return;
        if (last_scan_s_ - cell.filled_s > kEmptyAfterS) cell.has_moved = false;
        cell.filled_scan = scans_;
        cell.filled_s = time_s;
        returns.push_back({i, position});
      });
    }
    last_scan_s_ = time_s;
    return returns;
  }

  /// The cells of returns in space that was seen empty, if most neighbouring returns are too. The
  /// majority excludes the edges of static objects.
  std::vector<std::size_t> moving_cells(const std::vector<Return>& returns, const PlacedScan& scan,
                                        const KeyframeRays& earlier) const {
    constexpr int kAsked = 8;  // The latest may have hit another part of a long body there.
    std::vector<Vec3f> positions;
    positions.reserve(returns.size());
    for (const Return& one : returns) positions.push_back(one.position);
    const std::vector<RayCounts> counts = earlier.counts_at(positions, scan.tolerance, kAsked);
    std::vector<bool> was_empty(cells_.size());
    for (std::size_t i = 0; i < returns.size(); ++i)
      was_empty[returns[i].cell] =
          counts[i].any() && counts[i].passes + counts[i].brackets >= counts[i].hits;
    std::vector<std::size_t> moving;
    for (const Return& one : returns) {
      if (!was_empty[one.cell]) continue;
      int lead = 0;
      BodyGrid::for_each_around(one.cell, 1, [&](std::size_t i) {
        if (cells_[i].filled_scan == scans_) lead += was_empty[i] ? 1 : -1;
      });
      if (lead >= 0) moving.push_back(one.cell);
    }
    return moving;
  }

  /// Returns which cells were carried before.
  std::vector<bool> learn(const std::vector<Return>& returns, const PlacedScan& scan,
                          const KeyframeRays& earlier) {
    ++steps_;
    std::vector<bool> was_carried(cells_.size());
    for (std::size_t i = 0; i < cells_.size(); ++i) {
      was_carried[i] = cells_[i].recent_steps != 0 && cells_[i].is_carried();
      cells_[i].recent_steps = static_cast<std::uint8_t>(cells_[i].recent_steps << 1);
    }
    for (const std::size_t moving : moving_cells(returns, scan, earlier)) {
      cells_[moving].has_moved = true;
      BodyGrid::for_each_around(moving, kWanderCells,
                                [&](std::size_t i) { cells_[i].recent_steps |= 1; });
    }
    // The body hides part of the space that it will enter, so a known cell need only stay filled.
    for (const Return& one : returns) {
      Cell& cell = cells_[one.cell];
      if (!cell.has_moved) continue;
      cell.recent_steps |= static_cast<std::uint8_t>(was_carried[one.cell]);
      cell.steps += cell.recent_steps & 1;
    }
    return was_carried;
  }

  /// A cell takes a few steps to learn, during which its returns create surfels. Those that were
  /// also hit from further away are static.
  void mark_earlier_surfels(const std::vector<bool>& was_carried, SurfelGrid& visit,
                            float voxel_m) {
    constexpr float kMarginM = 2 * kWanderCells * BodyGrid::kCellM;
    for (const VoxelGrid<std::uint16_t>& step : first_hits_) {
      for (std::size_t i = 0; i < step.size(); ++i) {
        if (was_carried[step[i]] || !cells_[step[i]].is_carried()) continue;
        Surfel* surfel = visit.find(step.key(i));
        if (surfel == nullptr) continue;
        const float farthest_m =
            static_cast<float>(surfel->farthest - 1) * Surfel::kRangeStep * voxel_m;
        surfel->carried |= farthest_m < norm(BodyGrid::centre_of(step[i])) + kMarginM;
        visit.find_block(block_of(step.key(i)))->touched = {};
      }
    }
    first_hits_.emplace_back();
    if (first_hits_.size() > kRecentSteps) first_hits_.pop_front();
  }

  std::vector<Cell> cells_ = std::vector<Cell>(BodyGrid::kCells);
  std::deque<VoxelGrid<std::uint16_t>> first_hits_{1};  // By step: the cell of each new surfel.
  std::optional<Pose> last_step_;
  double last_step_s_ = 0, last_scan_s_ = 0;
  std::uint32_t steps_ = 0, scans_ = 0;
  bool is_moving_ = false;
};

}  // namespace changedet
