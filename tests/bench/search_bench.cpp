// The CPU time of the search for a place, on a street that never repeats. It runs on one thread.
//
//   bench_search [LENGTH_M]
#include <cstdio>
#include <ctime>
#include <numeric>
#include <string>

#include "bench/timing.hpp"
#include "changedet/changedet.hpp"
#include "sim/drive.hpp"
#include "sim/sites/street.hpp"
#include "support/temp_dir.hpp"

namespace {

using namespace changedet;

constexpr double kMappingSpacingM = 4, kSpacingM = 0.2;
constexpr std::size_t kOkScans = 20, kMostScans = 400;

Map map_street(sim::Drive& drive, double length_m, const std::filesystem::path& path,
               Options options) {
  options.lidar.alignment = false;  // The poses are exact, and it saves minutes.
  drive.route = sim::straight_route(drive.scene, 0, length_m, kMappingSpacingM);
  Mapper mapper(path, options);
  for (std::size_t i = 0; i < drive.size(); ++i) mapper.add(drive.sweep(i).scan());
  return mapper.finish();
}

/// Drives on from the route's start until the place has been found and held. False if it is not.
bool time_search(const Map& map, const sim::Drive& drive, const Options& options) {
  Detector detector(map, options);
  std::vector<double> search_ms, ok_ms;
  double worst_m = 0;
  for (std::size_t i = 0; i < std::min(drive.size(), kMostScans) && ok_ms.size() < kOkScans; ++i) {
    const sim::Sweep sweep = drive.sweep(i);
    const std::clock_t start = std::clock();
    const ScanResult& result = detector.detect(sweep.scan());
    const double ms = 1e3 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
    // The call that ends the search is part of it.
    if (ok_ms.empty()) search_ms.push_back(ms);
    if (result.status != FrameStatus::ok) continue;
    ok_ms.push_back(ms);
    worst_m = std::max(
        worst_m, norm(result.map_from_sensor.translation - drive.true_lidar_pose(i).translation));
  }
  const double total_s = std::accumulate(search_ms.begin(), search_ms.end(), 0.0) / 1e3;
  std::printf("from %5.0f m: %zu calls, %.2f s of CPU", drive.route[0].translation.x,
              search_ms.size(), total_s);
  if (ok_ms.empty()) {
    std::printf(", not found\n");
    return false;
  }
  const double slowest_ms = *std::max_element(search_ms.begin(), search_ms.end());
  std::printf(", the slowest %.1f times the median ok scan of %.1f ms; at most %.2f m off\n",
              slowest_ms / median(ok_ms), median(ok_ms), worst_m);
  return worst_m < 1;
}

}  // namespace

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  const double length_m = argc > 1 ? std::stod(argv[1]) : 10'000;
  Options options;
  options.threads = 1;
  sim::Drive drive;
  drive.scene = sim::make_street(0, length_m);
  drive.lidar.columns = 360;
  const test::TempDir folder;
  const Map map = map_street(drive, length_m, folder / "street.cdmap", options);

  bool all_found = true;
  for (const double share : {0.1, 0.45, 0.9}) {
    ++drive.seed;
    drive.route = sim::straight_route(drive.scene, share * length_m, share < 0.5 ? length_m : 0,
                                      kSpacingM, 0.4);
    drive.reported_from_world = Pose::from_yaw(5 * share) * drive.true_lidar_pose(0).inverse();
    all_found = time_search(map, drive, options) && all_found;
  }
  return all_found ? 0 : 1;
}
