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
  static std::vector<SurfelGroup> groups_of(ChangeKind kind, const Visits& visits) {
    constexpr std::size_t kLeastEvidence = 3;  // Fewer cannot be told from noise.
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
          std::optional<std::vector<SurfelGroup>> objects = reuse(groups[i], kind, visits, cuts[i]);
          if (!objects) {
            objects = cut(groups[i], kind, visits);
            const std::uint64_t serial =
                std::uint64_t{visits.scan} << 32 | i << 1 | static_cast<unsigned>(kind);
            cuts[i] = {groups[i], *objects, scramble(serial)};
          }
          for (std::size_t n = 0; n < objects->size(); ++n) {
            if (!(*objects)[n].empty())
              out.push_back({kind, std::move((*objects)[n]), cuts[i].revision() + n});
          }
        });
    last_cuts_[static_cast<int>(kind)] = std::move(cuts);
    return segments;
  }

  std::optional<std::vector<SurfelGroup>> reuse(const SurfelGroup& group, ChangeKind kind,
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
  std::vector<SurfelGroup> cut(const SurfelGroup& group, ChangeKind kind,
                               const Visits& visits) const {
    if (group.size() < kLeastObjectSurfels) return {group};
    SurfelSimilarity similarity(visits.own(kind), model_, visits.voxel_size_m);
    const EvidenceCut graph(group, kind, visits, similarity);
    std::vector<SurfelGroup> objects;
    for (const SurfelGroup& piece : group_surfels(graph.foreground(params_.smoothness))) {
      for (SurfelGroup& object : split_into_objects(piece, similarity, params_))
        objects.push_back(std::move(object));
    }
    return objects;
  }

  const VoxelModel& model_;
  SegmentParams params_;
  std::array<std::vector<RememberedCut>, 2> last_cuts_;  // Of what appeared, and what disappeared.
};

}  // namespace changedet
