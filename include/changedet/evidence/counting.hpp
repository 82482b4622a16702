// Counts one scan against a grid of surfels: which it hit, and which it passed through.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "changedet/core/parallel.hpp"
#include "changedet/evidence/probe.hpp"
#include "changedet/voxel/filtered_scan.hpp"
#include "changedet/voxel/surfel_grid.hpp"

namespace changedet {

/// Ranges are kept to an eighth of a voxel, which is half the least tolerance.
inline RangeView view_of(const FilteredScan& scan, float voxel_m) {
  return RangeView::of(scan.points, voxel_m / 8, scan.max_range_m);
}

/// A scan where alignment put it: its voxels and its rays.
struct PlacedScan {
  Pose map_from_sensor;
  Lattice lattice;  ///< Anchored at the sensor.
  ScanVoxels voxels;
  std::shared_ptr<const RangeView> view;
  PlacedView rays;
  Tolerance tolerance;

  /// Whether one of the scan's voxels within `radius` touches the surfel, by the limits of
  /// `range_m`.
  bool touches(const Surfel& surfel, const Vec3f& position, int radius, float range_m) const {
    bool touched = false;
    const auto test = [&](const VoxelKey& key, const Voxel& voxel) {
      touched =
          touched || tolerance.touches(surfel, lattice.position(key, voxel) - position, range_m);
    };
    if (radius > 0) {
      voxels.for_each_voxel(keys_around(surfel.key, radius), test);
    } else if (const auto same = voxels.sums.find(surfel.key); same != ScanVoxels::kNoVoxel) {
      test(surfel.key, voxels.voxels[same]);
    }
    return touched;
  }

  /// Any return near the surfel rules out a pass, whatever the other rays did.
  RayOutcome outcome(const Surfel& surfel, bool at_any_range = false) const {
    const Vec3f position = position_in(lattice, surfel);
    const float range_m = norm(position - rays.origin), sure_m = tolerance.sure_range_m(range_m);
    if (touches(surfel, position, 0, sure_m)) return RayOutcome::hit;
    const RayOutcome by_rays = rays.probe(surfel, position, tolerance, at_any_range);
    if (by_rays == RayOutcome::none || by_rays == RayOutcome::hit ||
        !touches(surfel, position, 1, range_m))
      return by_rays;
    return touches(surfel, position, 1, sure_m) ? RayOutcome::hit : RayOutcome::none;
  }

  /// For a surfel of the scan's own visit. One that was hit only once may have been anything, and
  /// is given no benefit of being dark.
  RayOutcome own_outcome(const Surfel& surfel) const {
    return outcome(surfel, surfel.own.hits < 2);
  }

  /// Whether all that the scan has at a surfel is a lone return. It has then been passed through
  /// too.
  bool has_only_a_speck(const Surfel& surfel) const {
    return is_speck(*view, rays.sensor_from_local * position_in(lattice, surfel),
                    tolerance.voxel_m);
  }

  bool may_see(const SurfelBlock& block) const {
    return view->may_reach(rays.sensor_from_local * block.centre(lattice),
                           (SurfelGrid::kBlockRadius + 1) * tolerance.voxel_m);
  }
};

/// `view` may hold the scan's rays already.
inline PlacedScan place_scan(const FilteredScan& scan, const Pose& map_from_sensor,
                             double voxel_size_m, float noise_m, const Parallel& parallel = {},
                             const std::shared_ptr<const RangeView>& view = nullptr) {
  PlacedScan placed;
  placed.map_from_sensor = map_from_sensor;
  placed.lattice = Lattice::near(voxel_size_m, map_from_sensor.translation);
  placed.tolerance = {placed.lattice.voxel_size_m(), noise_m};
  const Posef local_from_sensor = placed.lattice.to_local(map_from_sensor);
  parallel.both(
      [&] { placed.voxels = voxelize(scan, placed.lattice, local_from_sensor, parallel); },
      [&] {
        placed.view =
            view ? view : std::make_shared<RangeView>(view_of(scan, placed.tolerance.voxel_m));
      });
  placed.rays = {*placed.view, local_from_sensor};
  return placed;
}

/// A surfel with that many `hits` and no pass is asked again at every fourth scan, which finds it
/// gone soon enough and spares most of the work.
inline bool is_settled(const Surfel& surfel, const RayCounts& counts, int hits,
                       std::uint32_t scan) {
  return counts.hits >= hits && counts.passes == 0 &&
         (scan + KeyHash{}(block_of(surfel.key))) % 4 != 0;
}

/// Calls `count(block)` for each block that the scan may see, on any thread.
template <class Count>
void for_each_visible(SurfelGrid& grid, const PlacedScan& scan, const Parallel& parallel,
                      const Count& count) {
  parallel.for_each(grid.blocks().size(), 512, [&](std::size_t i) {
    if (scan.may_see(grid.blocks()[i])) count(grid.blocks()[i]);
  });
}

/// Adds the scan's voxels to its own visit, and returns those whose shape is due to be fitted.
/// `skip(i)` leaves one out.
template <class Skip>
std::vector<Surfel*> add_samples(SurfelGrid& visit, const PlacedScan& scan, std::uint32_t number,
                                 const Skip& skip) {
  std::vector<VoxelKey> due_keys;
  const float per_voxel = 1 / scan.tolerance.voxel_m;
  for (std::size_t i = 0; i < scan.voxels.size(); ++i) {
    if (skip(i)) continue;
    Surfel& surfel = visit.at(scan.voxels.key(i));
    if (surfel.frozen) continue;
    const Voxel& sample = scan.voxels.voxels[i];
    surfel.add_sample(sample,
                      (scan.rays.origin - scan.lattice.position(surfel.key, sample)) * per_voxel);
    surfel.own.add(RayOutcome::hit);
    surfel.last_scan = number;
    if (surfel.is_due()) due_keys.push_back(surfel.key);
  }
  std::vector<Surfel*> due(due_keys.size());
  for (std::size_t i = 0; i < due.size(); ++i) due[i] = visit.find(due_keys[i]);
  return due;
}

}  // namespace changedet
