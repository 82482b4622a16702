// The classifier c(x, y) that says whether two voxels belong to one object (Neuman 4.3).
// `similarity_training.hpp` trains one.
#pragma once

#include <array>
#include <cstddef>

#include "changedet/segment/difference.hpp"
#include "changedet/segment/rbf_svm.hpp"

namespace changedet {

template <std::size_t N, class Difference = DifferenceAndSum>
struct SimilaritySvm {
  using Features = std::array<float, N>;

  Difference difference;
  Features mean{}, scale{};  ///< Standardise the features, so that one gamma suits them all.
  RbfSvm svm;

  Features standardise(Features x) const {
    for (std::size_t i = 0; i < N; ++i) x[i] = (x[i] - mean[i]) * scale[i];
    return x;
  }

  /// What the SVM sees of a pair.
  auto describe(const Features& x, const Features& y) const {
    return difference(standardise(x), standardise(y));
  }

  /// Positive for one object, negative for two; the magnitude is the confidence.
  float operator()(const Features& x, const Features& y) const {
    return svm.decision(describe(x, y));
  }
};

}  // namespace changedet
