// Times each vector kernel beside its plain version, and the colouring of a whole scan.
#include <benchmark/benchmark.h>

#include <vector>

#include "changedet/core/random.hpp"
#include "changedet/voxel/colouring.hpp"
#include "kernels/kernels.hpp"
#include "sim/scenario.hpp"

namespace changedet {
namespace {

std::vector<float> random_values(std::size_t count) {
  Random random(count);
  std::vector<float> values(count);
  for (float& value : values) value = static_cast<float>(random.normal());
  return values;
}

/// 1,000 queries of the built-in model's size.
void svm_decisions(benchmark::State& state, bool vectorised) {
  constexpr std::size_t kDimension = 36, kSupport = 192;
  const RbfSvm svm{kDimension, 0.01F, 0, random_values(kSupport * kDimension),
                   random_values(kSupport)};
  std::vector<float> out(1000);
  const std::vector<float> queries = random_values(out.size() * kDimension);
  while (state.KeepRunning()) {
    if (vectorised) kernels::svm_decisions(svm, queries.data(), out);
    for (std::size_t i = 0; !vectorised && i < out.size(); ++i) {
      out[i] = svm.decision({&queries[i * kDimension], kDimension});
    }
    benchmark::DoNotOptimize(out.data());
  }
}

/// A 64-beam scan and an image of KITTI's size.
void colour_scan(benchmark::State& state) {
  sim::ScenarioOptions options;
  options.before.lidar = sim::Lidar::beams64();
  std::vector<Vec3f> points;
  for (const sim::Return& point : sim::make_scenario(options).before.sweep(0).points) {
    points.push_back(point.position);
  }
  const Image image{1242, 375, PixelFormat::bgr8, std::vector<std::uint8_t>(1242 * 375 * 3, 99)};
  const Pose camera_from_sensor{{{{0, -1, 0}, {0, 0, -1}, {1, 0, 0}}}, {0.06, -0.08, -0.27}};
  const std::vector<CalibratedImage> images{
      {image.view(), {720, 720, 610, 173}, camera_from_sensor}};
  while (state.KeepRunning()) benchmark::DoNotOptimize(colour_points(points, images));
  state.counters["points"] = static_cast<double>(points.size());
}

BENCHMARK_CAPTURE(svm_decisions, plain, false);
BENCHMARK_CAPTURE(svm_decisions, vectorised, true);
BENCHMARK(colour_scan);

}  // namespace
}  // namespace changedet
