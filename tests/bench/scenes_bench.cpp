// How the time of a scan varies between scenes and within each. It prints a line of JSON for each.
//
//   bench_scenes CASE...
//
// A case has a log `after`, and a log `before` or a cloud `before.pcd`. `of_first` is the median
// over that of the first case. `slowest` is the slowest `ok` scan after the first, over the median.
// `slowest_doubled` is the same on a map whose every wall stands twice.
#include <filesystem>
#include <iostream>
#include <limits>
#include <nlohmann/json.hpp>

#include "bench/timing.hpp"
#include "changedet/changedet.hpp"
#include "io/log.hpp"
#include "support/temp_dir.hpp"

namespace changedet {
namespace {

namespace fs = std::filesystem;

/// With a `shift`, the drive is mapped a second time that far off, and nothing is aligned.
Map map_of(const io::Log& log, const fs::path& path, const Vec3d& shift = {}) {
  Options options;
  options.lidar.alignment = shift == Vec3d{};
  Mapper mapper(path, options, WriteMode::overwrite);
  for (std::size_t i = 0; i < log.scans().size(); ++i) {
    io::ScanFrame frame = log.read_scan(i);
    mapper.add(frame.scan());
    frame.world_from_sensor.translation += shift;
    if (!options.lidar.alignment) mapper.add(frame.scan());
  }
  return mapper.finish();
}

/// Of the `ok` scans. Each is the least of a few drives, so that a hiccup of the machine is not
/// one.
std::vector<double> scan_times(const Map& map, const io::Log& log) {
  constexpr int kDrives = 3;
  Options options;
  options.threads = 2;
  std::vector<double> least;
  for (int drive = 0; drive < kDrives; ++drive) {
    Detector detector(map, options);
    for (std::size_t i = 0, compared = 0; i < log.scans().size(); ++i) {
      const io::ScanFrame frame = log.read_scan(i);
      FrameStatus status{};
      const double time = milliseconds_of([&] { status = detector.detect(frame.scan()).status; });
      if (status != FrameStatus::ok) continue;
      if (drive == 0) least.push_back(time);
      least.at(compared) = std::min(least.at(compared), time);
      ++compared;
    }
  }
  return least;
}

/// Not a number if there is no later scan.
double slowest_later(const std::vector<double>& times) {
  return times.size() < 2 ? std::numeric_limits<double>::quiet_NaN()
                          : *std::max_element(times.begin() + 1, times.end()) / median(times);
}

void run_cases(const std::vector<fs::path>& cases) {
  constexpr Vec3d kWallsApart{0.3, 0.3, 0};
  const test::TempDir folder;
  double first_ms = 0;
  for (const fs::path& path : cases) {
    const io::Log before(path / (fs::exists(path / "before") ? "before" : "before.pcd")),
        after(path / "after");
    const std::vector<double> times = scan_times(map_of(before, folder / "sharp"), after);
    if (times.empty())
      throw Error(ErrorCode::bad_input, "no scan was compared in " + path.string());
    if (first_ms == 0) first_ms = median(times);
    const nlohmann::ordered_json line{
        {"case", path.filename()},
        {"wall_ms", median(times)},
        {"of_first", median(times) / first_ms},
        {"slowest", slowest_later(times)},
        {"slowest_doubled",
         slowest_later(scan_times(map_of(before, folder / "doubled", kWallsApart), after))}};
    std::cout << line << std::endl;
  }
}

}  // namespace
}  // namespace changedet

int main(int argc, char** argv) try {
  changedet::run_cases({argv + 1, argv + argc});
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
