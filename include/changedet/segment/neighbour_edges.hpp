// The neighbourhood graph of a cloud of any point type.
#pragma once

#include <cstdint>
#include <vector>

#include "changedet/novelty/radius_search.hpp"
#include "changedet/segment/graph.hpp"

namespace changedet {

/// Joins every two points that are nearer than `radius_m`.
template <class Points>
std::vector<Edge> neighbour_edges(const Points& points, double radius_m) {
  const RadiusSearch search(points);
  std::vector<Edge> edges;
  for (std::uint32_t a = 0; a < std::size(points); ++a) {
    search.for_each_near(points[a], radius_m, [&](std::uint32_t b) {
      if (a < b) edges.push_back({a, b});
    });
  }
  return edges;
}

}  // namespace changedet
