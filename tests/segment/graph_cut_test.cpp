#include "changedet/segment/graph_cut.hpp"

#include <limits>
#include <vector>

#include "changedet/core/random.hpp"
#include "support/catch.hpp"

#ifdef CHANGEDET_TEST_BOOST
#include "changedet/segment/boost_solver.hpp"
#endif

using namespace changedet;

namespace {

/// Costs in quarters, which makes ties common.
struct SmallGraph {
  std::vector<float> confidences;
  std::vector<Edge> edges;
  std::optional<std::uint32_t> seed;

  explicit SmallGraph(Random& random) : confidences(1 + random.below(8)) {
    const auto node = [&] { return static_cast<std::uint32_t>(random.below(confidences.size())); };
    for (float& c : confidences) c = (static_cast<float>(random.below(9)) - 4) / 4;
    edges.resize(random.below(14));
    for (Edge& edge : edges) edge = {node(), node(), static_cast<float>(random.below(3))};
    if (random.below(2) == 0) seed = node();
  }

  /// Eq. 4, for the labels in the bits of `inside`.
  double energy(unsigned inside) const {
    const auto in = [&](std::uint32_t node) { return (inside >> node & 1) == 1; };
    if (seed && !in(*seed)) return std::numeric_limits<double>::infinity();
    double sum = 0;
    for (std::uint32_t i = 0; i < confidences.size(); ++i) {
      if (i != seed && in(i) != (confidences[i] > 0)) sum += std::abs(confidences[i]);
    }
    for (const Edge& edge : edges) sum += in(edge.a) != in(edge.b) ? 0.25 * edge.weight : 0;
    return sum;
  }

  /// The minima are closed under intersection, so the first in counting order is the smallest.
  CutLabels brute_force() const {
    unsigned best = 0;
    for (unsigned inside = 1; inside < 1U << confidences.size(); ++inside) {
      if (energy(inside) < energy(best)) best = inside;
    }
    CutLabels labels;
    for (std::size_t i = 0; i < confidences.size(); ++i) labels.push_back(best >> i & 1);
    return labels;
  }
};

template <class Solver>
void check_against_brute_force() {
  Random random(3);
  for (int trial = 0; trial < 3000; ++trial) {
    const SmallGraph graph(random);
    REQUIRE(graph_cut<Solver>(graph.confidences, graph.edges, 0.25F, graph.seed) ==
            graph.brute_force());
  }
}

}  // namespace

TEST_CASE("The configured solver finds the smallest cut of least energy") {
  check_against_brute_force<DefaultSolver>();
}

#ifdef CHANGEDET_TEST_BOOST
TEST_CASE("Boost's solver finds the smallest cut of least energy") {
  check_against_brute_force<BoostSolver>();
}
#endif

TEST_CASE("A cut takes an empty graph and refuses a malformed one") {
  const std::vector<float> two{1, -1};
  CHECK(graph_cut({}, {}, 1).empty());
  CHECK_THROWS_AS(graph_cut(two, {}, 1, 2), Error);
  CHECK_THROWS_AS(graph_cut(two, std::vector<Edge>{{0, 2}}, 1), Error);
  CHECK_THROWS_AS(graph_cut(two, std::vector<Edge>{{0, 1}}, -1), Error);
  CHECK_THROWS_AS(graph_cut(std::vector<float>{NAN}, {}, 1), Error);
}
