// What only a change's surroundings, or a ray that returned nothing or twice, can tell.
#include "changedet/core/random.hpp"
#include "lidar/patrols.hpp"

using namespace changedet;
using namespace changedet::test;
using sim::Prop;

namespace {

bool has_appeared(const Outcome& outcome, const Box& box) {
  return outcome.kinds_in(box) == just(ChangeKind::appeared);
}

/// Gives each ray that crosses `box` a first return in it, by chance, and keeps its own return too.
void add_first_returns(sim::Sweep& sweep, const Box& box, double chance_per_step, Random& random) {
  constexpr float kStepM = 0.1F;
  for (const sim::Return& last : std::vector(sweep.points)) {
    const float range_m = norm(last.position);
    for (int step = 1; static_cast<float>(step) * kStepM < range_m - 1; ++step) {
      sim::Return first = last;
      first.position = last.position * (static_cast<float>(step) * kStepM / range_m);
      if (!box.contains(sweep.world_from_sensor * first.position.cast<double>()) ||
          random.uniform() >= chance_per_step)
        continue;
      sweep.points.push_back(first);
      break;
    }
  }
}

}  // namespace

TEST_CASE("Crowns whose leaves come out or fall are no change, and the things under them are",
          "[.long]") {
  sim::ScenarioOptions options;
  options.seed = 31;
  options.replaced = 0;
  (GENERATE(true, false) ? options.leaves_before : options.leaves_after) = 0.15;
  const sim::Scenario scenario = sim::make_scenario(options);
  const Outcome outcome = patrol(RecordedMap(record(scenario.before)).map, record(scenario.after));
  INFO(listed(outcome.changes));
  float expected_in_crowns = 0;  // Of dozens, so one may be a near miss.
  for (const Change& change : outcome.changes)
    expected_in_crowns += change.box.centre().z > 2 ? change.confidence : 0;
  CHECK(expected_in_crowns < 0.5);
  for (const sim::TrueChange& truth : scenario.changes)
    CHECK_FALSE(outcome.kinds_in(truth.box).empty());
}

TEST_CASE("A person is found where a crowd walked during mapping") {
  sim::Drive before = yard_drive();
  before.route = sim::straight_route(before.scene, 0, 6, 0.4);
  for (int i = 0; i < 6; ++i)
    before.movers.push_back(
        {sim::make_prop(Prop::person, i), {-1.7 * i, 3 + 0.3 * i, 0}, {0.9, 0, 0}});
  sim::Drive after = later(before);
  const sim::ThingId person = after.scene.add(sim::make_prop(Prop::person), 3, 3.7);
  const Outcome outcome = MappedSite(before).detect(after);
  INFO(listed(outcome.changes));
  CHECK(outcome.changes.size() == 1);
  CHECK(has_appeared(outcome, after.scene.bounds(person)));
}

TEST_CASE("A person in a hedge is found") {
  sim::Drive before = yard_drive();
  for (int i = 0; i < 7; ++i) before.scene.add(sim::make_prop(Prop::bush, i), i - 0.5, 4.5);
  sim::Drive after = later(before);
  const sim::ThingId person = after.scene.add(sim::make_prop(Prop::person), 3, 4.1);
  const Outcome outcome = MappedSite(before).detect(after);
  INFO(listed(outcome.changes));
  CHECK(has_appeared(outcome, after.scene.bounds(person)));
}

TEST_CASE("A load that hangs against the sky is found") {
  sim::Drive before = yard_drive();
  before.route = sim::straight_route(before.scene, -3, 6, 1.5);
  sim::Drive after = later(before);
  const sim::ThingId load = after.scene.add(sim::make_block({1.5F, 1.5F, 1}, 2), -8, 1);
  const Outcome outcome = MappedSite(before).detect(after);
  INFO(listed(outcome.changes));
  CHECK_FALSE(outcome.kinds_in(after.scene.bounds(load)).empty());
}

TEST_CASE("With second returns, dust is no change and a mesh is") {
  const Box dust{{1, 3, 0.2}, {5, 6, 2}}, mesh{{1, -4.05, 0.2}, {5, -3.95, 2}};
  sim::Drive after = later(yard_drive());
  after.route = sim::straight_route(after.scene, 0.3, 6.3, 0.6, 0.3);
  Random random(3);
  const Outcome outcome = MappedSite(yard_drive()).detect(after, {}, [&](sim::Sweep& sweep) {
    add_first_returns(sweep, dust, 0.03, random);
    add_first_returns(sweep, mesh, 0.3, random);
  });
  INFO(listed(outcome.changes));
  CHECK(outcome.kinds_in(dust).empty());
  CHECK(has_appeared(outcome, mesh));
}

TEST_CASE("A puddle that mirrors a building is no hole") {
  const Box puddle{{1, 3, -0.1}, {5, 7, 0.1}};
  const sim::Drive after = later(yard_drive());
  const Outcome outcome = MappedSite(yard_drive()).detect(after, {}, [&](sim::Sweep& sweep) {
    // The building's front is 13 m to the left, and a reflected ray seems to go straight on to it.
    const Vec3d& from = sweep.world_from_sensor.translation;
    for (sim::Return& point : sweep.points) {
      const Vec3d at = sweep.world_from_sensor * point.position.cast<double>();
      if (puddle.contains(at))
        point.position = point.position * static_cast<float>((13 - from.y) / (at.y - from.y));
    }
  });
  INFO(listed(outcome.changes));
  CHECK(outcome.kinds_in(puddle).empty());
}

TEST_CASE("A glossy floor is not new where a crate has gone") {
  sim::Drive before = yard_drive();
  before.weather.gloss = 0.5;
  before.route = sim::straight_route(before.scene, -6, 6, 1.5);
  const sim::Drive after = later(before);
  const Box crate = before.scene.bounds(before.scene.add(sim::make_block({1.2F, 1.2F, 1}), 5, 4));
  const Outcome outcome = MappedSite(before).detect(after);
  INFO(listed(outcome.changes));
  CHECK(outcome.kinds_in(crate) == just(ChangeKind::disappeared));
}

TEST_CASE("A box of 25 cm within 5 m is found wherever it lies on the grid") {
  const MappedSite site(yard_drive());
  Random random(7);
  sim::Drive after = later(yard_drive());
  std::vector<sim::ThingId> boxes;
  for (const double x : {0, 2, 4, 6}) {
    for (const double y : {-4, 4}) {
      boxes.push_back(after.scene.add(sim::make_block({0.25F, 0.25F, 0.25F}),
                                      x + random.uniform(0, 0.2), y + random.uniform(0, 0.2),
                                      random.uniform(0, kPi)));
    }
  }
  const Outcome outcome = site.detect(after);
  INFO(listed(outcome.changes));
  for (const sim::ThingId box : boxes) CHECK(has_appeared(outcome, after.scene.bounds(box)));
  CHECK(outcome.changes.size() == boxes.size());
}

TEST_CASE("A person who lies where a car stood is found") {
  sim::Drive before = yard_drive(), after = later(before);
  before.scene.add(sim::make_prop(Prop::car), 3, 4.5);
  const Box person =
      after.scene.bounds(after.scene.add(sim::make_prop(Prop::lying_person), 3, 4.3));
  const Outcome outcome = MappedSite(before).detect(after);
  INFO(listed(outcome.changes));
  CHECK(std::any_of(outcome.changes.begin(), outcome.changes.end(), [&](const Change& change) {
    return change.kind == ChangeKind::appeared && person.grown(0.3).contains(change.box.min) &&
           person.grown(0.3).contains(change.box.max);
  }));
}

TEST_CASE("A person on a lawn that has grown is an entry of their own") {
  const float height_m = GENERATE(0.15F, 0.3F);
  sim::Material grass;
  grass.leaf_share = 0.3F;
  sim::Drive after = later(yard_drive());
  after.scene.add(sim::make_block({16, 6, height_m}, 0, grass), 3, 5.5);
  const Box person = after.scene.bounds(after.scene.add(sim::make_prop(Prop::person), 3, 4.5));
  const Outcome outcome = MappedSite(yard_drive()).detect(after);
  INFO(listed(outcome.changes));
  CHECK(std::any_of(outcome.changes.begin(), outcome.changes.end(), [&](const Change& change) {
    return change.box.contains(person.centre()) && person.grown(0.6).contains(change.box.min) &&
           person.grown(0.6).contains(change.box.max);
  }));
}
