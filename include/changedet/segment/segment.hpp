// What a segmenter gives: the surfels of one thing that may have changed.
#pragma once

#include <cstdint>

#include "changedet/core/results.hpp"
#include "changedet/novelty/kernel_change.hpp"
#include "changedet/voxel/surfel_grid.hpp"

namespace changedet {

/// Fewer surfels than a child's are not a thing of their own beside another.
inline constexpr int kLeastObjectSurfels = 12;

struct SegmentParams {
  bool similarity = true;            ///< Without it, all neighbours are taken to be half alike.
  std::size_t seed_candidates = 12;  ///< k
  float smoothness = 0.25F;          ///< lambda
  NoveltyParams novelty{};           ///< For the thesis's detectors, which flag voxels by it.
};

struct Segment {
  ChangeKind kind = ChangeKind::appeared;
  SurfelGroup surfels;  ///< Of the map if it has disappeared, and otherwise of the drive.
  /// It stays the same from scan to scan while the segment has hardly changed, so that what was
  /// worked out for it can be kept. 0 promises nothing.
  std::uint64_t revision = 0;
  bool is_smoothed_away = false;  ///< The graph cut took it for part of its surroundings.
  bool is_within_gone = false;    ///< It stands in the space of something that has gone.
  bool is_untouched = false;  ///< Its surfels and their counts are as they were at the last scan.

  /// Counting cannot show such a change, and kernel novelty has proposed it.
  bool is_by_novelty() const { return kind == ChangeKind::altered || is_within_gone; }
};

}  // namespace changedet
