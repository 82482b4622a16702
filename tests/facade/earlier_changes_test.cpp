// Which of the last patrol's changes a change continues, where their likeness is given.
#include "facade/earlier_changes.hpp"

#include "support/catch.hpp"

using namespace changedet;

namespace {

Change cube(std::uint64_t id, double x, double side_m = 1, ChangeKind kind = ChangeKind::appeared) {
  const Vec3d centre{x, 0, 0};
  return {id, kind, Sensor::lidar, Box{centre, centre}.grown(side_m / 2), 1, 0};
}

/// Things are the same if their boxes are, and a larger one includes those within it.
Succession by_box(const Change& now) {
  return {[box = now.box](const AcceptedEvidence& earlier) {
            return earlier.change.box.min == box.min && earlier.change.box.max == box.max ? 1.0
                                                                                          : 0.0;
          },
          [box = now.box](const AcceptedEvidence& earlier) {
            return box.contains(earlier.change.box.centre());
          }};
}

}  // namespace

TEST_CASE("An earlier change's id is given once, and a closed one's never") {
  EarlierChanges earlier({{cube(4, 0), {}}}, {cube(9, 5)});
  const auto claim = [&](const Change& now) { return earlier.claim(now, by_box(now).likeness); };
  CHECK(claim(cube(0, 3)) == 0);
  CHECK(claim(cube(0, 5)) == 0);
  CHECK(claim(cube(0, 0)) == 4);
  CHECK(claim(cube(0, 0)) == 0);
  CHECK(earlier.last_id() == 9);
}

TEST_CASE("A camera's change takes an earlier id only on its detector's word") {
  Change seen = cube(4, 0);
  seen.sensor = Sensor::camera;
  Change beside = seen;
  beside.id = 5;
  EarlierChanges earlier({{cube(3, 0), {}}, {seen, {}}, {beside, {}}});
  CHECK(earlier.claim(seen, [](const AcceptedEvidence&) { return 0.0; }) == 0);
  const auto likeness = [](const AcceptedEvidence& e) { return e.change.id == 4 ? 0.5 : 0.9; };
  CHECK(earlier.claim(seen, likeness) == 5);
  CHECK(earlier.claim(seen, likeness) == 4);
}

TEST_CASE("Marks go by the whole change, whichever id the first glimpse got") {
  Change old = cube(1, 0);
  old.first_seen.time_s = 100;
  const EarlierChanges earlier(
      {{old, {}}, {cube(2, 10), {}}, {cube(3, 20), {}}, {cube(4, 30), {}}, {cube(5, 11), {}}},
      {cube(6, 40)});
  // A passer took id 1, and a lorry stands where changes 2 and 5 stood.
  const auto marks = earlier.mark({cube(2, 10, 5), cube(7, 0)}, by_box,
                                  [](const AcceptedEvidence& e) { return e.change.id == 3; });
  REQUIRE(marks.size() == 5);
  CHECK((marks[0].change.id == 2 && marks[0].mark == Mark::is_new));
  CHECK((marks[1].change.id == 3 && marks[1].mark == Mark::resolved));
  CHECK((marks[2].change.id == 4 && marks[2].mark == Mark::not_seen));
  CHECK((marks[3].change.id == 6 && marks[3].mark == Mark::resolved));
  CHECK((marks[4].change.id == 7 && marks[4].mark == Mark::still_there));
  CHECK((marks[4].earlier_id == 1 && marks[4].since_s == 100.0));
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
