// The detector's segmenter: it groups the counted evidence, cuts each group out of its
// surroundings, and splits it into objects.
#pragma once

#include <array>
#include <cstdint>
#include <utility>
#include <vector>

#include "changedet/core/parallel.hpp"
#include "changedet/segment/cut_memory.hpp"
#include "changedet/segment/evidence_cut.hpp"
#include "changedet/segment/object_split.hpp"

namespace changedet {

class GraphCutSegmenter {
 public:
  /// Whether it needs the counts of earlier scans. Otherwise each scan is judged alone.
  static constexpr bool kAccumulates = true;

  /// It borrows the model.
  GraphCutSegmenter(const VoxelModel& model, const SegmentParams& params)
      : model_(params.similarity ? model : kUninformedModel), params_(params) {}

  std::vector<Segment> operator()(const Visits& visits, const Parallel& parallel = {}) {
    return parallel.gather<Segment>(3, 1, [&](std::size_t i, std::vector<Segment>& out) {
      const auto kind = static_cast<ChangeKind>(i);
      std::vector<SurfelGroup> groups = groups_of(kind, visits);
      if (kind != ChangeKind::altered) return void(out = cut_all(groups, kind, visits, parallel));
      for (SurfelGroup& group : groups) out.push_back({kind, std::move(group)});
    });
  }

 private:
  static constexpr std::size_t kLeastEvidence = 3;  // Fewer cannot be told from noise.

  static std::vector<SurfelGroup> groups_of(ChangeKind kind, const Visits& visits) {
    SurfelGroup suspects;
    for (const SurfelBlock& block : visits.own(kind).blocks()) {
      block.for_slots(block.suspects, [&](const Surfel& surfel) {
        if ((kind == ChangeKind::altered ? surfel.recoloured : visits.is_evidence(kind, surfel)) &&
            !visits.ignores(surfel))
          suspects.push_back(&surfel);
      });
    }
    return group_surfels(suspects, kLeastEvidence);
  }

  std::vector<Segment> cut_all(const std::vector<SurfelGroup>& groups, ChangeKind kind,
                               const Visits& visits, const Parallel& parallel) {
    std::vector<RememberedCut> cuts(groups.size());
    std::vector<Segment> segments =
        parallel.gather<Segment>(groups.size(), 4, [&](std::size_t i, std::vector<Segment>& out) {
          std::optional<std::vector<Segment>> objects = reuse(groups[i], kind, visits, cuts[i]);
          if (!objects) {
            objects = cut(groups[i], kind, visits);
            std::uint64_t revision =
                scramble(std::uint64_t{visits.scan} << 32 | i << 1 | static_cast<unsigned>(kind));
            for (Segment& object : *objects) object.revision = revision++;
            cuts[i] = {groups[i], *objects};
          }
          for (Segment& object : *objects) {
            if (!object.surfels.empty()) out.push_back(std::move(object));
          }
        });
    last_cuts_[static_cast<int>(kind)] = std::move(cuts);
    return segments;
  }

  std::optional<std::vector<Segment>> reuse(const SurfelGroup& group, ChangeKind kind,
                                            const Visits& visits, RememberedCut& used) const {
    const VoxelKey middle = group[group.size() / 2]->key;
    for (const RememberedCut& last : last_cuts_[static_cast<int>(kind)]) {
      if (!last.bounds().contains(middle)) continue;
      used = last;
      if (auto objects = used.reuse(group, visits.own(kind), visits.scan)) return objects;
    }
    return std::nullopt;
  }

  /// A group that is smaller than any object has no rim worth cutting.
  std::vector<Segment> cut(const SurfelGroup& group, ChangeKind kind, const Visits& visits) const {
    if (static_cast<int>(group.size()) < kLeastObjectSurfels) return {{kind, group}};
    SurfelSimilarity similarity(visits.own(kind), model_, visits.voxel_size_m);
    const EvidenceCut graph(group, kind, visits, similarity);
    std::vector<Segment> objects;
    const SurfelGroup foreground = graph.foreground(params_.smoothness);
    for (const SurfelGroup& piece : group_surfels(foreground)) {
      for (SurfelGroup& object :
           split_into_objects(piece, visits.own(kind), visits.voxel_size_m, model_, params_))
        objects.push_back({kind, std::move(object)});
    }
    // Someone who leans on a wall may be smoothed away too, so the scorer has the last word.
    VoxelMask taken;
    for (const Surfel* surfel : foreground) taken.insert(surfel->key);
    SurfelGroup rest;
    std::copy_if(group.begin(), group.end(), std::back_inserter(rest),
                 [&](const Surfel* surfel) { return !taken.contains(surfel->key); });
    for (SurfelGroup& piece : group_surfels(rest, kLeastEvidence))
      objects.push_back({kind, std::move(piece), 0, true});
    return objects;
  }

  const VoxelModel& model_;
  SegmentParams params_;
  std::array<std::vector<RememberedCut>, 2> last_cuts_;  // Of what appeared, and what disappeared.
};

}  // namespace changedet
