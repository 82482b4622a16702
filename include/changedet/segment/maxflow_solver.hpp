// Minimum cuts by Boykov and Kolmogorov's maxflow library, which is under the GPL.
#pragma once

#include <maxflow.h>

#include <algorithm>
#include <new>
#include <vector>

#include "changedet/segment/graph.hpp"

namespace changedet {

struct MaxflowSolver {
  static CutLabels solve(const FlowNetwork& network) {
    using Graph = maxflow::Graph<double, double, double>;
    const auto nodes = static_cast<int>(network.terminals.size());
    // Out of memory, the library exits unless its handler throws.
    Graph graph(nodes, static_cast<int>(network.links.size()),
                [](const char* /*message*/) { throw std::bad_alloc(); });
    graph.add_node(nodes);
    std::vector<double> terminals = network.terminals;
    for (const auto& [a, b, capacity] : network.links) {
      // Most augmenting paths are one link long, and the library would search for each of them.
      const double flow =
          std::min({capacity, std::max(terminals[a], 0.0), std::max(-terminals[b], 0.0)}) -
          std::min({capacity, std::max(terminals[b], 0.0), std::max(-terminals[a], 0.0)});
      terminals[a] -= flow;
      terminals[b] += flow;
      graph.add_edge(static_cast<int>(a), static_cast<int>(b), capacity - flow, capacity + flow);
    }
    for (int node = 0; node < nodes; ++node)
      graph.add_tweights(node, std::max(terminals[node], 0.0), std::max(-terminals[node], 0.0));
    graph.maxflow();
    CutLabels labels(nodes);
    for (int node = 0; node < nodes; ++node) {
      labels[node] = graph.what_segment(node, Graph::SINK) == Graph::SOURCE;
    }
    return labels;
  }
};

}  // namespace changedet
