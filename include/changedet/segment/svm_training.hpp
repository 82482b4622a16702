// Trains an RBF SVM with libsvm, and searches a grid for its C and gamma (Neuman 4.3.3).
#pragma once

#include <svm.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <mutex>
#include <vector>

#include "changedet/core/error.hpp"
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

/// libsvm's model, with the nodes that it points into.
class LibsvmFit {
 public:
  LibsvmFit(const SvmExamples& examples, const SvmParameters& parameters) {
    // libsvm prints its progress unless told otherwise, and has only a process-wide way to be told.
    static std::once_flag silenced;
    std::call_once(silenced, [] { svm_set_print_string_function([](const char*) {}); });

    nodes_.reserve(examples.size() * (examples.dimension + 1));
    std::vector<svm_node*> rows;
    std::vector<double> labels;
    for (std::size_t i = 0; i < examples.size(); ++i) {
      rows.push_back(nodes_.data() + nodes_.size());
      labels.push_back(examples.positive[i] ? 1 : -1);
      int index = 0;
      for (const float value : examples.row(i)) nodes_.push_back({++index, value});
      nodes_.push_back({-1, 0});
    }
    const svm_problem problem{static_cast<int>(rows.size()), labels.data(), rows.data()};
    svm_parameter settings{};
    settings.svm_type = C_SVC;
    settings.kernel_type = RBF;
    settings.C = parameters.c;
    settings.gamma = parameters.gamma;
    settings.cache_size = 200;
    settings.eps = 1e-2;
    settings.shrinking = 1;
    model_.reset(svm_train(&problem, &settings));
  }

  const svm_model& model() const { return *model_; }

 private:
  struct Free {
    void operator()(svm_model* model) const { svm_free_and_destroy_model(&model); }
  };
  std::vector<svm_node> nodes_;
  std::unique_ptr<svm_model, Free> model_;
};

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
  const detail::LibsvmFit fit(examples, parameters);
  const svm_model& model = fit.model();
  RbfSvm svm;
  svm.dimension = examples.dimension;
  svm.gamma = static_cast<float>(parameters.gamma);
  svm.bias = static_cast<float>(-model.rho[0]);
  for (int i = 0; i < model.l; ++i) {
    const Span<const float> row = examples.row(model.sv_indices[i] - 1);
    svm.support.insert(svm.support.end(), row.begin(), row.end());
    svm.weights.push_back(static_cast<float>(model.sv_coef[0][i]));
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
