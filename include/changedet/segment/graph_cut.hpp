// One segment as the minimum of Neuman's Eq. 4: a node on the wrong side of its confidence c costs
// |c|, two parted neighbours cost lambda, and the seed is inside at any cost.
#pragma once

#include <cmath>
#include <cstdint>
#include <optional>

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

}  // namespace detail

/// A positive confidence favours the inside. Of the cuts of least energy, this is the smallest.
template <class Solver = DefaultSolver>
CutLabels graph_cut(Span<const float> confidences, Span<const Edge> edges, float smoothness,
                    std::optional<std::uint32_t> seed = std::nullopt) {
  if (seed && *seed >= confidences.size()) {
    throw Error(ErrorCode::invalid_argument, "a cut's seed is not one of its nodes");
  }
  const FlowNetwork network = detail::flow_network(confidences, edges, smoothness, seed);
  return confidences.empty() ? CutLabels{} : Solver::solve(network);
}

}  // namespace changedet
