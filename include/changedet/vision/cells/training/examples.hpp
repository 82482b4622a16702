// Draws weighted training examples from labelled pairs.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "changedet/core/random.hpp"
#include "changedet/vision/image/float_image.hpp"

namespace changedet::cells {

enum class Label { same, changed, unknown };

struct Example {
  std::vector<float> cues;
  bool changed = false;
  float share = 0;     ///< How much of its image it stands for.
  float emphasis = 1;  ///< Of a changed example in the loss, against the other changed ones.
};

/// Adds a few hundred of one pair's columns of `cues`. At most about a hundred are changed
/// ones. Unchanged columns are drawn more often where `interest` is high, and weigh less for
/// it.
inline void draw_examples(const FloatImage& cues, const std::vector<Label>& labels,
                          const FloatImage& interest, Random& random,
                          std::vector<Example>& examples) {
  constexpr double kChanged = 100, kSame = 250;
  const auto appeal = [centre = mean(interest), spread = deviation(interest) + 1e-6F](float value) {
    return std::exp(std::min((value - centre) / spread, 3.0F));
  };
  const FloatImage appeals = combine(appeal, interest);
  double changed = 0, same = 0;
  for (int i = 0; i < cues.width; ++i) {
    if (labels[i] == Label::changed) ++changed;
    if (labels[i] == Label::same) same += appeals.values[i];
  }
  for (int i = 0; i < cues.width; ++i) {
    if (labels[i] == Label::unknown) continue;
    const bool is_change = labels[i] == Label::changed;
    const double chance =
        std::min(is_change ? kChanged / changed : kSame * appeals.values[i] / same, 1.0);
    if (random.uniform() >= chance) continue;
    Example& example = examples.emplace_back(Example{std::vector<float>(cues.height), is_change,
                                                     static_cast<float>(1 / chance / cues.width)});
    for (int cue = 0; cue < cues.height; ++cue) example.cues[cue] = cues.at(i, cue);
  }
}

}  // namespace changedet::cells
