// Makes a trained SVM quick enough for a live loop, and its output a log odds: keeps the few
// support vectors that carry most of it, and fits their weights again by logistic regression.
#pragma once

#include <Eigen/Core>
#include <cstddef>
#include <vector>

#include "changedet/core/logistic_regression.hpp"
#include "changedet/segment/rbf_svm.hpp"
#include "changedet/segment/svm_training.hpp"

namespace changedet {
namespace detail {

/// The kernel between `z` and each support vector.
inline Eigen::VectorXd kernel_column(const RbfSvm& svm, const float* z) {
  const auto dimension = static_cast<Eigen::Index>(svm.dimension);
  const Eigen::Map<const Eigen::MatrixXf> support(svm.support.data(), dimension,
                                                  static_cast<Eigen::Index>(svm.weights.size()));
  const Eigen::Map<const Eigen::VectorXf> query(z, dimension);
  Eigen::VectorXd column(support.cols());
  for (Eigen::Index i = 0; i < column.size(); ++i) {
    column(i) = std::exp(-svm.gamma * (support.col(i) - query).squaredNorm());
  }
  return column;
}

/// Orthogonal matching pursuit in the kernel's space: each step takes the support vector that
/// explains most of what the earlier ones leave of the SVM's normal. The weights are left at zero.
inline RbfSvm strongest_support(const RbfSvm& svm, std::size_t most) {
  const auto count = static_cast<Eigen::Index>(svm.weights.size());
  const auto vector = [&](Eigen::Index i) { return &svm.support[i * svm.dimension]; };
  Eigen::VectorXd unexplained(count), unspanned = Eigen::VectorXd::Ones(count);
  for (Eigen::Index i = 0; i < count; ++i) {
    unexplained(i) = svm.decision({vector(i), svm.dimension}) - svm.bias;
  }
  RbfSvm kept{svm.dimension, svm.gamma, 0, {}, {}};
  std::vector<Eigen::VectorXd> basis;
  constexpr double kSpanned = 1e-4;
  while (basis.size() < most && unspanned.maxCoeff() > kSpanned) {
    Eigen::Index best = 0;
    (unspanned.array() > kSpanned)
        .select(unexplained.array().square() / unspanned.array(), -1.0)
        .maxCoeff(&best);
    Eigen::VectorXd axis = kernel_column(svm, vector(best));
    for (const Eigen::VectorXd& earlier : basis) axis -= earlier(best) * earlier;
    const double length = std::sqrt(unspanned(best));
    axis /= length;
    unexplained -= unexplained(best) / length * axis;
    unspanned -= axis.cwiseAbs2();
    basis.push_back(std::move(axis));
    kept.support.insert(kept.support.end(), vector(best), vector(best) + svm.dimension);
    kept.weights.push_back(0);
  }
  return kept;
}

/// Minimises the log loss plus w'Kw / 2C, which is the SVM's own penalty.
inline void fit_log_odds(RbfSvm& svm, const SvmExamples& examples, double c) {
  const auto count = static_cast<Eigen::Index>(svm.weights.size());
  const auto rows = static_cast<Eigen::Index>(examples.size());
  Eigen::MatrixXd kernels = Eigen::MatrixXd::Ones(count + 1, rows);  // The last row is the bias's.
  Eigen::VectorXd targets(rows);
  for (Eigen::Index i = 0; i < rows; ++i) {
    kernels.col(i).head(count) = kernel_column(svm, examples.row(i).data());
    targets(i) = examples.positive[i];
  }
  Eigen::MatrixXd penalty = 1e-6 * Eigen::MatrixXd::Identity(count + 1, count + 1);
  for (Eigen::Index i = 0; i < count; ++i) {
    penalty.col(i).head(count) += kernel_column(svm, &svm.support[i * svm.dimension]) / c;
  }
  constexpr int kMostSteps = 30;
  constexpr double kTolerance = 1e-3;
  const Eigen::VectorXd weights =
      fit_logistic_regression(kernels, targets, penalty, kMostSteps, kTolerance);
  for (Eigen::Index i = 0; i < count; ++i) svm.weights[i] = static_cast<float>(weights(i));
  svm.bias = static_cast<float>(weights(count));
}

}  // namespace detail

/// `examples` may be many more than `svm` was trained on; `c` is the one it was trained with.
inline RbfSvm reduce_svm(const RbfSvm& svm, std::size_t most_vectors, const SvmExamples& examples,
                         double c) {
  RbfSvm reduced = detail::strongest_support(svm, most_vectors);
  // Log odds run about three times as large as margins, and the penalty is quadratic.
  detail::fit_log_odds(reduced, examples, 9 * c);
  return reduced;
}

}  // namespace changedet
