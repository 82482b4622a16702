// A group of evidence changes little from one scan to the next, so its last cut mostly still holds.
#pragma once

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "changedet/segment/evidence_cut.hpp"

namespace changedet {

class CutMemory {
 public:
  struct Cut {
    KeyBox box;  ///< Of the group that was cut.
    float strength = 0;
    int uses = 0;
    /// For each surfel of the group and of its segments, its segment or -1.
    VoxelGrid<int> segment_of;
    std::vector<float> votes;
  };

  /// Cuts a group, or fits the last scan's cut to it. Any thread may call it; `made` is for `keep`.
  std::vector<Segment> segments_of(const SurfelGroup& group, const WeighedVisit& visit,
                                   const VoxelModel& model, const SegmentParams& params,
                                   Cut& made) const {
    for (const Surfel* surfel : group) {
      made.box.extend(surfel->key);
      made.strength += visit.weigh(*surfel).strength;
    }
    const auto known = std::find_if(cuts_.begin(), cuts_.end(),
                                    [&](const Cut& cut) { return still_holds(cut, made); });
    if (known != cuts_.end()) {
      made = *known;
      ++made.uses;
      return reuse(*known, group, visit);
    }
    std::vector<Segment> segments = EvidenceCut(group, visit, model, params).segments();
    for (const Surfel* surfel : group) made.segment_of.at(surfel->key) = -1;
    for (const Segment& segment : segments) {
      for (const Surfel* surfel : segment.surfels)
        made.segment_of.at(surfel->key) = static_cast<int>(made.votes.size());
      made.votes.push_back(segment.vote);
    }
    return segments;
  }

  /// Forgets all other cuts.
  void keep(std::vector<Cut> made) {
    made.erase(
        std::remove_if(made.begin(), made.end(), [](const Cut& cut) { return cut.box.empty(); }),
        made.end());
    cuts_ = std::move(made);
  }

 private:
  static bool still_holds(const Cut& old, const Cut& now) {
    constexpr float kSameShare = 0.15F;
    constexpr int kMostUses = 16;
    const bool same_place =
        squared_norm(old.box.min - now.box.min) + squared_norm(old.box.max - now.box.max) <= 2;
    return same_place && old.uses < kMostUses &&
           std::abs(old.strength - now.strength) < kSameShare * old.strength;
  }

  /// Evidence that is new joins the segment beside it.
  static std::vector<Segment> reuse(const Cut& cut, const SurfelGroup& group,
                                    const WeighedVisit& visit) {
    std::vector<Segment> segments(cut.votes.size());
    for (std::size_t s = 0; s < segments.size(); ++s) segments[s].vote = cut.votes[s];
    for (std::size_t i = 0; i < cut.segment_of.size(); ++i) {
      const Surfel* surfel =
          cut.segment_of[i] < 0 ? nullptr : visit.surfels.find(cut.segment_of.key(i));
      if (surfel != nullptr) segments[cut.segment_of[i]].surfels.push_back(surfel);
    }
    for (const Surfel* surfel : group) {
      if (cut.segment_of.contains(surfel->key)) continue;
      int beside = -1;
      cut.segment_of.for_each_in(
          keys_around(surfel->key, 2),
          [&](const VoxelKey&, std::uint32_t i) { beside = std::max(beside, cut.segment_of[i]); });
      if (beside >= 0) segments[beside].surfels.push_back(surfel);
    }
    segments.erase(std::remove_if(segments.begin(), segments.end(),
                                  [](const Segment& segment) { return segment.surfels.empty(); }),
                   segments.end());
    return segments;
  }

  std::vector<Cut> cuts_;
};

}  // namespace changedet
