#include "changedet/core/logistic_regression.hpp"

#include <cmath>

#include "support/catch.hpp"

using namespace changedet;

TEST_CASE("Logistic regression gives each group its log odds, and a penalty shrinks a weight") {
  // A bias and an indicator. One in five is positive without it, and three in five with it.
  Eigen::MatrixXd features = Eigen::MatrixXd::Ones(2, 10), penalty = Eigen::MatrixXd::Zero(2, 2);
  features.row(1).head(5).setZero();
  Eigen::VectorXd targets(10);
  targets << 1, 0, 0, 0, 0, 1, 1, 1, 0, 0;
  const Eigen::VectorXd free = fit_logistic_regression(features, targets, penalty, 20);
  CHECK(free[0] == Approx(std::log(1.0 / 4)));
  CHECK(free[0] + free[1] == Approx(std::log(3.0 / 2)));

  penalty(1, 1) = 1e9;
  const Eigen::VectorXd pooled = fit_logistic_regression(features, targets, penalty, 20);
  CHECK(pooled[0] == Approx(std::log(4.0 / 6)));
  CHECK(pooled[1] == Approx(0).margin(1e-6));
}
