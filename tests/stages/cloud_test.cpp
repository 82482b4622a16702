// The parts that a merged cloud goes through, and the rest between searches for a place.
#include <map>
#include <set>

#include "changedet/align/place_search.hpp"
#include "changedet/lidar/map_writer.hpp"
#include "changedet/map/spacing.hpp"
#include "lidar/surveys.hpp"
#include "stages/fixtures.hpp"

using namespace changedet;
using namespace changedet::test;

namespace {

MemoryMap map_of_cloud(const Cloud& cloud) {
  MemoryMap map(kVoxelM);
  MapWriter writer(map, {});
  writer.add(TiledCloud(PointView::of(cloud), Deformation({}), kVoxelM), {});
  writer.finish();
  return map;
}

}  // namespace

TEST_CASE("The spacing of points is the side of the square that each has to itself") {
  const double per_m2 = GENERATE(1, 8, 100);
  Surveyor surveyor(per_m2, 1);
  surveyor.from_above(30, 30, {});
  CHECK(point_spacing_m(PointView::of(surveyor.points)) ==
        Approx(1 / std::sqrt(per_m2)).epsilon(0.15));
}

TEST_CASE("A deformation takes each corner by its pose, and a rigid one all by the same") {
  const Pose pose = Pose::from_quaternion(0.1, 0.2, 0.3, 1, {5e5, 6e6, 40});
  const Pose raised = Pose::from_translation({0, 0, 1}) * pose;
  Deformation deformation(pose, 10);
  deformation.set_cell({-1, 0, 0}, {pose, pose, pose, pose});
  deformation.set_cell({0, 0, 0}, {pose, raised, pose, raised});
  for (const auto& [x, rise] : {std::pair{-3.0, 0.0}, {0.0, 0.0}, {2.5, 0.25}, {9.75, 0.975}}) {
    const Vec3d point{x, 4, 7};
    CHECK(norm(deformation * point.cast<float>() - (pose * point + Vec3d{0, 0, rise})) < 1e-6);
  }
}

TEST_CASE("A tiled cloud has a surfel at the mean of each voxel's points") {
  Random random(3);
  std::vector<Vec3f> points;
  std::map<VoxelKey, std::vector<Vec3d>, KeyOrder> by_voxel;
  for (int i = 0; i < 4000; ++i) {  // Around the corner where eight cubes meet.
    const Vec3f point = Vec3d{random.normal(), random.normal(), random.normal()}.cast<float>();
    points.push_back(point);
    by_voxel[Lattice::near(0.25, point.cast<double>()).anchor()].push_back(point.cast<double>());
  }
  const TiledCloud cloud(PointView::of(points), Deformation({}), 0.25);
  SurfelGrid grid;
  cloud.add_to(grid, cloud.tiles(), [](const Surfel&) { return false; }, {});
  std::size_t surfels = 0;
  for (const SurfelBlock& block : grid.blocks()) surfels += block.surfels.size();
  CHECK(surfels == by_voxel.size());
  for (const auto& [key, members] : by_voxel) {
    Vec3d mean;
    for (const Vec3d& point : members) mean += point / static_cast<double>(members.size());
    const Surfel* surfel = grid.find(key);
    REQUIRE((surfel != nullptr && surfel->key == key));
    CHECK(norm(world_position(0.25, key, surfel->voxel) - mean) < 0.006);
  }
}

TEST_CASE("A cloud that is too large to keep gives the same evidence and coverage") {
  const MemoryMap map = map_of_cloud(street_cloud(70, {standing(12.8, 8, 2, 1, 1)}, 1));
  const Cloud later = street_cloud(70, {standing(25.6, 8, 2, 1, 1)}, 2);
  std::vector<std::set<VoxelKey, KeyOrder>> evidence;
  std::vector<std::size_t> blocks;
  std::vector<double> compared;
  for (const std::size_t most_blocks : {SIZE_MAX, std::size_t{0}}) {
    CountParams params;
    params.most_blocks = most_blocks;
    DriveCounts counts(map, params);
    counts.map().load_around({});
    counts.add(TiledCloud(PointView::of(later), Deformation({}), kVoxelM), kNoiseM, {},
               [](const TileSet&, const CloudCounter&, double) {});
    evidence.emplace_back();
    for (const ChangeKind kind : {ChangeKind::appeared, ChangeKind::disappeared}) {
      for (const SurfelBlock& block : counts.visits().own(kind).blocks())
        block.for_slots(block.suspects,
                        [&](const Surfel& one) { evidence.back().insert(one.key); });
    }
    blocks.push_back(counts.visits().map.blocks().size());
    compared.push_back(counts.coverage().compared);
  }
  CHECK(evidence[0].size() > 200);
  CHECK((evidence[0] == evidence[1]));
  CHECK(compared[0] == compared[1]);
  CHECK(blocks[1] < blocks[0] / 2);
}

TEST_CASE("A search that found no place rests until the lidar has moved or turned") {
  const MemoryMap map = map_of_cloud(street_cloud(20, {}, 1));
  Surveyor open_ground(10, 2);
  open_ground.from_above(40, 40, {});
  FilteredScan scan;
  scan.points = open_ground.points;
  scan.returns = scan.points.size();
  scan.max_range_m = kRangeM;
  DriveSearch search;
  search.add(scan, {}, map);
  REQUIRE(search.is_ready(1));
  REQUIRE(search.advance(scan, {}, map, {}) != nullptr);
  search.add(scan, Pose::from_translation({2, 0, 0}), map);
  CHECK(!search.is_ready(1));
  search.add(scan, GENERATE(Pose::from_translation({12, 0, 0}), Pose::from_yaw(1)), map);
  CHECK(search.is_ready(1));
}
