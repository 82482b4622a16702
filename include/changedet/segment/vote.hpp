// A segment has changed when more than a share eta of its voxels have (Neuman, Algorithm 3).
#pragma once

#include <cstdint>
#include <vector>

#include "changedet/segment/graph.hpp"

namespace changedet {

constexpr bool carries_vote(std::size_t changed, std::size_t voxels, double eta) {
  return static_cast<double>(changed) > eta * static_cast<double>(voxels);
}

/// Gives each voxel its segment's verdict. A voxel in no segment keeps its own.
inline std::vector<std::uint8_t> vote_by_segment(const Segmentation& segments,
                                                 std::vector<std::uint8_t> changed, double eta) {
  std::vector<std::size_t> votes(segments.count), sizes(segments.count);
  for (std::size_t i = 0; i < changed.size(); ++i) {
    const std::int32_t segment = segments.segment_of[i];
    if (segment == Segmentation::kNone) continue;
    ++sizes[segment];
    votes[segment] += changed[i];
  }
  for (std::size_t i = 0; i < changed.size(); ++i) {
    const std::int32_t segment = segments.segment_of[i];
    if (segment != Segmentation::kNone)
      changed[i] = carries_vote(votes[segment], sizes[segment], eta);
  }
  return changed;
}

}  // namespace changedet
