// changes.json, events.jsonl, changes.geojson and report.html: the files that hold JSON.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>

#include "report/findings.hpp"
#include "report/views/close_ups.hpp"
#include "report/views/top_view.hpp"

namespace changedet::report {

/// JPEGs. `before` is empty if the map keeps no picture.
struct PhotoPair {
  Bytes before, after;
};

struct Illustrations {
  std::vector<ViewTile> top_view;
  SiteCloud site;
  std::map<std::uint64_t, CloseUp> close_ups;    ///< By change id.
  std::map<std::uint64_t, PhotoPair> photos;     ///< By frame.
  std::map<std::uint64_t, Bytes> change_photos;  ///< JPEGs, by lidar change or passer.
};

void write_changes_json(const std::filesystem::path& path, const Findings& findings);

/// A line of events.jsonl, for an event that `frame` caused.
std::string event_line(const Event& event, const FrameRecord& frame);

/// `crs` names the map's coordinates, or is empty.
void write_geojson(const std::filesystem::path& path, const Findings& findings,
                   const std::string& crs);

/// `folder` is where the result will lie, for the command that accepts a change.
void write_report_html(const std::filesystem::path& path, const std::filesystem::path& folder,
                       const Findings& findings, const Illustrations& illustrations);

}  // namespace changedet::report
