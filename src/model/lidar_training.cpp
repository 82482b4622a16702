#include "model/lidar_training.hpp"

#include <map>

#include "changedet/novelty/mda.hpp"
#include "changedet/segment/similarity_training.hpp"

namespace changedet {
namespace {

constexpr std::size_t kLeastPairs = 200;
constexpr std::size_t kLeastSamplesOfAClass = 30;

/// Every class weighs the same in MDA, so one with a handful of voxels would only add noise.
TrainingSet common_classes(const TrainingSet& set) {
  std::map<std::uint16_t, std::size_t> counts;
  for (const std::uint16_t kind : set.classes) ++counts[kind];
  TrainingSet common;
  for (std::size_t i = 0; i < set.samples.size(); ++i) {
    if (counts[set.classes[i]] < kLeastSamplesOfAClass) continue;
    common.samples.push_back(set.samples[i]);
    common.classes.push_back(set.classes[i]);
  }
  return common;
}

template <class Difference>
double held_out_accuracy(const Difference& difference, const TrainingSet& training,
                         const TrainingSet& held_out) {
  auto classifier = standardised_for<Difference>(training.pairs);
  classifier.difference = difference;
  train_similarity(classifier, training.pairs);
  return accuracy(classifier.svm, examples_of(classifier, held_out.pairs));
}

}  // namespace

TrainedModel train_lidar_model(const TrainingSet& set) {
  if (set.pairs.size() < kLeastPairs) {
    throw Error(ErrorCode::bad_input,
                "the labels give " + std::to_string(set.pairs.size()) + " pairs of voxels, and " +
                    std::to_string(kLeastPairs) +
                    " are needed: label objects of several classes, and the ground around them");
  }
  const TrainingSet common = common_classes(set);
  const auto subspace = fit_mda<kEmbeddingSize>(common.samples, common.classes);
  auto classifier = standardised_for(set.pairs);
  const SvmParameters found = train_similarity(classifier, set.pairs);
  return {{subspace, classifier}, found.c, found.gamma};
}

double pair_accuracy(const LidarModel& model, const TrainingSet& set) {
  double right = 0;
  for (const auto& [x, y, alike] : set.pairs) {
    float confidence = 0;
    model.similarity({&x, 1}, {&y, 1}, {&confidence, 1});
    right += (confidence > 0) == alike;
  }
  return right / static_cast<double>(set.pairs.size());
}

std::vector<DifferenceAccuracy> compare_differences(const TrainingSet& training,
                                                    const TrainingSet& held_out) {
  TrainingSet common = common_classes(training);
  const auto scaler = standardised_for(training.pairs);
  for (FeatureVector& sample : common.samples) sample = scaler.standardise(sample);
  using Projected = ProjectedDistance<feature::count>;
  const auto measure = [&](const auto& difference) {
    return held_out_accuracy(difference, training, held_out);
  };
  return {
      {"|x - y|", measure(AbsoluteDifference{})},
      {"{|x - y|, x + y}", measure(DifferenceAndSum{})},
      {"Euclidean distance", measure(EuclideanDistance{})},
      {"distance in 4 PCA axes", measure(Projected{fit_pca<4>(common.samples)})},
      {"distance in 4 MDA axes", measure(Projected{fit_mda<4>(common.samples, common.classes)})},
      {"cosine", measure(CosineSimilarity{})}};
}

}  // namespace changedet
