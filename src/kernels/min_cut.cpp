#include "kernels/min_cut.hpp"

#include "changedet/segment/graph_cut.hpp"

namespace changedet::kernels {

CutLabels min_cut(Span<const float> confidences, Span<const Edge> edges, float smoothness,
                  std::optional<std::uint32_t> seed) {
  return graph_cut(confidences, edges, smoothness, seed);
}

}  // namespace changedet::kernels
