// The probability that a feature does not come from a known object (Tanaka, II-B), by an SVM with
// five-fold Platt scaling, or as 1 - exp(-d^2 / sigma^2) of the nearest known feature's distance.
//
// With bits as +-1, every kernel depends on the Hamming distance alone. So a table of 257 values
// fills one Gram matrix, and libsvm trains all six SVMs from it.
#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "changedet/segment/libsvm.hpp"
#include "changedet/vision/platt.hpp"
#include "changedet/vision/words/descriptor.hpp"
#include "changedet/vision/words_options.hpp"

namespace changedet::words {

inline constexpr std::size_t kFolds = 5;
inline constexpr double kSvmCost = 1;
inline constexpr double kRbfWidthBits = 16;
inline constexpr double kNeighbourSigmaBits = 64;

/// By Hamming distance.
using KernelTable = std::array<double, kDescriptorBits + 1>;

inline double kernel_value(WordClassifier kind, int bits) {
  const double cosine = 1 - 2.0 * bits / kDescriptorBits;
  switch (kind) {
    case WordClassifier::linear:
      return cosine;
    case WordClassifier::polynomial:
      return std::pow(cosine + 1, 3);
    case WordClassifier::sigmoid:
      return std::tanh(cosine);
    default:
      return std::exp(-bits / kRbfWidthBits);
  }
}

/// The kernel between all pairs of examples, in the rows that libsvm calls precomputed.
class GramMatrix {
 public:
  /// The examples from `first_positive` on are positive.
  GramMatrix(Descriptors examples, std::size_t first_positive, const KernelTable& table,
             HammingKernel kernel)
      : size_(examples.size()), first_positive_(first_positive), nodes_(size_ * (size_ + 2)) {
    std::vector<std::uint16_t> bits(size_);
    for (std::size_t i = 0; i < size_; ++i) {
      kernel(examples[i], examples, bits.data());
      svm_node* nodes = row(i);
      nodes[0] = {0, static_cast<double>(i + 1)};
      for (std::size_t j = 1; j <= size_; ++j) nodes[j] = {static_cast<int>(j), table[bits[j - 1]]};
      nodes[size_ + 1] = {-1, 0};
    }
  }

  /// Example i is in fold i mod 5. Those of the fold `left_out` get no weight.
  DualSolution train(std::size_t left_out = kFolds) {
    std::vector<svm_node*> rows;
    std::vector<double> labels;
    for (std::size_t i = 0; i < size_; ++i) {
      if (i % kFolds == left_out) continue;
      rows.push_back(row(i));
      labels.push_back(i >= first_positive_ ? 1 : -1);
    }
    const DualSolution part = solve_svm(std::move(rows), std::move(labels), PRECOMPUTED, kSvmCost);
    DualSolution whole{std::vector<double>(size_), part.bias};
    for (std::size_t i = 0, trained = 0; i < size_; ++i) {
      if (i % kFolds != left_out) whole.weights[i] = part.weights[trained++];
    }
    return whole;
  }

  /// Each example's decision, by the SVM that did not see it.
  std::vector<LabelledScore> cross_validate() {
    std::vector<LabelledScore> scores(size_);
    for (std::size_t fold = 0; fold < kFolds; ++fold) {
      const DualSolution svm = train(fold);
      for (std::size_t i = fold; i < size_; i += kFolds) {
        double decision = svm.bias;
        for (std::size_t j = 0; j < size_; ++j) decision += svm.weights[j] * row(i)[j + 1].value;
        scores[i] = {decision, i >= first_positive_};
      }
    }
    return scores;
  }

 private:
  svm_node* row(std::size_t i) { return &nodes_[i * (size_ + 2)]; }

  std::size_t size_, first_positive_;
  std::vector<svm_node> nodes_;
};

/// The same examples in the same order always give the same classifier.
class ChangeClassifier {
 public:
  /// With fewer examples of a class than folds, the nearest neighbour stands in for the SVM.
  ChangeClassifier(Descriptors known, Descriptors changes, WordClassifier kind,
                   HammingKernel kernel = plain_hamming)
      : kernel_(kernel), examples_(known.begin(), known.end()) {
    if (kind == WordClassifier::nearest_neighbour) return;
    if (known.size() < kFolds || changes.size() < kFolds) return;
    for (int bits = 0; bits <= kDescriptorBits; ++bits) table_[bits] = kernel_value(kind, bits);
    examples_.insert(examples_.end(), changes.begin(), changes.end());
    GramMatrix gram(examples_, known.size(), table_, kernel);
    svm_ = gram.train();
    platt_ = fit_platt(gram.cross_validate());
  }

  double probability(const Descriptor& feature) const {
    if (!svm_.weights.empty()) return platt_(decision(feature));
    const double distance = nearest(feature, examples_, kernel_).bits / kNeighbourSigmaBits;
    return 1 - std::exp(-distance * distance);
  }

  /// The SVM's own output, positive for a change; 0 for the nearest neighbour.
  double decision(const Descriptor& feature) const {
    double sum = svm_.bias;
    for_distances(feature, {examples_.data(), svm_.weights.size()}, kernel_,
                  [&](std::size_t first, Span<const std::uint16_t> distances) {
                    const double* weight = &svm_.weights[first];
                    for (const std::uint16_t bits : distances) sum += *weight++ * table_[bits];
                  });
    return sum;
  }

  std::size_t memory_bytes() const {
    return sizeof(*this) + examples_.size() * (sizeof(Descriptor) + sizeof(double));
  }

 private:
  HammingKernel kernel_;
  std::vector<Descriptor> examples_;
  KernelTable table_{};
  DualSolution svm_;
  Sigmoid platt_;
};

}  // namespace changedet::words
