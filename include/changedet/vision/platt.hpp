// Platt scaling: fits p = 1 / (1 + exp(-(slope * score + offset))) to labelled scores.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

#include "changedet/core/span.hpp"

namespace changedet {

struct Sigmoid {
  double slope = 0, offset = 0;

  double logit(double score) const { return slope * score + offset; }
  double operator()(double score) const { return 1 / (1 + std::exp(-logit(score))); }
};

struct LabelledScore {
  double score = 0;
  bool positive = false;
  double weight = 1;  ///< How many samples it stands for.
};

/// The likelihood of Platt's targets, which stop short of 0 and 1 so that a fit stays finite.
class PlattObjective {
 public:
  explicit PlattObjective(Span<const LabelledScore> samples) : samples_(samples) {
    for (const LabelledScore& sample : samples) {
      (sample.positive ? positives_ : negatives_) += sample.weight;
    }
  }

  Sigmoid prior() const { return {0, std::log((positives_ + 1) / (negatives_ + 1))}; }

  double loss(const Sigmoid& fit) const {
    double sum = 0;
    for (const LabelledScore& sample : samples_) {
      const double z = fit.logit(sample.score);
      sum += sample.weight *
             (std::max(z, 0.0) + std::log1p(std::exp(-std::abs(z))) - target(sample) * z);
    }
    return sum;
  }

  Sigmoid newton_step(const Sigmoid& fit) const {
    constexpr double kRidge = 1e-9;  // For scores that are all the same.
    double by_slope = 0, by_offset = 0, h11 = kRidge, h12 = 0, h22 = kRidge;
    for (const LabelledScore& sample : samples_) {
      const double p = fit(sample.score), error = sample.weight * (target(sample) - p);
      const double weight = sample.weight * p * (1 - p);
      by_slope += error * sample.score;
      by_offset += error;
      h11 += weight * sample.score * sample.score;
      h12 += weight * sample.score;
      h22 += weight;
    }
    const double determinant = h11 * h22 - h12 * h12;
    return {(h22 * by_slope - h12 * by_offset) / determinant,
            (h11 * by_offset - h12 * by_slope) / determinant};
  }

 private:
  double target(const LabelledScore& sample) const {
    return sample.positive ? (positives_ + 1) / (positives_ + 2) : 1 / (negatives_ + 2);
  }

  Span<const LabelledScore> samples_;
  double positives_ = 0, negatives_ = 0;
};

/// Newton's method, with each step halved until it lowers the loss.
inline Sigmoid fit_platt(Span<const LabelledScore> samples) {
  const PlattObjective objective(samples);
  Sigmoid fit = objective.prior();
  double loss = objective.loss(fit);
  for (int iteration = 0; iteration < 100; ++iteration) {
    const Sigmoid step = objective.newton_step(fit);
    const double before = loss;
    for (int halvings = 0; halvings < 20 && loss == before; ++halvings) {
      const double share = std::ldexp(1.0, -halvings);
      const Sigmoid next{fit.slope + share * step.slope, fit.offset + share * step.offset};
      if (const double next_loss = objective.loss(next); next_loss < loss) {
        fit = next;
        loss = next_loss;
      }
    }
    if (before - loss < 1e-6) break;
  }
  return fit;
}

}  // namespace changedet
