// Separable smoothing of planes, with mirrored borders. Not OpenCV's, so that the headers work
// without it.
#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "changedet/vision/image/float_image.hpp"

namespace changedet::cells {

/// An odd number of weights that sum to 1.
using Taps = std::vector<float>;

inline Taps gaussian(float sigma) {
  const int radius = static_cast<int>(std::ceil(2.5F * sigma));
  Taps taps(2 * radius + 1);
  for (int i = -radius; i <= radius; ++i) {
    taps[i + radius] = std::exp(-square(static_cast<float>(i) / sigma) / 2);
  }
  const float sum = std::accumulate(taps.begin(), taps.end(), 0.0F);
  for (float& tap : taps) tap /= sum;
  return taps;
}

inline Taps box(int length) { return Taps(length, 1.0F / static_cast<float>(length)); }

namespace detail {

inline int mirrored(int index, int size) {
  while (index < 0 || index >= size) index = index < 0 ? -1 - index : 2 * size - 1 - index;
  return index;
}

}  // namespace detail

template <class Kernels>
FloatImage smooth(const FloatImage& plane, const Taps& along_x, const Taps& along_y) {
  const int width = plane.width, height = plane.height;
  const int margin_x = static_cast<int>(along_x.size() / 2);
  const int margin_y = static_cast<int>(along_y.size() / 2);
  FloatImage rows(width, height + 2 * margin_y);
  std::vector<float> padded(width + 2 * margin_x);
  for (int y = 0; y < height; ++y) {
    const float* in = plane.row(y);
    std::copy(in, in + width, padded.begin() + margin_x);
    for (int i = 0; i < margin_x; ++i) {
      padded[margin_x - 1 - i] = in[detail::mirrored(i, width)];
      padded[margin_x + width + i] = in[detail::mirrored(width + i, width)];
    }
    Kernels::correlate(padded.data(), 1, along_x,
                       {rows.row(y + margin_y), static_cast<std::size_t>(width)});
  }
  for (int i = 0; i < margin_y; ++i) {
    for (const int y : {-1 - i, height + i}) {
      std::copy_n(rows.row(detail::mirrored(y, height) + margin_y), width, rows.row(y + margin_y));
    }
  }
  FloatImage result(width, height);
  Kernels::correlate(rows.row(0), width, along_y, result.values);
  return result;
}

template <class Kernels>
FloatImage blur(const FloatImage& plane, float sigma) {
  const Taps taps = gaussian(sigma);
  return smooth<Kernels>(plane, taps, taps);
}

template <class Kernels>
Channels blur(const Channels& channels, float sigma) {
  return for_each_channel(channels,
                          [&](const FloatImage& plane) { return blur<Kernels>(plane, sigma); });
}

}  // namespace changedet::cells
