// Refits the lidar's scorer, and cross-validates it by site.
//
//   changedet_fit_scorer MODEL FOLDER SITE=CASE...
//
// Cases of one log must be given one SITE, and the simulator's `simulated`. FOLDER gets
// `all.cdmodel`, which is MODEL with the new weights; `default_weights.hpp`, which has them for the
// headers; and `without-SITE.cdmodel`. It also keeps each case's map, for the next run.
#include <algorithm>
#include <cstdio>
#include <map>
#include <optional>
#include <string>

#include "changedet/eval/object_score.hpp"
#include "changedet/lidar_options.hpp"
#include "io/file.hpp"
#include "kernels/workers.hpp"
#include "model/lidar_model.hpp"
#include "output/files.hpp"
#include "output/text.hpp"
#include "training/scorer/fitting.hpp"

namespace changedet::training {
namespace {

namespace fs = std::filesystem;

using ExamplesBySite = std::map<std::string, std::vector<ScorerExample>>;

/// The simulator shows what real logs lack, but it has more things and fewer false segments than
/// they do. At full weight it teaches that every speck is a thing.
constexpr const char* kSimulated = "simulated";
constexpr float kSimulatedRealWeight = 0.3F, kSimulatedFalseWeight = 0.9F;
/// Its clouds are the only ones from the air, and the only ones of changed walls.
constexpr float kSimulatedCloudFactor = 2.5F;

ExamplesBySite gather_examples(const fs::path& model, const fs::path& folder,
                               const std::vector<std::string>& cases) {
  std::vector<std::vector<ScorerExample>> each(cases.size());
  Workers workers(2);
  Parallel(workers).for_each(cases.size(), 1, [&](std::size_t i) {
    if (cases[i].find('=') == std::string::npos) io::fail(cases[i] + ": is not SITE=CASE");
    const fs::path path = cases[i].substr(cases[i].find('=') + 1);
    const std::string name = output::text_of(fs::hash_value(fs::absolute(path)));
    each[i] =
        io::blaming(path, [&] { return scorer_examples(path, folder / (name + ".cdmap"), model); });
  });
  ExamplesBySite by_site;
  for (std::size_t i = 0; i < cases.size(); ++i) {
    std::vector<ScorerExample>& site = by_site[cases[i].substr(0, cases[i].find('='))];
    site.insert(site.end(), each[i].begin(), each[i].end());
  }
  if (const auto simulated = by_site.find(kSimulated); simulated != by_site.end()) {
    for (ScorerExample& example : simulated->second) {
      example.weight *= example.is_real ? kSimulatedRealWeight : kSimulatedFalseWeight;
      if (is_of_cloud(example.cues)) example.weight *= kSimulatedCloudFactor;
    }
  }
  return by_site;
}

ScorerWeights fit_without(const ExamplesBySite& by_site, const std::string& left_out) {
  std::vector<ScorerExample> rest;
  for (const auto& [site, examples] : by_site) {
    if (site != left_out) rest.insert(rest.end(), examples.begin(), examples.end());
  }
  return fit_scorer(rest);
}

/// Segments by their confidence. If that is a true probability, it is the share that are real.
class Reliability {
 public:
  void add(float confidence, bool is_real) {
    const auto edge = std::lower_bound(kUpperEdges.begin(), kUpperEdges.end(), confidence);
    bins_.at(edge - kUpperEdges.begin()) += {1, is_real, confidence};
  }

  void print() const {
    std::printf("\nup to  segments  confidence  real\n");
    for (std::size_t i = 0; i < bins_.size(); ++i) {
      const auto count = static_cast<double>(std::max<std::uint64_t>(bins_[i].reports, 1));
      std::printf("%5.2f  %8.0f  %10.3f  %.3f\n", kUpperEdges[i], count,
                  bins_[i].confidence_sum / count, static_cast<double>(bins_[i].real) / count);
    }
  }

 private:
  static constexpr std::array kUpperEdges{0.05F, 0.2F, 0.4F, 0.6F, 0.8F, 0.95F, 1.0F};
  std::array<ConfidenceBin, kUpperEdges.size()> bins_{};
};

using Folds = std::map<std::string, ScorerWeights>;  // By the site that was left out.

float confidence_of(const Cues& cues, const ScorerWeights& weights) {
  return weights.passes_screen(cues) ? weights.confidence(cues) : 0;
}

Perceptron& perceptron_of(ScorerWeights& weights, bool for_clouds) {
  return for_clouds ? weights.for_clouds : weights.for_scans;
}

/// The shift of one perceptron's log odds that makes it right on average at a site, by Newton's
/// method. Nothing if the site has no example for it.
std::optional<float> shift_at(const std::vector<ScorerExample>& site, ScorerWeights weights,
                              bool for_clouds) {
  constexpr int kSteps = 8;
  float& bias = perceptron_of(weights, for_clouds).output_bias;
  const float fitted = bias;
  for (int step = 0; step < kSteps; ++step) {
    double gradient = 0, curvature = 1, count = 0;
    for (const ScorerExample& example : site) {
      if (is_of_cloud(example.cues) != for_clouds || !weights.passes_screen(example.cues)) continue;
      const double confidence = weights.confidence(example.cues);
      gradient += confidence - static_cast<double>(example.is_real);
      curvature += confidence * (1 - confidence);
      ++count;
    }
    if (count == 0) return std::nullopt;
    bias -= static_cast<float>(gradient / curvature);
  }
  return bias - fitted;
}

/// Weights are surer of the sites that they were fitted to than they should be of others. This is
/// the median of the shifts that the folds need, so that one noisy site does not mute the rest.
float calibration_of(const ExamplesBySite& by_site, const Folds& folds, bool for_clouds) {
  std::vector<float> shifts;
  for (const auto& [site, weights] : folds) {
    if (const auto shift = shift_at(by_site.at(site), weights, for_clouds))
      shifts.push_back(*shift);
  }
  std::sort(shifts.begin(), shifts.end());
  return shifts.empty() ? 0 : shifts[shifts.size() / 2];
}

void print_cross_validation(const ExamplesBySite& by_site, const Folds& folds) {
  const auto threshold = static_cast<float>(LidarOptions{}.min_confidence);
  Reliability reliability;
  std::printf("Each site's segments, by weights fitted to the others:\n");
  std::printf("site                real  found   false  reported\n");
  for (const auto& [site, weights] : folds) {
    std::array<int, 2> all{}, reported{};
    for (const auto& [cues, is_real, weight] : by_site.at(site)) {
      const float confidence = confidence_of(cues, weights);
      reliability.add(confidence, is_real);
      ++all[is_real];
      reported[is_real] += static_cast<int>(confidence >= threshold);
    }
    std::printf("%-18s %5d  %5d  %6d  %8d\n", site.c_str(), all[1], reported[1], all[0],
                reported[0]);
  }
  reliability.print();
}

std::string number_of(float number) {
  return output::text_of(number, std::chars_format::fixed, 4) + 'F';
}

std::string list_of(Span<const float> numbers) {
  std::string text;
  for (const float number : numbers) text += (text.empty() ? "" : ", ") + number_of(number);
  return '{' + text + '}';
}

std::string list_of(const Perceptron& perceptron) {
  std::string hidden;
  for (const Cues& unit : perceptron.hidden) hidden += list_of(unit) + ',';
  return "{{{" + hidden + "}}," + list_of(perceptron.output) + ',' +
         number_of(perceptron.output_bias) + '}';
}

std::string header_of(const ScorerWeights& weights) {
  return "// The built-in model's scorer, for a model that has none. `changedet_fit_scorer` writes "
         "this.\n"
         "#pragma once\n\n#include \"changedet/score/cues.hpp\"\n\nnamespace changedet {\n\n"
         "inline constexpr ScorerWeights kDefaultScorerWeights{" +
         list_of(weights.screen) + ',' + list_of(weights.typical) + ',' +
         list_of(weights.for_scans) + ',' + list_of(weights.for_clouds) +
         "};\n\n}  // namespace changedet\n";
}

void refit(const fs::path& model_file, const fs::path& folder,
           const std::vector<std::string>& cases) {
  const LidarModel model = LidarModel::load(model_file);
  fs::create_directories(folder);
  const ExamplesBySite by_site = gather_examples(model_file, folder, cases);
  Folds folds;
  for (const auto& [site, examples] : by_site) {
    if (by_site.size() > 1 && site != kSimulated) folds[site] = fit_without(by_site, site);
  }
  const float scan_shift = calibration_of(by_site, folds, false),
              cloud_shift = calibration_of(by_site, folds, true);
  const auto finish = [&](ScorerWeights& weights, const std::string& name) {
    weights.for_scans.output_bias += scan_shift;
    weights.for_clouds.output_bias += cloud_shift;
    output::write_file(folder / (name + ".cdmodel"), model.with_scorer(weights).encode());
  };
  for (auto& [site, weights] : folds) finish(weights, "without-" + site);
  ScorerWeights weights = fit_without(by_site, {});
  finish(weights, "all");
  output::write_file(folder / "default_weights.hpp", header_of(weights));
  if (!folds.empty()) print_cross_validation(by_site, folds);
}

}  // namespace
}  // namespace changedet::training

int main(int argc, char** argv) try {
  if (argc < 4) changedet::io::fail("usage: changedet_fit_scorer MODEL FOLDER SITE=CASE...");
  changedet::training::refit(argv[1], argv[2], {argv + 3, argv + argc});
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
