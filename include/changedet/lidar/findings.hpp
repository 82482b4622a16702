// Turns the counts near the robot into findings: group the evidence, cut, vote, and ask novelty.
#pragma once

#include <algorithm>
#include <vector>

#include "changedet/lidar/params.hpp"
#include "changedet/objects/finding.hpp"
#include "changedet/segment/cut_memory.hpp"

namespace changedet {

/// The two visits after scan number `scan`.
struct Visits {
  const SurfelGrid& map;
  const SurfelGrid& drive;
  double voxel_size_m;
  std::uint32_t scan;
};

namespace detail {

/// Fewer than this cannot be told from noise, and are not worth a cut.
inline constexpr std::size_t kLeastEvidence = 3;
/// Across a car. The box of something larger may hold other things.
inline constexpr double kLargestThingVoxels = 30;

template <class Qualifies>
std::vector<SurfelGroup> suspect_groups(const SurfelGrid& grid, double voxel_size_m,
                                        const LidarParams& params, const Qualifies& qualifies) {
  SurfelGroup suspects;
  for (const SurfelBlock& block : grid.blocks()) {
    block.for_slots(block.suspects, [&](const Surfel& surfel) {
      if (qualifies(surfel) && !params.ignores(surfel, voxel_size_m)) suspects.push_back(&surfel);
    });
  }
  return group_surfels(suspects, kLeastEvidence);
}

inline Finding finding_of(ChangeKind kind, const SurfelGroup& surfels, const Visits& visits) {
  Finding finding;
  finding.kind = kind;
  for (const Surfel* surfel : surfels) {
    finding.add(*surfel, kind == ChangeKind::disappeared ? finding.gone : finding.present,
                visits.voxel_size_m);
    finding.shown += static_cast<std::size_t>(surfel->last_scan == visits.scan);
  }
  return finding;
}

inline SurfelGroup evidence_of_absence(SurfelGroup mapped) {
  const auto is_other = [](const Surfel* surfel) {
    return weigh_mapped(*surfel).verdict != Verdict::evidence;
  };
  mapped.erase(std::remove_if(mapped.begin(), mapped.end(), is_other), mapped.end());
  return mapped;
}

/// What has gone from around a new thing, if too little to be found by itself. Nothing if it runs
/// on further, and so is something else.
inline SurfelGroup gone_around(const SurfelGroup& surfels, const SurfelGrid& map) {
  constexpr int kReachVoxels = 4;
  KeyBox box;
  for (const Surfel* surfel : surfels) box.extend(surfel->key);
  SurfelGroup around;
  map.for_each_in(box.grown(kReachVoxels + 1),
                  [&](const Surfel& surfel) { around.push_back(&surfel); });
  around = evidence_of_absence(std::move(around));
  const auto beyond = std::count_if(around.begin(), around.end(), [&](const Surfel* surfel) {
    return !box.grown(kReachVoxels).contains(surfel->key);
  });
  constexpr double kStrayShare = 0.1;
  return static_cast<double>(beyond) > kStrayShare * static_cast<double>(around.size())
             ? SurfelGroup{}
             : around;
}

/// If another thing stands within one that has gone, the finding becomes an alteration.
inline void add_replacement(Finding& finding, const SurfelGroup& gone, const Visits& visits,
                            const VoxelModel& model, const NoveltyParams& params) {
  const SurfelGroup within = params.enabled && gone.size() >= 2 * kLeastEvidence
                                 ? surfels_within(gone, visits.drive)
                                 : SurfelGroup{};
  if (within.empty() || !is_novel(within, visits.drive, visits.map, model, params, false)) return;
  const Finding replacement = finding_of(ChangeKind::altered, within, visits);
  if (!finding.box.grown(visits.voxel_size_m).overlaps(replacement.box)) return;
  finding.kind = ChangeKind::altered;
  finding.absorb(replacement);
  finding.absorb(finding_of(ChangeKind::disappeared, gone, visits));
}

/// The same for both directions: `kind` says which visit has what the other lacks.
inline std::vector<Finding> find_lacking(ChangeKind kind, const Visits& visits,
                                         const VoxelModel& model, CutMemory& cuts,
                                         const LidarParams& params, const Parallel& parallel) {
  constexpr std::size_t kLargeGroup = 200;
  constexpr float kSure = 0.99F;
  const bool gone = kind == ChangeKind::disappeared;
  if (gone && !params.visibility) return {};
  const auto weigh = [&](const Surfel& surfel) {
    return gone ? weigh_mapped(surfel) : weigh_driven(surfel, visits.scan);
  };
  const WeighedVisit visit{gone ? visits.map : visits.drive, gone ? visits.drive : visits.map,
                           weigh};
  const auto groups = suspect_groups(
      visit.surfels, visits.voxel_size_m, params,
      [&](const Surfel& surfel) { return weigh(surfel).verdict == Verdict::evidence; });
  std::vector<CutMemory::Cut> made(groups.size());
  std::vector<Finding> findings =
      parallel.gather<Finding>(groups.size(), 1, [&](std::size_t i, auto& out) {
        // A cut can only tidy a group. It is spared one that is hopeless even with a unanimous
        // vote, and one too large and sure for its rim to matter, which bounds the time that a scan
        // takes.
        const Cues whole = cues_of(groups[i], 1, visit, gone);
        const float uncut = confidence_of(whole, params.confidence_weights);
        if (uncut < params.min_confidence / 2) return;
        const bool is_beyond_doubt = groups[i].size() > kLargeGroup && uncut > kSure;
        for (const Segment& segment :
             is_beyond_doubt ? std::vector<Segment>{{groups[i]}}
                             : cuts.segments_of(groups[i], visit, model, params.segment, made[i])) {
          Finding finding = finding_of(kind, segment.surfels, visits);
          finding.cues =
              is_beyond_doubt ? whole : cues_of(segment.surfels, segment.vote, visit, gone);
          finding.confidence = confidence_of(finding.cues, params.confidence_weights);
          if (finding.confidence < params.min_confidence) continue;
          add_replacement(finding,
                          gone ? evidence_of_absence(segment.surfels)
                               : gone_around(segment.surfels, visits.map),
                          visits, model, params.novelty);
          out.push_back(std::move(finding));
        }
      });
  cuts.keep(std::move(made));
  return findings;
}

inline std::vector<Finding> find_recoloured(const Visits& visits, const VoxelModel& model,
                                            const LidarParams& params, const Parallel& parallel) {
  constexpr float kSurfelsForEvenOdds = 16;
  if (!params.novelty.enabled) return {};
  const auto groups = suspect_groups(visits.drive, visits.voxel_size_m, params,
                                     [](const Surfel& surfel) { return surfel.recoloured; });
  return parallel.gather<Finding>(groups.size(), 1, [&](std::size_t i, auto& out) {
    Finding finding = finding_of(ChangeKind::altered, groups[i], visits);
    finding.confidence =
        1 / (1 + square(square(kSurfelsForEvenOdds / static_cast<float>(groups[i].size()))));
    if (finding.confidence >= params.min_confidence &&
        is_novel(groups[i], visits.drive, visits.map, model, params.novelty, true))
      out.push_back(std::move(finding));
  });
}

/// Whether two findings are one change: one lies within the other, or has taken its place.
inline bool is_one_change(const Finding& larger, const Finding& smaller, double voxel_size_m) {
  const bool alike_in_size = norm(larger.box.size()) < 2 * norm(smaller.box.size());
  if (larger.kind != smaller.kind && larger.kind != ChangeKind::altered &&
      smaller.kind != ChangeKind::altered)
    return alike_in_size && larger.box.contains(smaller.box.centre());
  const bool is_thing_sized = norm(larger.box.size()) < kLargestThingVoxels * voxel_size_m;
  if (larger.kind == smaller.kind && larger.kind != ChangeKind::altered)
    return is_thing_sized && larger.box.grown(voxel_size_m).contains(smaller.box.centre());
  return (alike_in_size || is_thing_sized) && larger.box.overlaps(smaller.box);
}

inline void join_findings(std::vector<Finding>& findings, double voxel_size_m) {
  std::stable_sort(findings.begin(), findings.end(), [](const Finding& a, const Finding& b) {
    return norm(a.box.size()) > norm(b.box.size());
  });
  for (auto larger = findings.begin(); larger != findings.end(); ++larger) {
    for (auto smaller = larger + 1; smaller != findings.end() && !larger->box.empty(); ++smaller) {
      if (smaller->box.empty() || !is_one_change(*larger, *smaller, voxel_size_m)) continue;
      if (larger->kind != smaller->kind) larger->kind = ChangeKind::altered;
      larger->absorb(std::exchange(*smaller, {}));
    }
  }
  findings.erase(std::remove_if(findings.begin(), findings.end(),
                                [](const Finding& finding) { return finding.box.empty(); }),
                 findings.end());
}

}  // namespace detail

class ChangeFinder {
 public:
  /// All that is at least as likely as `params.min_confidence`.
  std::vector<Finding> find(const Visits& visits, const VoxelModel& model,
                            const LidarParams& params, const Parallel& parallel = {}) {
    std::vector<Finding> findings = parallel.gather<Finding>(3, 1, [&](std::size_t i, auto& out) {
      const auto kind = static_cast<ChangeKind>(i);
      out = kind == ChangeKind::altered
                ? detail::find_recoloured(visits, model, params, parallel)
                : detail::find_lacking(kind, visits, model, cuts_[i], params, parallel);
    });
    detail::join_findings(findings, visits.voxel_size_m);
    return findings;
  }

 private:
  std::array<CutMemory, 2> cuts_;  // Of what appeared, and of what disappeared.
};

}  // namespace changedet
