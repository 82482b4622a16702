// Which of the last patrol's changes a change continues, on boxes that no detector made.
#include "facade/earlier_changes.hpp"

#include "support/catch.hpp"

using namespace changedet;

namespace {

Change cube(std::uint64_t id, double x, double side_m = 1, ChangeKind kind = ChangeKind::appeared) {
  const Vec3d centre{x, 0, 0};
  return {id, kind, Sensor::lidar, Box{centre, centre}.grown(side_m / 2), 1, 0};
}

}  // namespace

TEST_CASE("A glimpse of an earlier change takes its id, and only one change holds it") {
  EarlierChanges earlier({{cube(4, 0), {}}, {cube(9, 1.2), {}}});
  CHECK(earlier.claim(cube(0, 3), {}) == 0);
  CHECK(earlier.claim(cube(0, 0, 1, ChangeKind::disappeared), {}) == 0);
  CHECK(earlier.claim(cube(0, 0, 5), {}) == 0);
  CHECK(earlier.claim(cube(0, 0.9, 0.3), {}) == 9);
  CHECK(earlier.claim(cube(0, 1.2), {}) == 0);
  earlier.release(9);
  CHECK(earlier.claim(cube(0, 1.2, 1, ChangeKind::altered), {}) == 9);
}

TEST_CASE("A camera's change takes an earlier id only on its detector's word") {
  Change seen = cube(4, 0);
  seen.sensor = Sensor::camera;
  Change beside = seen;
  beside.id = 5;
  EarlierChanges earlier({{cube(3, 0), {}}, {seen, {}}, {beside, {}}});
  CHECK(earlier.claim(seen, {}) == 0);
  CHECK(earlier.claim(seen, [](const AcceptedEvidence&) { return 0.0; }) == 0);
  const auto likeness = [](const AcceptedEvidence& e) { return e.change.id == 4 ? 0.5 : 0.9; };
  CHECK(earlier.claim(seen, likeness) == 5);
  CHECK(earlier.claim(seen, likeness) == 4);
}

TEST_CASE("Marks go by the whole box, whichever id the first glimpse got") {
  Change old = cube(1, 0);
  old.first_seen.time_s = 100;
  const EarlierChanges earlier(
      {{old, {}}, {cube(2, 10), {}}, {cube(3, 20), {}}, {cube(4, 30), {}}});
  // A passer took id 1, and a lorry stands where change 2 stood.
  const auto marks = earlier.mark({cube(2, 10, 5), cube(7, 0)},
                                  [](const AcceptedEvidence& e) { return e.change.id != 4; });
  REQUIRE(marks.size() == 4);
  CHECK((marks[0].change.id == 2 && marks[0].mark == Mark::is_new));
  CHECK((marks[1].change.id == 3 && marks[1].mark == Mark::resolved));
  CHECK((marks[2].change.id == 4 && marks[2].mark == Mark::not_seen));
  CHECK((marks[3].change.id == 7 && marks[3].mark == Mark::still_there));
  CHECK((marks[3].earlier_id == 1 && marks[3].since_s == 100.0));
}

TEST_CASE("Edits ignore what is in a box or a polygon, but not in its hole or its notch") {
  constexpr double kEast = 500'000, kNorth = 5'400'000;
  Polygon shape{{Polygon::Ring{{0, 0}, {8, 0}, {8, 8}, {4, 4}, {0, 8}},
                 Polygon::Ring{{1, 1}, {2, 1}, {2, 2}, {1, 2}}}};
  for (Polygon::Ring& ring : shape.rings) {
    for (auto& corner : ring) corner = {corner[0] + kEast, corner[1] + kNorth};
  }
  const MapEdits edits{{}, {cube(1, 0).box}, {{shape.bounds(), shape}}};
  const auto ignores = [&](double x, double y) {
    return edits.ignores({kEast + x, kNorth + y, -300});
  };
  CHECK((ignores(1, 6) && ignores(7, 4) && ignores(4, 3.9) && edits.ignores({0, 0, 0.4})));
  CHECK_FALSE((ignores(4, 4.1) || ignores(1.5, 1.5) || ignores(-1, 4) || ignores(9, 0)));
  CHECK_FALSE(edits.ignores({0, 0, 0.6}));
}
