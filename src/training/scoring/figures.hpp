// Turns scores into the rows that `changedet eval` prints.
#pragma once

#include <string>
#include <vector>

#include "training/scoring/case.hpp"
#include "training/scoring/case_files.hpp"

namespace changedet::training {

struct FigureRow {
  std::string label;
  std::vector<Figure> figures;
};

Figure not_compared_figure(const FrameCount& frames);
std::vector<Figure> lidar_figures(const LidarScore& score);

/// Whether there are images enough for a success ratio.
bool can_rank(const CameraScore& score);
std::vector<Figure> camera_figures(const CameraScore& score);

/// One for each bin of confidence.
std::vector<FigureRow> reliability_rows(const ObjectScore& score);

}  // namespace changedet::training
