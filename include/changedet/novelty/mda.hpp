// Multiple discriminant analysis (Neuman 3.4): the axes w that maximise w'Bw / w'Ww, where B is
// the scatter between classes and W the scatter within them. PCA is here for comparison.
#pragma once

#include <Eigen/Core>
#include <Eigen/Eigenvalues>
#include <array>
#include <map>
#include <vector>

#include "changedet/core/error.hpp"
#include "changedet/novelty/projection.hpp"

namespace changedet {
namespace detail {

template <std::size_t N>
class Scatter {
 public:
  void add(const std::array<float, N>& x) {
    for (std::size_t i = 0; i < N; ++i) {
      sum_(i) += x[i];
      for (std::size_t j = 0; j < N; ++j) products_(j, i) += static_cast<double>(x[i]) * x[j];
    }
    ++count_;
  }
  Eigen::VectorXd mean() const { return sum_ / count_; }
  Eigen::MatrixXd covariance() const {
    const Eigen::VectorXd centre = mean();
    return products_ / count_ - centre.lazyProduct(centre.transpose());
  }

 private:
  Eigen::VectorXd sum_ = Eigen::VectorXd::Zero(N);
  Eigen::MatrixXd products_ = Eigen::MatrixXd::Zero(N, N);
  double count_ = 0;
};

using SymmetricEigen = Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd>;

/// `axes` are columns, with the strongest last.
template <std::size_t N, std::size_t K>
Projection<N, K> strongest_axes(const Eigen::VectorXd& mean, const Eigen::MatrixXd& axes) {
  static_assert(K <= N);
  Projection<N, K> projection;
  for (std::size_t i = 0; i < N; ++i) {
    projection.mean[i] = static_cast<float>(mean(i));
    for (std::size_t k = 0; k < K; ++k) {
      projection.weights[i][k] = static_cast<float>(axes(i, N - 1 - k));
    }
  }
  return projection;
}

}  // namespace detail

/// Each axis has unit variance within a class, and every class weighs the same, however rare.
/// `ridge`, a share of the mean variance, keeps constant or redundant features harmless.
template <std::size_t K, std::size_t N, class Class>
Projection<N, K> fit_mda(const std::vector<std::array<float, N>>& samples,
                         const std::vector<Class>& classes, double ridge = 1e-3) {
  if (samples.size() != classes.size()) {
    throw Error(ErrorCode::invalid_argument, "MDA needs one class for each sample");
  }
  std::map<Class, detail::Scatter<N>> scatters;
  for (std::size_t i = 0; i < samples.size(); ++i) scatters[classes[i]].add(samples[i]);
  if (scatters.size() < 2) throw Error(ErrorCode::invalid_argument, "MDA needs two classes");

  const double share = 1.0 / static_cast<double>(scatters.size());
  Eigen::VectorXd mean = Eigen::VectorXd::Zero(N);
  Eigen::MatrixXd within = Eigen::MatrixXd::Zero(N, N), between = within;
  for (const auto& entry : scatters) mean += share * entry.second.mean();
  for (const auto& entry : scatters) {
    const Eigen::VectorXd offset = entry.second.mean() - mean;
    within += share * entry.second.covariance();
    between += share * offset.lazyProduct(offset.transpose());
  }
  within.diagonal().array() += ridge * within.trace() / N + 1e-12;

  // Where the classes are round, the best axes are the principal ones of their means.
  const detail::SymmetricEigen spread(within);
  const Eigen::MatrixXd whiten =
      spread.eigenvectors() * spread.eigenvalues().cwiseSqrt().cwiseInverse().asDiagonal();
  const Eigen::MatrixXd half = between.lazyProduct(whiten);
  const Eigen::MatrixXd whitened = whiten.transpose().lazyProduct(half);
  const detail::SymmetricEigen separation(whitened);
  return detail::strongest_axes<N, K>(mean, whiten.lazyProduct(separation.eigenvectors()));
}

/// The K unit axes of greatest variance.
template <std::size_t K, std::size_t N>
Projection<N, K> fit_pca(const std::vector<std::array<float, N>>& samples) {
  if (samples.empty()) throw Error(ErrorCode::invalid_argument, "PCA needs a sample");
  detail::Scatter<N> scatter;
  for (const auto& sample : samples) scatter.add(sample);
  const detail::SymmetricEigen spread(scatter.covariance());
  return detail::strongest_axes<N, K>(scatter.mean(), spread.eigenvectors());
}

}  // namespace changedet
