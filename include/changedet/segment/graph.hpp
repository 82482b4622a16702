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

/// Which nodes have been joined. Each set is known by its lowest node.
class DisjointSets {
 public:
  explicit DisjointSets(std::size_t count) : parent_(count) {
    std::iota(parent_.begin(), parent_.end(), 0);
  }

  std::uint32_t root(std::uint32_t node) {
    for (; parent_[node] != node; node = parent_[node]) parent_[node] = parent_[parent_[node]];
    return node;
  }

  void join(std::uint32_t a, std::uint32_t b) {
    a = root(a);
    b = root(b);
    parent_[std::max(a, b)] = std::min(a, b);
  }

 private:
  std::vector<std::uint32_t> parent_;
};

/// Makes a segment of each connected piece of a segment, numbered by its first node.
inline Segmentation connected_pieces(const Segmentation& whole, Span<const Edge> edges) {
  const std::vector<std::int32_t>& segment_of = whole.segment_of;
  DisjointSets sets(segment_of.size());
  for (const Edge& edge : edges) {
    if (segment_of[edge.a] == segment_of[edge.b]) sets.join(edge.a, edge.b);
  }
  Segmentation pieces{segment_of};
  for (std::uint32_t node = 0; node < segment_of.size(); ++node) {
    if (segment_of[node] == Segmentation::kNone) continue;
    const std::uint32_t root = sets.root(node);
    pieces.segment_of[node] = root == node ? pieces.count++ : pieces.segment_of[root];
  }
  return pieces;
}

}  // namespace changedet
