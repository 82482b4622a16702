// Each stage that can be switched off, on a scene that needs it.
#include "lidar/yard.hpp"
#include "support/catch.hpp"

using namespace changedet;
using namespace changedet::test;
using sim::Prop;

namespace {

Options with(const char* key, const char* value) {
  Options options;
  options.set(key, value);
  return options;
}

}  // namespace

TEST_CASE("Without alignment, a pose error makes changes of the walls") {
  const MappedSite site(yard_drive());
  sim::Drive drive = later(yard_drive());
  drive.reported_from_world = Pose::from_translation({0, -0.8, 0});
  CHECK(site.detect(drive).changes.empty());
  CHECK(site.detect(drive, with("alignment", "false")).changes.size() >= 2);
}

TEST_CASE("Without visibility nothing has gone, and what came into view is new") {
  const sim::Drive open = yard_drive();
  sim::Drive walled = later(open);
  const sim::ThingId wall = walled.scene.add(sim::make_block({14, 0.2F, 3}), 3, 5);
  const Outcome outcome = MappedSite(walled).detect(open, with("visibility", "false"));
  CHECK(outcome.kinds_in(walled.scene.bounds(wall)).empty());
  CHECK_FALSE(outcome.changes.empty());
}

TEST_CASE("Without tracking, a walker leaves a trail") {
  sim::Drive drive = later(yard_drive());
  drive.route.assign(8, drive.route[2]);
  drive.movers.push_back({sim::make_prop(Prop::person), {0, 4, 0}, {0.5, 0, 0}});
  const MappedSite site(yard_drive());
  CHECK(site.detect(drive).changes.at(0).box.min.x > 1);
  CHECK(site.detect(drive, with("tracking", "false")).changes.at(0).box.min.x < 0);
}

TEST_CASE("The similarity cut gives an object the part that the map could not see") {
  sim::Drive before = yard_drive();
  before.route.resize(1);
  before.scene.add(sim::make_block({0.3F, 1.5F, 3}), 4, 0.75);  // It shades y > 0.
  sim::Drive after = before;
  after.seed += 1;
  after.route = sim::straight_route(after.scene, 6, 7, 1, -4);
  const sim::ThingId crates = after.scene.add(sim::make_block({0.8F, 1.6F, 1.2F}), 9, -0.2);
  const MappedSite site(before);
  const auto labelled = [&](const Options& options) {
    const std::vector<PointLabel> labels = site.detect(after, options).frames.at(0).labels;
    const sim::Sweep sweep = after.sweep(0);
    double on_crates = 0, flagged = 0;
    for (std::size_t i = 0; i < labels.size(); ++i) {
      on_crates += sweep.points[i].thing == crates;
      flagged += sweep.points[i].thing == crates && labels[i].changed();
    }
    return flagged / on_crates;
  };
  CHECK(labelled({}) > labelled(with("similarity", "false")) + 0.03);
}

TEST_CASE("No change is reported below min_confidence") {
  sim::Drive drive = later(yard_drive());
  drive.scene.add(sim::make_prop(Prop::cone), 14, 7);
  const MappedSite site(yard_drive());
  REQUIRE(site.detect(drive).changes.size() == 1);
  CHECK(site.detect(drive, with("min_confidence", "1")).changes.empty());
}
