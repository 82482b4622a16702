// Cuts one object out around a group of evidence: seed selection, the similarity SVM, the graph
// cut and the vote of Neuman's Algorithm 3, in a window of their own.
#pragma once

#include <optional>
#include <vector>

#include "changedet/objects/piece.hpp"
#include "changedet/objects/segment_vote.hpp"
#include "changedet/segment/seed_selection.hpp"
#include "kernels/min_cut.hpp"
#include "pipeline/lidar/familiarity.hpp"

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
    const std::vector<std::uint32_t> sample = sample_suspects();
    const float novelty = scene_.options.novelty ? novel_share(sample) : 0.5F;
    // With the same shape both times, novelty is all that speaks for a change.
    if (kind == ChangeKind::altered && novelty <= scene_.options.vote_share) return std::nullopt;
    const std::vector<float> likeness = likeness_to(choose_seed(sample));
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
  static constexpr float kCertain = 100;

  /// The candidates for the seed, described. They also stand for the group in kernel novelty.
  std::vector<std::uint32_t> sample_suspects() {
    std::vector<std::uint32_t> all(suspects_);
    std::iota(all.begin(), all.end(), 0);
    Random random(suspects_);
    const std::vector<std::uint32_t> sample =
        draw_candidates(all, scene_.options.seed_candidates, random);
    features_.resize(window_.size());
    for (const std::uint32_t i : sample) features_[i] = describe_node(scene_, own_, window_[i]);
    return sample;
  }

  float novel_share(const std::vector<std::uint32_t>& sample) {
    float novel = 0;
    for (const std::uint32_t i : sample)
      novel += static_cast<float>(familiarity_.is_novel(window_[i], features_[i]));
    return novel / static_cast<float>(sample.size());
  }

  std::uint32_t choose_seed(const std::vector<std::uint32_t>& sample) const {
    if (window_.size() == suspects_) return sample[0];
    std::vector<FeatureVector> gathered;
    const auto similarity = [&](std::uint32_t i, Span<const std::uint32_t> others,
                                Span<float> out) {
      gathered.clear();
      for (const std::uint32_t j : others) gathered.push_back(features_[j]);
      scene_.model.similarity(features_[i], gathered, out);
    };
    return select_seed(sample, similarity).value_or(sample[0]);
  }

  /// For the nodes around the group; positive where they are like the seed.
  std::vector<float> likeness_to(std::uint32_t seed) {
    std::vector<float> likeness(window_.size(), 1);
    const std::size_t around = window_.size() - suspects_;
    if (!scene_.options.similarity || around == 0) return likeness;
    for (std::size_t i = suspects_; i < window_.size(); ++i)
      features_[i] = describe_node(scene_, own_, window_[i]);
    scene_.model.similarity(features_[seed], {&features_[suspects_], around},
                            {&likeness[suspects_], around});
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
    if (!scene_.options.similarity || window_.size() == suspects_) return inside;
    std::vector<float> confidences(window_.size(), kCertain);
    std::vector<Edge> edges;
    for (auto i = static_cast<std::uint32_t>(suspects_); i < window_.size(); ++i) {
      confidences[i] = window_[i].matched ? likeness[i] / 2 - 0.8F : likeness[i] / 2 + 0.3F;
      window_.for_each_in(
          keys_around(window_.key(i), 1), [&](const VoxelKey& key, std::uint32_t j) {
            if (j < i)
              edges.push_back({j, i, 1 / static_cast<float>(squared_norm(key - window_.key(i)))});
          });
    }
    return kernels::min_cut(confidences, edges, static_cast<float>(scene_.options.smoothness));
  }

  const Scene& scene_;
  const Own& own_;
  Familiarity<Other> familiarity_;
  const VoxelGrid<Node>& window_;
  std::size_t suspects_;
  std::vector<FeatureVector> features_;
};

}  // namespace changedet::lidar
