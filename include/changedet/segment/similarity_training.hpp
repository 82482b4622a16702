// Trains the similarity classifier from pairs of voxels, over any difference function (Neuman 4.3).
#pragma once

#include <cmath>
#include <vector>

#include "changedet/segment/similarity_svm.hpp"
#include "changedet/segment/svm_reduction.hpp"
#include "changedet/segment/svm_training.hpp"
#include "changedet/segment/voxel_pair.hpp"

namespace changedet {

struct SimilarityTraining {
  std::size_t search_pairs = 2000;  ///< libsvm's time grows with the square of these two.
  std::size_t svm_pairs = 6000;
  std::size_t support_vectors = 192;
};

/// A classifier whose standardisation suits `pairs`, and that has no SVM yet.
template <class Difference = DifferenceAndSum, std::size_t N>
SimilaritySvm<N, Difference> standardised_for(const std::vector<VoxelPair<N>>& pairs) {
  SimilaritySvm<N, Difference> classifier;
  const double count = 2.0 * static_cast<double>(pairs.size());
  for (std::size_t i = 0; i < N; ++i) {
    double sum = 0, squares = 0;
    for (const VoxelPair<N>& pair : pairs) {
      sum += static_cast<double>(pair.x[i]) + pair.y[i];
      squares += square<double>(pair.x[i]) + square<double>(pair.y[i]);
    }
    const double variance = squares / count - square(sum / count);
    classifier.mean[i] = static_cast<float>(sum / count);
    // Nothing is learned of a feature that never varied, so it must not count when it does.
    classifier.scale[i] = variance > 1e-8 ? static_cast<float>(1 / std::sqrt(variance)) : 0;
  }
  return classifier;
}

template <std::size_t N, class Difference>
SvmExamples examples_of(const SimilaritySvm<N, Difference>& classifier,
                        const std::vector<VoxelPair<N>>& pairs) {
  SvmExamples examples;
  for (const VoxelPair<N>& pair : pairs) {
    examples.add(classifier.describe(pair.x, pair.y), pair.alike);
  }
  return examples;
}

/// Gives `classifier` its SVM, whose decision is then a log odds, and returns the C and gamma
/// found. These are chosen on the last fifth of `pairs`: list them in the order they were seen.
template <std::size_t N, class Difference>
SvmParameters train_similarity(SimilaritySvm<N, Difference>& classifier,
                               const std::vector<VoxelPair<N>>& pairs,
                               const SimilarityTraining& training = {}) {
  const SvmExamples all = examples_of(classifier, pairs);
  const std::size_t split = all.size() / 10 * 8;
  const SvmParameters parameters =
      search_grid(all.thinned(0, split, training.search_pairs),
                  all.thinned(split, all.size(), training.search_pairs));
  const RbfSvm whole = train_svm(all.thinned(0, all.size(), training.svm_pairs), parameters);
  classifier.svm = reduce_svm(whole, training.support_vectors, all, parameters.c);
  return parameters;
}

}  // namespace changedet
