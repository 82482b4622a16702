// Scores a scan's labels by voxel, as Neuman 5.1 does, so that dense near points do not dominate.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include "changedet/core/error.hpp"
#include "changedet/core/point_view.hpp"
#include "changedet/core/results.hpp"
#include "changedet/core/span.hpp"
#include "changedet/eval/roc.hpp"

namespace changedet {

/// The low 16 bits of a truth label.
enum class PointTruth : std::uint16_t { same, changed, ignored };

inline constexpr float kScoredVoxelM = 0.2F, kScoredFromM = 3, kScoredToM = 30;

/// A voxel, in the sensor's frame, is changed or flagged when most of its points are.
inline Confusion score_voxels(const PointView& points, Span<const std::uint32_t> truth,
                              Span<const PointLabel> labels) {
  if (truth.size() != points.count || labels.size() != points.count) {
    throw Error(ErrorCode::invalid_argument, "scoring needs a truth and a label for each point");
  }
  // Ten bits for each axis, then the two votes, so that sorting brings a voxel's votes together.
  std::vector<std::uint32_t> votes;
  const auto cell = [](float x) {
    return static_cast<std::uint32_t>(std::floor(x / kScoredVoxelM) + 512);
  };
  for (std::size_t i = 0; i < points.count; ++i) {
    const Vec3f p = points.position(i);
    const auto real = static_cast<PointTruth>(truth[i] & 0xFFFF);
    if (!(norm(p) > kScoredFromM && norm(p) < kScoredToM) || real == PointTruth::ignored) continue;
    votes.push_back(cell(p.x) << 22 | cell(p.y) << 12 | cell(p.z) << 2 |
                    (real == PointTruth::changed ? 2U : 0U) | (labels[i].changed() ? 1U : 0U));
  }
  std::sort(votes.begin(), votes.end());
  Confusion counts;
  for (std::size_t begin = 0, end = 0; begin < votes.size(); begin = end) {
    std::size_t changed = 0, flagged = 0;
    for (; end < votes.size() && votes[end] >> 2 == votes[begin] >> 2; ++end) {
      changed += votes[end] >> 1 & 1;
      flagged += votes[end] & 1;
    }
    counts.add(2 * changed > end - begin, 2 * flagged > end - begin);
  }
  return counts;
}

}  // namespace changedet
