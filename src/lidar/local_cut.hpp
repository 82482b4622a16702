// Cuts one object out around a group of evidence: seed selection, the similarity SVM, the graph
// cut and the vote of Neuman's Algorithm 3, in a window of their own.
#pragma once

#include <numeric>
#include <optional>
#include <vector>

#include "changedet/objects/piece.hpp"
#include "changedet/objects/segment_vote.hpp"
#include "changedet/segment/seed_selection.hpp"
#include "kernels/min_cut.hpp"
#include "lidar/familiarity.hpp"

namespace changedet::lidar {

/// `Own` is the surface of the visit that the nodes belong to, and `Other` that of the other.
template <class Own, class Other>
class LocalCut {
 public:
  /// The first `suspects` of `window` are the group, and the rest stand around it.
  LocalCut(const Scene& scene, const Own& own, const Other& other, const VoxelGrid<Node>& window,
           std::size_t suspects)
      : scene_(scene),
        own_(own),
        familiarity_(scene, other),
        window_(window),
        suspects_(suspects) {}

  std::optional<Piece> piece(ChangeKind kind) {
    const Candidates candidates = draw_suspects();
    // Today's sparse scans are no fair memory for the map's voxels to be novel against.
    const bool votes = scene_.options.novelty && kind != ChangeKind::disappeared;
    const float novelty = votes ? novel_share(candidates) : 0.5F;
    // With the same shape both times, novelty is all that speaks for a change.
    if (kind == ChangeKind::altered && novelty <= scene_.options.vote_share) return std::nullopt;
    const std::vector<float> likeness = likeness_around(candidates);
    const float kinship = kinship_of(likeness);
    const CutLabels inside = cut(likeness);
    // Evidence that is outvoted within its segment does not speak for the rest of it.
    const std::size_t end = wins_vote(inside) ? window_.size() : suspects_;

    Piece piece{kind, scene_.reach_at(window_[0].position), {}, {}};
    for (std::size_t i = 0; i < end; ++i) {
      const Node& node = window_[i];
      if (inside[i])
        piece.add(node.key, {node.voxel, node.height_m, node.evidence, node.gap, node.solidity,
                             novelty, kinship});
    }
    return piece;
  }

 private:
  static constexpr std::size_t kMostVoters = 4, kMostDescribed = 24;
  static constexpr float kUsualLikeness = 0.4F;

  /// The candidates for the seed. They also stand for the group in kernel novelty.
  struct Candidates {
    std::vector<std::uint32_t> nodes;
    std::vector<FeatureVector> features;
  };

  /// A few voxels of a thing that is mostly unchanged have no segment of their own to find.
  bool uses_similarity() const {
    const std::size_t around = window_.size() - suspects_;
    return scene_.options.similarity && around > 0 && (suspects_ >= 12 || around <= 2 * suspects_);
  }

  Candidates draw_suspects() const {
    std::vector<std::uint32_t> all(suspects_);
    std::iota(all.begin(), all.end(), 0);
    Random random(suspects_);
    const std::size_t count = uses_similarity() ? scene_.options.seed_candidates : 2;
    Candidates drawn{draw_candidates(all, count, random), {}};
    for (const std::uint32_t i : drawn.nodes)
      drawn.features.push_back(describe_node(scene_, own_, window_[i]));
    return drawn;
  }

  float novel_share(const Candidates& candidates) {
    const std::size_t voters = std::min(candidates.nodes.size(), kMostVoters);
    float novel = 0;
    for (std::size_t i = 0; i < voters; ++i) {
      novel += static_cast<float>(
          familiarity_.is_novel(window_[candidates.nodes[i]], candidates.features[i]));
    }
    return novel / static_cast<float>(voters);
  }

  const FeatureVector& choose_seed(const std::vector<FeatureVector>& features) const {
    std::vector<std::uint32_t> all(features.size());
    std::iota(all.begin(), all.end(), 0);
    std::vector<FeatureVector> gathered;
    const auto similarity = [&](std::uint32_t i, Span<const std::uint32_t> others,
                                Span<float> out) {
      gathered.clear();
      for (const std::uint32_t j : others) gathered.push_back(features[j]);
      scene_.model.similarity(features[i], gathered, out);
    };
    return features[select_seed(all, similarity).value_or(0)];
  }

  /// Positive for the nodes that are like the seed. Neighbours in a large window share one
  /// description, so that a lorry costs little more than a barrel.
  std::vector<float> likeness_around(const Candidates& candidates) const {
    std::vector<float> likeness(window_.size(), kUsualLikeness);
    const std::size_t around = window_.size() - suspects_;
    if (!uses_similarity()) return likeness;
    const int shift = around > 8 * kMostDescribed ? 2 : around > kMostDescribed ? 1 : 0;
    VoxelGrid<std::uint8_t> patches;
    std::vector<FeatureVector> features;
    std::vector<std::uint32_t> patch_of(window_.size());
    for (std::size_t i = suspects_; i < window_.size(); ++i) {
      const VoxelKey& key = window_.key(i);
      patch_of[i] = patches.insert({key.x >> shift, key.y >> shift, key.z >> shift});
      if (patch_of[i] == features.size())
        features.push_back(describe_node(scene_, own_, window_[i]));
    }
    std::vector<float> of_patch(features.size());
    scene_.model.similarity(choose_seed(candidates.features), features, of_patch);
    for (std::size_t i = suspects_; i < window_.size(); ++i) likeness[i] = of_patch[patch_of[i]];
    return likeness;
  }

  float kinship_of(const std::vector<float>& likeness) const {
    float kin = 0;
    for (std::size_t i = suspects_; i < window_.size(); ++i)
      kin += window_[i].matched ? (1 + likeness[i]) / 2 : 0;
    return kin / (kin + static_cast<float>(suspects_));
  }

  bool wins_vote(const CutLabels& inside) const {
    std::size_t size = 0, votes = 0;
    for (std::size_t i = 0; i < inside.size(); ++i) {
      size += inside[i];
      votes += static_cast<std::size_t>(inside[i] && window_[i].evidence > 0);
    }
    return carries_vote(votes, size, scene_.options.vote_share);
  }

  /// Eq. 4, with the whole group as its seed. What the other visit could not see goes by likeness.
  CutLabels cut(const std::vector<float>& likeness) const {
    CutLabels inside(window_.size());
    std::fill_n(inside.begin(), suspects_, 1);
    if (!uses_similarity()) return inside;
    // The group is inside whatever happens, so it is one node: number 0, the seed.
    const auto node_of = [&](std::size_t i) {
      return static_cast<std::uint32_t>(i < suspects_ ? 0 : i + 1 - suspects_);
    };
    std::vector<float> confidences(1);
    std::vector<Edge> edges;
    for (std::size_t i = suspects_; i < window_.size(); ++i) {
      confidences.push_back(likeness[i] / 2 + (window_[i].matched ? -0.8F : 0.3F));
      window_.for_each_in(
          keys_around(window_.key(i), 1), [&](const VoxelKey& key, std::uint32_t j) {
            const int steps = squared_norm(key - window_.key(i));
            if (j < i && steps < 3)
              edges.push_back({node_of(j), node_of(i), 1 / static_cast<float>(steps)});
          });
    }
    const CutLabels labels =
        kernels::min_cut(confidences, edges, static_cast<float>(scene_.options.smoothness), 0);
    std::copy(labels.begin() + 1, labels.end(),
              inside.begin() + static_cast<std::ptrdiff_t>(suspects_));
    return inside;
  }

  const Scene& scene_;
  const Own& own_;
  Familiarity<Other> familiarity_;
  const VoxelGrid<Node>& window_;
  std::size_t suspects_;
};

}  // namespace changedet::lidar
