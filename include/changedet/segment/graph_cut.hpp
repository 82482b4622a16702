// One segment as the minimum of Neuman's Eq. 4: a node on the wrong side of its confidence c costs
// |c|, two parted neighbours cost lambda, and the seed is inside at any cost.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <vector>

#include "changedet/core/error.hpp"
#include "changedet/segment/graph.hpp"

#ifdef CHANGEDET_BOOST_SOLVER
#include "changedet/segment/boost_solver.hpp"
#else
#include "changedet/segment/maxflow_solver.hpp"
#endif

namespace changedet {

#ifdef CHANGEDET_BOOST_SOLVER
using DefaultSolver = BoostSolver;
#else
using DefaultSolver = MaxflowSolver;
#endif

namespace detail {

/// Sums of such costs are exact, so every solver breaks ties alike and returns the same labels.
inline double exact_cost(float cost) {
  if (!std::isfinite(cost)) throw Error(ErrorCode::invalid_argument, "a cut's cost is not finite");
  return static_cast<double>(std::llrint(cost * 0x1p20)) * 0x1p-20;
}

inline FlowNetwork flow_network(Span<const float> confidences, Span<const Edge> edges,
                                float smoothness, std::optional<std::uint32_t> seed) {
  FlowNetwork network;
  network.terminals.reserve(confidences.size());
  network.links.reserve(edges.size());
  for (const float confidence : confidences) network.terminals.push_back(exact_cost(confidence));
  double unbreakable = 1;
  for (const auto& [a, b, weight] : edges) {
    const double capacity = exact_cost(weight * smoothness);
    if (a >= confidences.size() || b >= confidences.size() || capacity < 0) {
      throw Error(ErrorCode::invalid_argument, "a cut's edge has no such node or a negative cost");
    }
    if (a == b || capacity == 0) continue;
    network.links.push_back({a, b, capacity});
    if (a == seed || b == seed) unbreakable += capacity;
  }
  if (seed) network.terminals[*seed] = unbreakable;
  return network;
}

/// A node whose terminal outweighs all its links is on that side of the cut (persistency), so its
/// links act on its neighbours as terminals do. That often decides those too, and leaves the
/// solver little but the boundary.
inline void fold_decided_links(FlowNetwork& network) {
  std::vector<double>& terminals = network.terminals;
  std::vector<double> linked(terminals.size());
  for (const auto& [a, b, capacity] : network.links) {
    linked[a] += capacity;
    linked[b] += capacity;
  }
  const auto side_of = [&](std::uint32_t node) {
    return static_cast<int>(terminals[node] > linked[node]) -
           static_cast<int>(terminals[node] <= -linked[node]);
  };
  const auto fold = [&](const auto& link) {
    const auto& [a, b, capacity] = link;
    const int side_a = side_of(a), side_b = side_of(b);
    if (side_a == 0 && side_b == 0) return false;
    terminals[a] += side_b * capacity;
    terminals[b] += side_a * capacity;
    linked[a] -= capacity;
    linked[b] -= capacity;
    return true;
  };
  auto& links = network.links;
  // A pass carries decisions along the order of the links, so that alternates.
  for (std::size_t before = SIZE_MAX; links.size() < before - before / 16;) {
    before = links.size();
    std::size_t kept = 0;
    for (const auto& link : links) {
      if (!fold(link)) links[kept++] = link;
    }
    links.resize(kept);
    std::reverse(links.begin(), links.end());
  }
}

}  // namespace detail

/// A positive confidence favours the inside. Of the cuts of least energy, this is the smallest.
template <class Solver = DefaultSolver>
CutLabels graph_cut(Span<const float> confidences, Span<const Edge> edges, float smoothness,
                    std::optional<std::uint32_t> seed = std::nullopt) {
  if (seed && *seed >= confidences.size()) {
    throw Error(ErrorCode::invalid_argument, "a cut's seed is not one of its nodes");
  }
  FlowNetwork network = detail::flow_network(confidences, edges, smoothness, seed);
  detail::fold_decided_links(network);
  return confidences.empty() ? CutLabels{} : Solver::solve(network);
}

}  // namespace changedet
