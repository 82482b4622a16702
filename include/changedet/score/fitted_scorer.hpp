// The detector's scorer: it gives each segment the probability that it is a real change.
#pragma once

#include <tsl/robin_map.h>

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "changedet/core/parallel.hpp"
#include "changedet/evidence/touched_blocks.hpp"
#include "changedet/score/context_cues.hpp"
#include "changedet/score/default_weights.hpp"
#include "changedet/score/mirror.hpp"
#include "changedet/score/replacement.hpp"
#include "changedet/score/scored.hpp"

namespace changedet {

struct ScoreParams {
  float least_confidence = 0.1F;  ///< Less likely segments are no candidates.
  ScorerWeights weights = kDefaultScorerWeights;
  NoveltyParams novelty{};
};

class FittedScorer {
 public:
  /// It borrows the model.
  FittedScorer(const VoxelModel& model, const ScoreParams& params)
      : model_(model), params_(params) {}

  std::vector<Candidate> operator()(const std::vector<Segment>& segments, const Visits& visits,
                                    const Parallel& parallel = {}) {
    constexpr std::uint32_t kScansPerLook = 16;
    const bool knew_up = up_.has_value();
    if (scans_++ % kScansPerLook == 0 || !visits.sensor) up_ = find_up(visits);
    ByRevision last = std::exchange(last_, {});
    if (up_.has_value() != knew_up) last.clear();
    touched_.advance_to(visits);
    std::vector<std::shared_ptr<const Scored>> scored(segments.size());
    parallel.for_each(segments.size(), 4, [&](std::size_t i) {
      scored[i] = score_or_recall(segments[i], visits, last);
    });
    std::vector<Candidate> all;
    all.reserve(segments.size());
    last_.reserve(segments.size());
    for (std::size_t i = 0; i < segments.size(); ++i) {
      all.push_back(scored[i]->candidate);
      if (segments[i].revision != 0) last_[segments[i].revision] = scored[i];
    }
    for (const auto& one : scored) {
      for (const Candidate& thing : one->within) add_thing(all, thing);
    }
    join_fragments(all, visits);
    for (Candidate& candidate : all) {
      if (is_kept(candidate) && !candidate.voxels.present.empty())
        join_replaced(candidate, all, visits);
    }
    all.erase(std::remove_if(all.begin(), all.end(),
                             [&](const Candidate& candidate) { return !is_kept(candidate); }),
              all.end());
    return all;
  }

 private:
  using Scored = detail::Scored;
  using ByRevision = tsl::robin_map<std::uint64_t, std::shared_ptr<const Scored>>;

  std::shared_ptr<const Scored> score_or_recall(const Segment& segment, const Visits& visits,
                                                const ByRevision& earlier) const {
    const auto known = earlier.find(segment.revision);
    const Scored* last = known == earlier.end() ? nullptr : known->second.get();
    if (last != nullptr && segment.is_untouched && !touched_.any_in(visits.drive, last->searched) &&
        !touched_.any_in(visits.map, last->searched))
      return known->second;
    auto scored = std::make_shared<Scored>();
    Candidate& candidate = scored->candidate;
    candidate = Candidate::of(segment.kind, segment.surfels, visits.scan);
    if (last != nullptr) scored->cues = last->cues;
    candidate.confidence = score(segment, visits, scored->cues);
    if (segment.kind != ChangeKind::disappeared || !is_kept(candidate)) return scored;
    scored->searched = candidate.voxels.gone.bounds();
    // Indoors the storey below looks like a mirror image, so this is asked only under the sky.
    if (up_ && mirrored_share(candidate.voxels.gone, *up_, visits) > 0.5F) candidate.confidence = 0;
    if (is_kept(candidate)) search_within(segment, visits, last, *scored);
    return scored;
  }

  bool is_kept(const Candidate& candidate) const {
    return candidate.voxels.size() > 0 && candidate.confidence >= params_.least_confidence;
  }

  /// A segment that its own cues rule out is spared its context, and `cues` is left as it is.
  /// If it holds earlier ones, their context is kept.
  float score(const Segment& segment, const Visits& visits, std::optional<Cues>& cues) const {
    const SurfelGroup evidence = evidence_in(segment, visits);
    if (evidence.empty()) return 0;
    const Cues own = own_cues_of(segment, evidence, visits);
    if (!params_.weights.passes_screen(own)) return 0;
    if (segment.kind == ChangeKind::altered &&
        !is_repainted(segment, visits, model_, params_.novelty))
      return 0;
    if (!cues) set_context_cues(segment, evidence, visits, model_, up_, cues.emplace());
    std::copy_n(own.begin(), cue::kOwnCount, cues->begin());
    if (!params_.novelty.enabled) (*cues)[cue::kernel] = params_.weights.typical[cue::kernel];
    if (params_.novelty.vote_share == 0) (*cues)[cue::vote] = params_.weights.typical[cue::vote];
    return params_.weights.confidence(*cues);
  }

  /// What it finds is new only if the thing around it has really gone.
  void search_within(const Segment& gone, const Visits& visits, const Scored* last,
                     Scored& scored) const {
    const std::optional<VacatedSpace> space = space_of(gone, up_, visits);
    if (!space) return;
    scored.searched = space->keys().grown(1);
    const auto is_another = [&](const SurfelGroup& group) {
      std::optional<bool>& verdict = scored.recall(group, last).is_another_thing;
      if (!verdict) verdict = is_another_thing(group, visits, model_, params_.novelty);
      return *verdict;
    };
    for (const Segment& thing : things_within(*space, visits, is_another)) {
      scored.within.push_back(Candidate::of(thing.kind, thing.surfels, visits.scan));
      scored.within.back().confidence =
          scored.candidate.confidence *
          score(thing, visits, scored.recall(thing.surfels, last).cues);
    }
  }

  /// The parts of a thing that stick out of the old one's space have segments of their own.
  static void add_thing(std::vector<Candidate>& all, Candidate thing) {
    constexpr float kAdjoiningVoxels = 2;
    const VoxelSet inside = thing.voxels.present;
    for (Candidate& other : all) {
      if (inside.count_near(other.voxels.present, kAdjoiningVoxels) > 0)
        thing.absorb(std::exchange(other, {}));
    }
    all.push_back(std::move(thing));
  }

  /// A car's roof, or a ring on top of a crate, may be out of reach of the rest of it.
  void join_fragments(std::vector<Candidate>& all, const Visits& visits) const {
    std::vector<Candidate*> kept;
    for (Candidate& candidate : all) {
      if (is_kept(candidate)) kept.push_back(&candidate);
    }
    std::stable_sort(kept.begin(), kept.end(), [](const Candidate* a, const Candidate* b) {
      return a->voxels.size() > b->voxels.size();
    });
    for (auto whole = kept.begin(); whole != kept.end(); ++whole) {
      for (auto part = whole + 1; part != kept.end() && is_kept(**whole); ++part) {
        if (is_kept(**part) && is_fragment_of((*part)->voxels, (*whole)->voxels, visits))
          (*whole)->absorb(std::exchange(**part, {}));
      }
    }
  }

  /// One thing in the place of another is one alteration, however unsure the old one's remains are.
  void join_replaced(Candidate& candidate, std::vector<Candidate>& all,
                     const Visits& visits) const {
    std::vector<Candidate*> remains;
    VoxelSet gone = gone_around(candidate.voxels.present, visits);
    if (gone.empty()) return;
    for (Candidate& other : all) {
      const VoxelSet& theirs = other.voxels.gone;
      if (gone.count_shared(theirs) == 0) continue;
      if (other.voxels.kind == ChangeKind::disappeared &&
          may_be_replaced_by(theirs, candidate.voxels.present)) {
        remains.push_back(&other);
        gone.insert(theirs);
      } else {
        gone = gone.where([&](const auto& member) { return !theirs.contains(member.key); });
      }
    }
    // Remains that are a sure change by themselves may be of a thing that was only moved aside,
    // or of one that stood on the spot of something far larger.
    const bool may_stand_alone =
        std::any_of(remains.begin(), remains.end(), [&](const Candidate* part) {
          return is_kept(*part) &&
                 (is_dwarfed_by(part->voxels.gone, candidate.voxels.present) ||
                  !overlap_in_space(part->voxels.gone, candidate.voxels.present, visits));
        });
    if (may_stand_alone || !has_replaced(candidate.voxels.present, gone, visits)) return;
    candidate.voxels.kind = ChangeKind::altered;
    candidate.voxels.gone = std::move(gone);
    for (Candidate* other : remains) candidate.absorb(std::exchange(*other, {}));
  }

  const VoxelModel& model_;
  ScoreParams params_;
  TouchedBlocks touched_;
  ByRevision last_;
  std::optional<Vec3f> up_;
  std::uint32_t scans_ = 0;
};

}  // namespace changedet
