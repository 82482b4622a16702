// A grey image in floats, and resampling by area that runs on the caller's thread alone.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <vector>

#include "changedet/core/image_view.hpp"
#include "changedet/vision/footprints.hpp"

namespace changedet {

/// Brightness runs from 0 to 255.
struct GreyPlane {
  int width = 0, height = 0;
  std::vector<float> values;

  GreyPlane() = default;
  GreyPlane(int columns, int rows)
      : width(columns), height(rows), values(static_cast<std::size_t>(columns) * rows) {}

  float* row(int y) { return values.data() + static_cast<std::size_t>(y) * width; }
  const float* row(int y) const { return values.data() + static_cast<std::size_t>(y) * width; }

  /// Outside the image, the nearest pixel's value.
  float at(int x, int y) const {
    return row(std::clamp(y, 0, height - 1))[std::clamp(x, 0, width - 1)];
  }
};

namespace grey_detail {

/// `add_row(y, share, sums)` adds a share of the source's row y to `sums`.
template <class AddRow>
GreyPlane resample(int from_width, int from_height, int width, int height, double zoom,
                   const AddRow& add_row) {
  const Footprints across(from_width, width, zoom), down(from_height, height, zoom);
  GreyPlane result(width, height);
  std::vector<float> sums(from_width);
  for (int y = 0; y < height; ++y) {
    std::fill(sums.begin(), sums.end(), 0.F);
    for (int i = y * down.taps; i < (y + 1) * down.taps; ++i) {
      if (down.shares[i] > 0) add_row(down.sources[i], down.shares[i], sums.data());
    }
    for (int x = 0; x < width; ++x) {
      float sum = 0;
      for (int i = x * across.taps; i < (x + 1) * across.taps; ++i) {
        sum += across.shares[i] * sums[across.sources[i]];
      }
      result.row(y)[x] = sum;
    }
  }
  return result;
}

/// Red and blue weigh the same, so their order does not matter.
template <class Sample>
void add_brightness(const ImageView& image, int y, float share, float* sums) {
  const int channels = channel_count(image.format), next = channels > 1 ? 1 : 0;
  const float scale = share / (sizeof(Sample) == 1 ? 4 : 4 * 257);
  const auto sample = [row = image.row(y)](int i) {
    Sample value;
    std::memcpy(&value, row + i * sizeof(Sample), sizeof(Sample));
    return int{value};
  };
  for (int x = 0, i = 0; x < image.width; ++x, i += channels) {
    sums[x] += scale * static_cast<float>(sample(i) + 2 * sample(i + next) + sample(i + 2 * next));
  }
}

}  // namespace grey_detail

/// A `zoom` above 1 shows only the centre; one below 1 repeats the border.
inline GreyPlane resampled(const GreyPlane& plane, int width, int height, double zoom = 1) {
  return grey_detail::resample(plane.width, plane.height, width, height, zoom,
                               [&](int y, float share, float* sums) {
                                 const float* row = plane.row(y);
                                 for (int x = 0; x < plane.width; ++x) sums[x] += share * row[x];
                               });
}

/// The brightness of an image in any format, stretched to the given size.
inline GreyPlane grey_plane(const ImageView& image, int width, int height) {
  const auto add = bytes_per_sample(image.format) == 1 ? grey_detail::add_brightness<std::uint8_t>
                                                       : grey_detail::add_brightness<std::uint16_t>;
  return grey_detail::resample(
      image.width, image.height, width, height, 1,
      [&](int y, float share, float* sums) { add(image, y, share, sums); });
}

}  // namespace changedet
