// Whether time, memory and the map's size a kilometre stay level as the route grows.
//
//   bench_scale [SHORT_M LONG_M]
//
// Each case runs in a process of its own, so that its peak memory is its own.
#include <benchmark/benchmark.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <functional>
#include <iostream>
#include <map>
#include <numeric>

#include "bench/endless_drive.hpp"
#include "bench/timing.hpp"
#include "camera/mural.hpp"
#include "changedet/changedet.hpp"
#include "support/temp_dir.hpp"

namespace changedet::bench {
namespace {

namespace fs = std::filesystem;

constexpr int kSparseM = 4;  // Between scans: keeps 10 km to a few minutes.
constexpr int kDenseM = 1;   // 10 Hz at 36 km/h.

struct Figures {
  double frame_ms = 0;  ///< The median.
  double mean_ms = 0, peak_mb = 0, map_mb = 0, open_ms = 0, changes = 0, not_compared = 0,
         first_ms = 0;
};

Figures timed(const std::vector<double>& frame_ms) {
  return {median(frame_ms),
          std::accumulate(frame_ms.begin(), frame_ms.end(), 0.0) / frame_ms.size()};
}

Figures in_own_process(const std::function<Figures()>& work) {
  int ends[2];
  if (pipe(ends) != 0) throw std::runtime_error("no pipe");
  Figures figures;
  const pid_t child = fork();
  if (child == 0) {
    try {
      figures = work();
      _exit(write(ends[1], &figures, sizeof figures) < 0 ? 1 : 0);
    } catch (const std::exception& error) {
      std::cerr << error.what() << '\n';
      _exit(1);
    }
  }
  close(ends[1]);
  const bool answered = read(ends[0], &figures, sizeof figures) == sizeof figures;
  close(ends[0]);
  rusage usage{};
  wait4(child, nullptr, 0, &usage);
  if (!answered) throw std::runtime_error("a case failed");
  figures.peak_mb = static_cast<double>(usage.ru_maxrss) * 1024 / 1e6;
  return figures;
}

Scan frame_of(const sim::Sweep& sweep) { return sweep.scan(); }
Photo frame_of(const test::Frame& frame) { return {frame.image.view(), frame.pose}; }

/// Each place has a picture of its own. On the second visit, every sixteenth has a new object.
test::Frame mural_at(int index, bool second) {
  Image image = test::mural(index, second ? 3 : 0, 512, 192);
  if (second && index % 16 == 0) image = test::painted(image, test::kLeftSpot, test::kRed);
  return {std::move(image), test::at(index * kSparseM)};
}

template <class FrameAt>
Figures map_frames(const fs::path& path, int frames, const FrameAt& frame_at) {
  Mapper mapper(path, {}, WriteMode::overwrite);
  std::vector<double> frame_ms;
  for (int i = 0; i < frames; ++i) {
    const auto frame = frame_at(i);
    frame_ms.push_back(milliseconds_of([&] { mapper.add(frame_of(frame)); }));
  }
  Figures figures = timed(frame_ms);
  figures.map_mb = static_cast<double>(mapper.finish().info().bytes) / 1e6;
  return figures;
}

template <class FrameAt>
Figures detect_frames(const fs::path& path, int frames, const FrameAt& frame_at) {
  std::vector<double> open_ms(9), frame_ms;
  for (double& ms : open_ms) ms = milliseconds_of([&] { const Detector opened(Map::open(path)); });
  Detector detector(Map::open(path));
  int not_compared = 0;
  for (int i = 0; i < frames; ++i) {
    const auto frame = frame_at(i);
    frame_ms.push_back(milliseconds_of(
        [&] { not_compared += detector.detect(frame_of(frame)).status != FrameStatus::ok; }));
  }
  Figures figures = timed(frame_ms);
  figures.first_ms = frame_ms.front();
  figures.open_ms = median(open_ms);
  figures.changes = static_cast<double>(detector.changes().size());
  figures.not_compared = not_compared;
  return figures;
}

/// Later cases of one group are also given as ratios to its first.
void add_case(const std::string& group, int size, const std::function<Figures()>& work) {
  static std::map<std::string, Figures> firsts;
  const auto run = [=](benchmark::State& state) {
    Figures figures;
    for ([[maybe_unused]] auto iteration : state) figures = in_own_process(work);
    const auto [entry, is_first] = firsts.try_emplace(group, figures);
    const Figures& first = entry->second;
    const std::pair<std::string, double Figures::*> fields[] = {
        {"frame_ms", &Figures::frame_ms}, {"mean_ms", &Figures::mean_ms},
        {"peak_MB", &Figures::peak_mb},   {"map_MB", &Figures::map_mb},
        {"open_ms", &Figures::open_ms},   {"changes", &Figures::changes},
        {"first_ms", &Figures::first_ms}};
    for (const auto& [name, field] : fields) {
      if (first.*field == 0) continue;
      state.counters[name] = figures.*field;
      if (!is_first) state.counters[name + "_ratio"] = figures.*field / first.*field;
    }
    if (figures.open_ms > 0) state.counters["not_compared"] = figures.not_compared;
  };
  benchmark::RegisterBenchmark((group + '/' + std::to_string(size)).c_str(), run)
      ->Iterations(1)
      ->Unit(benchmark::kSecond);
}

void run_cases(int short_m, int long_m) {
  const test::TempDir folder;
  const EndlessDrive first(folder / "first", EndlessDrive::first, kDenseM);
  const EndlessDrive second(folder / "second", EndlessDrive::second, kSparseM);
  const fs::path path = folder / "route.cdmap";
  const auto map_route = [&](int length_m, int spacing_m) {
    return [&, length_m, spacing_m] {
      return map_frames(path, length_m / spacing_m,
                        [&](int i) { return first.sweep_at(i * spacing_m); });
    };
  };
  for (const int length_m : {short_m, long_m}) {
    add_case("map_metres", length_m, map_route(length_m, kSparseM));
    add_case("detect_metres", length_m, [&, length_m] {
      return detect_frames(path, length_m / kSparseM,
                           [&](int i) { return second.sweep_at(i * kSparseM); });
    });
    if (!CHANGEDET_WITH_OPENCV) continue;
    add_case("map_photos_metres", length_m, [&, length_m] {
      return map_frames(path, length_m / kSparseM, [](int i) { return mural_at(i, false); });
    });
    add_case("detect_photos_metres", length_m, [&, length_m] {
      return detect_frames(path, length_m / kSparseM, [](int i) { return mural_at(i, true); });
    });
  }
  add_case("map_densely_metres", short_m, map_route(short_m, kDenseM));
  for (const int scans : {30, 150}) {
    add_case("stand_scans", scans, [&, scans] { return map_frames(path, scans, standing_sweep); });
  }
  benchmark::RunSpecifiedBenchmarks();
}

}  // namespace
}  // namespace changedet::bench

int main(int argc, char** argv) try {
  benchmark::Initialize(&argc, argv);
  changedet::bench::run_cases(argc > 2 ? std::stoi(argv[1]) : 1'000,
                              argc > 2 ? std::stoi(argv[2]) : 10'000);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
