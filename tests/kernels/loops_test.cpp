#include "kernels/loops.hpp"

#include <hwy/targets.h>

#include <vector>

#include "changedet/segment/voxel_model.hpp"
#include "stages/fixtures.hpp"
#include "support/catch.hpp"

using namespace changedet;
using namespace changedet::test;

namespace {

/// What every dispatched loop gives for two scans of a few boxes, as a list of numbers.
std::vector<float> results_of_loops() {
  sim::Scene scene;
  add_box(scene, {{4, -3, 0}, {5, 3, 3}});
  const PlacedScan first = placed(sim::cast(scene, wide_lidar(), Pose::from_yaw(0, {0, 0, 1}), 1));
  SurfelGrid grid;
  for (std::size_t i = 0; i < first.voxels.size(); ++i) {
    fill(grid, keys_around(first.voxels.key(i), 0));
    grid.at(first.voxels.key(i)).voxel = first.voxels.voxels[i];
  }
  scene = sim::Scene();
  add_box(scene, {{4, 0, 0}, {5, 6, 3}});
  const sim::Sweep sweep = sim::cast(scene, wide_lidar(), Pose::from_yaw(1, {0.3, 0.2, 1.2}), 2);
  const PlacedScan second = placed(sweep);

  std::vector<float> numbers;
  std::vector<PlacedSurfel> surfels;
  for (SurfelBlock& block : grid.blocks()) {
    for (Surfel& surfel : block.surfels) {
      fit_shape(surfel, grid);
      surfels.push_back({&surfel, position_in(second.lattice, surfel), true});
    }
    const FeatureVector features = describe_surfel(grid, block.surfels[0], kVoxelM);
    numbers.insert(numbers.end(), features.begin(), features.end());
  }
  second.rays.probe(surfels, second.tolerance, [&](std::size_t i, RayOutcome outcome) {
    numbers.push_back(static_cast<float>(4 * i + static_cast<std::size_t>(outcome)));
  });
  const AlignmentSample sample = sample_scan(filtered(sweep), kVoxelM, 300);
  for (const PlaneMatch& match :
       match_planes(sample, 300, {sweep.world_from_sensor}, grid, second.lattice, 4))
    numbers.push_back(match.distance({}));
  return numbers;
}

}  // namespace

TEST_CASE("The hot loops give the same bits on every instruction set") {
  const std::vector<float> expected = results_of_loops();
  REQUIRE(expected.size() > 2000);
  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    INFO(hwy::TargetName(target));
    CHECK((results_of_loops() == expected));
  }
  hwy::SetSupportedTargetsForTest(0);
}
