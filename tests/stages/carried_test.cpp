// What travels with a lidar, in a corridor where that is known.
#include "changedet/evidence/carried_space.hpp"
#include "stages/fixtures.hpp"

using namespace changedet;
using namespace changedet::test;

namespace {

/// A robot with a mast drives 7 m beside a wall, and someone follows 2 m behind it.
class Convoy {
 public:
  sim::Scene scene;
  sim::ThingId wall = add_box(scene, {{-30, 1.5, 0}, {30, 2, 4}});
  sim::ThingId mast = scene.add(sim::make_block({0.3F, 0.3F, 0.6F}, 1.1F), 0, 0);
  sim::ThingId follower = scene.add(sim::make_block({0.3F, 0.5F, 1.8F}), 0, 0);
  CarriedSpace carried{1, {}};
  SurfelGrid visit;

  Convoy() {
    add_box(scene, {{-30, -6, 0}, {30, -5.5, 4}});
    add_box(scene, {{20, -6, 0}, {21, 2, 9}});
    for (int step = 0; step < 12; ++step) {
      x_ = 0.6 * step;
      scene.move(mast, x_, -0.75);
      scene.move(follower, x_ - 2, 0.1 * std::sin(step));
      scan();
    }
  }

  /// A tenth of a second later, from where it is.
  void scan(int times = 1) {
    for (int i = 0; i < times; ++i) {
      sweep_ = sim::cast(scene, wide_lidar(), Pose::from_translation({x_, 0, 1.5}), ++number_);
      scan_ = placed(sweep_);
      carried.update(scan_, 0.1 * number_, KeyframeRays(keyframes_, scan_.lattice), visit);
      add_samples(visit, scan_, number_, carried);
      keyframes_.push_back(keyframe_of(scan_));
    }
  }

  /// Of a thing's returns in the last scan.
  double share(sim::ThingId thing, std::uint64_t CarriedSlots::*role) const {
    double all = 0, in_role = 0;
    for (std::size_t i = 0; i < sweep_.points.size(); ++i) {
      const std::uint32_t voxel = scan_.voxels.voxel_of_point[i];
      if (sweep_.points[i].thing != thing || voxel == ScanVoxels::kNoVoxel) continue;
      const VoxelKey key = scan_.voxels.key(voxel);
      const CarriedSlots slots =
          carried.slots_in(*scan_.voxels.sums.find_block(block_of(key)), scan_);
      ++all;
      in_role += static_cast<double>(slots.*role >> slot_of(key) & 1);
    }
    return in_role / all;
  }

 private:
  double x_ = 0;
  std::uint32_t number_ = 0;
  sim::Sweep sweep_;
  PlacedScan scan_;
  std::vector<Keyframe> keyframes_;
};

}  // namespace

TEST_CASE("A mast is body, a follower is an escort, and a wall alongside is neither") {
  const Convoy convoy;
  CHECK(convoy.share(convoy.mast, &CarriedSlots::body) > 0.8);
  CHECK(convoy.share(convoy.follower, &CarriedSlots::escort) > 0.9);
  CHECK(convoy.share(convoy.wall, &CarriedSlots::body) == 0);
  CHECK(convoy.share(convoy.wall, &CarriedSlots::escort) == 0);
}

TEST_CASE("The follower's whole trail is marked, also from before they were learnt") {
  const Convoy convoy;
  int trail = 0, unmarked = 0;
  convoy.visit.for_each_in({{-15, -2, 3}, {30, 1, 9}}, [&](const Surfel& surfel) {
    ++trail;
    unmarked += static_cast<int>(!surfel.carried);
  });
  CHECK(trail > 100);
  CHECK(unmarked == 0);
}

TEST_CASE("Once the robot has stood, its follower stands in the world and its mast does not") {
  Convoy convoy;
  convoy.scan(12);
  CHECK(convoy.share(convoy.follower, &CarriedSlots::escort) == 0);
  CHECK(convoy.share(convoy.follower, &CarriedSlots::body) == 0);
  CHECK(convoy.share(convoy.mast, &CarriedSlots::body) > 0.8);
}

TEST_CASE("A mapped body is known from the first scan, and a mapped operator is not") {
  Convoy convoy;
  convoy.carried = CarriedSpace(1, convoy.carried.body_cells());
  convoy.scan();
  CHECK(convoy.share(convoy.mast, &CarriedSlots::body) > 0.8);
  CHECK(convoy.share(convoy.follower, &CarriedSlots::body) == 0);
}

TEST_CASE("What arrives where the body was is not the body") {
  Convoy convoy;
  const Vec3d at = convoy.scene.bounds(convoy.mast).centre();
  convoy.scene.remove(convoy.mast);
  convoy.scan(12);
  const sim::ThingId person = convoy.scene.add(sim::make_block({0.3F, 0.3F, 1.8F}), at.x, at.y);
  convoy.scan();
  CHECK(convoy.share(person, &CarriedSlots::body) == 0);
}
