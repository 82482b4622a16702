// What the opaque handles hold: a facade object, and whatever was last lent out from it.
#pragma once

#include <atomic>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "changedet/core/change_footprint.hpp"
#include "changedet/recorder.hpp"
#include "convert.hpp"

namespace changedet::capi {

/// The footprints of a list of changes, or of things that each have one.
class LentFootprints {
 public:
  /// Returns `items`.
  template <class Item>
  const std::vector<Item>& take_from(const std::vector<Item>& items) {
    rings_.resize(items.size());
    views_.resize(items.size());
    for (std::size_t i = 0; i < items.size(); ++i) {
      if constexpr (std::is_same_v<Item, Change>) {
        rings_[i] = footprint_or_box(items[i]);
      } else {
        rings_[i] = footprint_or_box(items[i].change);
      }
      views_[i] = {reinterpret_cast<const double*>(rings_[i].data()), rings_[i].size()};
    }
    return items;
  }

  const std::vector<changedet_footprint>& views() const { return views_; }

 private:
  std::vector<Polygon::Ring> rings_;
  std::vector<changedet_footprint> views_;
};

/// Owns what a `changedet_result` points to.
struct OwnedResult {
  changedet_result view{};
  std::variant<ScanResult, PhotoResult> result;
  std::vector<changedet_change> changes;
  std::vector<changedet_track> tracks;
  std::vector<changedet_event> events;
  LentFootprints footprints, event_footprints;
  std::optional<double> time_s;  ///< These two are the frame's, for the recorder.
  bool merged = false;
  std::atomic<int> holders = 1;
};

struct LentInfo {
  changedet_info view{};
  MapInfo info;
  std::vector<changedet_accepted> accepted{};
  std::vector<changedet_ignored> ignored{};
  std::vector<std::int32_t> either{};
  std::vector<std::size_t> polygons{};
  std::vector<std::int64_t> places{};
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
};

struct changedet_mapper {
  changedet::Mapper mapper;
  std::string text{};
};

struct changedet_detector {
  changedet::Detector detector;
  std::unique_ptr<const changedet_result, void (*)(const changedet_result*)> result{
      nullptr, changedet_result_release};
  std::vector<changedet_change> changes{};
  changedet::Patch patch{};
  changedet::Bytes history{};
  std::vector<changedet::Passer> passers{};
  std::vector<changedet_track> tracks{};
  std::vector<changedet_marked> marks{};
  changedet::capi::LentFootprints footprints{};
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
