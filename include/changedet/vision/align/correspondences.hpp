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

/// From each unit vector of a view to all those of another: 1 less the cosine.
template <class Kernels>
class CosineDistances {
 public:
  /// It borrows `view`.
  CosineDistances(const Channels& view, const Channels& other)
      : view_(view),
        others_(stack(other)),
        row_vectors_(static_cast<int>(view.size()), view[0].width),
        row_cosines_(others_.width, view[0].width),
        values_(other[0]),
        least_(values_.size(), 1) {}

  /// Valid until the next call. The caller may change them before it asks for `least`.
  /// It is quickest row by row.
  FloatImage& from(int x, int y) {
    if (y != row_) multiply_row(y);
    const float* cosines = row_cosines_.row(x);
    std::transform(cosines, cosines + values_.size(), values_.values.begin(),
                   [](float cosine) { return 1 - cosine; });
    return values_;
  }

  /// Of the latest distances, and at most 1.
  float least() { return Kernels::lower(values_.row(0), least_, 1); }

  /// For each vector of the view, its least distance in any call of `least`.
  const std::vector<float>& least_to_each() const { return least_; }

 private:
  void multiply_row(int y) {
    for (int d = 0; d < row_vectors_.width; ++d) {
      for (int x = 0; x < row_vectors_.height; ++x) row_vectors_.at(d, x) = view_[d].at(x, y);
    }
    Kernels::multiply(row_vectors_, others_, row_cosines_);
    row_ = y;
  }

  const Channels& view_;
  FloatImage others_, row_vectors_, row_cosines_, values_;
  std::vector<float> least_;
  int row_ = -1;
};

/// The column and row of one spot in two views.
struct Correspondence {
  Vec3f place, photo;
};

/// Both are unit vectors, on one grid.
template <class Kernels>
std::vector<Correspondence> mutual_nearest(const Channels& photo, const Channels& place) {
  const int width = photo[0].width, count = static_cast<int>(photo[0].size());
  CosineDistances<Kernels> distances(photo, place);
  std::vector<float> least(count);
  std::vector<int> nearest(count);
  for (int i = 0; i < count; ++i) {
    const std::vector<float>& all = distances.from(i % width, i / width).values;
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
