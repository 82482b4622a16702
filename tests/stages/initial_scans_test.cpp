#include "changedet/lidar/initial_scans.hpp"

#include "sim/presets.hpp"
#include "stages/fixtures.hpp"

using namespace changedet;
using namespace changedet::test;

TEST_CASE("The motion in a drive's first sweep is found from its times, and none is made up") {
  const double sweep_s = GENERATE(0.0, 0.1);
  CAPTURE(sweep_s);
  sim::ScenarioOptions options = sim::small_site(sim::SiteKind::street, 0);
  options.length_m = 20;
  options.spacing_m = 1;
  options.speed_mps = 8;
  options.before.lidar.timing = {sweep_s, true, 0.5};
  const sim::Drive drive = sim::make_scenario(options).before;
  constexpr std::size_t kScans = 10;
  std::vector<FilteredScan> scans(kScans);
  std::vector<InitialScan> initial;
  for (std::size_t i = 0; i < kScans; ++i) {
    const sim::Sweep sweep = drive.sweep(i);
    scans[i] = filtered(sweep);
    // A deskewed scan may still have its times.
    for (std::size_t n = scans[i].phases.size(); n < scans[i].points.size(); ++n)
      scans[i].phases.push_back(azimuth_phase(scans[i].points[n]));
    initial.push_back({scans[i], sweep.world_from_sensor});
  }
  const SweepMotion motion = align_first_scan(initial, kVoxelM, {}).motion;
  CHECK(motion.is_still() == (sweep_s == 0));
  CHECK(std::abs(motion.shift_m.x - options.speed_mps * sweep_s) < kVoxelM);
}
