#include "changedet/align/pose_test.hpp"
#include "stages/mapped_yard.hpp"

using namespace changedet;
using namespace changedet::test;

namespace {

/// Of a scan that was taken at `kInYard`, and is put at `pose`.
Agreement agreement_in_yard(const std::vector<Box>& things, const Pose& pose = kInYard) {
  LocalMap map(yard_map(), kRangeM);
  map.load_around(pose.translation, {});
  const FilteredScan scan = filtered(sim::cast(yard_with(things), wide_lidar(), kInYard, 20));
  const AlignmentSample sample = sample_scan(scan, kVoxelM);
  return measure_agreement(sample, view_of(scan, kVoxelM),
                           Icp(sample, map.surfels(), kVoxelM).evaluate({pose}), map);
}

}  // namespace

TEST_CASE("An unchanged scene agrees with its map at the true pose") {
  const Agreement agreement = agreement_in_yard({kYardShed});
  CHECK(agreement.inliers > 0.9);
  CHECK(agreement.greater_conflict() < 0.005);
  CHECK_FALSE(test_pose(agreement, Prior::searched));
}

TEST_CASE("An added or a removed object conflicts one way, and the pose passes") {
  const Agreement added = agreement_in_yard({kYardShed, kYardVan}), removed = agreement_in_yard({});
  CHECK(added.scan.conflict() > 0.01);
  CHECK(added.map.conflict() < 0.005);
  CHECK(removed.map.conflict() > 0.01);
  CHECK(removed.scan.conflict() < 0.005);
  for (const Agreement& agreement : {added, removed}) {
    CHECK(agreement.is_one_object);
    CHECK_FALSE(test_pose(agreement, Prior::given));
  }
}

TEST_CASE("A wrong pose conflicts both ways and is refused, although the floor fits") {
  const Agreement agreement =
      agreement_in_yard({kYardShed}, Pose::from_translation({1.5, 1.5, 0}) * kInYard);
  CHECK(agreement.mutual_conflict() > 0.3);
  CHECK_FALSE(agreement.is_one_object);
  for (const Prior prior : {Prior::searched, Prior::nearby, Prior::given, Prior::odometry})
    CHECK(test_pose(agreement, prior) == Refusal::misfit);
}
