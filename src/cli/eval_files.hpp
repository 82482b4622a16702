// The text formats that `changedet eval` reads and writes. A malformed one throws `bad_input`.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "changedet/core/results.hpp"
#include "changedet/eval/object_score.hpp"

namespace changedet::cli {

/// truth/objects.json. The route is left empty.
SceneTruth parse_true_objects(std::string_view json);

/// changes.json. Only kinds, boxes and confidences are read; a missing confidence is NaN.
std::vector<Change> parse_lidar_changes(std::string_view json);

/// features/NAME.csv
std::vector<RankedFeature> parse_features(std::string_view csv);

struct Figure {
  std::string name;
  std::optional<double> value;
  int decimals = 3;  ///< In a table.
};

/// One line: `{"<key>": "<label>", "<name>": value or null, ...}`.
std::string json_line(const std::string& key, const std::string& label,
                      const std::vector<Figure>& figures);

}  // namespace changedet::cli
