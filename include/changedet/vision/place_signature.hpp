// Recognises a place from a grid of 64 x 24 visual words, across seasons and a turn of the camera.
//
// A word says whether its cell has more, less or as much as its surroundings of three things:
// upright against level edges, one diagonal against the other, and brightness. That vocabulary of
// 27 words is built in, so every map shares it. Two grids are compared by their correlation at
// the best shift and zoom.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <vector>

#include "changedet/core/bytes.hpp"
#include "changedet/vision/image/area_resize.hpp"

namespace changedet {

namespace signature {

inline constexpr int kColumns = 64, kRows = 24, kChannels = 3;
inline constexpr int kLines = kRows * kChannels;  ///< A line is one channel of one row.
inline constexpr int kCellPixels = 4;

/// Values of -1, 0 or 1, as two bits. Each word is a line and each bit a column.
template <int Lines>
struct Ternary {
  std::array<std::uint64_t, Lines> nonzero{}, negative{};
};
using Grid = Ternary<kLines>;

/// The dot product of `grid` and the `kLines` lines that start at the two pointers.
using DotKernel = int (*)(const Grid& grid, const std::uint64_t* nonzero,
                          const std::uint64_t* negative);

inline int plain_dot(const Grid& grid, const std::uint64_t* nonzero,
                     const std::uint64_t* negative) {
  int sum = 0;
  for (int i = 0; i < kLines; ++i) {
    const std::uint64_t both = grid.nonzero[i] & nonzero[i];
    const std::uint64_t opposed = both & (grid.negative[i] ^ negative[i]);
    sum += __builtin_popcountll(both) - 2 * __builtin_popcountll(opposed);
  }
  return sum;
}

inline float length_of(const Grid& grid) {
  return std::sqrt(static_cast<float>(plain_dot(grid, grid.nonzero.data(), grid.negative.data())));
}

/// Each cell's three measures. Logarithms and normalised edges leave the exposure out.
inline std::array<FloatImage, kChannels> measure_cells(const FloatImage& photo, double zoom) {
  FloatImage image = resize_by_area(photo, kColumns * kCellPixels, kRows * kCellPixels, zoom);
  for (float& value : image.values) value = std::log(value + 6);
  std::vector<std::array<float, 4>> edges(kColumns * kRows);
  for (int y = 0; y < image.height; ++y) {
    for (int x = 0; x < image.width; ++x) {
      const auto at = [&](int dx, int dy) { return image.clamped(x + dx, y + dy); };
      const float falling = at(1, 1) - at(-1, -1), rising = at(1, -1) - at(-1, 1);
      const float gx = (falling + rising + 2 * (at(1, 0) - at(-1, 0))) / 8;
      const float gy = (falling - rising + 2 * (at(0, 1) - at(0, -1))) / 8;
      const float along[] = {gx, gy, 0.7071F * (gx + gy), 0.7071F * (gx - gy)};
      const float half = std::sqrt(gx * gx + gy * gy) / 2;
      auto& cell = edges[y / kCellPixels * kColumns + x / kCellPixels];
      for (int i = 0; i < 4; ++i) cell[i] += std::max(std::abs(along[i]) - half, 0.F);
    }
  }
  constexpr float kNoise = 0.01F * kCellPixels * kCellPixels;
  FloatImage straight(kColumns, kRows), diagonal(kColumns, kRows);
  for (std::size_t i = 0; i < edges.size(); ++i) {
    const auto [a, b, c, d] = edges[i];
    const float energy = std::sqrt(a * a + b * b + c * c + d * d + kNoise * kNoise);
    straight.values[i] = (a - b) / energy;
    diagonal.values[i] = (c - d) / energy;
  }
  return {straight, diagonal, resize_by_area(image, kColumns, kRows)};
}

inline FloatImage minus_surroundings(const FloatImage& plane) {
  constexpr int kReach = 3;
  FloatImage result(plane.width, plane.height);
  for (int y = 0; y < plane.height; ++y) {
    for (int x = 0; x < plane.width; ++x) {
      float sum = 0;
      for (int dy = -kReach; dy <= kReach; ++dy) {
        for (int dx = -kReach; dx <= kReach; ++dx) sum += plane.clamped(x + dx, y + dy);
      }
      result.row(y)[x] = plane.at(x, y) - sum / square(2 * kReach + 1);
    }
  }
  return result;
}

inline Grid words_of(const FloatImage& photo, double zoom) {
  auto channels = measure_cells(photo, zoom);
  float power = 0;
  for (FloatImage& channel : channels) {
    channel = minus_surroundings(channel);
    for (const float value : channel.values) power += value * value;
  }
  const float least = std::max(0.6F * std::sqrt(power / (kLines * kColumns)), 0.01F);
  Grid grid;
  for (int line = 0; line < kLines; ++line) {
    const float* values = channels[line % kChannels].row(line / kChannels);
    for (int x = 0; x < kColumns; ++x) {
      grid.nonzero[line] |= std::uint64_t{std::abs(values[x]) > least} << x;
      grid.negative[line] |= std::uint64_t{values[x] < -least} << x;
    }
  }
  return grid;
}

inline Grid read_grid(ByteView stored) {
  ByteReader reader(stored, "place signature");
  const auto grid = reader.get<Grid>();
  reader.require(reader.done());
  return grid;
}

/// Twice as fine as the cells need, so that a zoom loses no detail.
inline FloatImage shrunk(const ImageView& photo) {
  return grey_plane(photo, 2 * kColumns * kCellPixels, 2 * kRows * kCellPixels);
}

}  // namespace signature

/// 1,152 bytes, whatever the photo's size and format.
inline Bytes place_signature(const ImageView& photo) {
  ByteWriter writer;
  writer.put(signature::words_of(signature::shrunk(photo), 1));
  return writer.take();
}

/// A photo whose place is sought, laid out at every shift and zoom.
class SoughtPlace {
 public:
  explicit SoughtPlace(const ImageView& photo, signature::DotKernel dot = signature::plain_dot)
      : dot_(dot) {
    const FloatImage plane = signature::shrunk(photo);
    for (const double zoom : {1.0, 0.9, 1.11}) {
      views_.push_back(shifted(signature::words_of(plane, zoom)));
    }
  }

  /// From a photo's signature, which can be shifted but not zoomed.
  explicit SoughtPlace(ByteView stored, signature::DotKernel dot = signature::plain_dot)
      : dot_(dot), views_{shifted(signature::read_grid(stored))} {}

  /// Near 1 for the signature's own photo, and under 0.1 for an unrelated one.
  float likeness(ByteView stored) const {
    const signature::Grid grid = signature::read_grid(stored);
    float best = 0;
    for (const View& view : views_) {
      for (int row = 0; row <= 2 * kReachY; ++row) {
        best = std::max(best, peak(grid, view, row * signature::kChannels));
      }
    }
    return std::min(best / std::max(signature::length_of(grid), 1.F), 1.F);
  }

 private:
  static constexpr int kReachX = 20, kReachY = 6;  // In cells.
  static constexpr int kPadding = kReachY * signature::kChannels;

  struct View {
    std::array<signature::Ternary<signature::kLines + 2 * kPadding>, 2 * kReachX + 1> shifts;
    float length = 1;
  };

  static View shifted(const signature::Grid& grid) {
    View view;
    view.length = std::max(signature::length_of(grid), 1.F);
    for (int dx = -kReachX; dx <= kReachX; ++dx) {
      const auto shift = [dx](std::uint64_t line) { return dx < 0 ? line >> -dx : line << dx; };
      auto& [nonzero, negative] = view.shifts[dx + kReachX];
      std::transform(grid.nonzero.begin(), grid.nonzero.end(), &nonzero[kPadding], shift);
      std::transform(grid.negative.begin(), grid.negative.end(), &negative[kPadding], shift);
    }
    return view;
  }

  // A horizon agrees with any other at every sideways shift, so the mean over those is taken off.
  float peak(const signature::Grid& grid, const View& view, int first_line) const {
    int most = 0, sum = 0;
    for (const auto& [nonzero, negative] : view.shifts) {
      const int product = dot_(grid, &nonzero[first_line], &negative[first_line]);
      most = std::max(most, product);
      sum += product;
    }
    const float mean = static_cast<float>(std::max(sum, 0)) / (2 * kReachX + 1);
    return (static_cast<float>(most) - mean) / view.length;
  }

  signature::DotKernel dot_;
  std::vector<View> views_;
};

}  // namespace changedet
