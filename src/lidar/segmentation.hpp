// Turns scattered evidence into pieces of objects.
#pragma once

#include <vector>

#include "changedet/objects/piece.hpp"
#include "lidar/scene.hpp"

namespace changedet::lidar {

/// `suspects` are nodes with evidence: the map's for `disappeared`, and otherwise some of `today`.
std::vector<Piece> segment(const Scene& scene, const std::vector<Node>& today,
                           const std::vector<Node>& suspects, ChangeKind kind);

}  // namespace changedet::lidar
