// A one-channel float image, and the arithmetic and resampling that the place models share.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <vector>

#include "changedet/core/geometry.hpp"
#include "changedet/vision/image/view_shift.hpp"

namespace changedet {

struct FloatImage {
  int width = 0, height = 0;
  std::vector<float> values;  ///< Row by row.

  FloatImage() = default;
  FloatImage(int columns, int rows, float value = 0)
      : width(columns), height(rows), values(static_cast<std::size_t>(columns) * rows, value) {}

  std::size_t size() const { return values.size(); }
  float* row(int y) { return values.data() + static_cast<std::ptrdiff_t>(y) * width; }
  const float* row(int y) const { return values.data() + static_cast<std::ptrdiff_t>(y) * width; }
  float& at(int x, int y) { return row(y)[x]; }
  float at(int x, int y) const { return row(y)[x]; }
  float clamped(int x, int y) const {
    return at(std::clamp(x, 0, width - 1), std::clamp(y, 0, height - 1));
  }
};

/// Images of one size.
using Channels = std::vector<FloatImage>;

/// `function` of the planes' values, at each position.
template <class Function, class... Planes>
FloatImage combine(const Function& function, const FloatImage& first, const Planes&... rest) {
  FloatImage result(first.width, first.height);
  for (std::size_t i = 0; i < result.size(); ++i) {
    result.values[i] = function(first.values[i], rest.values[i]...);
  }
  return result;
}

/// Calls `function(target's value, the others' values...)` at each position.
template <class Function, class... Planes>
void update(const Function& function, FloatImage& target, const Planes&... rest) {
  for (std::size_t i = 0; i < target.size(); ++i) function(target.values[i], rest.values[i]...);
}

template <class Function>
Channels for_each_channel(const Channels& channels, const Function& function) {
  Channels result;
  result.reserve(channels.size());
  for (const FloatImage& plane : channels) result.push_back(function(plane));
  return result;
}

inline FloatImage squared_lengths(const Channels& vectors) {
  FloatImage sum(vectors[0].width, vectors[0].height);
  for (const FloatImage& plane : vectors) update([](float& s, float v) { s += v * v; }, sum, plane);
  return sum;
}

inline FloatImage squared_distances(const Channels& a, const Channels& b) {
  FloatImage sum(a[0].width, a[0].height);
  for (std::size_t c = 0; c < a.size(); ++c) {
    update([](float& s, float p, float q) { s += square(p - q); }, sum, a[c], b[c]);
  }
  return sum;
}

/// A matrix with a row for each channel and a column for each position.
inline FloatImage stack(const Channels& channels) {
  FloatImage matrix;
  matrix.width = static_cast<int>(channels[0].size());
  matrix.height = static_cast<int>(channels.size());
  matrix.values.reserve(channels[0].size() * channels.size());
  for (const FloatImage& plane : channels) {
    matrix.values.insert(matrix.values.end(), plane.values.begin(), plane.values.end());
  }
  return matrix;
}

inline float mean(const FloatImage& plane) {
  const double sum = std::accumulate(plane.values.begin(), plane.values.end(), 0.0);
  return static_cast<float>(sum / static_cast<double>(plane.size()));
}

inline float deviation(const FloatImage& plane) {
  const auto squared = [centre = mean(plane)](float value) { return square(value - centre); };
  return std::sqrt(mean(combine(squared, plane)));
}

/// The value below which `share` of them lie. There must be one.
inline float quantile(std::vector<float> values, float share) {
  const auto rank = static_cast<std::ptrdiff_t>(share * static_cast<float>(values.size() - 1));
  std::nth_element(values.begin(), values.begin() + rank, values.end());
  return values[rank];
}

inline FloatImage square_root(const FloatImage& plane) {
  return combine([](float value) { return std::sqrt(value); }, plane);
}

/// The mean of each whole block of `Side` by `Side`.
template <int Side>
FloatImage pool(const FloatImage& plane) {
  FloatImage result(plane.width / Side, plane.height / Side);
  for (int y = 0; y < result.height * Side; ++y) {
    const float* in = plane.row(y);
    float* out = result.row(y / Side);
    for (int x = 0; x < result.width; ++x) {
      float sum = 0;
      for (int i = 0; i < Side; ++i) sum += in[x * Side + i];
      out[x] += sum * (1.0F / (Side * Side));
    }
  }
  return result;
}

/// The result at (x, y) is the plane at (x + dx, y + dy), with its edges repeated.
inline FloatImage shifted(const FloatImage& plane, int dx, int dy) {
  FloatImage result(plane.width, plane.height);
  const int begin = std::clamp(-dx, 0, plane.width);
  const int end = std::clamp(plane.width - dx, begin, plane.width);
  for (int y = 0; y < plane.height; ++y) {
    const float* in = plane.row(std::clamp(y + dy, 0, plane.height - 1));
    float* out = result.row(y);
    std::fill(out, out + begin, in[0]);
    if (begin < end) std::copy(in + begin + dx, in + end + dx, out + begin);
    std::fill(out + end, out + plane.width, in[plane.width - 1]);
  }
  return result;
}

namespace resampling {

/// Where one output sample falls between two input samples.
struct Between {
  int low = 0, high = 0;
  float share = 0;
};

inline std::vector<Between> interpolation(int outputs, int inputs, float scale, float shift) {
  std::vector<Between> taps(outputs);
  for (int i = 0; i < outputs; ++i) {
    const double centre = (scale * (i + 0.5) / outputs + shift) * inputs - 0.5;
    const double position = std::clamp(centre, 0.0, inputs - 1.0);
    const int low = static_cast<int>(position);
    taps[i] = {low, std::min(low + 1, inputs - 1), static_cast<float>(position - low)};
  }
  return taps;
}

}  // namespace resampling

/// Bilinear, with the plane's edges repeated.
inline FloatImage resample(const FloatImage& plane, int width, int height,
                           const ViewShift& plane_from_result = {}) {
  const auto& [scale_x, scale_y, shift_x, shift_y] = plane_from_result;
  const bool unmoved = scale_x == 1 && scale_y == 1 && shift_x == 0 && shift_y == 0;
  if (unmoved && width == plane.width && height == plane.height) return plane;
  const auto columns = resampling::interpolation(width, plane.width, scale_x, shift_x);
  const auto rows = resampling::interpolation(height, plane.height, scale_y, shift_y);
  FloatImage wide(width, plane.height);
  for (int y = 0; y < plane.height; ++y) {
    const float* in = plane.row(y);
    float* out = wide.row(y);
    for (int x = 0; x < width; ++x) {
      const auto& [low, high, share] = columns[x];
      out[x] = in[low] + share * (in[high] - in[low]);
    }
  }
  FloatImage result(width, height);
  for (int y = 0; y < height; ++y) {
    const float* low = wide.row(rows[y].low);
    const float* high = wide.row(rows[y].high);
    const float share = rows[y].share;
    float* out = result.row(y);
    for (int x = 0; x < width; ++x) out[x] = low[x] + share * (high[x] - low[x]);
  }
  return result;
}

/// Resampled to the size of `like`.
inline FloatImage resample(const FloatImage& plane, const FloatImage& like,
                           const ViewShift& plane_from_result = {}) {
  return resample(plane, like.width, like.height, plane_from_result);
}

}  // namespace changedet
