// A scan where alignment put it: its voxels and its rays.
#pragma once

#include <memory>
#include <utility>

#include "changedet/core/parallel.hpp"
#include "changedet/evidence/rays/placed_view.hpp"
#include "changedet/voxel/filtered_scan.hpp"
#include "changedet/voxel/surfel_grid.hpp"
#include "changedet/voxel/voxel_mask.hpp"

namespace changedet {

inline RangeView view_of(const FilteredScan& scan, float voxel_m) {
  return widest<RangeView::of>()(scan.points, kRangeStepVoxels * voxel_m, scan.max_range_m);
}

struct PlacedScan {
  Pose map_from_sensor;
  Lattice lattice;  ///< Anchored at the sensor.
  ScanVoxels voxels;
  std::shared_ptr<const RangeView> view;
  PlacedView rays;
  Tolerance tolerance;
  VoxelMask translucent;  ///< Where every ray that gave a return went on to give another.

  float range_to(const Vec3f& position) const { return norm(position - rays.origin); }

  /// Whether the scan's voxel number `i`, which is at the surfel's key, is a hit.
  bool hits(const Surfel& surfel, std::size_t i) const {
    const Vec3f position = position_in(lattice, surfel);
    return tolerance.touches(surfel, lattice.position(surfel.key, voxels.voxels[i]) - position,
                             tolerance.sure_range_m(range_to(position)));
  }

  /// Any return near the surfel rules out a pass, whatever the other rays did.
  RayOutcome checked(const PlacedSurfel& placed, RayOutcome by_rays) const {
    if (by_rays == RayOutcome::none || by_rays == RayOutcome::hit) return by_rays;
    const float range_m = range_to(placed.position), sure_m = tolerance.sure_range_m(range_m);
    RayOutcome outcome = by_rays;
    voxels.for_each_voxel(
        keys_around(placed.surfel->key, 1), [&](const VoxelKey& key, const Voxel& voxel) {
          const Vec3f offset = lattice.position(key, voxel) - placed.position;
          if (outcome == RayOutcome::hit || !tolerance.touches(*placed.surfel, offset, range_m))
            return;
          outcome = tolerance.touches(*placed.surfel, offset, sure_m) ? RayOutcome::hit
                                                                      : RayOutcome::none;
        });
    return outcome;
  }

  /// For one surfel. `count_scan` does the same for a whole grid.
  RayOutcome outcome(const Surfel& surfel) const {
    const auto same = voxels.sums.find(surfel.key);
    if (same != ScanVoxels::kNoVoxel && hits(surfel, same)) return RayOutcome::hit;
    const PlacedSurfel placed{&surfel, position_in(lattice, surfel)};
    return checked(placed, rays.probe(placed, tolerance));
  }

  bool is_thinned() const { return view->size() < detail::kUnthinnedRays; }

  /// Whether all that the scan has at a surfel is a lone return. It has then been passed through
  /// too.
  bool has_only_a_speck(const Surfel& surfel) const {
    return is_speck(*view, rays.sensor_from_local * position_in(lattice, surfel),
                    tolerance.voxel_m);
  }

  /// Whether the scan has only dust or spray at a surfel: its rays went on, and unlike a mesh or a
  /// wire it lies on no surface or line.
  bool has_only_haze(const Surfel& surfel) const {
    return surfel.form != Form::flat && surfel.form != Form::thin &&
           translucent.contains(surfel.key);
  }

  bool may_see(const SurfelBlock& block) const {
    return view->may_reach(rays.sensor_from_local * block.centre(lattice),
                           (SurfelGrid::kBlockRadius + 1) * tolerance.voxel_m);
  }
};

inline VoxelMask translucent_voxels(const ScanVoxels& voxels, const RangeView& view) {
  VoxelGrid<std::uint32_t> counts;
  VoxelMask translucent;
  for (const std::uint32_t point : view.penetrated()) {
    const std::uint32_t voxel = voxels.voxel_of_point[point];
    if (voxel != ScanVoxels::kNoVoxel &&
        ++counts.at(voxels.key(voxel)) == voxels.sums[voxel].count())
      translucent.insert(voxels.key(voxel));
  }
  return translucent;
}

/// `view` may hold the scan's rays already. `spent` is as for `voxelize`.
inline PlacedScan place_scan(const FilteredScan& scan, const Pose& map_from_sensor,
                             double voxel_size_m, float noise_m, const Parallel& parallel = {},
                             const std::shared_ptr<const RangeView>& view = nullptr,
                             ScanVoxels spent = {}) {
  PlacedScan placed;
  placed.map_from_sensor = map_from_sensor;
  placed.lattice = Lattice::near(voxel_size_m, map_from_sensor.translation);
  placed.tolerance = {placed.lattice.voxel_size_m(), noise_m};
  const Posef local_from_sensor = placed.lattice.to_local(map_from_sensor);
  parallel.all(
      [&] {
        placed.voxels =
            widest<voxelize>()(scan, placed.lattice, local_from_sensor, std::move(spent));
      },
      [&] {
        placed.view =
            view ? view : std::make_shared<RangeView>(view_of(scan, placed.tolerance.voxel_m));
      });
  placed.rays = {*placed.view, local_from_sensor};
  placed.translucent = translucent_voxels(placed.voxels, *placed.view);
  return placed;
}

}  // namespace changedet
