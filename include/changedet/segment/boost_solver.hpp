// Minimum cuts by Boost.Graph's Boykov-Kolmogorov solver, which carries no GPL.
#pragma once

#include <boost/graph/compressed_sparse_row_graph.hpp>
// The solver's header needs the graph's before it.
#include <boost/graph/boykov_kolmogorov_max_flow.hpp>
#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

#include "changedet/segment/graph.hpp"

namespace changedet {

class BoostSolver {
 public:
  static CutLabels solve(const FlowNetwork& network) {
    const auto nodes = static_cast<Index>(network.terminals.size());
    Arcs arcs(network);
    const Graph graph(boost::edges_are_sorted, arcs.ends.begin(), arcs.ends.end(), nodes + 2);
    std::vector<double> residuals(arcs.ends.size());
    std::vector<boost::default_color_type> trees(nodes + 2);
    const auto by_arc = [&](auto& values) {
      return boost::make_iterator_property_map(values.data(), get(boost::edge_index, graph));
    };
    const auto index = get(boost::vertex_index, graph);
    boost::boykov_kolmogorov_max_flow(
        graph, by_arc(arcs.capacities), by_arc(residuals), by_arc(arcs.reverses),
        boost::make_iterator_property_map(trees.data(), index), index, nodes, nodes + 1);
    CutLabels labels(nodes);
    for (Index node = 0; node < nodes; ++node) labels[node] = trees[node] == boost::black_color;
    return labels;
  }

 private:
  using Index = std::uint32_t;
  using Graph = boost::compressed_sparse_row_graph<boost::directedS, boost::no_property,
                                                   boost::no_property, boost::no_property, Index>;

  /// Each link in both directions, sorted by the node it leaves. Source and sink come last.
  struct Arcs {
    std::vector<std::pair<Index, Index>> ends;
    std::vector<double> capacities;
    std::vector<Graph::edge_descriptor> reverses;

    explicit Arcs(const FlowNetwork& network) {
      std::vector<Index> next(network.terminals.size() + 3);
      for_each_link(network, [&](Index a, Index b, double, double) {
        ++next[a + 1];
        ++next[b + 1];
      });
      std::partial_sum(next.begin(), next.end(), next.begin());
      ends.resize(next.back());
      capacities.resize(next.back());
      reverses.resize(next.back());
      for_each_link(network, [&](Index a, Index b, double forward, double backward) {
        const Index there = next[a]++, back = next[b]++;
        ends[there] = {a, b};
        ends[back] = {b, a};
        capacities[there] = forward;
        capacities[back] = backward;
        reverses[there] = {b, back};
        reverses[back] = {a, there};
      });
    }
  };

  template <class Visit>
  static void for_each_link(const FlowNetwork& network, const Visit& visit) {
    const auto source = static_cast<Index>(network.terminals.size()), sink = source + 1;
    for (Index node = 0; node < source; ++node) {
      const double terminal = network.terminals[node];
      if (terminal > 0) visit(source, node, terminal, 0);
      if (terminal < 0) visit(node, sink, -terminal, 0);
    }
    for (const auto& [a, b, capacity] : network.links) visit(a, b, capacity, capacity);
  }
};

}  // namespace changedet
