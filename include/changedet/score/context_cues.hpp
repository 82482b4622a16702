// The cues that a segment's surroundings give, in both visits. Nearly every false change is a
// fringe of something that both have, such as a crown or a verge, and only its context tells it
// from a thing.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include "changedet/novelty/kernel_novelty.hpp"
#include "changedet/score/floor.hpp"
#include "changedet/score/own_cues.hpp"
#include "changedet/segment/surfel_similarity.hpp"

namespace changedet {

/// The share of evidence in the whole thing that a segment belongs to (Neuman, Algorithm 3). A
/// shared surfel in the segment votes against, and so does one beside it, as far as it is likely to
/// be part of the same thing.
inline float vote_of(const Segment& segment, const Visits& visits, const VoxelModel& model) {
  constexpr std::size_t kMostAsked = 24;
  constexpr float kBeside = 0.5F;
  const SurfelGrid& own = visits.own(segment.kind);
  VoxelGrid<std::uint8_t> seen;
  for (const Surfel* surfel : segment.surfels) seen.insert(surfel->key);
  float in_favour = 0, against = 0;
  SurfelGroup inner, outer;
  for (const Surfel* surfel : segment.surfels) {
    const Verdict verdict = visits.weigh(segment.kind, *surfel).verdict;
    in_favour += static_cast<float>(verdict == Verdict::evidence);
    against += static_cast<float>(verdict == Verdict::shared);
    if (verdict == Verdict::shared) continue;
    own.for_each_in(keys_around(surfel->key, 1), [&](const Surfel& other) {
      const std::size_t known = seen.size();
      if (seen.insert(other.key) < known ||
          visits.weigh(segment.kind, other).verdict != Verdict::shared)
        return;
      inner.push_back(surfel);
      outer.push_back(&other);
    });
  }
  const std::vector<float> chances =
      SurfelSimilarity(own, model, visits.voxel_size_m)
          .continuity(subsample(inner, kMostAsked), subsample(outer, kMostAsked),
                      visits.other(segment.kind));
  for (const float chance : chances)
    against +=
        kBeside * chance * static_cast<float>(outer.size()) / static_cast<float>(chances.size());
  return in_favour / std::max(in_favour + against, 1.0F);
}

namespace detail {

/// Both visits' surfels around some of a segment's.
class Context {
 public:
  /// It borrows its arguments.
  Context(const Segment& segment, const Visits& visits, const VoxelModel& model)
      : kind_(segment.kind), visits_(visits), model_(model) {
    for (const Surfel* surfel : segment.surfels) members_.insert(surfel->key);
  }

  void add_sample(const Surfel& centre, bool with_kernel) {
    constexpr float kPatchRadius = 2.5F, kInPlane = 0.4F, kNoiseVoxels = 0.1F;
    Scatter patch;
    for_each_near(visits_.own(kind_), centre, [&](const Surfel& surfel, const Vec3f& offset) {
      if (!members_.contains(surfel.key)) return tally(surfel, norm(offset), is_gone());
      if (norm(offset) < kPatchRadius) patch.add(offset);
    });
    SurfelGroup others;
    float gap = kRadius, coplanar = 0;
    for_each_near(visits_.other(kind_), centre, [&](const Surfel& surfel, const Vec3f& offset) {
      tally(surfel, norm(offset), !is_gone());
      if (surfel.own.fleeting()) return;
      gap = std::min(gap, norm(offset));
      others.push_back(&surfel);
      coplanar += static_cast<float>(!is_gone() && surfel.form == Form::flat &&
                                     std::abs(dot(surfel.axis.get(), offset)) < kInPlane);
    });
    gaps_.push_back(gap);
    coplanar_ += coplanar / static_cast<float>(others.size() + 1);
    thickness_ += patch.shape(kNoiseVoxels).spread_m.x;
    if (with_kernel) kernels_.push_back(kernel_sum(centre, others));
  }

  void write_to(Cues& cues) {
    constexpr float kNoiseVoxels = 0.3F;
    const auto samples = static_cast<float>(gaps_.size());
    cues[cue::kernel] = std::log1p(median(kernels_));
    cues[cue::gap] = std::log(median(gaps_) + kNoiseVoxels);
    cues[cue::coplanar] = coplanar_ / samples;
    cues[cue::thickness] = thickness_ / samples;
    cues[cue::map_count] = std::log1p(mapped_ / samples);
    cues[cue::map_flat] = flat_ / (mapped_ + samples);
    cues[cue::map_scattered] = scattered_ / (mapped_ + samples);
    cues[cue::map_porous] = std::log1p(porous_ / samples);
    cues[cue::map_porous_close] = std::log1p(porous_close_ / samples);
    cues[cue::map_fleeting] = std::log1p(fleeting_ / samples);
    cues[cue::map_evidence] = std::log1p(gone_ / samples);
    cues[cue::drive_unshared] = unshared_ / (driven_ + samples);
    cues[cue::drive_evidence] = std::log1p(appeared_ / samples);
  }

 private:
  static constexpr int kRadius = 5;

  static float median(std::vector<float>& values) {
    std::sort(values.begin(), values.end());
    return values[values.size() / 2];
  }

  template <class Visit>
  static void for_each_near(const SurfelGrid& grid, const Surfel& centre, const Visit& visit) {
    const Lattice in_voxels(1, centre.key);
    const Float4 at = lanes_in(in_voxels, centre);
    grid.for_each_in(keys_around(centre.key, kRadius), [&](const Surfel& surfel) {
      const Float4 offset = lanes_in(in_voxels, surfel) - at;
      if (squared_norm(offset) <= square(kRadius)) visit(surfel, vec_of(offset));
    });
  }

  bool is_gone() const { return kind_ == ChangeKind::disappeared; }

  /// Only the map has shapes and passes for all its surfels.
  void tally(const Surfel& surfel, float distance, bool is_mapped) {
    const auto add = [](float& sum, bool holds) { sum += static_cast<float>(holds); };
    if (!is_mapped) {
      const Verdict verdict = weigh_driven(surfel, visits_.scan).verdict;
      ++driven_;
      add(unshared_, verdict != Verdict::shared);
      return add(appeared_, verdict == Verdict::evidence);
    }
    // An extension leaves a surfel with no hits where it kept a change out of the map.
    if (surfel.own.fleeting()) return add(fleeting_, surfel.own.hits > 0);
    const bool is_porous = 2 * surfel.own.passes > surfel.own.hits;
    ++mapped_;
    add(flat_, !is_porous && surfel.form == Form::flat);
    add(scattered_, surfel.form == Form::scattered);
    add(porous_, is_porous);
    add(porous_close_, is_porous && 2 * distance < kRadius);
    add(gone_, surfel.other.passes + surfel.other.brackets > 0 &&
                   weigh_mapped(surfel).verdict == Verdict::evidence);
  }

  /// Estimated from a subsample, in no colour, since a camera sees only part of each scan.
  float kernel_sum(const Surfel& centre, const SurfelGroup& others) const {
    constexpr std::size_t kMostAsked = 6;
    const auto embed = [&](const SurfelGrid& visit, const Surfel& surfel) {
      return model_.embed(
          without_colour(describe_surfel(visit, surfel, static_cast<float>(visits_.voxel_size_m))));
    };
    if (others.empty()) return 0;
    const SurfelGroup asked = subsample(others, kMostAsked);
    const Embedding own = embed(visits_.own(kind_), centre);
    float sum = 0;
    for (const Surfel* other : asked)
      sum += GaussianKernel{}(own, embed(visits_.other(kind_), *other));
    return sum * static_cast<float>(others.size()) / static_cast<float>(asked.size());
  }

  ChangeKind kind_;
  const Visits& visits_;
  const VoxelModel& model_;
  VoxelMask members_;
  std::vector<float> gaps_, kernels_;  // For each sample.
  // Sums over the samples.
  float coplanar_ = 0, thickness_ = 0, mapped_ = 0, flat_ = 0, scattered_ = 0, porous_ = 0,
        porous_close_ = 0;
  float fleeting_ = 0, gone_ = 0, driven_ = 0, unshared_ = 0, appeared_ = 0;
};

}  // namespace detail

/// `evidence` is that of the segment, and is not empty. `up` is as `find_up` gives it.
inline void set_context_cues(const Segment& segment, const SurfelGroup& evidence,
                             const Visits& visits, const VoxelModel& model,
                             const std::optional<Vec3f>& up, Cues& cues) {
  constexpr std::size_t kMostSamples = 6;
  detail::Context context(segment, visits, model);
  const SurfelGroup samples = subsample(evidence, kMostSamples);
  for (std::size_t i = 0; i < samples.size(); ++i) context.add_sample(*samples[i], i % 2 == 0);
  context.write_to(cues);
  cues[cue::vote] = vote_of(segment, visits, model);
  cues[cue::height] = up ? std::log1p(height_of(segment, *up, visits)) : 0;
}

}  // namespace changedet
