// Logistic regression with a quadratic penalty, by Newton's method. It minimises
//
//     sum_i log_loss(t_i, 1 / (1 + exp(-w' x_i))) + w' P w / 2
#pragma once

#include <Eigen/Cholesky>
#include <Eigen/Core>

namespace changedet {

/// `features` has an example in each column, with a row of ones if there is to be a bias. It starts
/// from zero, and stops early once the squared Newton decrement is under a positive `tolerance`.
template <class Features, class Scalar>
Eigen::VectorX<Scalar> fit_logistic_regression(const Features& features,
                                               const Eigen::VectorX<Scalar>& targets,
                                               const Eigen::MatrixX<Scalar>& penalty,
                                               int most_steps, double tolerance = 0) {
  using Vector = Eigen::VectorX<Scalar>;
  Vector weights = Vector::Zero(features.rows());
  for (int i = 0; i < most_steps; ++i) {
    const Vector log_odds = features.transpose() * weights;
    const Vector p = (1 + (-log_odds).array().exp()).inverse();
    Eigen::MatrixX<Scalar> hessian =
        features * (p - p.cwiseAbs2()).asDiagonal() * features.transpose();
    hessian += penalty;
    Vector gradient = features * (p - targets);
    gradient += Vector(penalty * weights);
    const Vector step = hessian.ldlt().solve(gradient);
    weights -= step;
    if (tolerance > 0 && step.dot(gradient) < tolerance) break;
  }
  return weights;
}

}  // namespace changedet
