#include "training/scorer/fitting.hpp"

#include <algorithm>
#include <functional>
#include <iterator>
#include <numeric>

#include "changedet/core/error.hpp"
#include "changedet/core/logistic_regression.hpp"
#include "changedet/core/random.hpp"

namespace changedet::training {
namespace {

using Eigen::ArrayXXf;
using Eigen::MatrixXf;
using Eigen::VectorXf;

constexpr auto kCues = static_cast<Eigen::Index>(cue::count);

/// Examples in columns, with every cue but the bias standardised.
struct Design {
  MatrixXf cues;
  VectorXf real, weight, mean, scale;

  explicit Design(const std::vector<ScorerExample>& examples)
      : cues(kCues, examples.size()), real(examples.size()), weight(examples.size()) {
    for (Eigen::Index i = 0; i < real.size(); ++i) {
      cues.col(i) = Eigen::Map<const VectorXf>(examples[i].cues.data(), kCues);
      real[i] = static_cast<float>(examples[i].is_real);
      weight[i] = examples[i].weight;
    }
    if (real.sum() == 0 || real.minCoeff() == 1)
      throw Error(ErrorCode::bad_input, "the cases must give real and false segments");
    mean = cues.rowwise().mean();
    mean[cue::bias] = 0;
    cues.colwise() -= mean;
    const Eigen::ArrayXf variance = cues.array().square().rowwise().mean();
    scale = (variance > 1e-6F).select(variance.rsqrt(), 0);  // A constant cue gets no weight.
    cues = scale.asDiagonal() * cues;
  }

  /// The same weights, for cues as they are.
  Cues unstandardised(const VectorXf& weights) const {
    Cues plain{};
    Eigen::Map<VectorXf> out(plain.data(), kCues);
    out = weights.cwiseProduct(scale);
    plain[cue::bias] -= out.dot(mean);
    return plain;
  }
};

VectorXf logistic_of(const VectorXf& log_odds) { return (1 + (-log_odds).array().exp()).inverse(); }

/// Ridge logistic regression on the segment's own cues. All examples weigh the same, since it must
/// pass every kind of real thing.
Cues fit_screen(const Design& design) {
  constexpr int kSteps = 20;
  constexpr float kRidge = 20;
  const auto own = design.cues.topRows(cue::kOwnCount);
  VectorXf ridge = VectorXf::Constant(own.rows(), kRidge), weights = VectorXf::Zero(kCues);
  ridge[cue::bias] = 0;
  weights.head(own.rows()) =
      fit_logistic_regression(own, design.real, MatrixXf(ridge.asDiagonal()), kSteps);
  return design.unstandardised(weights);
}

/// One layer's weights, with Adam's moments.
class Layer {
 public:
  MatrixXf weights;

  Layer(Eigen::Index rows, Eigen::Index columns, Random& random)
      : weights(rows, columns), mean_(ArrayXXf::Zero(rows, columns)), square_(mean_) {
    for (float& weight : weights.reshaped())
      weight = static_cast<float>(random.normal() / std::sqrt(static_cast<double>(columns)));
  }

  /// Column 0 is the bias, which does not decay.
  void step(MatrixXf gradient, float rate, float decay) {
    constexpr float kMomentum = 0.9F, kMemory = 0.99F;
    gradient.rightCols(gradient.cols() - 1) += decay * weights.rightCols(gradient.cols() - 1);
    mean_ = kMomentum * mean_ + (1 - kMomentum) * gradient.array();
    square_ = kMemory * square_ + (1 - kMemory) * gradient.array().square();
    weights.array() -= rate * mean_ / (square_.sqrt() + 1e-8F);
  }

 private:
  ArrayXXf mean_, square_;
};

/// The scorer is the mean of several perceptrons, which is steadier than one at a new site.
constexpr Eigen::Index kPerceptrons = 2, kUnits = Perceptron::kUnits / kPerceptrons;

/// Adds one of them to `fitted`. It minimises the log loss, which calibrates it.
void fit_member(const Design& design, float decay, Eigen::Index number, Perceptron& fitted) {
  constexpr int kSteps = 12'000;
  constexpr Eigen::Index kBatch = 256;
  constexpr float kFirstRate = 0.005F;
  Random random(number);
  std::vector<double> weight_sums(design.weight.begin(), design.weight.end());
  std::partial_sum(weight_sums.begin(), weight_sums.end(), weight_sums.begin());
  Layer hidden(kUnits, kCues, random), output(1, kUnits + 1, random);
  MatrixXf cues(kCues, kBatch), units = MatrixXf::Ones(kUnits + 1, kBatch);
  VectorXf real(kBatch);
  for (int step = 0; step < kSteps; ++step) {
    for (Eigen::Index n = 0; n < kBatch; ++n) {
      const double drawn = random.uniform(0, weight_sums.back());
      const auto i =
          std::lower_bound(weight_sums.begin(), weight_sums.end(), drawn) - weight_sums.begin();
      cues.col(n) = design.cues.col(i);
      real[n] = design.real[i];
    }
    units.bottomRows(kUnits) = (hidden.weights * cues).cwiseMax(0);
    const MatrixXf error =
        (logistic_of((output.weights * units).transpose()) - real).transpose() / kBatch;
    const MatrixXf unit_error = (output.weights.rightCols(kUnits).transpose() * error).array() *
                                (units.bottomRows(kUnits).array() > 0).cast<float>();
    const float rate = kFirstRate * static_cast<float>(kSteps - step) / kSteps;
    hidden.step(unit_error * cues.transpose(), rate, decay);
    output.step(error * units.transpose(), rate, decay);
  }
  fitted.output_bias += output.weights(0) / kPerceptrons;
  for (Eigen::Index unit = 0; unit < kUnits; ++unit) {
    fitted.hidden[number * kUnits + unit] =
        design.unstandardised(hidden.weights.row(unit).transpose());
    fitted.output[number * kUnits + unit] = output.weights(unit + 1) / kPerceptrons;
  }
}

Perceptron fit_perceptron(const Design& design, float decay) {
  Perceptron fitted;
  for (Eigen::Index i = 0; i < kPerceptrons; ++i) fit_member(design, decay, i, fitted);
  return fitted;
}

template <class Keeps>
std::vector<ScorerExample> where(const std::vector<ScorerExample>& examples, const Keeps& keeps) {
  std::vector<ScorerExample> kept;
  std::copy_if(examples.begin(), examples.end(), std::back_inserter(kept),
               [&](const ScorerExample& example) { return keeps(example.cues); });
  return kept;
}

}  // namespace

// Clouds are few, so their perceptron learns from scans too, and needs less decay to hold both.
ScorerWeights fit_scorer(const std::vector<ScorerExample>& examples) {
  constexpr float kScanDecay = 1.2e-3F, kCloudDecay = 5e-4F;
  ScorerWeights fitted;
  fitted.screen = fit_screen(Design(examples));
  const auto screened =
      where(examples, [&](const Cues& cues) { return fitted.passes_screen(cues); });
  const auto of_scans = where(screened, std::not_fn(is_of_cloud));
  const Design all(screened), scans(of_scans.empty() ? screened : of_scans);
  std::copy(scans.mean.begin(), scans.mean.end(), fitted.typical.begin());
  fitted.for_scans = fit_perceptron(scans, kScanDecay);
  fitted.for_clouds = fit_perceptron(all, kCloudDecay);
  return fitted;
}

}  // namespace changedet::training
