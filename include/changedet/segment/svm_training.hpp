// Trains an RBF SVM with libsvm, and searches a grid for its C and gamma (Neuman 4.3.3).
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "changedet/core/error.hpp"
#include "changedet/segment/libsvm.hpp"
#include "changedet/segment/rbf_svm.hpp"

namespace changedet {

struct SvmExamples {
  std::size_t dimension = 0;
  std::vector<float> rows;
  std::vector<bool> positive;

  std::size_t size() const { return positive.size(); }
  Span<const float> row(std::size_t i) const { return {&rows[i * dimension], dimension}; }

  void add(Span<const float> values, bool is_positive) {
    dimension = values.size();
    rows.insert(rows.end(), values.begin(), values.end());
    positive.push_back(is_positive);
  }

  /// At most `count` examples, spread evenly over those from `begin` to `end`. They are taken in
  /// twos, which keeps alternating classes balanced.
  SvmExamples thinned(std::size_t begin, std::size_t end, std::size_t count) const {
    const std::size_t available = (end - begin) / 2, wanted = std::min(available, count / 2);
    SvmExamples some;
    for (std::size_t n = 0; n < wanted; ++n) {
      const std::size_t i = begin + 2 * (n * available / wanted);
      some.add(row(i), positive[i]);
      some.add(row(i + 1), positive[i + 1]);
    }
    return some;
  }
};

struct SvmParameters {
  double c = 1;
  double gamma = 1;
};

namespace detail {

inline DualSolution solve_rbf_svm(const SvmExamples& examples, const SvmParameters& parameters) {
  std::vector<svm_node> nodes;
  nodes.reserve(examples.size() * (examples.dimension + 1));
  std::vector<svm_node*> rows;
  std::vector<double> labels;
  for (std::size_t i = 0; i < examples.size(); ++i) {
    rows.push_back(nodes.data() + nodes.size());
    labels.push_back(examples.positive[i] ? 1 : -1);
    int index = 0;
    for (const float value : examples.row(i)) nodes.push_back({++index, value});
    nodes.push_back({-1, 0});
  }
  return solve_svm(rows, labels, RBF, parameters.c, parameters.gamma);
}

}  // namespace detail

inline RbfSvm train_svm(const SvmExamples& examples, const SvmParameters& parameters) {
  const auto positives = std::count(examples.positive.begin(), examples.positive.end(), true);
  const auto finite = [](float value) { return std::isfinite(value); };
  if (positives == 0 || static_cast<std::size_t>(positives) == examples.size() ||
      !std::all_of(examples.rows.begin(), examples.rows.end(), finite) ||
      !(parameters.c > 0 && parameters.gamma > 0)) {
    throw Error(ErrorCode::invalid_argument,
                "an SVM needs finite examples of both classes, and a positive C and gamma");
  }
  const auto [weights, bias] = detail::solve_rbf_svm(examples, parameters);
  RbfSvm svm{
      examples.dimension, static_cast<float>(parameters.gamma), static_cast<float>(bias), {}, {}};
  for (std::size_t i = 0; i < weights.size(); ++i) {
    if (weights[i] == 0) continue;
    svm.support.insert(svm.support.end(), examples.row(i).begin(), examples.row(i).end());
    svm.weights.push_back(static_cast<float>(weights[i]));
  }
  return svm;
}

/// The share of `examples` that `svm` puts on their side.
inline double accuracy(const RbfSvm& svm, const SvmExamples& examples) {
  double right = 0;
  for (std::size_t i = 0; i < examples.size(); ++i) {
    right += (svm.decision(examples.row(i)) > 0) == examples.positive[i];
  }
  return right / static_cast<double>(examples.size());
}

/// The most accurate parameters on `validation`. Of equals, the first and so the smoothest wins.
inline SvmParameters search_grid(const SvmExamples& training, const SvmExamples& validation) {
  SvmParameters best;
  double best_accuracy = -1;
  for (const double width : {0.0625, 0.25, 1.0, 4.0}) {
    for (const double c : {1.0, 8.0, 64.0, 512.0}) {
      const SvmParameters parameters{c, width / static_cast<double>(training.dimension)};
      const double score = accuracy(train_svm(training, parameters), validation);
      if (score <= best_accuracy) continue;
      best = parameters;
      best_accuracy = score;
    }
  }
  return best;
}

}  // namespace changedet
