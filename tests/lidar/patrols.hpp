// Maps one recorded drive, patrols with another, and compares the reports with the truth.
#pragma once

#include <set>

#include "lidar/yard.hpp"
#include "sim/presets.hpp"
#include "support/catch.hpp"

namespace changedet::test {

using Recording = std::vector<sim::Sweep>;

inline Recording record(const sim::Drive& drive) {
  Recording sweeps;
  for (std::size_t i = 0; i < drive.size(); ++i) sweeps.push_back(drive.sweep(i));
  return sweeps;
}

/// A map in a folder of its own.
struct RecordedMap {
  TempDir folder;
  MappingSummary summary;
  Map map;

  explicit RecordedMap(const Recording& sweeps, const Options& options = {})
      : map(write(sweeps, options, WriteMode::create)) {}

  void extend(const Recording& sweeps, const Options& options = {}) {
    map = write(sweeps, options, WriteMode::extend);
  }

 private:
  Map write(const Recording& sweeps, const Options& options, WriteMode mode) {
    Mapper mapper(folder / "site.cdmap", options, mode);
    for (const sim::Sweep& sweep : sweeps) mapper.add(sweep.scan());
    Map written = mapper.finish();
    summary = mapper.summary();
    return written;
  }
};

inline Outcome patrol(const Map& map, const Recording& sweeps, const Options& options = {}) {
  Detector detector(map, options);
  Outcome outcome;
  for (const sim::Sweep& sweep : sweeps) outcome.frames.push_back(detector.detect(sweep.scan()));
  outcome.changes = detector.changes();
  for (const Change& change : outcome.changes) outcome.patches.push_back(detector.patch(change.id));
  return outcome;
}

/// Each plain, large object is found, and at most one report is false.
inline void check_changes(const std::vector<Change>& changes, const sim::Scenario& scenario) {
  static const std::set<std::string> kPlain{"block", "person", "barrel", "crate", "car", "bin"};
  const auto is_on = [](const Change& change, const sim::TrueChange& truth) {
    const bool gone = truth.event == sim::TrueEvent::disappeared;
    return gone == (change.kind == ChangeKind::disappeared) &&
           truth.box.grown(0.5).contains(change.box.centre());
  };
  INFO(listed(changes));
  int plain = 0;
  for (const sim::TrueChange& truth : scenario.changes) {
    if (kPlain.count(truth.name) == 0) continue;
    ++plain;
    const Vec3d at = truth.box.centre();
    INFO(truth.name << ' ' << name_of(truth.event) << " at " << at.x << ' ' << at.y << ' ' << at.z);
    CHECK(std::any_of(changes.begin(), changes.end(),
                      [&](const Change& change) { return is_on(change, truth); }));
  }
  CHECK(plain > 0);
  const auto false_reports =
      std::count_if(changes.begin(), changes.end(), [&](const Change& change) {
        return std::none_of(scenario.changes.begin(), scenario.changes.end(),
                            [&](const sim::TrueChange& truth) { return is_on(change, truth); });
      });
  CHECK(false_reports <= 1);
}

/// How far the worst `ok` frame is from where it was taken.
inline double worst_offset_m(const Outcome& outcome, const sim::Scenario& scenario) {
  double worst_m = 0;
  for (std::size_t i = 0; i < outcome.frames.size(); ++i) {
    if (outcome.frames[i].status != FrameStatus::ok) continue;
    const Vec3d off =
        outcome.frames[i].map_from_sensor.translation - scenario.true_pose(i).translation;
    if (norm(off) > 0.3)
      UNSCOPED_INFO("frame " << i << " is off by " << off.x << ' ' << off.y << ' ' << off.z);
    worst_m = std::max(worst_m, norm(off));
  }
  return worst_m;
}

inline double ok_share(const Outcome& outcome) {
  return static_cast<double>(outcome.frames_with(FrameStatus::ok)) /
         static_cast<double>(outcome.frames.size());
}

/// Maps the first drive and checks the second against it.
inline void check_scenario(const sim::Scenario& scenario) {
  const RecordedMap site(record(scenario.before));
  const Outcome outcome = patrol(site.map, record(scenario.after));
  CHECK(ok_share(outcome) >= 0.9);
  CHECK(worst_offset_m(outcome, scenario) < 0.3);
  check_changes(outcome.changes, scenario);
}

/// The second drive of `scenario` gets a block that the first lacks.
inline void add_new_block(sim::Scenario& scenario, const Vec3f& size, double x, double y) {
  const sim::ThingId id = scenario.after.scene.add(sim::make_block(size), x, y, 0.3);
  scenario.changes.push_back(
      {sim::TrueEvent::appeared, "block", 0, id, scenario.after.scene.bounds(id)});
}

/// The second drive is `before` on another day. One block has gone from it, and one has come.
inline sim::Scenario with_two_blocks(const sim::Drive& before) {
  sim::Scenario scenario{before, later(before), {}};
  const sim::ThingId id = scenario.before.scene.add(sim::make_block({1.2F, 1, 1.3F}), 2, -3.5, 0.5);
  scenario.changes.push_back(
      {sim::TrueEvent::disappeared, "block", id, 0, scenario.before.scene.bounds(id)});
  add_new_block(scenario, {1.4F, 1, 1.5F}, 5, 4);
  return scenario;
}

inline sim::Scenario light_yard() {
  sim::Drive drive = yard_drive();
  drive.lidar.columns = 360;
  return with_two_blocks(drive);
}

/// Four walls of 30 cm around `inside`, which stands on the ground.
inline void add_walls(sim::Scene& scene, const Box& inside) {
  const Vec3f size = inside.size().cast<float>();
  const Vec3d middle = inside.centre();
  for (const double side : {-1, 1}) {
    scene.add_at(sim::make_block({0.3F, size.y + 0.6F, size.z}),
                 {middle.x + side * (size.x / 2 + 0.15), middle.y, inside.min.z});
    scene.add_at(sim::make_block({size.x + 0.6F, 0.3F, size.z}),
                 {middle.x, middle.y + side * (size.y / 2 + 0.15), inside.min.z});
  }
}

}  // namespace changedet::test
