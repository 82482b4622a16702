// Which of an earlier patrol's changes a set of voxels continues.
#include "changedet/changes/watch.hpp"

#include "changedet/voxel/convex_bound.hpp"
#include "stages/fixtures.hpp"

using namespace changedet;
using namespace changedet::test;

namespace {

/// The voxels of a box's four sides.
ChangeVoxels sides_of(const KeyBox& box) {
  std::vector<VoxelSet::Member> members;
  for_each_key(box, [&](const VoxelKey& key) {
    if (key.x == box.min.x || key.x == box.max.x || key.y == box.min.y || key.y == box.max.y)
      members.push_back({key, test::kCentred});
  });
  return {ChangeKind::appeared, VoxelSet(members)};
}

const KeyBox kCar{{20, 20, 0}, {42, 29, 7}};

}  // namespace

TEST_CASE("A thing is the same if it lies on the earlier one's voxels, and not within its box") {
  const ChangeVoxels car = sides_of(kCar);
  CHECK(likeness_of(sides_of({{21, 20, 0}, {43, 29, 7}}), car) == 1);
  CHECK(likeness_of(sides_of({{20, 20, 0}, {42, 20, 7}}), car) == 1);
  CHECK(likeness_of(sides_of({{30, 24, 0}, {31, 25, 7}}), car) == 0);
  CHECK(likeness_of(sides_of({{20, 20, 0}, {42, 29, 15}}), car) == 0);
  CHECK(likeness_of({ChangeKind::disappeared, {}, car.present}, car) == 0);
}

TEST_CASE("A person on a car's outline is the car until rays pass through the rest of it") {
  const ChangeVoxels person = sides_of({{30, 20, 0}, {31, 21, 8}});
  ChangeWatches watches;
  watches.add(7, sides_of(kCar));
  CHECK(watches.likeness(person, 7) > 0);
  CHECK_FALSE(watches.is_as_mapped(7));

  sim::Scene yard;
  add_box(yard, {{-20, 12, 0}, {30, 13, 8}});
  const bool car_stays = GENERATE(false, true);
  if (car_stays) add_box(yard, {{4.1, 4.1, 0}, {8.5, 5.9, 1.6}});
  for (int step = 0; step < 6; ++step) {
    const Pose pose = Pose::from_translation({2.0 * step, 0, 1.1 + 0.07 * step});
    watches.count(placed(sim::cast(yard, wide_lidar(64, 720), pose, step)));
  }
  CHECK((watches.likeness(person, 7) > 0) == car_stays);
  CHECK(watches.is_as_mapped(7) != car_stays);
}

TEST_CASE("Two faces bound a whole box, at any heading, and one face bounds nothing") {
  const Posef turn = Pose::from_yaw(radians(GENERATE(0, 25, 45, 110))).cast<float>();
  const Lattice in_voxels(1, {});
  const auto holds = [&](float depth, const Vec3f& point) {
    SurfelGrid grid;
    const auto add = [&](const Vec3f& at, const Vec3f& normal) {
      const Lattice::Place place = in_voxels.place_of(turn * at);
      Surfel& surfel = grid.at(place.key);
      surfel.voxel.offset = place.offset;
      surfel.form = Form::flat;
      surfel.axis = Direction(turn.rotate(normal));
    };
    for_each_key({{0, 0, 0}, {40, 0, 15}}, [&](const VoxelKey& key) {
      const Vec3f at = key.cast<float>();
      add(at, {0, -1, 0});
      if (at.x <= depth) add({0, at.x, at.z}, {-1, 0, 0});
    });
    SurfelGroup surface;
    grid.for_each_in(keys_around({}, 60), [&](const Surfel& one) { surface.push_back(&one); });
    const Lattice::Place place = in_voxels.place_of(turn * point);
    return ConvexBound(surface).contains(place.key, {place.offset, 0, {}}, 0);
  };
  CHECK(holds(12, {20, 4, 8}));
  CHECK(holds(12, {37, 10, 8}));  // The corner that neither face reaches.
  CHECK_FALSE(holds(12, {20, 14, 8}));
  CHECK_FALSE(holds(12, {20, -2, 8}));
  CHECK_FALSE(holds(0, {20, 4, 8}));
}
