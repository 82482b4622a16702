// Fits a network to examples: Adam on the log loss, then Platt's calibration.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <vector>

#include "changedet/vision/cells/network.hpp"
#include "changedet/vision/cells/training/examples.hpp"
#include "changedet/vision/platt.hpp"

namespace changedet::cells {

struct FitOptions {
  int units = 16;
  int steps = 6000;
  float decay = 2e-3F;  ///< Of the weights. Few sites need much of it.
};

namespace detail {

/// Each row is a unit: its input weights, its bias, and its output weight.
struct Layers {
  Eigen::MatrixXf units;
  float bias = 0;

  auto inner() const { return units.leftCols(units.cols() - 1); }
  auto outer() const { return units.col(units.cols() - 1); }
};

/// Cues with zero mean and unit spread, in a column for each example that ends with a 1.
struct Standardised {
  explicit Standardised(const std::vector<Example>& examples) {
    const auto cues = static_cast<Eigen::Index>(examples[0].cues.size());
    columns.setOnes(cues + 1, static_cast<Eigen::Index>(examples.size()));
    for (Eigen::Index i = 0; i < columns.cols(); ++i) {
      std::copy(examples[i].cues.begin(), examples[i].cues.end(), columns.col(i).data());
    }
    for (Eigen::Index cue = 0; cue < cues; ++cue) {
      auto row = columns.row(cue).array();
      centre.push_back(static_cast<float>(row.cast<double>().mean()));
      spread.push_back(std::sqrt((row - centre.back()).square().mean()) + 1e-3F);
      row = (row - centre.back()) / spread.back();
    }
  }

  Eigen::MatrixXf columns;
  std::vector<float> centre, spread;
};

/// Changes make up a sixteenth of the loss at least.
inline std::vector<float> loss_weights(const std::vector<Example>& examples) {
  double changes = 0, changed = 0, same = 0;
  for (const Example& example : examples) {
    (example.changed ? changed : same) += example.share;
    changes += example.changed ? example.emphasis : 0;
  }
  changed = std::max(changed, same / 15);
  const double scale = static_cast<double>(examples.size()) / (changed + same);
  std::vector<float> weights(examples.size());
  std::transform(examples.begin(), examples.end(), weights.begin(), [&](const Example& example) {
    const double weight = example.changed ? example.emphasis * changed / changes : example.share;
    return static_cast<float>(scale * weight);
  });
  return weights;
}

inline Layers descend(const Eigen::MatrixXf& columns, const std::vector<Example>& examples,
                      const FitOptions& options) {
  constexpr int kBatch = 256;
  const std::vector<float> weights = loss_weights(examples);
  const Eigen::Index inputs = columns.rows();
  Random random(0);
  Layers layers{Eigen::MatrixXf(options.units, inputs + 1), -3};
  for (float& value : layers.units.reshaped()) value = static_cast<float>(0.1 * random.normal());

  Eigen::ArrayXXf first = Eigen::ArrayXXf::Zero(options.units, inputs + 1), second = first;
  Eigen::VectorXf hidden(options.units), back(options.units);
  for (int step = 1; step <= options.steps; ++step) {
    Eigen::MatrixXf gradient = options.decay * layers.units;
    gradient.col(inputs - 1).setZero();
    float bias_gradient = 0;
    for (int n = 0; n < kBatch; ++n) {
      const auto i = static_cast<Eigen::Index>(random.below(examples.size()));
      hidden.noalias() = layers.inner() * columns.col(i);
      hidden = hidden.cwiseMax(0);
      const float probability = logistic(layers.outer().dot(hidden) + layers.bias);
      const float error = weights[i] * (probability - (examples[i].changed ? 1.0F : 0.0F)) / kBatch;
      back = error * layers.outer().cwiseProduct(hidden.cwiseSign());
      gradient.leftCols(inputs).noalias() += back * columns.col(i).transpose();
      gradient.col(inputs) += error * hidden;
      bias_gradient += error;
    }
    first += 0.1F * (gradient.array() - first);
    second += 0.01F * (gradient.array().square() - second);
    const float rate = 0.01F * (1 - static_cast<float>(step) / static_cast<float>(options.steps));
    const auto warmed = static_cast<float>(1 - std::pow(0.99, step));
    layers.units.array() -= rate * first / ((second / warmed).sqrt() + 1e-6F);
    layers.units = (layers.units.array().abs() < 1e-12F).select(0, layers.units);  // No denormals.
    layers.bias -= 30 * rate * bias_gradient;
  }
  return layers;
}

}  // namespace detail

/// The examples hold both labels. The same ones give the same network. Its threshold is left at 0.
inline Network fit_network(const std::vector<Example>& examples, const FitOptions& options = {}) {
  const detail::Standardised data(examples);
  const detail::Layers layers = detail::descend(data.columns, examples, options);
  constexpr double kCellsInImage = 1000;  // Platt's targets need counts, and not shares.
  std::vector<LabelledScore> scores;
  scores.reserve(examples.size());
  for (Eigen::Index i = 0; i < data.columns.cols(); ++i) {
    const float logit = layers.outer().dot((layers.inner() * data.columns.col(i)).cwiseMax(0));
    scores.push_back({logit + layers.bias, examples[i].changed, kCellsInImage * examples[i].share});
  }
  const Sigmoid platt = fit_platt(scores);

  Network network;
  network.bias = static_cast<float>(platt.logit(layers.bias));
  const auto cues = static_cast<Eigen::Index>(data.centre.size());
  for (Eigen::Index row = 0; row < layers.units.rows(); ++row) {
    if (std::abs(layers.outer()[row]) < 1e-3F && !network.units.empty()) continue;  // Decayed away.
    Network::Unit unit{
        static_cast<float>(platt.slope) * layers.outer()[row], layers.units(row, cues), {}};
    for (Eigen::Index cue = 0; cue < cues; ++cue) {
      unit.weights.push_back(layers.units(row, cue) / data.spread[cue]);
      unit.bias -= unit.weights.back() * data.centre[cue];
    }
    network.units.push_back(std::move(unit));
  }
  return network;
}

}  // namespace changedet::cells
