// The C call's time over the C++ call's, on the same full scans. bindings_bench.py does Python's.
#include <benchmark/benchmark.h>

#include "bench/timing.hpp"
#include "capi/frames.hpp"
#include "support/temp_dir.hpp"

namespace {

using namespace changedet;

void c_over_cpp(benchmark::State& state) {
  sim::ScenarioOptions site;
  site.before.lidar = site.after.lidar = sim::Lidar::beams64();
  const sim::Scenario scenario = sim::make_scenario(site);
  const test::TempDir dir;
  Mapper mapper(dir / "map");
  std::vector<sim::Sweep> sweeps;
  for (std::size_t i = 0; i < scenario.before.size(); ++i) {
    mapper.add(scenario.before.sweep(i).scan());
    sweeps.push_back(scenario.after.sweep(i));
  }
  const Map map = mapper.finish();
  changedet_map* c_map = nullptr;
  changedet_map_open(map.path().c_str(), &c_map);

  std::vector<double> ratios;
  while (state.KeepRunning()) {
    Detector cpp(map);
    const auto c = test::detector_in_c(c_map);
    for (const sim::Sweep& sweep : sweeps) {
      const Scan scan = sweep.scan();
      const auto pose = test::matrix_of(scan.world_from_sensor);
      changedet_scan c_scan = test::scan_of(
          changedet_points_xyz(scan.points.data, scan.points.count, scan.points.stride),
          pose.data());
      c_scan.points.intensity_type = CHANGEDET_SCALAR_FLOAT32;
      c_scan.points.intensity_offset = scan.points.intensity_offset;
      const changedet_result* result = nullptr;
      double in_cpp = 0, in_c = 0;
      // They take turns to go first, and so to find the points in the cache.
      for (const std::size_t turn : {ratios.size(), ratios.size() + 1}) {
        if (turn % 2 == 0) {
          in_cpp = milliseconds_of([&] { cpp.detect(scan); });
        } else {
          in_c =
              milliseconds_of([&] { changedet_detector_detect_scan(c.get(), &c_scan, &result); });
        }
      }
      if (result == nullptr) state.SkipWithError(changedet_last_error());
      ratios.push_back(in_c / in_cpp);
    }
  }
  changedet_map_free(c_map);
  state.counters["median_c_over_cpp"] = median(ratios);
  state.counters["points"] = static_cast<double>(sweeps[0].points.size());
}
BENCHMARK(c_over_cpp)->Iterations(6)->Unit(benchmark::kMillisecond);

}  // namespace
