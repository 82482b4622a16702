// What the opaque handles hold: a facade object, and whatever was last lent out from it.
#pragma once

#include <atomic>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "changedet/recorder.hpp"
#include "convert.hpp"

namespace changedet::capi {

/// Owns what a `changedet_result` points to.
struct OwnedResult {
  changedet_result view{};
  std::variant<ScanResult, PhotoResult> result;
  LentList<changedet_change> changes;
  LentList<changedet_track> tracks;
  LentList<changedet_event> events;
  std::atomic<int> holders = 1;
};

struct LentInfo {
  changedet_info view{};
  MapInfo info;
  std::vector<changedet_accepted> accepted{};
  std::vector<changedet_ignored> ignored{};
  std::vector<std::size_t> polygons{};
  Coordinates footprints{};
};

}  // namespace changedet::capi

struct changedet_options {
  changedet::Options options;
  std::string value;
  changedet::History since;
};

struct changedet_map {
  changedet::Map map;
  changedet::capi::LentInfo info{};
  std::vector<changedet::Vec3d> points{};
  changedet::Image picture{};
  std::vector<std::int64_t> edit_ids{};
  changedet::Patch patch{};
};

struct changedet_mapper {
  changedet::Mapper mapper;
  std::string text{};
};

struct changedet_detector {
  changedet::Detector detector;
  std::unique_ptr<const changedet_result, void (*)(const changedet_result*)> result{
      nullptr, changedet_result_release};
  changedet::capi::LentList<changedet_change> changes{};
  changedet::capi::LentList<changedet_track> tracks{};
  changedet::capi::LentList<changedet_marked> marks{};
  changedet::Patch patch{};
  changedet::Bytes history{};
  std::vector<changedet_blocked_sector> blocked{};
  std::array<double, 16> map_from_drive{};
};

struct changedet_recorder {
  changedet::Recorder recorder;
  std::optional<changedet::Summary> summary{};
};

namespace changedet::capi {

inline Options options_from(const changedet_options* options) {
  return options != nullptr ? options->options : Options{};
}

inline WriteMode mode_from(std::int32_t mode) {
  return enum_from(mode, WriteMode::extend, "write_mode");
}

}  // namespace changedet::capi
