// The detector's scorer: it gives each segment the probability that it is a real change.
#pragma once

#include <tsl/robin_map.h>

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "changedet/core/parallel.hpp"
#include "changedet/score/replacement.hpp"

namespace changedet {

struct ScoreParams {
  float least_confidence = 0.1F;  ///< Less likely segments are no candidates.
  Cues weights = kConfidenceWeights;
  NoveltyParams novelty{};
};

class FittedScorer {
 public:
  /// It borrows the model.
  FittedScorer(const VoxelModel& model, const ScoreParams& params)
      : model_(model), params_(params) {}

  std::vector<Candidate> operator()(const std::vector<Segment>& segments, const Visits& visits,
                                    const Parallel& parallel = {}) {
    std::vector<Candidate> all(segments.size());
    std::vector<std::vector<Candidate>> within(segments.size());
    parallel.for_each(segments.size(), 4, [&](std::size_t i) {
      all[i] = score(segments[i], visits);
      if (segments[i].kind == ChangeKind::disappeared && is_kept(all[i]))
        within[i] = candidates_within(segments[i], all[i].confidence, visits);
    });
    votes_.clear();
    for (std::size_t i = 0; i < segments.size(); ++i) {
      if (segments[i].revision != 0 && all[i].cues[cue::bias] != 0)
        votes_[segments[i].revision] = all[i].cues[cue::vote];
    }
    for (std::vector<Candidate>& things : within) {
      for (Candidate& thing : things) add_thing(all, std::move(thing));
    }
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
  bool is_kept(const Candidate& candidate) const {
    return candidate.voxels.size() > 0 && candidate.confidence >= params_.least_confidence;
  }

  Candidate score(const Segment& segment, const Visits& visits) const {
    Candidate candidate = Candidate::of(segment.kind, segment.surfels, visits.scan);
    if (segment.kind == ChangeKind::altered) {
      candidate.confidence = confidence_of_hue(segment.surfels, visits);
      return candidate;
    }
    Cues cues = cues_of(segment, visits);
    // The vote is the one costly cue, and can only lower the confidence.
    if (confidence_of(cues, params_.weights) < params_.least_confidence) return candidate;
    const auto known = votes_.find(segment.revision);
    cues[cue::vote] = known != votes_.end() ? known->second : vote_of(segment, visits, model_);
    candidate.cues = cues;
    candidate.confidence = confidence_of(cues, params_.weights);
    return candidate;
  }

  static float confidence_of_size(std::size_t surfels, float for_even_odds) {
    return 1 / (1 + square(square(for_even_odds / static_cast<float>(surfels))));
  }

  float confidence_of_hue(const SurfelGroup& surfels, const Visits& visits) const {
    constexpr float kSurfelsForEvenOdds = 16;
    const float confidence = confidence_of_size(surfels.size(), kSurfelsForEvenOdds);
    return params_.novelty.enabled && confidence >= params_.least_confidence &&
                   is_novel(surfels, visits.drive, visits.map, model_, params_.novelty, true)
               ? confidence
               : 0;
  }

  /// They are new only if the thing around them has really gone.
  std::vector<Candidate> candidates_within(const Segment& gone, float confidence,
                                           const Visits& visits) const {
    constexpr float kSurfelsForEvenOdds = 5;
    SurfelGroup evidence;
    std::copy_if(gone.surfels.begin(), gone.surfels.end(), std::back_inserter(evidence),
                 [&](const Surfel* surfel) { return visits.is_evidence(gone.kind, *surfel); });
    if (evidence.size() < kLeastGoneSurfels) return {};
    std::vector<Candidate> candidates;
    for (const SurfelGroup& thing : things_within(evidence, visits, model_, params_.novelty)) {
      candidates.push_back(Candidate::of(ChangeKind::appeared, thing, visits.scan));
      candidates.back().confidence =
          confidence * confidence_of_size(thing.size(), kSurfelsForEvenOdds);
    }
    return candidates;
  }

  /// The parts of a thing that stick out of the old one's space have segments of their own.
  static void add_thing(std::vector<Candidate>& all, Candidate thing) {
    constexpr float kTouchingVoxels = 2;
    const VoxelSet inside = thing.voxels.present;
    for (Candidate& other : all) {
      if (inside.count_near(other.voxels.present, kTouchingVoxels) > 0)
        thing.absorb(std::exchange(other, {}));
    }
    all.push_back(std::move(thing));
  }

  /// One thing in the place of another is one alteration, however unsure the old one's remains are.
  static void join_replaced(Candidate& candidate, std::vector<Candidate>& all,
                            const Visits& visits) {
    std::vector<Candidate*> remains;
    VoxelSet gone;
    for (Candidate& other : all) {
      if (other.voxels.kind != ChangeKind::disappeared ||
          !may_be_replaced_by(other.voxels.gone, candidate.voxels.present))
        continue;
      remains.push_back(&other);
      gone.insert(other.voxels.gone);
    }
    if (!has_replaced(candidate.voxels.present, gone, visits)) return;
    candidate.voxels.kind = ChangeKind::altered;
    for (Candidate* other : remains) candidate.absorb(std::exchange(*other, {}));
  }

  const VoxelModel& model_;
  ScoreParams params_;
  tsl::robin_map<std::uint64_t, float> votes_;  // Of the last scan's segments, by revision.
};

}  // namespace changedet
