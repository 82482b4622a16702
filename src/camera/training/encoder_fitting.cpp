#include "camera/training/encoder_fitting.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <opencv2/core.hpp>

#include "camera/training/token_statistics.hpp"
#include "changedet/vision/cells/network.hpp"
#include "changedet/vision/learned/alignment.hpp"

namespace changedet::camera {
namespace {

using learned::kDimensions;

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
    return learned::high_pass<VectorKernels>(
        learned::describe<VectorKernels>(photo.tokens, axes).vectors);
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
    const Homography back =
        learned::align_by_shift<VectorKernels>(filtered(after), filtered(before))
            .photo_from_place.inverse();
    const FloatImage shared = common_view(pair.changes.marked, back);
    const auto offset = static_cast<int>(
        std::lround(back.rows[1].z * static_cast<float>(grid.rows)) * grid.columns +
        std::lround(back.rows[0].z * static_cast<float>(grid.columns)));
    for (int patch = 0; patch < grid.size(); ++patch) {
      if (shared.values[patch] == 0 || !pair.changes.is_clear(patch)) continue;
      const int earlier = patch + offset;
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

/// As rows, the leading generalised eigenvectors of `signal` against `noise`.
cv::Mat1d steadiest_axes(const cv::Mat1d& signal, cv::Mat1d noise) {
  constexpr double kRidge = 0.3;
  noise += cv::Mat1d::eye(noise.size()) * (kRidge * cv::trace(noise)[0] / noise.rows + 1e-6);
  cv::Mat1d values, whitening, leading;
  cv::eigen(noise, values, whitening);
  for (int i = 0; i < noise.rows; ++i) whitening.row(i) /= std::sqrt(values(i));
  cv::eigen(whitening * signal * whitening.t(), values, leading);
  return turned_at_random(leading.rowRange(0, kDimensions) * whitening);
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
      const float probability = logistic(static_cast<float>(logit));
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
  const auto vectors = [&](const learned::Tokens& tokens) {
    return learned::describe<VectorKernels>(tokens, axes).vectors;
  };
  return {axes, fit_vocabulary(set, vectors, kDimensions, learned::kDimensionsInWord, random)};
}

}  // namespace changedet::camera
