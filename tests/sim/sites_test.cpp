#include <set>

#include "changedet/core/error.hpp"
#include "sim/presets.hpp"
#include "support/catch.hpp"

namespace changedet::sim {
namespace {

constexpr SiteKind kCircuits[] = {SiteKind::indoor, SiteKind::two_storey, SiteKind::forest};

ScenarioOptions sparse_site(SiteKind site, std::uint64_t seed = 0) {
  ScenarioOptions options = small_site(site, seed);
  options.before.lidar.columns = options.after.lidar.columns = 90;
  return options;
}

double share_of(const Sweep& sweep, Class kind) {
  const auto count = std::count_if(sweep.points.begin(), sweep.points.end(),
                                   [&](const Return& point) { return point.kind == kind; });
  return static_cast<double>(count) / static_cast<double>(sweep.points.size());
}

TEST_CASE("a circuit keeps to its straights, rounds its corners and repeats") {
  const Circuit square({{5, 0, 0}, {10, 0, 0}, {10, 10, 0}, {0, 10, 0}, {0, 0, 0}}, 2);
  CHECK(square.length_m() == Approx(4 * 6 + 2 * kPi * 2).epsilon(1e-3));
  const double quarter_m = square.length_m() / 4;
  for (const int laps : {-1, 0, 3}) {
    const Pose pose = square.pose_at(quarter_m + laps * square.length_m(), 1);
    CHECK(norm(pose * Vec3d{2, 0, 0} - Vec3d{9, 7, 0}) < 1e-9);
  }
  CHECK(norm(square.pose_at(quarter_m, 0, true) * Vec3d{2, 1, 1} - Vec3d{11, 3, 1}) < 1e-9);
  CHECK(square.distance_to({10, 0, 0}) == Approx(2 * std::sqrt(2.0) - 2));
}

TEST_CASE("each site has all its changes, in their boxes, and in sight of the drives") {
  for (const SiteKind site : kCircuits) {
    const Scenario scenario = make_scenario(sparse_site(site, 1));
    REQUIRE(scenario.changes.size() == 5);
    std::set<const TrueChange*> seen;
    int strays = 0;
    for (const Drive* drive : {&scenario.before, &scenario.after}) {
      for (std::size_t frame = 0; frame < drive->size(); frame += 3) {
        const Sweep sweep = drive->sweep(frame);
        for (const Return& point : sweep.points) {
          const TrueChange* change = point.thing == 0 ? nullptr : scenario.change_of(point.thing);
          if (change == nullptr) continue;
          seen.insert(change);
          strays += !change->box.grown(0.25).contains(sweep.world_from_sensor *
                                                      point.position.cast<double>());
        }
      }
    }
    CHECK(seen.size() == 5);
    CHECK(strays == 0);
  }
}

TEST_CASE("indoors the robot drives on a floor, touches nothing, and every ray meets something") {
  for (const SiteKind site : {SiteKind::indoor, SiteKind::two_storey}) {
    for (std::uint64_t seed = 0; seed < 3; ++seed) {
      Drive drive = make_scenario(small_site(site, seed)).after;
      drive.lidar = {ScanPattern::spinning, 7, 24, -90, 90, 1.2, 80, 0, 0};
      int open = 0, cramped = 0, off_floor = 0;
      for (std::size_t frame = 0; frame < drive.size(); frame += 2) {
        const std::vector<Return> points = drive.sweep(frame).points;
        open += points.size() != 7 * 24;
        off_floor += std::abs(points.back().position.z + 1.2F) > 0.03F;
        for (const Return& point : points) cramped += norm(point.position) < 0.7F;
      }
      CHECK(open == 0);
      CHECK(cramped == 0);
      CHECK(off_floor == 0);
    }
  }
}

TEST_CASE("two storeys are both driven, and things stand on either floor") {
  ScenarioOptions options = small_site(SiteKind::two_storey);
  options.appeared = 20;
  const Scenario scenario = make_scenario(options);
  const auto is_at = [](double z, int level) { return std::abs(z - level * kStoreyM) < 1e-3; };
  std::array<int, 2> frames{}, things{};
  for (int level = 0; level < 2; ++level) {
    for (const Pose& pose : scenario.before.route)
      frames[level] += is_at(pose.translation.z, level);
    for (const TrueChange& change : scenario.changes) {
      if (change.after == 0) continue;
      things[level] += is_at(
          scenario.after.scene.things().at(change.after).world_from_thing.translation.z, level);
    }
  }
  CHECK(std::min(frames[0], frames[1]) > 20);
  CHECK(std::min(things[0], things[1]) > 3);
  CHECK(things[0] + things[1] == 20);
}

TEST_CASE("a forest's scans hold far more leaves than a street's") {
  const auto leaves = [](SiteKind site) {
    return share_of(make_scenario(sparse_site(site)).before.sweep(4), Class::vegetation);
  };
  CHECK(leaves(SiteKind::forest) > 0.4);
  CHECK(leaves(SiteKind::street) < 0.15);
}

TEST_CASE("a long drive goes round and round in even steps, with thin scans") {
  for (const SiteKind site : {SiteKind::street, SiteKind::indoor}) {
    const Drive drive = make_scenario(long_drive(site)).after;
    REQUIRE(drive.size() == 500);
    int uneven = 0, at_start = 0;
    for (std::size_t frame = 1; frame < drive.size(); ++frame) {
      const Vec3d here = drive.route[frame].translation;
      const double step_m = norm(here - drive.route[frame - 1].translation);
      uneven += step_m > 0.6 || step_m < 0.3;
      at_start += norm(here - drive.route[0].translation) < 0.25;
    }
    CHECK(uneven == 0);
    CHECK(at_start >= 5);
    CHECK(drive.sweep(499).points.size() == Approx(3000).margin(600));
  }
}

TEST_CASE("options that do not suit a site are refused") {
  ScenarioOptions options = small_site(SiteKind::two_storey);
  options.length_m = 12;
  CHECK_THROWS_AS(make_scenario(options), Error);
  options = small_site(SiteKind::indoor);
  options.movers = 1;
  CHECK_THROWS_AS(make_scenario(options), Error);
}

}  // namespace
}  // namespace changedet::sim
