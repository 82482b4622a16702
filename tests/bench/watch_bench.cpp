// Whether time and memory stay level while a still lidar watches people pass, in falling snow if
// `SNOW`, the share of rays that meet a flake, is given. It runs on one thread.
//
//   bench_watch [FRAMES [SNOW]]
#include <cstdio>
#include <ctime>
#include <string>

#include "bench/resident.hpp"
#include "changedet/core/random.hpp"
#include "lidar/yard.hpp"

namespace {

using namespace changedet;

constexpr int kWalkScans = 30, kQuietScans = 20;

/// Twice someone crosses the yard, each on another line, and then it is empty for a while.
std::vector<sim::Sweep> record_traffic(sim::Drive drive) {
  std::vector<sim::Sweep> sweeps;
  for (const double y : {3.0, -4.5}) {
    const sim::ThingId person =
        drive.scene.add(sim::make_prop(sim::Prop::person, drive.seed), 0, y);
    for (int step = 0; step < kWalkScans + kQuietScans; ++step, ++drive.seed) {
      if (step < kWalkScans)
        drive.scene.move(person, std::copysign(0.4, y) * (step - kWalkScans / 2.0), y);
      if (step == kWalkScans) drive.scene.remove(person);
      sweeps.push_back(drive.sweep(0));
    }
  }
  return sweeps;
}

/// The flakes are new in each scan, so they reach ever more voxels.
sim::Sweep in_snow(sim::Sweep sweep, double share, Random& random) {
  constexpr double kMeanRangeM = 2.2;
  for (sim::Return& point : sweep.points) {
    if (random.uniform() >= share) continue;
    const double range_m =
        0.6 - kMeanRangeM * std::log((1 - random.uniform()) * (1 - random.uniform()));
    point.position =
        point.position * std::min(static_cast<float>(range_m) / norm(point.position), 1.0F);
  }
  return sweep;
}

}  // namespace

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  const std::size_t frames = argc > 1 ? std::stoul(argv[1]) : 50'000;
  const double snow = argc > 2 ? std::stod(argv[2]) : 0;
  Random random(1);
  const std::size_t tenth = std::max<std::size_t>(frames / 10, 1);
  sim::Drive drive = test::yard_drive();
  drive.lidar.columns = 360;
  drive.route.assign(10, drive.route[0]);
  const test::MappedSite site(drive);
  const std::vector<sim::Sweep> sweeps = record_traffic(drive);

  Options options;
  options.threads = 1;
  Detector detector(site.map(), options);
  std::vector<double> frame_ms, memory_mb;
  std::size_t frame = 0, passers = 0, not_compared = 0;
  for (int part = 0; part < 10; ++part) {
    const std::clock_t start = std::clock();
    for (std::size_t i = 0; i < tenth; ++i, ++frame) {
      const sim::Sweep sweep = in_snow(sweeps[frame % sweeps.size()], snow, random);
      not_compared += detector.detect(sweep.scan()).status != FrameStatus::ok;
      passers += detector.drain_passers().size();
    }
    frame_ms.push_back(1e3 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC /
                       static_cast<double>(tenth));
    memory_mb.push_back(test::resident_mb());
  }
  std::printf("first tenth: %.2f ms of CPU a frame, %.1f MB\n", frame_ms.front(),
              memory_mb.front());
  std::printf("last tenth:  %.2f ms of CPU a frame, %.1f MB\n", frame_ms.back(), memory_mb.back());
  std::printf("%zu frames, %zu not compared; %zu passers of %zu people; %zu changes stand\n", frame,
              not_compared, passers, frame / (kWalkScans + kQuietScans), detector.changes().size());
}
