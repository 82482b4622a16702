// Draws balanced pairs of voxels to train the similarity classifier on (Neuman 4.3.1).
//
// The thesis pairs neighbours as alike and far voxels as unlike. A cut asks something else, so
// pairs are drawn here as it uses them: a seed against whatever lies within a window around it.
#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "changedet/core/random.hpp"
#include "changedet/novelty/radius_search.hpp"

namespace changedet {

struct VoxelLabel {
  std::uint16_t category = 0;  ///< 0 for a voxel that has no label.
  std::uint16_t instance = 0;  ///< 0 where objects of one category are not told apart.
};

/// A seed with a voxel of its own object and a voxel of another category: one pair of each kind.
struct Triplet {
  std::uint32_t seed = 0, alike = 0, unlike = 0;
};

/// Up to `count` triplets. Each category seeds equally often, however few voxels it has.
template <class Points>
std::vector<Triplet> draw_triplets(const Points& positions, const std::vector<VoxelLabel>& labels,
                                   std::size_t count, double window_m, Random& random) {
  std::map<std::uint16_t, std::vector<std::uint32_t>> by_category;
  for (std::uint32_t i = 0; i < labels.size(); ++i) {
    if (labels[i].category != 0) by_category[labels[i].category].push_back(i);
  }
  std::vector<Triplet> triplets;
  if (by_category.size() < 2) return triplets;

  const auto any_of = [&](const auto& values) { return values[random.below(values.size())]; };
  const RadiusSearch search(positions);
  std::vector<std::uint32_t> alike, unlike;
  constexpr std::size_t kTriesEach = 10;
  for (std::size_t tried = 0; tried < kTriesEach * count && triplets.size() < count; ++tried) {
    const auto category = std::next(by_category.begin(), random.below(by_category.size()));
    const std::uint32_t seed = any_of(category->second);
    alike.clear();
    unlike.clear();
    // In a window of one size, nearly all partners would be far ones, which are the easy ones.
    const double radius_m = window_m * random.uniform(0.25, 1);
    search.for_each_near(positions[seed], radius_m, [&](std::uint32_t i) {
      if (i == seed || labels[i].category == 0) return;
      if (labels[i].category != labels[seed].category) {
        unlike.push_back(i);
      } else if (labels[i].instance == labels[seed].instance) {
        alike.push_back(i);
      }
    });
    if (!alike.empty() && !unlike.empty())
      triplets.push_back({seed, any_of(alike), any_of(unlike)});
  }
  return triplets;
}

}  // namespace changedet
