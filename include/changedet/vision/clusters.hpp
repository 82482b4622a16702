// Thins object proposals to the densest in words, and groups those that overlap (Tanaka, II-A).
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "changedet/segment/graph.hpp"
#include "changedet/vision/words/region.hpp"

namespace changedet::words {

inline constexpr std::size_t kDensestRegions = 400;

/// Regions that are joined by a chain of overlaps.
struct Cluster {
  std::vector<Region> regions;

  bool contains(const Pixel& pixel) const {
    return std::any_of(regions.begin(), regions.end(),
                       [&](const Region& region) { return region.contains(pixel); });
  }
};

/// The regions with the most keypoints for their area, N / A, densest first. None is empty.
inline std::vector<Region> densest(Span<const Region> regions, Span<const Pixel> keypoints,
                                   std::size_t most = kDensestRegions) {
  std::vector<Pixel> by_column(keypoints.begin(), keypoints.end());
  const auto leftwards = [](const Pixel& a, const Pixel& b) { return a.x < b.x; };
  std::sort(by_column.begin(), by_column.end(), leftwards);

  std::vector<std::pair<double, Region>> rated;
  for (const Region& region : regions) {
    const auto column = [&](int x) {
      return std::lower_bound(by_column.begin(), by_column.end(), Pixel{x, 0}, leftwards);
    };
    const auto count = std::count_if(column(region.left), column(region.left + region.width()),
                                     [&](const Pixel& pixel) { return region.contains(pixel); });
    if (count > 0) rated.emplace_back(static_cast<double>(count) / region.area(), region);
  }
  std::stable_sort(rated.begin(), rated.end(),
                   [](const auto& a, const auto& b) { return a.first > b.first; });
  std::vector<Region> kept(std::min(most, rated.size()));
  for (std::size_t i = 0; i < kept.size(); ++i) kept[i] = rated[i].second;
  return kept;
}

/// Drops each region for which A_ij / min(A_i, A_j) exceeds 0.5 with an earlier one that is kept.
inline std::vector<Region> without_near_duplicates(Span<const Region> regions) {
  std::vector<Region> kept;
  for (const Region& region : regions) {
    const auto duplicates = [&](const Region& other) {
      return 2 * intersection(region, other).area() > std::min(region.area(), other.area());
    };
    if (std::none_of(kept.begin(), kept.end(), duplicates)) kept.push_back(region);
  }
  return kept;
}

inline std::vector<Cluster> group_overlapping(Span<const Region> regions) {
  std::vector<Edge> overlaps;
  for (std::uint32_t a = 0; a < regions.size(); ++a) {
    for (std::uint32_t b = 0; b < a; ++b) {
      if (intersection(regions[a], regions[b]).area() > 0) overlaps.push_back({a, b});
    }
  }
  const Segmentation groups =
      connected_pieces({std::vector<std::int32_t>(regions.size())}, overlaps);
  std::vector<Cluster> clusters(groups.count);
  for (std::size_t i = 0; i < regions.size(); ++i) {
    clusters[groups.segment_of[i]].regions.push_back(regions[i]);
  }
  return clusters;
}

/// The object clusters of an image, without the background.
inline std::vector<Cluster> object_clusters(Span<const Region> proposals,
                                            Span<const Pixel> keypoints) {
  return group_overlapping(without_near_duplicates(densest(proposals, keypoints)));
}

inline Cluster background_cluster(int width, int height) { return {{Region{0, 0, width, height}}}; }

}  // namespace changedet::words
