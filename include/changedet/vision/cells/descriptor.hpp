// The default descriptor of a cell: its gradients in eight directions, normalised by the contrast
// around it. Any type with the same `describe` can take its place, once weights are fitted to it.
#pragma once

#include <algorithm>
#include <cmath>
#include <functional>

#include "changedet/vision/cells/filters.hpp"
#include "changedet/vision/cells/thumbnail.hpp"

namespace changedet::cells {

/// One value for each cell in every plane.
struct Description {
  Channels vectors;  ///< About unit length where there is texture; compared by their distance.
  Channels layout;   ///< What should survive a season: the channels that two views are aligned by.
  FloatImage contrast;  ///< The logarithm of what the vectors were divided by.
  FloatImage level;     ///< How much of the texture is horizontal, as on the ground.
};

template <class Kernels>
struct GradientDescriptor {
  /// `colour` is as `log_colour` gives it.
  static Description describe(const Channels& colour) {
    Description result;
    result.vectors = blur<Kernels>(directions(blur<Kernels>(colour[0], 0.8F)), 0.6F);
    Channels& vectors = result.vectors;

    const FloatImage energy = squared_lengths(vectors);
    constexpr float kNoiseEnergy = 0.0004F;
    const FloatImage length =
        combine([](float e) { return std::sqrt(e + kNoiseEnergy); }, blur<Kernels>(energy, 2));
    for (FloatImage& plane : vectors) update([](float& v, float l) { v /= l; }, plane, length);

    // Snow turns a dark ground bright, so alignment ignores the sign of an edge.
    for (int i = 0; i < kDirections / 2; ++i) {
      result.layout.push_back(combine(std::plus<>(), vectors[i], vectors[i + kDirections / 2]));
    }
    result.contrast = combine([](float l) { return std::log(l); }, length);
    result.level = result.layout[kDirections / 4];
    return result;
  }

 private:
  static constexpr int kDirections = 8;

  /// The mean in each cell of max(0, g.u - |g| / 2), for each direction u.
  static Channels directions(const FloatImage& brightness) {
    const int width = brightness.width, height = brightness.height;
    Channels cells(kDirections, FloatImage(width / kCellSide, height / kCellSide));
    FloatImage gradient(width, 3);  // Along x, along y, and half its length.
    FloatImage sums(width, kDirections);
    for (int y = 0; y < height; ++y) {
      differentiate(brightness, y, gradient);
      const float *gx = gradient.row(0), *gy = gradient.row(1), *half = gradient.row(2);
      for (int d = 0; d < kDirections; ++d) {
        const float angle = static_cast<float>(2 * kPi * d / kDirections);
        const float ux = std::cos(angle), uy = std::sin(angle);
        float* sum = sums.row(d);
        for (int x = 0; x < width; ++x) {
          const float along = gx[x] * ux + gy[x] * uy - half[x];
          sum[x] += along + std::abs(along);
        }
      }
      if (y % kCellSide == kCellSide - 1) drain(sums, y / kCellSide, cells);
    }
    return cells;
  }

  static void differentiate(const FloatImage& plane, int y, FloatImage& gradient) {
    const int last = plane.width - 1;
    const float* here = plane.row(y);
    const float* above = plane.row(std::max(y - 1, 0));
    const float* below = plane.row(std::min(y + 1, plane.height - 1));
    float *gx = gradient.row(0), *gy = gradient.row(1), *half = gradient.row(2);
    for (int x = 1; x < last; ++x) gx[x] = (here[x + 1] - here[x - 1]) / 2;
    for (int x = 0; x <= last; ++x) gy[x] = (below[x] - above[x]) / 2;
    for (int x = 0; x <= last; ++x) half[x] = std::sqrt(gx[x] * gx[x] + gy[x] * gy[x]) / 2;
  }

  /// Moves the doubled sums of one row of cells into their planes.
  static void drain(FloatImage& sums, int cell_row, Channels& cells) {
    for (int d = 0; d < kDirections; ++d) {
      float* out = cells[d].row(cell_row);
      for (int x = 0; x < cells[d].width; ++x) {
        const float* in = sums.row(d) + x * kCellSide;
        out[x] = std::accumulate(in, in + kCellSide, 0.0F) / (2 * kCellSide * kCellSide);
      }
    }
    std::fill(sums.values.begin(), sums.values.end(), 0.0F);
  }
};

}  // namespace changedet::cells
