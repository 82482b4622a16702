// Turns scores into the rows that `changedet eval` prints.
#pragma once

#include <string>
#include <vector>

#include "cli/eval_case.hpp"
#include "cli/eval_files.hpp"

namespace changedet::cli {

struct FigureRow {
  std::string label;
  std::vector<Figure> figures;
};

Figure not_compared_figure(const FrameCount& frames);
std::vector<Figure> lidar_figures(const LidarScore& score);
std::vector<Figure> camera_figures(const CameraScore& score);

/// One for each bin of confidence.
std::vector<FigureRow> reliability_rows(const ObjectScore& score);

/// As a table, or as a line of JSON for each row. `key` heads the labels.
void print_figures(const std::string& key, const std::vector<FigureRow>& rows, bool json);

}  // namespace changedet::cli
