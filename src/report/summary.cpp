#include "report/summary.hpp"

#include <algorithm>

#include "output/text.hpp"
#include "report/prism.hpp"

namespace changedet::report {
namespace {

using output::counted, output::fixed, output::join, output::printable;

constexpr std::size_t kRowsShown = 15, kReasonsShown = 3;

std::size_t count_frames(const std::vector<FrameRecord>& frames, FrameStatus status) {
  return std::count_if(frames.begin(), frames.end(),
                       [&](const FrameRecord& frame) { return frame.status == status; });
}

std::size_t count_frames(const Findings& findings, FrameStatus status) {
  return count_frames(findings.scans, status) + count_frames(findings.photos, status);
}

std::size_t count_routine(const Findings& findings) {
  return std::count_if(findings.changes.begin(), findings.changes.end(),
                       [](const Change& change) { return change.routine; });
}

std::string place_text(const Change& change, const Findings& findings) {
  const Vec3d centre = change.box.centre();
  if (change.sensor == Sensor::lidar) return fixed(centre, 1);
  const std::string in_photo =
      fixed(centre.x, 0) + ", " + fixed(centre.y, 0) + " in " + findings.frame_of(change).name;
  const auto placed = findings.positions.find(change.id);
  return placed == findings.positions.end() ? in_photo
                                            : fixed(placed->second, 1) + " (" + in_photo + ')';
}

/// With those of the camera's entries that it stands for, which `accept` needs too.
std::string ids_text(const Change& change, const Findings& findings) {
  std::string text = std::to_string(change.id);
  const auto found = findings.also_by_camera.find(change.id);
  if (found == findings.also_by_camera.end()) return text;
  for (const MarkedChange& same : found->second) text += ' ' + std::to_string(same.change.id);
  return text;
}

std::vector<std::string> table_row(const Change& change, const Findings& findings) {
  const Vec3d size = Prism(change).size();
  std::vector<std::string> row{
      ids_text(change, findings), name_of(change.kind), fixed(change.confidence, 2),
      change.sensor == Sensor::lidar ? fixed(size, 1, " x ") + " m"
                                     : fixed(size.x, 0) + " x " + fixed(size.y, 0) + " px",
      place_text(change, findings)};
  if (findings.follows_earlier()) {
    const bool is_new = findings.marks.at(change.id).mark == Mark::is_new;
    row.insert(row.begin() + 1, is_new ? "NEW" : "still there");
  }
  return row;
}

/// Without the routine changes, which come last.
std::string change_table(const Findings& findings) {
  const Span<const Change> changes{findings.changes.data(),
                                   findings.changes.size() - count_routine(findings)};
  if (changes.empty()) return {};
  output::Table table{{"id", "kind", "confidence", "size", "at"}};
  if (findings.follows_earlier()) table[0].insert(table[0].begin() + 1, "mark");
  for (std::size_t i = 0; i < std::min(kRowsShown, changes.size()); ++i) {
    table.push_back(table_row(changes[i], findings));
  }
  if (changes.size() <= kRowsShown) return output::table_text(table);
  return output::table_text(table) + "and " + std::to_string(changes.size() - kRowsShown) +
         " more\n";
}

std::string mark_line(const Findings& findings) {
  if (!findings.follows_earlier()) return {};
  const auto count = [&](Mark mark) {
    return std::to_string(std::count_if(findings.marks.begin(), findings.marks.end(),
                                        [&](auto& entry) { return entry.second.mark == mark; }));
  };
  return "Since the last patrol: " + count(Mark::is_new) + " new, " + count(Mark::still_there) +
         " still there, " + count(Mark::resolved) + " resolved, " + count(Mark::not_seen) +
         " not seen this time\n";
}

std::string routine_line(const Findings& findings) {
  const std::size_t routine = count_routine(findings);
  if (routine == 0) return {};
  return "Routine: " + std::to_string(routine) + " of " +
         counted(findings.changes.size(), "change") +
         ", like what has come and gone there before; not listed above\n";
}

std::string coverage_lines(const Findings& findings) {
  std::string text;
  for (const auto& [sensor, coverage] : findings.coverage) {
    if (count_frames(findings.frames(sensor), FrameStatus::ok) == 0) continue;
    // Rounded down, so that 100% means all.
    text += "Coverage: " + fixed(std::floor(coverage.compared * 100), 0) + "% of " +
            (sensor == Sensor::lidar ? "the mapped surface in the route's reach was compared\n"
                                     : "the mapped views along the route were compared\n");
    for (const BlockedSector& sector : coverage.blocked) {
      text += "BLOCKED: lidar " + std::to_string(sector.lidar) + " sees nothing from " +
              fixed(sector.from_deg, 0) + " to " + fixed(sector.to_deg, 0) +
              " degrees, anticlockwise from its x axis\n";
    }
  }
  return text;
}

std::string moved_line(const std::vector<FrameRecord>& scans) {
  std::size_t moved = 0;
  double farthest_m = 0;
  for (const FrameRecord& scan : scans) {
    moved += static_cast<std::size_t>(scan.moved_m > 0);
    farthest_m = std::max(farthest_m, scan.moved_m);
  }
  if (moved == 0) return {};
  return "MOVED: " + counted(moved, "scan") + " fitted the map up to " + fixed(farthest_m, 1) +
         " m from the given poses, which is more than --pose-error-m\n";
}

std::string reason_lines(const std::vector<FrameRecord>& frames, const std::string& noun) {
  std::map<std::string, std::size_t> counts;
  for (const FrameRecord& frame : frames) {
    if (frame.status != FrameStatus::ok) ++counts[printable(frame.reason)];
  }
  std::vector<std::pair<std::string, std::size_t>> reasons(counts.begin(), counts.end());
  if (reasons.size() == 1 && reasons[0].second == frames.size()) {
    return "  No " + noun + " was compared: " + reasons[0].first + '\n';
  }
  std::stable_sort(reasons.begin(), reasons.end(),
                   [](auto& a, auto& b) { return a.second > b.second; });
  reasons.resize(std::min(reasons.size(), kReasonsShown));
  std::string text;
  for (const auto& [reason, count] : reasons) {
    text += "  " + counted(count, noun) + ": " + reason + '\n';
  }
  return text;
}

}  // namespace

Summary summarise(const Findings& findings, const std::filesystem::path& report) {
  const std::size_t frames = findings.scans.size() + findings.photos.size();
  const std::size_t placed = count_frames(findings, FrameStatus::ok);
  const std::size_t ignored = std::count_if(findings.photos.begin(), findings.photos.end(),
                                            [](const FrameRecord& photo) { return photo.ignored; });
  const std::size_t compared = placed - ignored;
  std::string text = change_table(findings);
  if (compared > 0) {
    text += counted(findings.changes.size(), "change") + " in " + counted(compared, "frame");
    if (!findings.passers.empty()) {
      text += ", and " + counted(findings.passers.size(), "passer") + " that came and went";
    }
    text += '\n';
  }
  text += mark_line(findings) + routine_line(findings) + coverage_lines(findings) +
          moved_line(findings.scans);
  if (ignored > 0)
    text += "IGNORED: " + counted(ignored, "photo") + " in an ignored region, not compared\n";
  if (placed < frames || frames == 0) {
    text += "NOT COMPARED: " + std::to_string(frames - placed) + " of " + counted(frames, "frame") +
            " (" + std::to_string(count_frames(findings, FrameStatus::lost)) + " lost, " +
            std::to_string(count_frames(findings, FrameStatus::unmapped)) + " unmapped)\n" +
            reason_lines(findings.scans, "scan") + reason_lines(findings.photos, "image");
  }
  return {frames, compared, text + "Report: " + printable(report) + '\n'};
}

std::string describe_map(const std::filesystem::path& path, const MapInfo& info,
                         const MappingSummary& summary) {
  std::vector<std::string> parts;
  if (info.lidar.voxel_size_m > 0) parts.push_back(counted(info.lidar.tiles, "lidar tile"));
  if (!info.camera.model.empty()) parts.push_back(counted(info.camera.places, "camera place"));
  parts.push_back(fixed(info.bytes / 1e6, 2) + " MB");
  std::string text = "Map: " + printable(path) + " (" + join(parts, ", ") + ")\n";
  if (info.camera.model == "cells" && info.camera.places > 1) {
    text +=
        "This camera moves. The cells model suits a still one, and the learned model finds more\n";
  }
  if (summary.scans > 0) {
    const std::string sharpness =
        summary.sharpness_m > 0 ? "scans lie typically " + fixed(summary.sharpness_m * 100, 1) +
                                      " cm from the map's surfaces"
                                : "not measured";
    text += "Sharpness: " + sharpness + "; " + std::to_string(summary.scans_left_out) + " of " +
            counted(summary.scans, "scan") + " left out\n";
  }
  return text;
}

}  // namespace changedet::report
