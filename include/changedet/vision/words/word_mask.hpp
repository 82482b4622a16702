// Flags the areas where most features are new. Single features are too noisy to report.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include "changedet/core/image_view.hpp"
#include "changedet/vision/words/region.hpp"

namespace changedet::words {

struct JudgedFeature {
  Pixel pixel;
  float probability = 0;  ///< Of change.
  int nearest_bits = 0;   ///< To any of the place's words, of which an SVM has seen only some.
};

/// How far from the place's words a new feature lies. Other light or a coarse vocabulary moves all
/// features away from them, so the bar rises with the nearest quarter.
inline int novelty_bar_bits(Span<const JudgedFeature> features) {
  constexpr int kLeastBits = 28, kAboveQuartileBits = 20;
  if (features.empty()) return kLeastBits;
  std::vector<int> bits;
  for (const JudgedFeature& feature : features) bits.push_back(feature.nearest_bits);
  const auto quartile = bits.begin() + bits.size() / 4;
  std::nth_element(bits.begin(), quartile, bits.end());
  return std::max(kLeastBits, *quartile + kAboveQuartileBits);
}

/// Keeps the cells that are part of a wholly flagged square of 3 x 3.
inline Image without_specks(const Image& mask) {
  Image kept{mask.width, mask.height, mask.format, std::vector<std::uint8_t>(mask.bytes.size())};
  for (int y = 0; y + 3 <= mask.height; ++y) {
    for (int x = 0; x + 3 <= mask.width; ++x) {
      const auto cell = [&](int i) { return (y + i / 3) * mask.width + x + i % 3; };
      int flagged = 0;
      while (flagged < 9 && mask.bytes[cell(flagged)] != 0) ++flagged;
      for (int i = 0; flagged == 9 && i < 9; ++i) kept.bytes[cell(i)] = mask.bytes[cell(i)];
    }
  }
  return kept;
}

/// grey8, in cells of about 4 x 4 pixels: 255 times the mean probability of the new features near
/// a flagged cell, and 0 elsewhere.
inline Image flag_new_areas(Span<const JudgedFeature> features, int width, int height) {
  constexpr int kCell = 4, kLeastFeatures = 16;
  constexpr float kLeastShare = 0.8F;
  constexpr float kLeastProbability = 0.1F;  // A minimum over several classifiers runs low.
  struct Votes {
    int all = 0, fresh = 0;
    float probability = 0;
  };
  const Region grid{0, 0, (width + kCell - 1) / kCell, (height + kCell - 1) / kCell};
  const int reach = std::max(2, static_cast<int>(std::sqrt(grid.area()) / 20));
  const int bar = novelty_bar_bits(features);
  std::vector<Votes> votes(grid.area());
  for (const JudgedFeature& feature : features) {
    const bool is_new = feature.nearest_bits > bar && feature.probability > kLeastProbability;
    const int column = feature.pixel.x / kCell, row = feature.pixel.y / kCell;
    const Region near = intersection(grid, Region{column, row, column + 1, row + 1}.grown(reach));
    for (int y = near.top; y < near.bottom; ++y) {
      for (int x = near.left; x < near.right; ++x) {
        if (square(x - column) + square(y - row) > square(reach)) continue;
        Votes& cell = votes[y * grid.right + x];
        ++cell.all;
        cell.fresh += is_new ? 1 : 0;
        cell.probability += is_new ? feature.probability : 0;
      }
    }
  }
  Image mask{grid.right, grid.bottom, PixelFormat::grey8, {}};
  for (const auto& [all, fresh, probability] : votes) {
    const bool flagged = fresh >= kLeastFeatures && fresh >= kLeastShare * all;
    mask.bytes.push_back(flagged ? static_cast<std::uint8_t>(255 * probability / fresh) : 0);
  }
  return without_specks(mask);
}

}  // namespace changedet::words
