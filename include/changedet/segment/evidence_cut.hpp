// Cuts a group of evidence out of its surroundings (Neuman, Eq. 4). Counted evidence is the unary
// term, and the similarity classifier weighs the edges. So scattered evidence in something that is
// mostly unchanged is smoothed away, and an object gains the parts of it that the other visit could
// not see.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "changedet/evidence/visits.hpp"
#include "changedet/segment/graph_cut.hpp"
#include "changedet/segment/surfel_similarity.hpp"

namespace changedet {

/// The graph around one group of evidence.
class EvidenceCut {
 public:
  /// It borrows the visits.
  EvidenceCut(const SurfelGroup& evidence, ChangeKind kind, const Visits& visits,
              SurfelSimilarity& similarity)
      : kind_(kind), visits_(visits), evidence_count_(evidence.size()) {
    for (const Surfel* surfel : evidence)
      nodes_.at(surfel->key) = {surfel, visits.weigh(kind, *surfel)};
    edges_.reserve(kEdgesPerSurfel * evidence.size());
    grow();
    weigh_edges(similarity);
  }

  /// The surfels on the changed side of the cut.
  SurfelGroup foreground(float smoothness) const {
    std::vector<float> terms(nodes_.size());
    for (std::size_t i = 0; i < nodes_.size(); ++i) terms[i] = unary_term(nodes_[i].evidence);
    const CutLabels inside = graph_cut(terms, edges_, smoothness);
    SurfelGroup chosen;
    for (std::size_t i = 0; i < nodes_.size(); ++i) {
      if (inside[i]) chosen.push_back(nodes_[i].surfel);
    }
    return chosen;
  }

 private:
  static constexpr std::size_t kEdgesPerSurfel = 16;  // Of the evidence, as a rule.

  struct Node {
    const Surfel* surfel = nullptr;
    Evidence evidence{};
    int depth = 0;  // Steps from the evidence.
    std::uint32_t parent = 0;
  };

  static float unary_term(const Evidence& evidence) {
    constexpr float kWeakest = 0.4F, kShared = -1, kUnknown = -0.15F;
    if (evidence.verdict == Verdict::evidence) return kWeakest + (1 - kWeakest) * evidence.strength;
    return evidence.verdict == Verdict::shared ? kShared : kUnknown;
  }

  bool is_shared(std::size_t node) const {
    return nodes_[node].evidence.verdict == Verdict::shared;
  }

  /// Outwards through what is unknown, and one step into what is shared.
  void grow() {
    for (std::uint32_t i = 0; i < nodes_.size(); ++i) {
      if (is_shared(i)) continue;
      const VoxelKey key = nodes_.key(i);
      visits_.own(kind_).any_stored_in(keys_around(key, 1),
                                       [&](const SurfelBlock& block, std::uint64_t inside) {
                                         link(i, block, inside & block.mask);
                                         return false;
                                       });
    }
  }

  /// Links node `i` to those of a block's `slots` that are nodes, or that join the graph now.
  void link(std::uint32_t i, const SurfelBlock& block, std::uint64_t slots) {
    if (slots == 0) return;
    const auto* known = nodes_.find_block(block.key);
    if (const std::uint64_t outside = slots & ~(known != nullptr ? known->mask : 0)) {
      block.for_slots(outside, [&](const Surfel& surfel) { offer(surfel, i); });
      known = nodes_.find_block(block.key);
      if (known == nullptr) return;
    }
    const VoxelKey key = nodes_.key(i);
    for_each_slot(slots & known->mask, [&](int slot) {
      const std::uint32_t j = known->index[slot];
      if (any_true(j > i, is_shared(j)))
        edges_.push_back(
            {i, j, 1 / static_cast<float>(squared_norm(key_at_slot(block.key, slot) - key))});
    });
  }

  void offer(const Surfel& surfel, std::uint32_t parent) {
    constexpr int kDeepest = 3;
    const int depth = nodes_[parent].depth;
    const Evidence evidence = visits_.weigh(kind_, surfel);
    const bool joins = evidence.verdict == Verdict::shared ||
                       (evidence.verdict == Verdict::unknown && depth < kDeepest &&
                        surfel.own.hit_rate(surfel.earlier_passes) > RayCounts::kFleetingRate &&
                        !surfel.carried && !visits_.ignores(surfel));
    if (joins) nodes_.at(surfel.key) = {&surfel, evidence, depth + 1, parent};
  }

  /// The nodes beyond the evidence, thinned to the first of each verdict in a cell. Cells are
  /// single voxels, and grow only as far as keeps the sample small. `sample_of` gets each node's.
  std::vector<std::uint32_t> sample_rim(std::vector<std::uint32_t>& sample_of) const {
    constexpr std::size_t kMostSamples = 128;
    std::vector<std::uint32_t> samples;
    VoxelGrid<std::array<std::uint32_t, 2>> cells;  // 1 more than the sample of each verdict.
    for (int shift = 0; shift == 0 || samples.size() > kMostSamples; ++shift) {
      samples.clear();
      cells.clear();
      for (auto i = static_cast<std::uint32_t>(evidence_count_);
           i < nodes_.size() && samples.size() <= kMostSamples; ++i) {
        // From the first node, so that the cells do not depend on where the origin lies.
        const VoxelKey key = nodes_.key(i) - nodes_.key(0);
        std::uint32_t& first =
            cells.at({key.x >> shift, key.y >> shift, key.z >> shift})[is_shared(i)];
        if (first == 0) {
          samples.push_back(i);
          first = static_cast<std::uint32_t>(samples.size());
        }
        sample_of[i] = first - 1;
      }
    }
    return samples;
  }

  /// The classifier is asked only where a boundary may run: about the edge by which a node was
  /// reached. Evidence holds together anyway.
  void weigh_edges(SurfelSimilarity& similarity) {
    std::vector<std::uint32_t> sample_of(nodes_.size());
    SurfelGroup inner, outer;
    for (const std::uint32_t i : sample_rim(sample_of)) {
      inner.push_back(nodes_[nodes_[i].parent].surfel);
      outer.push_back(nodes_[i].surfel);
    }
    const std::vector<float> chances = similarity.continuity(inner, outer, visits_.other(kind_));
    // An edge between nodes that are half alike costs the smoothness.
    for (Edge& edge : edges_)
      edge.weight *= 2 * (edge.b < evidence_count_ ? 1 : chances[sample_of[edge.b]]);
  }

  ChangeKind kind_;
  const Visits& visits_;
  std::size_t evidence_count_;  // The first nodes.
  VoxelGrid<Node> nodes_;
  std::vector<Edge> edges_;  // From the evidence outwards.
};

}  // namespace changedet
