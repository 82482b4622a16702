#include "camera/training/encoder_fitting.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <opencv2/core.hpp>

#include "camera/models/vector_kernels.hpp"
#include "changedet/vision/cells/network.hpp"
#include "changedet/vision/learned/alignment.hpp"

namespace changedet::camera {
namespace {

using learned::kDimensions;
using Token = std::vector<float>;

// Patches for one estimate: 100 for each number of a token.
constexpr double kMostSamples = 40'000;

/// The mean of the outer products of weighted vectors.
class SecondMoments {
 public:
  explicit SecondMoments(int size) : sums_(size, size, 0.0F), batch_(size, kBatch) {}

  void add(const Token& vector, float weight = 1) {
    const float root = std::sqrt(weight);
    for (int i = 0; i < batch_.width; ++i) batch_.at(i, held_) = root * vector[i];
    ++count_;
    if (++held_ == kBatch) flush();
  }

  cv::Mat1d mean() {
    flush();
    return cv::Mat1d(sums_) / std::max(count_, 1.0);
  }

 private:
  static constexpr int kBatch = 16;

  void flush() {
    std::vector<float> column(held_);
    for (int i = 0; i < batch_.width; ++i) {
      for (int k = 0; k < held_; ++k) column[k] = batch_.at(i, k);
      VectorKernels::correlate(batch_.row(0), batch_.width, column,
                               {sums_[i], static_cast<std::size_t>(batch_.width)});
    }
    held_ = 0;
  }

  cv::Mat1f sums_;
  FloatImage batch_;
  int held_ = 0;
  double count_ = 0;
};

int token_size(const TrainingSet& set) { return set.photos[0].tokens.matrix.height; }

/// The chance of each patch of `count` photos to be among the samples.
double sampling_rate(const TrainingSet& set, std::size_t count) {
  return kMostSamples / static_cast<double>(count) / set.photos[0].tokens.grid.size();
}

Token token_at(const learned::Tokens& tokens, int patch) {
  Token token(tokens.matrix.height);
  for (int i = 0; i < tokens.matrix.height; ++i) token[i] = tokens.matrix.at(patch, i);
  return token;
}

/// Adds some of the tokens, each less the mean of its row of patches.
void add_within_rows(learned::Tokens tokens, double rate, Random& random, SecondMoments& moments) {
  const int columns = tokens.grid.columns;
  std::vector<float>& values = tokens.matrix.values;
  for (auto row = values.begin(); row != values.end(); row += columns) {
    const float centre = std::accumulate(row, row + columns, 0.0F) / static_cast<float>(columns);
    std::for_each(row, row + columns, [=](float& value) { value -= centre; });
  }
  for (int patch = 0; patch < tokens.grid.size(); ++patch) {
    if (random.uniform() < rate) moments.add(token_at(tokens, patch));
  }
}

/// How tokens vary across a photo.
cv::Mat1d scatter_in_photos(const TrainingSet& set, Random& random) {
  SecondMoments moments(token_size(set));
  for (const TrainingPhoto& photo : set.photos) {
    add_within_rows(photo.tokens, sampling_rate(set, set.photos.size()), random, moments);
  }
  return moments.mean();
}

/// How they vary with their column, whatever the photo shows. That would pull every shift to 0.
cv::Mat1d scatter_by_position(const TrainingSet& set, Random& random) {
  const auto photos_like = [&](const TrainingPhoto& one) {
    return std::count_if(set.photos.begin(), set.photos.end(), [&](const TrainingPhoto& other) {
      return other.tokens.grid == one.tokens.grid;
    });
  };
  const TrainingPhoto& typical = *std::max_element(
      set.photos.begin(), set.photos.end(),
      [&](const auto& a, const auto& b) { return photos_like(a) < photos_like(b); });
  const float share = 1 / static_cast<float>(photos_like(typical));
  learned::Tokens usual{typical.tokens.grid,
                        FloatImage(typical.tokens.grid.size(), token_size(set))};
  for (const TrainingPhoto& photo : set.photos) {
    if (!(photo.tokens.grid == usual.grid)) continue;
    update([=](float& sum, float value) { sum += share * value; }, usual.matrix,
           photo.tokens.matrix);
  }
  SecondMoments moments(token_size(set));
  add_within_rows(std::move(usual), 1, random, moments);
  return moments.mean();
}

/// How the token of one spot varies between visits. `axes` serve to align the pairs.
cv::Mat1d scatter_between_visits(const TrainingSet& set, const FloatImage& axes, Random& random) {
  constexpr float kSameCover = 0.4F;
  constexpr double kEmphasisOnThings = 3;
  const auto filtered = [&](const TrainingPhoto& photo) {
    return learned::high_pass<VectorKernels>(learned::describe<VectorKernels>(photo.tokens, axes));
  };
  const auto cover = [](const TrainingPhoto& photo, int patch) {
    return photo.things ? photo.things->marked.values[patch] + photo.things->unknown.values[patch]
                        : 0;
  };
  const double rate = sampling_rate(set, set.pairs.size());
  SecondMoments moments(token_size(set));
  for (const TrainingPair& pair : set.pairs) {
    const TrainingPhoto &before = set.photos[pair.before], &after = set.photos[pair.after];
    const learned::PatchGrid& grid = after.tokens.grid;
    const auto back =
        -learned::align<VectorKernels>(filtered(after), filtered(before)).photo_from_place;
    const FloatImage shared = learned::shared_patches(grid, back);
    for (int patch = 0; patch < grid.size(); ++patch) {
      if (shared.values[patch] == 0 || !pair.changes.is_clear(patch)) continue;
      const int earlier = patch + back.y * grid.columns + back.x;
      if (cover(before, earlier) - cover(after, patch) > kSameCover) continue;  // A thing left.
      if (random.uniform() >= rate * (cover(after, patch) > 0 ? kEmphasisOnThings : 1)) continue;
      Token difference = token_at(after.tokens, patch);
      for (int i = 0; i < token_size(set); ++i)
        difference[i] -= before.tokens.matrix.at(earlier, i);
      moments.add(difference);
    }
  }
  return moments.mean();
}

/// As rows, the leading generalised eigenvectors of `signal` against `noise`. They are turned at
/// random, so that every word gets a like share of the variance.
cv::Mat1d steadiest_axes(const cv::Mat1d& signal, cv::Mat1d noise) {
  constexpr double kRidge = 0.3;
  noise += cv::Mat1d::eye(noise.size()) * (kRidge * cv::trace(noise)[0] / noise.rows + 1e-6);
  cv::Mat1d values, whitening, leading, turn, symmetric(kDimensions, kDimensions);
  cv::eigen(noise, values, whitening);
  for (int i = 0; i < noise.rows; ++i) whitening.row(i) /= std::sqrt(values(i));
  cv::eigen(whitening * signal * whitening.t(), values, leading);
  cv::RNG(1).fill(symmetric, cv::RNG::NORMAL, 0, 1);
  cv::eigen(symmetric + symmetric.t(), values, turn);
  return turn * leading.rowRange(0, kDimensions) * whitening;
}

struct ThingExample {
  Token token;  // Less the mean token, and then a 1.
  bool is_thing = false;
  float weight = 1;
};

std::vector<ThingExample> draw_thing_examples(const TrainingSet& set, Random& random) {
  constexpr float kLeastCover = 0.15F;
  const double rate = sampling_rate(set, set.photos.size());
  std::vector<ThingExample> examples;
  for (const TrainingPhoto& photo : set.photos) {
    if (!photo.things) continue;
    const Cover& things = *photo.things;
    const FloatImage discount = size_discount(things);
    for (int patch = 0; patch < photo.tokens.grid.size(); ++patch) {
      const float cover = things.marked.values[patch];
      if (cover > kLeastCover && random.uniform() < discount.values[patch]) {
        examples.push_back({token_at(photo.tokens, patch), true, std::min(2 * cover, 1.0F)});
      } else if (things.is_clear(patch) && random.uniform() < rate) {
        examples.push_back({token_at(photo.tokens, patch), false, 1});
      }
    }
  }
  return examples;
}

/// Takes the mean token off each example, and returns it.
Token centre_examples(std::vector<ThingExample>& examples, int size) {
  Token centre(size);
  const float share = 1 / static_cast<float>(examples.size());
  for (const ThingExample& example : examples) {
    for (int i = 0; i < size; ++i) centre[i] += share * example.token[i];
  }
  for (ThingExample& example : examples) {
    for (int i = 0; i < size; ++i) example.token[i] -= centre[i];
    example.token.push_back(1);
  }
  return centre;
}

/// Logistic regression by Newton's method. Its ridge is the one that dropout amounts to (Wager et
/// al. 2013), which keeps it from leaning on the few directions that give a pasted thing away.
cv::Mat1d fit_thing_score(const std::vector<ThingExample>& examples, int size) {
  constexpr int kRounds = 7;
  constexpr double kDropoutOdds = 0.25, kLeastRidge = 1e-4;
  cv::Mat1d weights(size + 1, 1, 0.0);
  for (int round = 0; round < kRounds; ++round) {
    SecondMoments moments(size + 1);
    cv::Mat1d gradient(size + 1, 1, 0.0);
    for (const auto& [token, is_thing, weight] : examples) {
      const double logit = std::inner_product(token.begin(), token.end(), weights[0], 0.0);
      const float probability = cells::logistic(static_cast<float>(logit));
      const double error = weight * (probability - (is_thing ? 1.0 : 0.0)) / examples.size();
      for (int i = 0; i <= size; ++i) gradient[0][i] += error * token[i];
      moments.add(token, weight * probability * (1 - probability));
    }
    cv::Mat1d curvature = moments.mean(), step;
    for (int i = 0; i <= size; ++i) {
      const double ridge = kLeastRidge + (i < size ? kDropoutOdds * curvature(i, i) : 0);
      gradient(i) += ridge * weights(i);
      curvature(i, i) += ridge;
    }
    cv::solve(curvature, gradient, step, cv::DECOMP_CHOLESKY);
    weights -= step;
  }
  return weights;
}

/// `weights` apply to a token less `centre`.
void set_axis(FloatImage& axes, int axis, const double* weights, double offset,
              const Token& centre) {
  std::copy_n(weights, centre.size(), axes.row(axis));
  axes.row(axis)[centre.size()] =
      static_cast<float>(offset - std::inner_product(centre.begin(), centre.end(), weights, 0.0));
}

FloatImage fit_vocabulary(const TrainingSet& set, const FloatImage& axes, Random& random) {
  using learned::kDimensionsInWord, learned::kVocabularySize;
  constexpr int kSamples = 80 * kVocabularySize, kRounds = 10;
  const int from_each = kSamples / static_cast<int>(set.photos.size()) + 1;
  cv::Mat1f samples(from_each * static_cast<int>(set.photos.size()), kDimensions);
  float* out = samples[0];
  for (const TrainingPhoto& photo : set.photos) {
    const Channels vectors = learned::describe<VectorKernels>(photo.tokens, axes).vectors;
    for (int i = 0; i < from_each; ++i) {
      const std::size_t patch = random.below(vectors[0].size());
      for (const FloatImage& channel : vectors) *out++ = channel.values[patch];
    }
  }
  FloatImage vocabulary(kVocabularySize, kDimensions);
  cv::setRNGSeed(1);
  for (int first = 0; first < kDimensions; first += kDimensionsInWord) {
    cv::Mat labels, centres;
    cv::kmeans(samples.colRange(first, first + kDimensionsInWord).clone(), kVocabularySize, labels,
               {cv::TermCriteria::COUNT, kRounds, 0}, 1, cv::KMEANS_PP_CENTERS, centres);
    cv::transpose(centres, cv::Mat1f(kDimensionsInWord, kVocabularySize, vocabulary.row(first)));
  }
  return vocabulary;
}

}  // namespace

FloatImage size_discount(const Cover& cover) {
  constexpr int kSide = 5;
  constexpr float kSmallThing = 4;  // In patches.
  return combine(
      [](float share) { return std::min(kSmallThing / (kSide * kSide * share + 1e-6F), 1.0F); },
      cells::smooth<VectorKernels>(cover.marked, cells::box(kSide), cells::box(kSide)));
}

learned::Encoder fit_encoder(const TrainingSet& set) {
  constexpr double kWeightOfPosition = 5;
  Random random(0);
  const int size = token_size(set);
  FloatImage axes(size + 1, kDimensions + 1);
  std::vector<ThingExample> examples = draw_thing_examples(set, random);
  const Token centre = centre_examples(examples, size);
  const cv::Mat1d thing = fit_thing_score(examples, size);
  set_axis(axes, kDimensions, thing[0], thing(size), centre);

  // Axes need aligned pairs, and alignment needs axes. The first ones only ignore the column.
  const cv::Mat1d signal = scatter_in_photos(set, random);
  const cv::Mat1d position = kWeightOfPosition * scatter_by_position(set, random);
  for (int round = 0; round < 3; ++round) {
    const cv::Mat1d visits =
        round == 0 ? cv::Mat1d(cv::Mat1d::eye(size, size) * cv::trace(signal)[0] / size)
                   : scatter_between_visits(set, axes, random);
    const cv::Mat1d best = steadiest_axes(signal, position + visits);
    for (int axis = 0; axis < kDimensions; ++axis) set_axis(axes, axis, best[axis], 0, centre);
  }
  FloatImage vocabulary = fit_vocabulary(set, axes, random);
  return {std::move(axes), std::move(vocabulary)};
}

}  // namespace changedet::camera
