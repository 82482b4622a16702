// Compares every descriptor of one view with every one of another, and pairs the mutual nearest.
#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "changedet/vision/image/float_image.hpp"

namespace changedet {

inline Channels unit_vectors(Channels vectors) {
  if (vectors.empty()) return vectors;
  const FloatImage lengths = square_root(squared_lengths(vectors));
  for (FloatImage& channel : vectors) {
    update([](float& value, float length) { value /= length + 1e-9F; }, channel, lengths);
  }
  return vectors;
}

/// From one unit vector to all those of a view: 1 less the cosine.
template <class Kernels>
class CosineDistances {
 public:
  explicit CosineDistances(const Channels& view)
      : vectors_(stack(view)), values_(view[0]), negated_(view.size()), least_(values_.size(), 1) {}

  /// Valid until the next call. The caller may change them before it asks for `least`.
  FloatImage& from(const Channels& view, int x, int y) {
    for (std::size_t d = 0; d < view.size(); ++d) negated_[d] = -view[d].at(x, y);
    std::fill(values_.values.begin(), values_.values.end(), 1.0F);
    Kernels::correlate(vectors_.row(0), vectors_.width, negated_, values_.values);
    return values_;
  }

  /// Of the latest distances, and at most 1.
  float least() { return Kernels::lower(values_.row(0), least_, 1); }

  /// For each vector of the view, its least distance in any call of `least`.
  const std::vector<float>& least_to_each() const { return least_; }

 private:
  FloatImage vectors_, values_;
  std::vector<float> negated_, least_;
};

/// The column and row of one spot in two views.
struct Correspondence {
  Vec3f place, photo;
};

/// Both are unit vectors, on one grid.
template <class Kernels>
std::vector<Correspondence> mutual_nearest(const Channels& photo, const Channels& place) {
  const int width = photo[0].width, count = static_cast<int>(photo[0].size());
  CosineDistances<Kernels> distances(place);
  std::vector<float> least(count);
  std::vector<int> nearest(count);
  for (int i = 0; i < count; ++i) {
    const std::vector<float>& all = distances.from(photo, i % width, i / width).values;
    least[i] = distances.least();
    nearest[i] = static_cast<int>(std::find(all.begin(), all.end(), least[i]) - all.begin());
  }
  const auto position = [=](int i) { return Vec3i{i % width, i / width, 0}.cast<float>(); };
  std::vector<Correspondence> pairs;
  std::vector<bool> taken(count);  // Among equals, as on a plain wall, only the first counts.
  for (int i = 0; i < count; ++i) {
    const int j = nearest[i];
    if (least[i] >= 1 || least[i] > distances.least_to_each()[j] || taken[j]) continue;
    taken[j] = true;
    pairs.push_back({position(j), position(i)});
  }
  return pairs;
}

}  // namespace changedet
