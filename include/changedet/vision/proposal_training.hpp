// Trains BING's two stages from images with boxed objects: the filter by a linear SVM, and then
// each size's calibration on the windows that this filter picks.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <vector>

#include "changedet/core/error.hpp"
#include "changedet/core/random.hpp"
#include "changedet/segment/libsvm.hpp"
#include "changedet/vision/proposals.hpp"

namespace changedet::words {

struct BoxedImage {
  FloatImage image;
  std::vector<Region> objects;
};

/// Whether the intersection over union with one of `others` is 0.5 or more.
inline bool hits_any(const Region& region, Span<const Region> others) {
  return std::any_of(others.begin(), others.end(), [&](const Region& other) {
    return intersection_over_union(region, other) >= 0.5;
  });
}

struct FilterExamples {
  std::vector<WindowFilter> objects, others;

  /// Takes the window that fits each object best, if it hits, and one at random, if it does not.
  void add(const WindowGrid& grid, Span<const Region> boxes, Random& random) {
    const Region first = grid.region(0, 0);
    for (const Region& box : boxes) {
      const auto corner = [](int twice_centre, int size, int count) {
        return std::clamp((kWindowCells * (twice_centre - size) + size) / (2 * size), 0, count - 1);
      };
      const int x = corner(box.left + box.right, first.width(), grid.columns());
      const int y = corner(box.top + box.bottom, first.height(), grid.rows());
      if (hits_any(grid.region(x, y), {&box, 1})) objects.push_back(grid.gradients(x, y));
    }
    const auto x = static_cast<int>(random.below(grid.columns()));
    const auto y = static_cast<int>(random.below(grid.rows()));
    if (!hits_any(grid.region(x, y), boxes)) others.push_back(grid.gradients(x, y));
  }
};

/// The filter is made symmetric, as if every example had also been seen in a mirror.
inline WindowFilter train_filter(const FilterExamples& examples) {
  constexpr std::size_t kCells = WindowFilter{}.size();
  std::vector<std::array<svm_node, kCells + 1>> nodes;
  std::vector<double> labels;
  for (const auto* windows : {&examples.objects, &examples.others}) {
    if (windows->empty()) throw Error(ErrorCode::bad_input, "too few objects to train proposals");
    for (const WindowFilter& window : *windows) {
      auto& row = nodes.emplace_back();
      for (std::size_t i = 0; i < kCells; ++i) {
        row[i] = {static_cast<int>(i + 1), (window[i] + window[i ^ (kWindowCells - 1)]) / 2};
      }
      row[kCells] = {-1, 0};
      labels.push_back(windows == &examples.objects ? 1 : -1);
    }
  }
  std::vector<svm_node*> rows(nodes.size());
  std::transform(nodes.begin(), nodes.end(), rows.begin(), [](auto& row) { return row.data(); });
  const DualSolution svm = solve_svm(rows, labels, LINEAR, 1);
  WindowFilter filter{};
  for (std::size_t i = 0; i < kCells; ++i) {
    double weight = 0;
    for (std::size_t k = 0; k < rows.size(); ++k) weight += svm.weights[k] * rows[k][i].value;
    filter[i] = static_cast<float>(weight);
  }
  return filter;
}

inline ProposalModel train_proposals(Span<const BoxedImage> images) {
  Random random(0);
  FilterExamples examples;
  for (const auto& [image, objects] : images) {
    for (const WindowSize& size : kWindowSizes) {
      if (WindowGrid::fits(image, size)) examples.add({image, size}, objects, random);
    }
  }
  ProposalModel model{train_filter(examples), {}};

  std::array<std::vector<LabelledScore>, kWindowSizes.size()> scores;
  for (const auto& [image, objects] : images) {
    for (const Window& window : best_windows(image, model.filter)) {
      scores[window.size].push_back({window.score, hits_any(window.region, objects)});
    }
  }
  for (std::size_t size = 0; size < scores.size(); ++size) {
    model.calibration[size] = fit_platt(scores[size]);
  }
  return model;
}

}  // namespace changedet::words
