// How far each cell is from its best look-alike, in the same image or in the other. A season
// changes wide, repeating areas, while an object is one of a kind. The results are logarithms.
#pragma once

#include <algorithm>
#include <limits>
#include <vector>

#include "changedet/vision/cells/filters.hpp"

namespace changedet::cells {

namespace detail {

/// A channel for each position in a square patch, scaled so that distances do not grow with it.
inline Channels patches(const Channels& samples, int radius) {
  const float scale = 1.0F / static_cast<float>(2 * radius + 1);
  Channels result;
  for (const FloatImage& plane : samples) {
    const FloatImage scaled = combine([scale](float value) { return value * scale; }, plane);
    for (int dy = -radius; dy <= radius; ++dy) {
      for (int dx = -radius; dx <= radius; ++dx) result.push_back(shifted(scaled, dx, dy));
    }
  }
  return result;
}

/// Squared distances from one vector to many, as |a|^2 - 2 a.b + |b|^2.
template <class Kernels>
class PatchSearch {
 public:
  PatchSearch(const Channels& from, Channels to)
      : from_lengths_(squared_lengths(from)), from_(stack(from)), weights_(from.size() + 1, 1) {
    to.push_back(squared_lengths(to));
    to_ = stack(to);
    distances_.resize(to_.width);
  }

  /// To `count` vectors from `first` on. They are valid until the next call.
  float* distances_from(int index, int first, std::size_t count) {
    for (int d = 0; d < from_.height; ++d) weights_[d] = -2 * from_.at(index, d);
    std::fill_n(distances_.begin(), count, from_lengths_.values[index]);
    Kernels::correlate(to_.row(0) + first, to_.width, weights_, {distances_.data(), count});
    return distances_.data();
  }

 private:
  FloatImage from_lengths_, from_, to_;
  std::vector<float> weights_, distances_;
};

inline FloatImage to_cells(const FloatImage& squared_distances, const FloatImage& like) {
  const auto compress = [](float value) {
    return std::log(std::sqrt(std::max(value, 0.0F)) + 0.1F);
  };
  return resample(combine(compress, squared_distances), like);
}

}  // namespace detail

/// The distance from each patch to the nearest that is not close by, at every second cell.
template <class Kernels>
FloatImage rarity(const Channels& cells, int radius) {
  constexpr int kOwnX = 4, kOwnY = 6;  // Samples this near may lie on the same object.
  const Channels samples = for_each_channel(cells, pool<2>);
  const int width = samples[0].width, height = samples[0].height;
  const Channels patches = detail::patches(samples, radius);
  detail::PatchSearch<Kernels> search(patches, patches);
  FloatImage least(width, height, std::numeric_limits<float>::max());
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      // Only this row and those below are searched, since a distance serves both of its ends.
      const auto count = static_cast<std::size_t>(height - y) * width;
      float* distances = search.distances_from(y * width + x, y * width, count);
      for (int row = 0; row <= std::min(kOwnY, height - 1 - y); ++row) {
        std::fill(distances + row * width + std::max(x - kOwnX, 0),
                  distances + row * width + std::min(x + kOwnX + 1, width),
                  std::numeric_limits<float>::infinity());
      }
      least.at(x, y) = Kernels::lower(distances, {least.row(y), count}, least.at(x, y));
    }
  }
  return detail::to_cells(least, cells[0]);
}

struct Strangeness {
  FloatImage photo, place;
};

/// The distance from each patch of either view to the nearest along its rows in the other, with a
/// small cost for the way there. What parallax has moved out of reach of `match` is still found.
template <class Kernels>
Strangeness strangeness(const Channels& photo, const Channels& place) {
  constexpr float kCostX = 0.02F, kCostY = 0.04F;  // For each sample of the way.
  constexpr int kRows = 4;                         // Searched above and below.
  const int width = photo[0].width / 2, height = photo[0].height / 2;
  Channels position(2, FloatImage(width, height));
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      position[0].at(x, y) = kCostX * static_cast<float>(x);
      position[1].at(x, y) = kCostY * static_cast<float>(y);
    }
  }
  const auto placed_patches = [&](const Channels& cells) {
    Channels patches = detail::patches(for_each_channel(cells, pool<2>), 1);
    patches.insert(patches.end(), position.begin(), position.end());
    return patches;
  };
  detail::PatchSearch<Kernels> search(placed_patches(photo), placed_patches(place));
  FloatImage from_photo(width, height, std::numeric_limits<float>::max()), from_place = from_photo;
  for (int i = 0; i < width * height; ++i) {
    const int top = std::max(i / width - kRows, 0),
              bottom = std::min(i / width + kRows + 1, height);
    const auto count = static_cast<std::size_t>(bottom - top) * width;
    float& least = from_photo.values[i];
    least = Kernels::lower(search.distances_from(i, top * width, count),
                           {from_place.row(top), count}, least);
  }
  return {detail::to_cells(from_photo, photo[0]), detail::to_cells(from_place, photo[0])};
}

}  // namespace changedet::cells
