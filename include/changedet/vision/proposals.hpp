// BING object proposals (Cheng et al., CVPR 2014): a closed outline looks alike at any size once
// its window is shrunk to 8 x 8, so one linear filter over normed gradients finds objects.
//
//   s = <w, g>        o = v_i * s + t_i        for a window of size i with gradients g
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <vector>

#include "changedet/vision/image/area_resize.hpp"
#include "changedet/vision/platt.hpp"
#include "changedet/vision/words/region.hpp"

namespace changedet::words {

inline constexpr int kWindowCells = 8;
inline constexpr std::size_t kProposalsPerImage = 2000;

struct WindowSize {
  int width = 0, height = 0;
};

/// Sides of 16 to 512 pixels, in powers of two, at most four times as long as wide.
inline constexpr auto kWindowSizes = [] {
  std::array<WindowSize, 24> sizes{};
  std::size_t count = 0;
  for (int height = 16; height <= 512; height *= 2) {
    for (int width = std::max(16, height / 4); width <= std::min(512, 4 * height); width *= 2) {
      sizes[count++] = {width, height};
    }
  }
  return sizes;
}();

using WindowFilter = std::array<float, kWindowCells * kWindowCells>;

struct ProposalModel {
  WindowFilter filter{};
  std::array<Sigmoid, kWindowSizes.size()> calibration{};
};

struct Window {
  Region region;
  std::size_t size = 0;  ///< Into `kWindowSizes`.
  float score = 0;
};

/// min(|gx| + |gy|, 255) / 255.
inline FloatImage normed_gradients(const FloatImage& image) {
  FloatImage result(image.width, image.height);
  for (int y = 0; y < image.height; ++y) {
    for (int x = 0; x < image.width; ++x) {
      const float sum = std::abs(image.clamped(x + 1, y) - image.clamped(x - 1, y)) +
                        std::abs(image.clamped(x, y + 1) - image.clamped(x, y - 1));
      result.row(y)[x] = std::min(sum / 255, 1.F);
    }
  }
  return result;
}

/// An image's normed gradients at the scale where a window of one size is 8 x 8.
class WindowGrid {
 public:
  static bool fits(const FloatImage& image, const WindowSize& size) {
    return 2 * size.width <= 3 * image.width && 2 * size.height <= 3 * image.height;
  }

  WindowGrid(const FloatImage& image, const WindowSize& size)
      : width_(image.width),
        height_(image.height),
        gradients_(normed_gradients(
            resize_by_area(image, cells(width_, size.width), cells(height_, size.height)))) {}

  /// Of the windows' top left corners.
  int columns() const { return gradients_.width - kWindowCells + 1; }
  int rows() const { return gradients_.height - kWindowCells + 1; }

  Region region(int x, int y) const {
    const auto across = [&](int cell) { return cell * width_ / gradients_.width; };
    const auto down = [&](int cell) { return cell * height_ / gradients_.height; };
    return {across(x), down(y), across(x + kWindowCells), down(y + kWindowCells)};
  }

  WindowFilter gradients(int x, int y) const {
    WindowFilter window;
    for (int row = 0; row < kWindowCells; ++row) {
      std::copy_n(gradients_.row(y + row) + x, kWindowCells, &window[row * kWindowCells]);
    }
    return window;
  }

  FloatImage scores(const WindowFilter& filter) const {
    FloatImage result(columns(), rows());
    for (int y = 0; y < result.height; ++y) {
      float* sums = result.row(y);
      for (int tap = 0; tap < kWindowCells * kWindowCells; ++tap) {
        const float* source = gradients_.row(y + tap / kWindowCells) + tap % kWindowCells;
        const float weight = filter[tap];
        for (int x = 0; x < result.width; ++x) sums[x] += weight * source[x];
      }
    }
    return result;
  }

 private:
  static int cells(int pixels, int window) {
    return std::max(kWindowCells, (kWindowCells * pixels + window / 2) / window);
  }

  int width_, height_;
  FloatImage gradients_;
};

/// The highest scores, no two within `reach` cells of each other, best first.
inline std::vector<Pixel> separate_peaks(const FloatImage& scores, int reach, std::size_t most) {
  std::vector<int> order(scores.values.size());
  std::iota(order.begin(), order.end(), 0);
  const auto higher = [&](int a, int b) {
    return scores.values[a] != scores.values[b] ? scores.values[a] > scores.values[b] : a < b;
  };
  const auto last = order.begin() + std::min(order.size(), most * square(2 * reach + 1));
  std::nth_element(order.begin(), last, order.end(), higher);
  std::sort(order.begin(), last, higher);

  std::vector<Pixel> peaks;
  std::vector<bool> near_peak(order.size());
  for (auto next = order.begin(); next != last && peaks.size() < most; ++next) {
    if (near_peak[*next]) continue;
    const auto [x, y] = peaks.emplace_back(Pixel{*next % scores.width, *next / scores.width});
    const Region around = intersection(Region{x, y, x + 1, y + 1}.grown(reach),
                                       Region{0, 0, scores.width, scores.height});
    for (int row = around.top; row < around.bottom; ++row) {
      std::fill_n(near_peak.begin() + row * scores.width + around.left, around.width(), true);
    }
  }
  return peaks;
}

/// The first stage: each size's best windows, with the filter's own score.
inline std::vector<Window> best_windows(const FloatImage& image, const WindowFilter& filter) {
  constexpr std::size_t kPerSize = 130;
  constexpr int kReach = 2;
  std::vector<Window> windows;
  for (std::size_t size = 0; size < kWindowSizes.size(); ++size) {
    if (!WindowGrid::fits(image, kWindowSizes[size])) continue;
    const WindowGrid grid(image, kWindowSizes[size]);
    const FloatImage scores = grid.scores(filter);
    for (const auto [x, y] : separate_peaks(scores, kReach, kPerSize)) {
      windows.push_back({grid.region(x, y), size, scores.at(x, y)});
    }
  }
  return windows;
}

/// The likeliest to hold an object come first.
inline std::vector<Region> propose_objects(const FloatImage& image, const ProposalModel& model,
                                           std::size_t most = kProposalsPerImage) {
  std::vector<Window> windows = best_windows(image, model.filter);
  for (Window& window : windows) {
    window.score = static_cast<float>(model.calibration[window.size].logit(window.score));
  }
  std::stable_sort(windows.begin(), windows.end(),
                   [](const Window& a, const Window& b) { return a.score > b.score; });
  std::vector<Region> regions(std::min(most, windows.size()));
  for (std::size_t i = 0; i < regions.size(); ++i) regions[i] = windows[i].region;
  return regions;
}

}  // namespace changedet::words
