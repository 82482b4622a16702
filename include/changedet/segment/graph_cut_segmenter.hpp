// Splits a scene into objects (the loop of Neuman's Algorithm 3): choose a seed, cut out what is
// like it, and go on with the rest. Every round takes at least its seed, so the loop ends (4.7).
#pragma once

#include <cstdint>
#include <numeric>
#include <vector>

#include "changedet/core/random.hpp"
#include "changedet/segment/graph.hpp"
#include "changedet/segment/graph_cut.hpp"
#include "changedet/segment/seed_selection.hpp"

namespace changedet {

struct SegmenterOptions {
  std::size_t seed_candidates = 12;  ///< k
  float smoothness = 0.25F;          ///< lambda
  /// The thesis stops at the first draw with no two candidates alike, which can be bad luck.
  int draws = 3;
  std::int32_t max_segments = 256;  ///< Each costs a pass over the scene.
  std::uint64_t random_seed = 0;
};

namespace detail {

/// The nodes that have no segment yet, and the edges among them by position in `nodes`.
struct Unsegmented {
  std::vector<std::uint32_t> nodes;  ///< Ascending.
  std::vector<Edge> edges;

  std::uint32_t position(std::uint32_t node) const {
    return static_cast<std::uint32_t>(std::lower_bound(nodes.begin(), nodes.end(), node) -
                                      nodes.begin());
  }

  void remove(const CutLabels& taken) {
    std::vector<std::uint32_t> moved_to(nodes.size());
    std::uint32_t kept = 0;
    for (std::size_t i = 0; i < nodes.size(); ++i) {
      moved_to[i] = kept;
      if (!taken[i]) nodes[kept++] = nodes[i];
    }
    nodes.resize(kept);
    auto end = edges.begin();
    for (const Edge edge : edges) {
      if (taken[edge.a] || taken[edge.b]) continue;
      *end++ = {moved_to[edge.a], moved_to[edge.b], edge.weight};
    }
    edges.erase(end, edges.end());
  }
};

}  // namespace detail

/// `similarity` is as for `select_seed`. A segment holds all that is like its seed, near or far;
/// `connected_pieces` parts those. Nodes that are like nothing stay without a segment.
template <class Solver = DefaultSolver, class Similarity>
Segmentation segment_scene(std::size_t node_count, Span<const Edge> edges,
                           const Similarity& similarity, const SegmenterOptions& options = {}) {
  Segmentation result{std::vector<std::int32_t>(node_count, Segmentation::kNone)};
  detail::Unsegmented rest{std::vector<std::uint32_t>(node_count), {edges.begin(), edges.end()}};
  std::iota(rest.nodes.begin(), rest.nodes.end(), 0);
  Random random(options.random_seed);
  std::vector<float> confidences;
  for (; result.count < options.max_segments; ++result.count) {
    std::optional<std::uint32_t> seed;
    for (int draw = 0; draw < options.draws && !seed; ++draw) {
      seed = select_seed(draw_candidates(rest.nodes, options.seed_candidates, random), similarity);
    }
    if (!seed) break;
    confidences.resize(rest.nodes.size());
    similarity(*seed, Span<const std::uint32_t>(rest.nodes), Span<float>(confidences));
    const CutLabels inside =
        graph_cut<Solver>(confidences, rest.edges, options.smoothness, rest.position(*seed));
    for (std::size_t i = 0; i < inside.size(); ++i) {
      if (inside[i]) result.segment_of[rest.nodes[i]] = result.count;
    }
    rest.remove(inside);
  }
  return result;
}

}  // namespace changedet
