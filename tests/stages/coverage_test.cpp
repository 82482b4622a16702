// What a lidar cannot speak for: what it did not see.
#include "changedet/evidence/coverage.hpp"

#include "stages/fixtures.hpp"

using namespace changedet;
using namespace changedet::test;

namespace {

/// On open ground, with the returns between two azimuths taken away.
Keyframe blind_between(double from_deg, double to_deg) {
  sim::Sweep sweep =
      sim::cast(sim::Scene(), wide_lidar(16), Pose::from_translation({0, 0, 1.5}), 0);
  for (sim::Return& point : sweep.points) {
    const double turn_rad = std::atan2(-point.position.y, -point.position.x) + kPi;
    if (turn_rad > radians(from_deg) && turn_rad < radians(to_deg)) point.position = {};
  }
  return keyframe_of(placed(sweep));
}

}  // namespace

TEST_CASE("Coverage is the compared share of the surface in reach, and counts a place once") {
  SurfelGrid map;
  fill(map, {{0, 0, 0}, {15, 15, 0}});
  fill(map, {{0, 0, 400}, {15, 15, 400}});  // 80 m overhead.
  SurfaceCoverage coverage;
  CHECK(coverage.share(map) == 0);

  mark_reach(map, Lattice(kVoxelM, {}), kRangeM);
  for_each_key({{0, 0, 0}, {3, 15, 0}}, [&](const VoxelKey& key) {
    map.at(key).other.add(key.x == 0 ? RayOutcome::pass : RayOutcome::hit);
  });
  CHECK(coverage.share(map) == Approx(0.25));

  coverage.add(map.blocks());
  coverage.add(map.blocks());
  SurfelGrid further;
  fill(further, {{128, 0, 0}, {143, 15, 0}});
  mark_reach(further, Lattice(kVoxelM, {128, 0, 0}), kRangeM);
  CHECK(coverage.share(further) == Approx(0.125));
}

TEST_CASE("A sector is blocked if the map's lidar saw there and this one does not") {
  const std::vector<Keyframe> mapped{blind_between(269, 316)};
  SectorCoverage coverage;
  coverage.add(0, mapped[0], mapped, kVoxelM);
  CHECK(coverage.blocked().empty());

  coverage.add(1, blind_between(89, 181), mapped, kVoxelM);
  const std::vector<BlockedSector> blocked = coverage.blocked();
  REQUIRE(blocked.size() == 1);
  CHECK(blocked[0].lidar == 1);
  CHECK(blocked[0].from_deg == 90);
  CHECK(blocked[0].to_deg == 180);
}
