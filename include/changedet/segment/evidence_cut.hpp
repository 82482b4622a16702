// Cuts an object out around a group of evidence (Neuman, Algorithms 3 and 4, and Eq. 4). Counted
// evidence is the unary term, and the similarity classifier weighs the edges. So scattered evidence
// in something that is mostly unchanged is smoothed away, and an object gains the parts of it that
// the other visit could not see.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <iterator>
#include <numeric>
#include <vector>

#include "changedet/evidence/missing_hits.hpp"
#include "changedet/objects/grouping.hpp"
#include "changedet/objects/segment_vote.hpp"
#include "changedet/segment/graph_cut.hpp"
#include "changedet/segment/seed_selection.hpp"
#include "changedet/segment/voxel_model.hpp"

namespace changedet {

struct SegmentParams {
  float voxel_m = 0.2F;
  bool similarity = true;            ///< Without it, all neighbours are taken to be half alike.
  std::size_t seed_candidates = 12;  ///< k
  float smoothness = 0.25F;          ///< lambda
  float vote_share = 0.45F;          ///< eta
};

/// One visit's surfels, and the test that weighs each against the other visit.
struct WeighedVisit {
  const SurfelGrid& surfels;
  const SurfelGrid& other;
  std::function<Evidence(const Surfel&)> weigh;
};

struct Segment {
  SurfelGroup surfels;
  float vote = 1;  ///< The share of evidence, among itself and the like surfels around it.
};

/// The graph around one group of evidence.
class EvidenceCut {
 public:
  /// It borrows all its arguments.
  EvidenceCut(const SurfelGroup& evidence, const WeighedVisit& visit, const VoxelModel& model,
              const SegmentParams& params)
      : visit_(visit), model_(model), params_(params), evidence_count_(evidence.size()) {
    for (const Surfel* surfel : evidence) nodes_.at(surfel->key) = {surfel, visit.weigh(*surfel)};
    grow();
    choose_deputies();
    weigh_edges();
  }

  /// Those that carry their vote.
  std::vector<Segment> segments() {
    const CutLabels inside = graph_cut(unary_terms(), edges_, params_.smoothness);
    SurfelGroup chosen;
    for (std::size_t i = 0; i < nodes_.size(); ++i) {
      if (inside[i]) chosen.push_back(nodes_[i].surfel);
    }
    std::vector<Segment> segments;
    for (SurfelGroup& group : group_surfels(chosen)) {
      for (const Surfel* surfel : group)
        nodes_[nodes_.find(surfel->key)].segment = static_cast<int>(segments.size());
      segments.push_back({std::move(group)});
    }
    hold_votes(segments);
    segments.erase(
        std::remove_if(segments.begin(), segments.end(),
                       [&](const Segment& segment) { return segment.vote <= params_.vote_share; }),
        segments.end());
    return segments;
  }

 private:
  struct Node {
    const Surfel* surfel = nullptr;
    Evidence evidence{};
    int depth = 0;  // Steps from the evidence.
    std::uint32_t from = 0;
    float likeness = 1;  // To that node, from 0 to 1.
    int segment = -1;
    std::uint32_t deputy = 0;
    int described = -1;  // In `features_`.
  };

  bool is(std::size_t node, Verdict verdict) const {
    return nodes_[node].evidence.verdict == verdict;
  }

  /// Outwards through what is unknown, and one step into what is shared.
  void grow() {
    constexpr float kFleetingRate = 0.15F;  // Snow, and the trail of a walker.
    constexpr int kDeepest = 3;
    for (std::uint32_t i = 0; i < nodes_.size(); ++i) {
      if (is(i, Verdict::shared)) continue;
      const int depth = nodes_[i].depth;
      const VoxelKey key = nodes_.key(i);
      visit_.surfels.for_each_in(keys_around(key, 1), [&](const Surfel& other) {
        std::uint32_t j = nodes_.find(other.key);
        if (j == nodes_.kNone) {
          const Evidence evidence = visit_.weigh(other);
          const bool joins = evidence.verdict == Verdict::shared ||
                             (evidence.verdict == Verdict::unknown && depth < kDeepest &&
                              other.own.hit_rate(other.earlier_passes) > kFleetingRate);
          if (!joins) return;
          j = nodes_.insert(other.key);
          nodes_[j] = {&other, evidence, depth + 1, i};
        }
        if (j > i || is(j, Verdict::shared))
          edges_.push_back({i, j, 1 / static_cast<float>(squared_norm(other.key - key))});
      });
    }
  }

  const FeatureVector& features(std::size_t node) {
    if (nodes_[node].described < 0) {
      nodes_[node].described = static_cast<int>(features_.size());
      features_.push_back(describe_surfel(visit_.surfels, *nodes_[node].surfel, params_.voxel_m));
    }
    return features_[nodes_[node].described];
  }

  void similarity(Span<const std::uint32_t> seeds, Span<const std::uint32_t> others,
                  Span<float> out) {
    if (!params_.similarity) return std::fill(out.begin(), out.end(), 0.0F);
    const auto gather = [&](Span<const std::uint32_t> nodes) {
      std::vector<FeatureVector> gathered;
      gathered.reserve(nodes.size());
      for (const std::uint32_t node : nodes) gathered.push_back(features(node));
      return gathered;
    };
    const std::vector<FeatureVector> first = gather(seeds), second = gather(others);
    model_.similarity(first, second, out);
  }

  /// Where the other visit has a plane, that is a floor or a wall, and not part of what is against
  /// it.
  bool lies_on_plain_surface(Surfel surfel) const {
    fit_shape(surfel, visit_.other, 2);
    const Lattice in_voxels(1, surfel.key);
    const Vec3f position = position_in(in_voxels, surfel);
    const Surfel* nearest = surfel.form != Form::flat
                                ? nullptr
                                : nearest_surfel(visit_.other, in_voxels, position, 2,
                                                 [](const Surfel&) { return true; });
    return nearest != nullptr &&
           std::abs(dot(surfel.axis.get(), position - position_in(in_voxels, *nearest))) < 0.5F;
  }

  /// For each node beyond the evidence, the one that answers for it: the first with its verdict in
  /// its cell. Cells are single voxels, and grow only as far as keeps the questions few, so the
  /// time of a large cut goes into its flow, which is cheap.
  void choose_deputies() {
    constexpr std::size_t kMostDeputies = 128;
    for (int shift = 0; shift == 0 || deputies_.size() > kMostDeputies; ++shift) {
      deputies_.clear();
      tsl::robin_map<VoxelKey, std::uint32_t, KeyHash> first_in[2];
      for (auto i = static_cast<std::uint32_t>(evidence_count_); i < nodes_.size(); ++i) {
        const VoxelKey& key = nodes_.key(i);
        const VoxelKey cell{key.x >> shift, key.y >> shift, key.z >> shift};
        const auto [entry, is_new] = first_in[is(i, Verdict::shared)].try_emplace(cell, i);
        nodes_[i].deputy = entry->second;
        if (is_new) deputies_.push_back(i);
      }
    }
  }

  /// The classifier is asked only where a boundary may run, and once for each deputy there: about
  /// the edge by which it was reached. Evidence holds together anyway.
  void weigh_edges() {
    constexpr float kOnPlainSurface = 0.05F;
    std::vector<std::uint32_t> from, reached;
    for (const std::uint32_t i : deputies_) {
      if (lies_on_plain_surface(*nodes_[i].surfel)) {
        nodes_[i].likeness = kOnPlainSurface;
        continue;
      }
      from.push_back(nodes_[i].from);
      reached.push_back(i);
    }
    std::vector<float> answers(reached.size());
    similarity(from, reached, answers);
    for (std::size_t n = 0; n < reached.size(); ++n)
      nodes_[reached[n]].likeness = (1 + answers[n]) / 2;
    for (std::size_t i = evidence_count_; i < nodes_.size(); ++i)
      nodes_[i].likeness = nodes_[nodes_[i].deputy].likeness;
    // An edge between nodes that are half alike costs the smoothness.
    for (Edge& edge : edges_) edge.weight *= 2 * nodes_[edge.b].likeness;
  }

  /// The most typical of some of the evidence.
  std::uint32_t choose_seed() {
    std::vector<std::uint32_t> pool(evidence_count_);
    std::iota(pool.begin(), pool.end(), 0);
    Random random(0);
    const auto ask = [&](std::uint32_t node, Span<const std::uint32_t> others, Span<float> out) {
      similarity({&node, 1}, others, out);
    };
    return select_seed(draw_candidates(pool, params_.seed_candidates, random), ask).value_or(0);
  }

  /// What neither visit can speak for leans as it is like the seed.
  std::vector<float> unary_terms() {
    constexpr float kWeakest = 0.4F, kShared = -1, kOfSeed = 0.1F, kUnknown = -0.2F;
    std::vector<float> terms(nodes_.size(), kShared);
    for (std::uint32_t i = 0; i < evidence_count_; ++i)
      terms[i] = kWeakest + (1 - kWeakest) * nodes_[i].evidence.strength;
    std::vector<std::uint32_t> unknown;
    std::copy_if(deputies_.begin(), deputies_.end(), std::back_inserter(unknown),
                 [&](std::uint32_t i) { return is(i, Verdict::unknown); });
    std::vector<float> like_seed(unknown.size());
    if (!unknown.empty()) {
      const std::uint32_t seed = choose_seed();
      similarity({&seed, 1}, unknown, like_seed);
    }
    for (std::size_t n = 0; n < unknown.size(); ++n)
      terms[unknown[n]] = kUnknown + kOfSeed * like_seed[n];
    for (std::size_t i = evidence_count_; i < nodes_.size(); ++i)
      terms[i] = terms[nodes_[i].deputy];
    return terms;
  }

  /// Evidence votes for its segment. A shared surfel in it votes against, and one beside it does so
  /// as far as it is like the segment and so may be part of the same thing.
  void hold_votes(std::vector<Segment>& segments) const {
    constexpr float kBeside = 0.5F;
    std::vector<float> in_favour(segments.size()), against(segments.size());
    std::vector<int> beside(nodes_.size(), -1);
    for (const Edge& edge : edges_) {
      if (nodes_[edge.a].segment >= 0 && nodes_[edge.b].segment < 0 && is(edge.b, Verdict::shared))
        beside[edge.b] = nodes_[edge.a].segment;
    }
    for (std::size_t i = 0; i < nodes_.size(); ++i) {
      if (beside[i] >= 0) against[beside[i]] += kBeside * nodes_[i].likeness;
      if (nodes_[i].segment < 0 || is(i, Verdict::unknown)) continue;
      (is(i, Verdict::evidence) ? in_favour : against)[nodes_[i].segment] += 1;
    }
    for (std::size_t s = 0; s < segments.size(); ++s)
      segments[s].vote = in_favour[s] / std::max(in_favour[s] + against[s], 1.0F);
  }

  const WeighedVisit& visit_;
  const VoxelModel& model_;
  const SegmentParams& params_;
  std::size_t evidence_count_;  // The first nodes.
  VoxelGrid<Node> nodes_;
  std::vector<std::uint32_t> deputies_;
  std::vector<FeatureVector> features_;
  std::vector<Edge> edges_;  // From the evidence outwards.
};

}  // namespace changedet
