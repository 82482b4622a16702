// The text formats that `changedet eval` reads and writes. A malformed one throws `bad_input`.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "changedet/core/results.hpp"
#include "changedet/eval/object_score.hpp"

namespace changedet::training {

/// truth/objects.json. The route is left empty.
SceneTruth parse_true_objects(std::string_view json);

/// changes.json. Only kinds, boxes and confidences are read; a missing confidence is NaN.
std::vector<Change> parse_lidar_changes(std::string_view json);

struct FrameCount {
  std::uint64_t all = 0, not_compared = 0;

  void add(FrameStatus status) { *this += {1, status != FrameStatus::ok}; }
  FrameCount& operator+=(const FrameCount& other) {
    all += other.all;
    not_compared += other.not_compared;
    return *this;
  }
};

/// One sensor's frames in changes.json, which need not list any.
FrameCount parse_frame_count(std::string_view json, Sensor sensor);

/// features/NAME.csv
std::vector<RankedFeature> parse_features(std::string_view csv);

struct Figure {
  std::string name;
  std::optional<double> value;
  int decimals = 3;    ///< In a table.
  std::string word{};  ///< If not empty, it stands in place of a value.
};

/// One line: `{"<key>": "<label>", "<name>": value or null, ...}`.
std::string json_line(const std::string& key, const std::string& label,
                      const std::vector<Figure>& figures);

}  // namespace changedet::training
