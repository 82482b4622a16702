#include "changedet/evidence/drive_counts.hpp"

#include "stages/mapped_yard.hpp"

using namespace changedet;
using namespace changedet::test;

namespace {

struct YardDrive {
  DriveCounts counts{yard_map(), {kRangeM}};
  int scans = 0;

  /// Six scans, back and forth along x.
  void drive_past(const std::vector<Box>& things) {
    const sim::Scene scene = yard_with(things);
    for (const double x : {-1.0, -0.2, 0.6, 1.4, 0.4, -0.6}) {
      const Pose pose = Pose::from_translation({x, 0.3, 1.5});
      ++scans;
      counts.add(placed(sim::cast(scene, wide_lidar(), pose, 20 + scans)), 0, 0.5 * scans);
    }
  }

  std::vector<VoxelKey> evidence(ChangeKind kind) const {
    const Visits visits = counts.visits();
    std::vector<VoxelKey> keys;
    for (const SurfelBlock& block : visits.own(kind).blocks()) {
      for (const Surfel& surfel : block.surfels) {
        if (visits.is_evidence(kind, surfel)) keys.push_back(surfel.key);
      }
    }
    return keys;
  }
};

std::size_t count_on(const Box& thing, const std::vector<VoxelKey>& keys) {
  return std::count_if(keys.begin(), keys.end(), [&](const VoxelKey& key) {
    return thing.grown(kVoxelM).contains(world_position(kVoxelM, key, kCentred));
  });
}

}  // namespace

TEST_CASE("A drive's evidence covers what came and what went, and nothing else") {
  YardDrive drive;
  drive.drive_past({kYardVan});
  const auto came = drive.evidence(ChangeKind::appeared),
             went = drive.evidence(ChangeKind::disappeared);
  // The sides that face the route are 4 m by 2 m and 3 m by 2.5 m, or about 200 voxels each.
  CHECK(came.size() > 150);
  CHECK(went.size() > 150);
  CHECK(count_on(kYardVan, came) == came.size());
  CHECK(count_on(kYardShed, went) == went.size());
}

TEST_CASE("A drive's evidence is withdrawn when the scene is as mapped again") {
  YardDrive drive;
  drive.drive_past({kYardShed, kYardVan});
  const std::size_t came = drive.evidence(ChangeKind::appeared).size();
  REQUIRE(came > 150);
  for (int i = 0; i < 3; ++i) drive.drive_past({kYardShed});
  CHECK(drive.evidence(ChangeKind::appeared).size() < came / 20);
  CHECK(drive.evidence(ChangeKind::disappeared).empty());
}

TEST_CASE("What was glimpsed from one side is cleared by rays from the other") {
  YardDrive drive;
  const auto look = [&](double x, const std::vector<Box>& things) {
    const Pose pose = Pose::from_translation({x, 0.3, 1.5});
    ++drive.scans;
    drive.counts.add(placed(sim::cast(yard_with(things), wide_lidar(), pose, drive.scans)), 0,
                     0.5 * drive.scans);
  };
  const Box board{{0.5, -0.5, 0}, {0.6, 1.1, 1.9}};
  look(-3, {kYardShed, board});
  const std::size_t seen = count_on(board, drive.evidence(ChangeKind::appeared));
  REQUIRE(seen > 30);
  for (const double x : {3.0, 3.5, 4.0}) look(x, {kYardShed});
  CHECK(count_on(board, drive.evidence(ChangeKind::appeared)) < seen / 5);
}

TEST_CASE("Unloading keeps the counts around the given voxels, which return with their tile") {
  YardDrive drive;
  drive.drive_past({kYardVan});
  const std::vector<VoxelKey> went = drive.evidence(ChangeKind::disappeared);
  const auto passes = [&] {
    std::vector<int> all;
    for (const VoxelKey& key : went) {
      const Surfel* surfel = drive.counts.mapped_at(key);
      all.push_back(surfel != nullptr ? surfel->other.passes : -1);
    }
    return all;
  };
  const std::vector<int> before = passes();
  drive.counts.unload(drive.counts.map().all_tiles(), went);
  CHECK(drive.counts.visits().map.blocks().empty());
  CHECK(passes() == before);

  // A scan without returns loads the tiles, and adds no count.
  drive.counts.add(placed({{}, kInYard}), 0, 10);
  CHECK(drive.evidence(ChangeKind::disappeared).size() == went.size());
  CHECK(drive.evidence(ChangeKind::appeared).empty());
}
