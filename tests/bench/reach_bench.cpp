// The smallest cube that each simulated lidar finds at each range, with default options.
#include <cstdio>

#include "lidar/yard.hpp"

namespace {

using namespace changedet;

constexpr double kSidesM[] = {0.15, 0.2, 0.25, 0.3, 0.4, 0.5, 0.7, 1, 1.5, 2};
constexpr double kRangesM[] = {5, 10, 20, 30};
constexpr int kTrials = 4;

/// Ten metres across an open yard, with buildings on one side to align to.
sim::Drive drive_with(const sim::Lidar& lidar) {
  sim::Drive drive;
  drive.scene.add(sim::make_building(20, 6, 1), 2, -14);
  drive.scene.add(sim::make_building(12, 6, 2), 24, -8, 1.2);
  drive.scene.add(sim::make_building(12, 6, 3), -18, -10, -0.8);
  drive.lidar = lidar;
  drive.route = sim::straight_route(drive.scene, -5, 5, 1);
  return drive;
}

bool is_found(const test::MappedSite& site, sim::Drive drive, double side_m, double range_m,
              int trial) {
  drive.seed += 100 + trial;
  drive.route = sim::straight_route(drive.scene, -4.7, 5.3, 1, 0.1 * trial);
  const Vec3f size = Vec3d{side_m, side_m, side_m}.cast<float>();
  const sim::ThingId cube =
      drive.scene.add(sim::make_block(size), 0.7 * trial - 1, range_m + 0.13 * trial, 0.4 * trial);
  return !site.detect(drive).kinds_in(drive.scene.bounds(cube)).empty();
}

/// The least side that every trial finds; 0 if there is none.
double smallest_side_m(const test::MappedSite& site, const sim::Drive& drive, double range_m) {
  for (const double side_m : kSidesM) {
    int trial = 0;
    while (trial < kTrials && is_found(site, drive, side_m, range_m, trial)) ++trial;
    if (trial == kTrials) return side_m;
  }
  return 0;
}

}  // namespace

int main() {  // NOLINT(bugprone-exception-escape)
  for (const sim::Lidar& lidar :
       {sim::Lidar::beams16(), sim::Lidar::beams32(), sim::Lidar::beams64()}) {
    const sim::Drive drive = drive_with(lidar);
    const test::MappedSite site(drive);
    for (const double range_m : kRangesM) {
      const double side_m = smallest_side_m(site, drive, range_m);
      std::printf("%d beams, at %2.0f m: ", lidar.beams, range_m);
      side_m > 0 ? std::printf("%.2f m\n", side_m) : std::puts("none");
    }
  }
}
