#include "training/scoring/case_files.hpp"

#include <nlohmann/json.hpp>

#include "io/file.hpp"
#include "io/text.hpp"

namespace changedet::training {
namespace {

using nlohmann::json;

template <class Read>
auto read_json(std::string_view text, const Read& read) {
  try {
    return read(json::parse(text));
  } catch (const json::exception& error) {
    io::fail(error.what());
  }
}

Vec3d point_of(const json& numbers) {
  return {numbers.at(0).get<double>(), numbers.at(1).get<double>(), numbers.at(2).get<double>()};
}

Box box_of(const json& thing) {
  const Box box{point_of(thing.at("min")), point_of(thing.at("max"))};
  if (box.empty()) io::fail("a box has its min above its max");
  return box;
}

/// Users may write either word for the third kind.
int kind_of(const json& thing) {
  const std::string kind = io::lower_case(thing.at("kind").get<std::string>());
  if (kind == "appeared") return 0;
  if (kind == "disappeared") return 1;
  if (kind == "replaced" || kind == "altered") return 2;
  io::fail("the kind " + io::in_quotes(kind) + " is not appeared, disappeared or replaced");
}

}  // namespace

SceneTruth parse_true_objects(std::string_view text) {
  return read_json(text, [](const json& root) {
    SceneTruth truth;
    for (const json& thing : root.at("objects")) {
      truth.objects.push_back({static_cast<TrueKind>(kind_of(thing)), box_of(thing),
                               thing.value("points", std::numeric_limits<std::uint64_t>::max())});
    }
    if (!root.contains("movers")) return truth;
    for (const json& place : root.at("movers")) truth.movers.push_back(point_of(place));
    return truth;
  });
}

std::vector<Change> parse_lidar_changes(std::string_view text) {
  return read_json(text, [](const json& root) {
    std::vector<Change> changes;
    for (const json& thing : root.at("changes")) {
      if (thing.value("sensor", "lidar") != "lidar") continue;
      changes.push_back({0, static_cast<ChangeKind>(kind_of(thing)), Sensor::lidar, box_of(thing),
                         thing.value("confidence", std::numeric_limits<float>::quiet_NaN())});
    }
    return changes;
  });
}

FrameCount parse_frame_count(std::string_view text, Sensor sensor) {
  return read_json(text, [&](const json& root) {
    const std::string name = name_of(sensor);
    FrameCount count;
    for (const json& frame : root.value("frames", json::array())) {
      if (frame.value("sensor", name) == name) count += {1, frame.value("status", "ok") != "ok"};
    }
    return count;
  });
}

std::vector<RankedFeature> parse_features(std::string_view csv) {
  std::vector<RankedFeature> features;
  for (io::Rows rows(csv); rows.next();) {
    if (features.empty() && rows.is_heading()) continue;
    if (rows.size() != 4) rows.fail("expected x, y, probability and score");
    const auto at = [&](std::size_t column) { return static_cast<float>(rows.finite(column)); };
    features.push_back({at(0), at(1), at(2), at(3)});
  }
  return features;
}

std::string json_line(const std::string& key, const std::string& label,
                      const std::vector<Figure>& figures) {
  const auto text = [](const json& value) {
    return value.dump(-1, ' ', false, json::error_handler_t::replace);
  };
  std::string line = '{' + text(key) + ": " + text(label);
  for (const Figure& figure : figures) {
    const json number = figure.value ? json(*figure.value) : json();
    line +=
        ", " + text(figure.name) + ": " + text(figure.word.empty() ? number : json(figure.word));
  }
  return line + '}';
}

}  // namespace changedet::training
