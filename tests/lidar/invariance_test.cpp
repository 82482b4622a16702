#include <limits>

#include "changedet/core/random.hpp"
#include "lidar/yard.hpp"
#include "support/catch.hpp"

using namespace changedet;
using namespace changedet::test;

namespace {

struct Visits {
  sim::Drive before = yard_drive(), after;

  Visits() {
    const sim::ThingId barrel = before.scene.add(sim::make_prop(sim::Prop::barrel), 2, -4);
    after = later(before);
    after.scene.remove(barrel);
    after.scene.add(sim::make_prop(sim::Prop::car), 5, 5, 0.3);
  }
};

struct Baseline : Visits {
  MappedSite site{before};
  Outcome outcome = site.detect(after);
};

const Baseline& baseline() {
  static const Baseline shared;
  return shared;
}

void check_same_changes(const Outcome& outcome) {
  const std::vector<Change>& expected = baseline().outcome.changes;
  REQUIRE(expected.size() == 2);
  REQUIRE(outcome.changes.size() == 2);
  for (std::size_t i = 0; i < 2; ++i) {
    CHECK(outcome.changes[i].id == expected[i].id);
    CHECK(outcome.changes[i].confidence == expected[i].confidence);
    CHECK((outcome.changes[i].box.min == expected[i].box.min &&
           outcome.changes[i].box.max == expected[i].box.max));
  }
}

bool same_labels(const std::vector<PointLabel>& a, const std::vector<PointLabel>& b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end(), [](PointLabel x, PointLabel y) {
    return x.state == y.state && x.change == y.change;
  });
}

}  // namespace

TEST_CASE("One thread gives what two give") {
  Options options;
  options.threads = 1;
  const Outcome outcome = baseline().site.detect(baseline().after, options);
  check_same_changes(outcome);
  CHECK(same_labels(outcome.frames.back().labels, baseline().outcome.frames.back().labels));
}

TEST_CASE("The order of the points does not matter") {
  const Outcome outcome = baseline().site.detect(
      baseline().after, {}, [](sim::Sweep& sweep) { Random(5).shuffle(sweep.points); });
  check_same_changes(outcome);
  std::vector<PointLabel> expected = baseline().outcome.frames.back().labels;
  Random(5).shuffle(expected);
  CHECK(same_labels(outcome.frames.back().labels, expected));
}

TEST_CASE("NaN, infinite, huge and zero points are labelled invalid, and change nothing else") {
  constexpr float kInfinity = std::numeric_limits<float>::infinity();
  const std::vector<Vec3f> invalid{{std::nanf(""), 1, 1}, {1, kInfinity, 1}, {1e30F, 0, 0}, {}};
  const Outcome outcome = baseline().site.detect(baseline().after, {}, [&](sim::Sweep& sweep) {
    for (std::size_t i = 0; i < 5000; ++i)
      sweep.points.emplace_back().position = invalid[i % invalid.size()];
  });
  check_same_changes(outcome);
  std::vector<PointLabel> expected = baseline().outcome.frames.back().labels;
  expected.resize(expected.size() + 5000);
  CHECK(same_labels(outcome.frames.back().labels, expected));
}

TEST_CASE("Moving both visits rigidly, as far as UTM does, moves the changes") {
  Random random(GENERATE(1, 2));
  const Pose moved = Pose::from_yaw(
      random.uniform(-3, 3),
      {random.uniform(-8e5, 8e5), random.uniform(1e6, 9e6), random.uniform(0, 3000)});
  Visits visits;
  visits.before.reported_from_world = visits.after.reported_from_world = moved;
  const Outcome outcome = MappedSite(visits.before).detect(visits.after);
  CHECK(outcome.changes.size() == 2);
  for (const Change& expected : baseline().outcome.changes) {
    const Vec3d centre = moved * expected.box.centre();
    CHECK(outcome.kinds_in(Box{centre, centre}.grown(0.4)) == just(expected.kind));
  }
}

TEST_CASE("Two lidars on one robot feed one detector") {
  sim::Drive low = baseline().after;
  low.lidar = sim::Lidar::beams16();
  Detector detector(baseline().site.map());
  for (std::size_t i = 0; i < low.size(); ++i) {
    CHECK(detector.detect(baseline().after.sweep(i).scan()).status == FrameStatus::ok);
    const sim::Sweep sweep = low.sweep(i);
    Scan scan = sweep.scan();
    scan.lidar = 1;
    CHECK(detector.detect(scan).status == FrameStatus::ok);
  }
  const Outcome outcome{{}, detector.changes(), {}};
  CHECK(outcome.changes.size() == 2);
  for (const Change& expected : baseline().outcome.changes)
    CHECK(outcome.kinds_in(expected.box) == just(expected.kind));
}
