// Brings a mask onto a model's grid.
#pragma once

#include <algorithm>
#include <vector>

#include "camera/training/training.hpp"
#include "changedet/vision/cells/training/examples.hpp"
#include "changedet/vision/image/area_resize.hpp"

namespace changedet::camera {

/// The shares of each cell that a mask marks, and that it leaves open.
struct Cover {
  Cover(const ImageView& mask, int width, int height) {
    const auto share_of = [&](const auto& counts) {
      return resize_channel_by_area(
          mask, 0, width, height, [&](std::uint8_t value) { return counts(value) ? 1.0F : 0.0F; });
    };
    marked = share_of([](std::uint8_t value) { return value != 0 && value != kUnknownLabel; });
    unknown = share_of([](std::uint8_t value) { return value == kUnknownLabel; });
  }

  bool is_clear(std::size_t cell) const {
    return marked.values[cell] + unknown.values[cell] < 0.01F;
  }

  /// Changed from `least` marked, and the same only if clear. `valid` may be on a coarser grid.
  std::vector<cells::Label> labels(float least, const FloatImage& valid) const {
    std::vector<cells::Label> result(marked.size(), cells::Label::unknown);
    for (int i = 0; i < marked.width * marked.height; ++i) {
      const int x = i % marked.width * valid.width / marked.width;
      if (valid.at(x, i / marked.width * valid.height / marked.height) == 0) continue;
      if (marked.values[i] > least) result[i] = cells::Label::changed;
      if (is_clear(i)) result[i] = cells::Label::same;
    }
    return result;
  }

  FloatImage marked, unknown;
};

inline bool can_fit(const std::vector<cells::Example>& examples) {
  constexpr std::size_t kLeastOfEach = 200;
  const std::size_t changed = std::count_if(examples.begin(), examples.end(),
                                            [](const auto& example) { return example.changed; });
  return std::min(changed, examples.size() - changed) >= kLeastOfEach;
}

}  // namespace changedet::camera
