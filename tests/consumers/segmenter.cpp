// Segments a point type of its own with the headers alone: the library is not linked.
#include <changedet/segment/graph_cut_segmenter.hpp>
#include <changedet/segment/neighbour_edges.hpp>

struct PaintedPoint {
  double x, y, z;
  bool red;
};

int main() {  // NOLINT(bugprone-exception-escape)
  std::vector<PaintedPoint> rail(40);
  for (int i = 0; i < 40; ++i) rail[i] = {0.1 * i, 0, 0, i < 25};
  const auto same_paint = [&](std::uint32_t seed, auto others, auto confidences) {
    for (std::size_t i = 0; i < others.size(); ++i) {
      confidences[i] = rail[seed].red == rail[others[i]].red ? 1 : -1;
    }
  };
  const auto edges = changedet::neighbour_edges(rail, 0.15);
  const auto [segment_of, count] = changedet::segment_scene(rail.size(), edges, same_paint);
  return count == 2 && std::count(segment_of.begin(), segment_of.end(), segment_of[0]) == 25 ? 0
                                                                                             : 1;
}
