// Measures the `words` model on real photographs, each figure beside its reference in one run.
//
//   bench_words DATA      DATA holds route/season_0*/*.jpg, and fixed/*/query*.jpg with .png masks
#include <benchmark/benchmark.h>

#include <ctime>
#include <filesystem>
#include <iostream>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>
#include <opencv2/saliency.hpp>

#include "camera/words/bit_kernels.hpp"
#include "camera/words/orb.hpp"
#include "changedet/vision/place_classifiers.hpp"
#include "changedet/vision/proposal_training.hpp"
#include "changedet/vision/proposal_weights.hpp"
#include "support/temp_dir.hpp"
#include "words/descriptors.hpp"

namespace changedet::words {
namespace {

using camera::fast_hamming;

std::vector<std::string> files(const std::string& folder, const std::string& pattern) {
  std::vector<std::string> found;
  cv::glob(folder + "/" + pattern, found, true);
  return found;
}

ImageView view_of(const cv::Mat& m) { return {m.data, m.cols, m.rows, m.step, PixelFormat::bgr8}; }

FloatImage plane_of(const cv::Mat& photo) {
  return grey_plane(view_of(photo), photo.cols, photo.rows);
}

template <class Work>
double cpu_ms(const Work& work) {
  const std::clock_t start = std::clock();
  work();
  return 1e3 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
}

/// Ten places, from their bytes to their classifiers, and the same examples in dense libsvm.
void decompression(benchmark::State& state, const std::string& data) {
  constexpr int kPlaces = 10;
  const auto photos = files(data + "/route/season_00", "*.jpg");
  Vocabulary vocabulary({}, kMostWords, fast_hamming);
  std::vector<Bytes> codes;
  for (int i = 0; i <= kPlaces; ++i) {
    const auto [features, objects] = camera::parse_photo(view_of(cv::imread(photos.at(i))));
    const BagOfWords bag = compress_place(features, objects, vocabulary, {}, fast_hamming);
    if (i > 0) codes.push_back(encode_bag(bag));  // The first only fills the vocabulary.
  }
  const auto exemplar = [&](WordId word) { return vocabulary.exemplars()[word]; };
  double ours = 0, dense = 0, bits = 0, equation = 0, classifiers = 0;
  while (state.KeepRunning()) {
    for (const Bytes& code : codes) {
      ours += cpu_ms([&] { PlaceClassifiers(decode_bag(code), exemplar, {}, fast_hamming); });
      const BagOfWords bag = decode_bag(code);
      const Features features = exemplar_features(bag, exemplar);
      for (const ClusterExamples& examples : bag.classifiers) {
        const auto known = truncated(descriptors_in(examples.cluster, features));
        std::vector<Descriptor> changes(examples.changes.size());
        std::transform(examples.changes.begin(), examples.changes.end(), changes.begin(), exemplar);
        dense += cpu_ms([&] { test::DenseSvm(known, changes, WordClassifier::rbf, true); });
        ++classifiers;
      }
      bits += 8.0 * static_cast<double>(code.size());
      equation += space_cost_bits(bag);
    }
  }
  state.counters = {{"ms", ours / kPlaces},        {"dense_ms", dense / kPlaces},
                    {"speedup", dense / ours},     {"classifiers", classifiers / kPlaces},
                    {"bytes", bits / 8 / kPlaces}, {"over_eq2", bits / equation}};
}

/// A full vocabulary, from the summer photos at several sizes, searched for winter's features.
void word_search(benchmark::State& state, const std::string& data) {
  const auto photos = files(data + "/route/season_00", "*.jpg");
  std::vector<Descriptor> words;
  for (std::size_t i = 0; words.size() < kMostWords; ++i) {
    const FloatImage photo = plane_of(cv::imread(photos.at(i % photos.size())));
    const auto pass = static_cast<int>(i / photos.size());
    const Features found = camera::orb_features(resize_by_area(photo, 1024 - 40 * pass, 384));
    words.insert(words.end(), found.descriptors.begin(), found.descriptors.end());
  }
  words.resize(kMostWords);
  const auto queries =
      camera::orb_features(plane_of(cv::imread(data + "/route/season_01/000.jpg"))).descriptors;
  const auto count = static_cast<double>(queries.size());
  while (state.KeepRunning()) {
    std::optional<WordIndex> index;
    double found = 0, least = 0;
    state.counters["build_ms"] = cpu_ms([&] { index.emplace(words, fast_hamming); });
    state.counters["ms"] = cpu_ms([&] {
      for (const Descriptor& query : queries) found += index->nearest(query).bits;
    });
    state.counters["exhaustive_ms"] = cpu_ms([&] {
      for (const Descriptor& query : queries) least += nearest(query, words, fast_hamming).bits;
    });
    state.counters["bits"] = found / count;
    state.counters["exhaustive_bits"] = least / count;
  }
}

std::vector<Region> blobs_of(const cv::Mat& mask) {
  cv::Mat labels, stats, centres;
  const int count = cv::connectedComponentsWithStats(mask == 255, labels, stats, centres);
  std::vector<Region> boxes;
  for (int i = 1; i < count; ++i) {
    const int* s = stats.ptr<int>(i);
    if (s[cv::CC_STAT_AREA] >= 100) boxes.push_back({s[0], s[1], s[0] + s[2], s[1] + s[3]});
  }
  return boxes;
}

std::vector<Region> opencv_proposals(const cv::Mat& photo, const std::string& data) {
  const test::TempDir output;  // OpenCV's BING writes a file at every call.
  const auto bing = cv::saliency::ObjectnessBING::create();
  bing->setTrainingPath(data + "/bing-model");
  bing->setBBResDir(output.path());
  std::vector<cv::Vec4i> boxes;
  bing->computeSaliency(photo, boxes);
  std::vector<Region> regions(boxes.size());
  std::transform(boxes.begin(), boxes.end(), regions.begin(), [](const cv::Vec4i& b) {
    return Region{b[0] - 1, b[1] - 1, b[2], b[3]};
  });
  return regions;
}

/// The share of the masks' objects that one of the first N proposals hits.
void proposal_recall(benchmark::State& state, const std::string& data, bool opencv) {
  const auto masks = files(data + "/fixed", "query*.png");
  double objects = 0, ms = 0;
  std::map<std::size_t, double> hits{{100, 0}, {400, 0}, {1000, 0}, {2000, 0}};
  while (state.KeepRunning()) {
    for (const std::string& mask : masks) {
      const cv::Mat photo = cv::imread(std::filesystem::path(mask).replace_extension("jpg"));
      std::vector<Region> found;
      ms += cpu_ms([&] {
        found = opencv ? opencv_proposals(photo, data)
                       : propose_objects(plane_of(photo), kBuiltInProposals);
      });
      for (const Region& object : blobs_of(cv::imread(mask, cv::IMREAD_GRAYSCALE))) {
        ++objects;
        for (auto& [n, sum] : hits)
          sum += hits_any(object, {found.data(), std::min(n, found.size())});
      }
    }
  }
  state.counters = {{"objects", objects}, {"ms", ms / static_cast<double>(masks.size())}};
  for (const auto& [n, sum] : hits) state.counters["at_" + std::to_string(n)] = sum / objects;
}

}  // namespace
}  // namespace changedet::words

int main(int argc, char** argv) {
  using namespace changedet::words;
  benchmark::Initialize(&argc, argv);
  if (argc != 2) {
    std::cerr << "usage: bench_words DATA\n";
    return 2;
  }
  cv::setNumThreads(0);
  const std::string data = argv[1];
  for (auto* run :
       {benchmark::RegisterBenchmark("decompression", decompression, data),
        benchmark::RegisterBenchmark("word_search", word_search, data),
        benchmark::RegisterBenchmark("proposals", proposal_recall, data, false),
        benchmark::RegisterBenchmark("proposals/opencv", proposal_recall, data, true)}) {
    run->Iterations(1)->Unit(benchmark::kMillisecond);
  }
  benchmark::RunSpecifiedBenchmarks();
}
