// `graph_cut` with the configured solver, compiled once.
#pragma once

#include <cstdint>
#include <optional>

#include "changedet/segment/graph.hpp"

namespace changedet::kernels {

CutLabels min_cut(Span<const float> confidences, Span<const Edge> edges, float smoothness,
                  std::optional<std::uint32_t> seed = std::nullopt);

}  // namespace changedet::kernels
