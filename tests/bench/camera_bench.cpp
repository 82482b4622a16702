// The camera's speed beside OpenCV's ORB, and how often it finds its place, on real photographs.
//
//   bench_camera DATA [KEY=VALUE...]
//
// DATA holds route/season_0{0,1}/*.jpg and seasons/place*/visit*.jpg. The keys are options.
#include <benchmark/benchmark.h>

#include <ctime>
#include <iostream>
#include <opencv2/features2d.hpp>
#include <opencv2/imgcodecs.hpp>

#include "changedet/changedet.hpp"
#include "support/temp_dir.hpp"

namespace changedet {
namespace {

struct Shot {
  cv::Mat image;
  int place = 0;
};
using Shots = std::vector<Shot>;

/// The matching files in order, as the places 0, 1, 2 and so on.
Shots read_shots(const std::string& pattern) {
  std::vector<std::string> paths;
  cv::glob(pattern, paths, true);
  Shots shots;
  for (const std::string& path : paths) {
    shots.push_back({cv::imread(path), static_cast<int>(shots.size())});
  }
  return shots;
}

Photo photo_of(const Shot& shot, bool posed) {
  const cv::Mat& m = shot.image;
  const Pose pose = Pose::from_translation({CameraOptions{}.place_length_m * shot.place, 0, 0});
  return {{m.data, m.cols, m.rows, m.step, PixelFormat::bgr8},
          posed ? std::optional(pose) : std::nullopt};
}

Options options;

Detector detector_for(const Shots& mapped, const test::TempDir& folder) {
  Mapper mapper(folder / "map.cdmap", options);
  for (const Shot& shot : mapped) mapper.add(photo_of(shot, true));
  return Detector(mapper.finish(), options);
}

double cpu_seconds() { return static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

/// Every photo is at a new place, the dearest way to drive.
void speed(benchmark::State& state, const Shots& mapped, const Shots& queries) {
  const test::TempDir folder;
  Detector detector = detector_for(mapped, folder);
  const auto orb = cv::ORB::create(2000);
  double ours = 0, theirs = 0, compared = 0;
  while (state.KeepRunning()) {
    for (const Shot& shot : queries) {
      const double start = cpu_seconds();
      if (detector.detect(photo_of(shot, true)).status != FrameStatus::ok) continue;
      const double middle = cpu_seconds();
      std::vector<cv::KeyPoint> points;
      cv::Mat descriptors;
      orb->detectAndCompute(shot.image, cv::noArray(), points, descriptors);
      ours += middle - start;
      theirs += cpu_seconds() - middle;
      ++compared;
    }
  }
  state.counters = {{"compared", compared},
                    {"changedet_ms", 1e3 * ours / compared},
                    {"orb_ms", 1e3 * theirs / compared},
                    {"ratio", ours / theirs}};
}

void places_found(benchmark::State& state, const Shots& mapped, const Shots& queries, bool posed) {
  const test::TempDir folder;
  Detector detector = detector_for(mapped, folder);
  double right = 0, beside = 0, wrong = 0;
  while (state.KeepRunning()) {
    for (const Shot& shot : queries) {
      const PhotoResult& result = detector.detect(photo_of(shot, posed));
      if (result.status != FrameStatus::ok) continue;
      const auto places_off = std::abs(result.place - shot.place);
      ++(places_off == 0 ? right : places_off == 1 ? beside : wrong);
    }
  }
  const auto count = static_cast<double>(queries.size());
  state.counters = {{"photos", count},
                    {"right", right / count},
                    {"beside", beside / count},
                    {"wrong", wrong / count}};
}

void register_all(const std::string& data) {
  const Shots summer = read_shots(data + "/route/season_00/*.jpg");
  const Shots winter = read_shots(data + "/route/season_01/*.jpg");
  const Shots campus = read_shots(data + "/seasons/visit01.jpg");
  Shots later, elsewhere;
  for (const char* visit : {"02", "03", "04", "05", "06", "07", "08", "09", "10", "11", "12"}) {
    for (const Shot& shot : read_shots(data + "/seasons/visit" + visit + ".jpg")) {
      later.push_back(shot);
      elsewhere.push_back({shot.image, static_cast<int>(elsewhere.size() % summer.size())});
    }
  }
  using benchmark::RegisterBenchmark;
  for (auto* run : {RegisterBenchmark("speed/route", speed, summer, winter),
                    RegisterBenchmark("speed/still", speed, summer, summer),
                    RegisterBenchmark("no_poses/seasons", places_found, campus, later, false),
                    RegisterBenchmark("no_poses/route", places_found, summer, winter, false),
                    RegisterBenchmark("poses/route", places_found, summer, winter, true),
                    RegisterBenchmark("poses/elsewhere", places_found, summer, elsewhere, true)}) {
    run->Iterations(1)->Unit(benchmark::kMillisecond);
  }
}

}  // namespace
}  // namespace changedet

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  if (argc < 2) {
    std::cerr << "usage: bench_camera DATA [KEY=VALUE...]\n";
    return 2;
  }
  changedet::options.threads = 1;  // So that decompressing the places counts in full.
  for (int i = 2; i < argc; ++i) {
    const std::string setting = argv[i];
    const std::size_t equals = setting.find('=');
    changedet::options.set(setting.substr(0, equals), setting.substr(equals + 1));
  }
  cv::setNumThreads(0);
  changedet::register_all(argv[1]);
  benchmark::RunSpecifiedBenchmarks();
}
