// The neighbourhood graph that a cut smooths over, and what a solver is given.
#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <vector>

#include "changedet/core/span.hpp"

namespace changedet {

/// Two neighbours, listed once. Parting them costs `weight` times the smoothness.
struct Edge {
  std::uint32_t a = 0, b = 0;
  float weight = 1;
};

/// For each node, 1 inside the segment and 0 outside.
using CutLabels = std::vector<std::uint8_t>;

/// A solver's `solve(network)` returns the nodes that the source still reaches at maximum flow.
struct FlowNetwork {
  struct Link {
    std::uint32_t a, b;
    double capacity;  ///< Positive, and the same both ways.
  };
  std::vector<double> terminals;  ///< From the source where positive, to the sink where negative.
  std::vector<Link> links;
};

struct Segmentation {
  static constexpr std::int32_t kNone = -1;
  std::vector<std::int32_t> segment_of;  ///< For each node, from 0, or `kNone`.
  std::int32_t count = 0;
};

/// Makes a segment of each connected piece of a segment, numbered by its first node.
inline Segmentation connected_pieces(const Segmentation& whole, Span<const Edge> edges) {
  const std::vector<std::int32_t>& segment_of = whole.segment_of;
  std::vector<std::uint32_t> parent(segment_of.size());
  std::iota(parent.begin(), parent.end(), 0);
  const auto root = [&](std::uint32_t node) {
    for (; parent[node] != node; node = parent[node]) parent[node] = parent[parent[node]];
    return node;
  };
  for (const Edge& edge : edges) {
    if (segment_of[edge.a] != segment_of[edge.b]) continue;
    const std::uint32_t a = root(edge.a), b = root(edge.b);
    parent[std::max(a, b)] = std::min(a, b);
  }
  Segmentation pieces{segment_of};
  for (std::uint32_t node = 0; node < parent.size(); ++node) {
    if (segment_of[node] == Segmentation::kNone) continue;
    pieces.segment_of[node] = parent[node] == node ? pieces.count++ : pieces.segment_of[root(node)];
  }
  return pieces;
}

}  // namespace changedet
