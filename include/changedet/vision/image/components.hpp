// The connected components of a mask. Not OpenCV's, so that the headers work without it.
#pragma once

#include <cstdint>
#include <vector>

#include "changedet/segment/graph.hpp"

namespace changedet {

/// The indices of each component's pixels, in reading order. `mask` holds rows of `width` values.
/// A pixel is set if it is above 0, and joins the eight around it.
template <class Value>
std::vector<std::vector<std::uint32_t>> mask_components(const std::vector<Value>& mask, int width) {
  const auto stride = static_cast<std::uint32_t>(width);
  Segmentation set{std::vector<std::int32_t>(mask.size(), Segmentation::kNone)};
  std::vector<Edge> edges;
  for (std::uint32_t pixel = 0; pixel < mask.size(); ++pixel) {
    if (!(mask[pixel] > 0)) continue;
    set.segment_of[pixel] = 0;
    const std::uint32_t left = pixel % stride > 0, right = pixel % stride + 1 < stride;
    if (left != 0) edges.push_back({pixel, pixel - 1});
    if (pixel < stride) continue;
    for (auto above = pixel - stride - left; above <= pixel - stride + right; ++above) {
      edges.push_back({pixel, above});
    }
  }
  const Segmentation pieces = connected_pieces(set, edges);
  std::vector<std::vector<std::uint32_t>> components(pieces.count);
  for (std::uint32_t pixel = 0; pixel < mask.size(); ++pixel) {
    if (mask[pixel] > 0) components[pieces.segment_of[pixel]].push_back(pixel);
  }
  return components;
}

}  // namespace changedet
