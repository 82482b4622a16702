// Whether time and memory stay level when every change of every day's patrol is accepted. Other
// cars stand in twelve bays each day. It runs on one thread.
//
//   bench_accept [DAYS]
#include <cstdio>
#include <ctime>
#include <numeric>
#include <string>

#include "bench/resident.hpp"
#include "changedet/core/random.hpp"
#include "lidar/yard.hpp"

namespace {

using namespace changedet;

sim::Drive car_park_on(std::uint64_t day) {
  sim::Drive drive = test::yard_drive(day + 1);
  Random random(day);
  for (int bay = 0; bay < 12; ++bay) {
    if (random.uniform() < 0.3) continue;
    drive.scene.add(sim::make_prop(sim::Prop::car, random.next()), 2.7 * (bay % 6) - 2,
                    (bay < 6 ? 5.5 : -5.5) + 0.2 * random.normal(), kPi / 2);
  }
  drive.route = sim::straight_route(drive.scene, -6, 16, 0.25, 0.2 * random.normal());
  return drive;
}

}  // namespace

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  const std::uint64_t days = argc > 1 ? std::stoul(argv[1]) : 30;
  const test::MappedSite site(car_park_on(0));
  Map map = site.map();
  Options options;
  options.threads = 1;
  std::printf("day  edits  changes  mean ms of CPU a scan  first scan  MB\n");
  for (std::uint64_t day = 1; day <= days; ++day) {
    const sim::Drive drive = car_park_on(day);
    Detector detector(map, options);
    std::vector<double> scan_ms;
    for (std::size_t i = 0; i < drive.size(); ++i) {
      const sim::Sweep sweep = drive.sweep(i);
      const std::clock_t start = std::clock();
      detector.detect(sweep.scan());
      scan_ms.push_back(1e3 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC);
    }
    std::printf(
        "%3zu  %5zu  %7zu  %21.2f  %10.1f  %.0f\n", static_cast<std::size_t>(day),
        map.info().accepted.size(), detector.changes().size(),
        std::accumulate(scan_ms.begin(), scan_ms.end(), 0.0) / static_cast<double>(scan_ms.size()),
        scan_ms.front(), test::resident_mb());
    map.accept(detector.history().open);
  }
}
