// Resizing by area, and linearly when enlarging. Not OpenCV's, which would start threads of its
// own, and which these headers work without.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <vector>

#include "changedet/core/image_view.hpp"
#include "changedet/vision/image/float_image.hpp"

namespace changedet {

/// For each output sample along one axis, the input samples under it and their shares.
struct Footprints {
  int taps;
  std::vector<int> sources;
  std::vector<float> shares;

  Footprints(int from, int to, double zoom = 1) {
    const double step = from / (to * zoom), size = std::max(step, 1.0);
    taps = static_cast<int>(std::ceil(size)) + 1;
    for (int i = 0; i < to; ++i) {
      const double start = (from - size) / 2 + (i + 0.5 - to / 2.0) * step;
      for (int tap = 0; tap < taps; ++tap) {
        const double source = std::floor(start) + tap;
        const double overlap = std::min(source + 1, start + size) - std::max(source, start);
        sources.push_back(std::clamp(static_cast<int>(source), 0, from - 1));
        shares.push_back(static_cast<float>(std::max(overlap, 0.0) / size));
      }
    }
  }
};

/// `add_row(y, share, sums)` adds a share of the source's row y to `sums`.
template <class AddRow>
FloatImage resize_rows_by_area(int from_width, int from_height, int width, int height, double zoom,
                               const AddRow& add_row) {
  const Footprints across(from_width, width, zoom), down(from_height, height, zoom);
  FloatImage result(width, height);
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

namespace grey_detail {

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
inline FloatImage resize_by_area(const FloatImage& plane, int width, int height, double zoom = 1) {
  return resize_rows_by_area(plane.width, plane.height, width, height, zoom,
                             [&](int y, float share, float* sums) {
                               const float* row = plane.row(y);
                               for (int x = 0; x < plane.width; ++x) sums[x] += share * row[x];
                             });
}

/// `value_of(sample)` for one channel of an 8-bit image.
template <class ValueOf>
FloatImage resize_channel_by_area(const ImageView& image, int channel, int width, int height,
                                  const ValueOf& value_of) {
  const int channels = channel_count(image.format), columns = image.width;
  const auto add_row = [&](int y, float share, float* sums) {
    const std::uint8_t* row = image.row(y) + channel;
    for (int x = 0; x < columns; ++x) sums[x] += share * value_of(row[x * channels]);
  };
  return resize_rows_by_area(image.width, image.height, width, height, 1, add_row);
}

/// The brightness, from 0 to 255, of an image in any format, stretched to the given size.
inline FloatImage grey_plane(const ImageView& image, int width, int height) {
  const auto add = bytes_per_sample(image.format) == 1 ? grey_detail::add_brightness<std::uint8_t>
                                                       : grey_detail::add_brightness<std::uint16_t>;
  return resize_rows_by_area(image.width, image.height, width, height, 1,
                             [&](int y, float share, float* sums) { add(image, y, share, sums); });
}

}  // namespace changedet
