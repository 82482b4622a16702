// Times lidar mapping and detection on two visits, against OctoMap's insertion of the same scans.
//
//   bench_lidar BEFORE AFTER [--benchmark_filter=-octomap]
//
// Times are wall times in milliseconds for one scan, and leave out the reading of files.
#include <benchmark/benchmark.h>
#include <octomap/OcTree.h>
#include <sys/resource.h>

#include <algorithm>
#include <iostream>
#include <map>
#include <string>
#include <vector>

#include "bench/timing.hpp"
#include "changedet/changedet.hpp"
#include "io/log.hpp"
#include "support/temp_dir.hpp"

namespace changedet {
namespace {

constexpr int kDrives = 5;

double peak_resident_mb() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<double>(usage.ru_maxrss) / 1024;
}

Options with_threads(const benchmark::State& state) {
  Options options;
  options.threads = static_cast<int>(state.range(0));
  return options;
}

class LidarBench {
 public:
  LidarBench(const char* before, const char* after) : before_(before), after_(after) {}

  /// The whole drive's time, `finish` included, over its scans.
  void map(benchmark::State& state) {
    std::vector<double> drives;
    while (state.KeepRunning()) {
      drives.push_back(make_map(with_threads(state)) / static_cast<double>(before_.scans().size()));
      state.SetIterationTime(drives.back() / 1000);
    }
    report(state, "map", median(drives));
  }

  /// A scan's time is its median over the drives, so that a hiccup of the machine is not "slowest".
  void detect(benchmark::State& state) {
    if (!std::filesystem::exists(map_path())) make_map({});
    std::vector<std::vector<double>> scans(after_.scans().size());
    std::map<std::string, std::vector<double>> stages;
    while (state.KeepRunning()) {
      Detector detector(Map::open(map_path()), with_threads(state));
      double total = 0;
      for (std::size_t i = 0; i < scans.size(); ++i) {
        const io::ScanFrame frame = after_.read_scan(i);
        const ScanResult* result = nullptr;
        scans[i].push_back(milliseconds_of([&] { result = &detector.detect(frame.scan()); }));
        if (result->status != FrameStatus::ok)
          return state.SkipWithError("a scan was not compared");
        for (const auto& [stage, time] : result->times) stages[stage].push_back(time);
        total += scans[i].back();
      }
      state.SetIterationTime(total / static_cast<double>(scans.size()) / 1000);
    }
    std::vector<double> typical(scans.size());
    std::transform(scans.begin(), scans.end(), typical.begin(), median);
    report(state, "detect", median(typical));
    state.counters["first"] = typical.front();
    state.counters["slowest_later"] = *std::max_element(typical.begin() + 1, typical.end());
    for (const auto& [stage, times] : stages) state.counters["stage_" + stage] = median(times);
  }

  /// At 20 cm, to 40 m, discretised. It runs last, so its memory is in nobody else's peak.
  void insert_into_octomap(benchmark::State& state) {
    std::vector<double> times;
    while (state.KeepRunning()) {
      octomap::OcTree tree(0.2);
      for (const io::Log* log : {&before_, &after_}) {
        for (std::size_t i = 0; i < log->scans().size(); ++i) {
          times.push_back(insert(log->read_scan(i), tree));
        }
      }
      state.SetIterationTime(median(times) / 1000);
    }
    state.counters["median"] = median(times);
    for (const auto& [name, ours] : medians_)
      state.counters["times_" + name] = median(times) / ours;
  }

  bool has_enough_scans() const { return !before_.scans().empty() && after_.scans().size() > 1; }

 private:
  std::filesystem::path map_path() const { return folder_ / "bench.cdmap"; }

  double make_map(const Options& options) {
    Mapper mapper(map_path(), options, WriteMode::overwrite);
    double total = 0;
    for (std::size_t i = 0; i < before_.scans().size(); ++i) {
      const io::ScanFrame frame = before_.read_scan(i);
      total += milliseconds_of([&] { mapper.add(frame.scan()); });
    }
    return total + milliseconds_of([&] { mapper.finish(); });
  }

  /// OctoMap's keys reach only a few kilometres, so the first pose is taken as the origin.
  double insert(const io::ScanFrame& frame, octomap::OcTree& tree) const {
    const Pose start = Pose::from_translation(-before_.scans()[0].pose->translation);
    const Posef pose = (start * frame.world_from_sensor).cast<float>();
    octomap::Pointcloud cloud;
    for (const io::CloudPoint& point : frame.cloud.points) {
      const Vec3f p = pose * point.position;
      if (is_finite(p)) cloud.push_back(p.x, p.y, p.z);
    }
    const octomap::point3d origin(pose.translation.x, pose.translation.y, pose.translation.z);
    return milliseconds_of([&] { tree.insertPointCloud(cloud, origin, 40, false, true); });
  }

  void report(benchmark::State& state, const std::string& name, double milliseconds) {
    medians_[name + '_' + std::to_string(state.range(0))] = milliseconds;
    state.counters["median"] = milliseconds;
    state.counters["peak_mb"] = peak_resident_mb();
  }

  io::Log before_, after_;
  test::TempDir folder_;
  std::map<std::string, double> medians_;
};

int run_benchmarks(const char* before, const char* after) {
  LidarBench bench(before, after);
  if (!bench.has_enough_scans()) throw Error(ErrorCode::bad_input, "the logs have too few scans");
  const auto add = [&](const char* name, void (LidarBench::*body)(benchmark::State&)) {
    return benchmark::RegisterBenchmark(name, [&bench, body](auto& state) { (bench.*body)(state); })
        ->UseManualTime()
        ->Unit(benchmark::kMillisecond);
  };
  add("map", &LidarBench::map)->ArgName("threads")->Arg(2)->Arg(1)->Iterations(kDrives);
  add("detect", &LidarBench::detect)->ArgName("threads")->Arg(2)->Arg(1)->Iterations(kDrives);
  add("octomap", &LidarBench::insert_into_octomap)->Iterations(1);
  benchmark::RunSpecifiedBenchmarks();
  return 0;
}

}  // namespace
}  // namespace changedet

int main(int argc, char** argv) try {
  benchmark::Initialize(&argc, argv);
  if (argc == 3) return changedet::run_benchmarks(argv[1], argv[2]);
  std::cerr << "usage: bench_lidar BEFORE AFTER [--benchmark_filter=-octomap]\n";
  return 2;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
