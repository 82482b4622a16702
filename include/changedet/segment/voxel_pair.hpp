// One example for the similarity classifier.
#pragma once

#include <array>
#include <cstddef>

namespace changedet {

template <std::size_t N>
struct VoxelPair {
  std::array<float, N> x, y;
  bool alike = false;  ///< Of one object.
};

}  // namespace changedet
