// Hands the verdict on each voxel back to the scan's points.
#pragma once

#include <vector>

#include "lidar/ledger.hpp"

namespace changedet::lidar {

/// For `full`. A change's points are labelled down to its foot, where they mix with the ground.
void label_findings(const Scene& scene, const Sweep& sweep, const std::vector<Node>& today,
                    const std::vector<Finding>& findings, std::vector<PointLabel>& labels);

/// For the thesis's detectors, which flag whole voxels, however few.
void label_pieces(const Scene& scene, const std::vector<Node>& today,
                  const std::vector<Piece>& pieces, const std::vector<Finding>& findings,
                  std::vector<PointLabel>& labels);

}  // namespace changedet::lidar
