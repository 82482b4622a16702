// Writing, opening, editing and extending a map file of 3 MB and one of 300 MB.
#include <benchmark/benchmark.h>
#include <sys/resource.h>

#include "store/generations.hpp"
#include "support/temp_dir.hpp"

namespace {

using namespace changedet;

std::filesystem::path path_for(const benchmark::State& state) {
  static const test::TempDir dir;
  return dir / std::to_string(state.range(0));
}

/// Tiles of 100 KB that do not compress.
void write_map(const benchmark::State& state) {
  store::Draft draft(path_for(state), WriteMode::overwrite);
  const Bytes tile = test::noise(100'000, 1);
  for (int x = 0; x < state.range(0) * 10; ++x) draft.blobs().put({Layer::lidar_tile, x}, tile);
  draft.commit();
}

void writing(benchmark::State& state) {
  while (state.KeepRunning()) write_map(state);
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  state.counters["peak_resident_MB"] = static_cast<double>(usage.ru_maxrss) / 1024;
}

template <class Action>
void on_a_map(benchmark::State& state, const Action& action) {
  if (!std::filesystem::exists(path_for(state))) write_map(state);
  while (state.KeepRunning()) action(path_for(state));
}

void opening(benchmark::State& state) {
  on_a_map(state, [](const auto& path) { const store::Snapshot map(path); });
}

void opening_and_reading_a_tile(benchmark::State& state) {
  on_a_map(state, [](const auto& path) {
    store::Snapshot(path).blobs().get({Layer::lidar_tile, 9});
  });
}

void accepting(benchmark::State& state) {
  on_a_map(state, [](const auto& path) { test::write_edits(path, 1); });
}

void extending(benchmark::State& state) {
  on_a_map(state, [](const auto& path) { test::write_tiles(path, 1, WriteMode::extend); });
}

void megabytes(benchmark::internal::Benchmark* run) {
  run->ArgName("MB")->Arg(3)->Arg(300)->Unit(benchmark::kMillisecond)->UseRealTime();
}

BENCHMARK(writing)->Apply(megabytes)->Iterations(1);
BENCHMARK(opening)->Apply(megabytes);
BENCHMARK(opening_and_reading_a_tile)->Apply(megabytes);
BENCHMARK(accepting)->Apply(megabytes);
BENCHMARK(extending)->Apply(megabytes)->Iterations(1);

}  // namespace
