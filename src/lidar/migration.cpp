#include "lidar/migration.hpp"

#include <algorithm>

#include "changedet/evidence/rays/placed_view.hpp"
#include "changedet/map/cloud.hpp"
#include "changedet/voxel/surfel_grid.hpp"

namespace changedet::lidar {
namespace {

/// As mapping would have counted it, had it seen only these scans.
void count_again(Surfel& surfel, const Vec3f& position, Span<const PlacedView> views,
                 const Tolerance& tolerance) {
  Surfel counted = surfel;
  counted.own = {};
  counted.samples = counted.farthest = 0;
  counted.nearest = UINT8_MAX;
  counted.two_sided = false;
  for (const PlacedView& view : views) {
    if (view.probe({&surfel, position}, tolerance) != RayOutcome::hit) continue;
    const Vec3f ray = view.origin - position;
    if (counted.samples == 0 && !counted.faces(ray)) counted.axis = Direction(-counted.axis.get());
    counted.add_sample(surfel.voxel, ray / tolerance.voxel_m);
  }
  // A scan that was not kept hit it, at least.
  if (counted.samples == 0) counted = surfel;
  counted.own = {};
  for (const PlacedView& view : views) counted.own.add(view.probe({&counted, position}, tolerance));
  counted.own.hits = std::max<std::uint8_t>(counted.own.hits, 1);
  surfel = counted;
}

}  // namespace

void migrate_tile(Tile& tile, Span<const Keyframe> keyframes, double voxel_size_m) {
  if (tile.surfels.empty()) return;
  SurfelGrid grid;
  for (Surfel& surfel : tile.surfels) {
    surfel = surfel_without_rays(surfel.key, surfel.voxel);
    grid.at(surfel.key) = surfel;
  }

  const Lattice lattice(voxel_size_m, tile.surfels[0].key);
  const Tolerance tolerance{lattice.voxel_size_m(), lattice.voxel_size_m() / 5};
  std::vector<PlacedView> views;
  for (const Keyframe& keyframe : keyframes)
    views.emplace_back(*keyframe.view, lattice.to_local(keyframe.pose));
  for (Surfel& surfel : tile.surfels) {
    fit_shape(surfel, grid);
    if (!tile.from_cloud) count_again(surfel, position_in(lattice, surfel), views, tolerance);
  }
}

BodyCells migrate_body(const BodyCells& in_voxels, double voxel_size_m) {
  const float scale = static_cast<float>(voxel_size_m) / BodyGrid::kCellM;
  BodyCells cells;
  for (const std::uint16_t old : in_voxels) {
    if (const auto cell = BodyGrid::cell_of(BodyGrid::centre_of(old) * scale))
      cells.push_back(static_cast<std::uint16_t>(*cell));
  }
  std::sort(cells.begin(), cells.end());
  cells.erase(std::unique(cells.begin(), cells.end()), cells.end());
  return cells;
}

}  // namespace changedet::lidar
