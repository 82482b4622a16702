#include "report/documents.hpp"

#include <nlohmann/json.hpp>
#include <string_view>
#include <utility>

namespace changedet::report {
namespace {

using Json = nlohmann::json;

constexpr std::string_view kPage =
#include "report_page.inc"
    ;
constexpr std::string_view kDataMark = "{{data}}";

/// Names need not be UTF-8. With every `<` escaped, no name can end the page's script element.
std::string text_of_json(const Json& json) {
  std::string text;
  for (const char c : json.dump(-1, ' ', false, Json::error_handler_t::replace)) {
    text += c == '<' ? std::string_view("\\u003c") : std::string_view(&c, 1);
  }
  return text;
}

/// Writes an object whose arrays go out a row at a time, so that a long drive needs no large tree.
class JsonRows {
 public:
  JsonRows(OutputFile& file, const Json& head) : file_(file) {
    std::string text = text_of_json(head);
    text.pop_back();
    file_.append(text);
  }

  void begin(const std::string& key) {
    file_.append(closing_ + ",\n\"" + key + "\":[");
    closing_ = "\n]";
    separator_ = "\n";
  }
  void add(const Json& row) { file_.append(std::exchange(separator_, ",\n") + text_of_json(row)); }
  void end() { file_.append(closing_ + "}\n"); }

 private:
  OutputFile& file_;
  std::string closing_, separator_;
};

std::string base64(const Bytes& bytes) {
  constexpr std::string_view kDigits =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text;
  for (std::size_t i = 0; i < bytes.size(); i += 3) {
    const std::size_t count = std::min<std::size_t>(3, bytes.size() - i);
    std::uint32_t group = 0;
    for (std::size_t k = 0; k < count; ++k) group |= bytes[i + k] << (16 - 8 * k);
    for (std::size_t k = 0; k < 4; ++k)
      text += k > count ? '=' : kDigits[group >> (18 - 6 * k) & 63];
  }
  return text;
}

double rounded(double value) { return std::round(value * 1000) / 1000; }

Json corner(const Vec3d& point, Sensor sensor) {
  Json numbers = Json::array({rounded(point.x), rounded(point.y)});
  if (sensor == Sensor::lidar) numbers.push_back(rounded(point.z));
  return numbers;
}

Json change_row(const Change& change, const Findings& findings) {
  Json row;
  row["id"] = change.id;
  row["kind"] = name_of(change.kind);
  row["sensor"] = name_of(change.sensor);
  row["min"] = corner(change.box.min, change.sensor);
  row["max"] = corner(change.box.max, change.sensor);
  row["confidence"] = rounded(change.confidence);
  row["frame"] = findings.frame_of(change).name;
  return row;
}

void add_frames(JsonRows& rows, const Findings& findings) {
  rows.begin("frames");
  for (const Sensor sensor : {Sensor::lidar, Sensor::camera}) {
    for (const FrameRecord& frame : findings.frames(sensor)) {
      Json row;
      row["name"] = frame.name;
      row["sensor"] = name_of(sensor);
      row["status"] = name_of(frame.status);
      row["milliseconds"] = rounded(frame.milliseconds);
      if (frame.position) row["position"] = corner(*frame.position, Sensor::lidar);
      rows.add(row);
    }
  }
}

void add_illustrated_changes(JsonRows& rows, const Findings& findings,
                             const std::map<std::uint64_t, CloseUp>& close_ups) {
  rows.begin("changes");
  for (const Change& change : findings.changes) {
    Json row = change_row(change, findings);
    row["index"] = change.frame;
    if (const auto found = close_ups.find(change.id); found != close_ups.end()) {
      row["reach"] = found->second.reach_m;
      row["before"] = base64(found->second.before);
      row["after"] = base64(found->second.after);
    }
    rows.add(row);
  }
}

void add_pictures(JsonRows& rows, const Findings& findings, const Illustrations& illustrations) {
  rows.begin("tiles");
  for (const ViewTile& tile : illustrations.top_view) {
    rows.add(
        {{"x", tile.min_x}, {"y", tile.min_y}, {"side", tile.side_m}, {"png", base64(tile.png)}});
  }
  rows.begin("photos");
  for (const auto& [index, pair] : illustrations.photos) {
    rows.add({{"index", index},
              {"width", findings.photos[index].width},
              {"height", findings.photos[index].height},
              {"before", base64(pair.before)},
              {"after", base64(pair.after)}});
  }
}

Json map_head(const MapSource& map) {
  Json head;
  head["map"]["id"] = map.id;
  head["map"]["path"] = map.path.string();
  return head;
}

}  // namespace

void write_changes_json(const std::filesystem::path& path, const Findings& findings) {
  OutputFile file(path);
  JsonRows rows(file, map_head(findings.map));
  rows.begin("changes");
  for (const Change& change : findings.changes) rows.add(change_row(change, findings));
  add_frames(rows, findings);
  rows.end();
  file.close();
}

void write_report_html(const std::filesystem::path& path, const std::filesystem::path& folder,
                       const Findings& findings, const Illustrations& illustrations) {
  OutputFile file(path);
  const std::size_t mark = kPage.find(kDataMark);
  file.append(kPage.substr(0, mark));
  Json head = map_head(findings.map);
  head["folder"] = folder.string();
  JsonRows rows(file, head);
  add_illustrated_changes(rows, findings, illustrations.close_ups);
  add_frames(rows, findings);
  add_pictures(rows, findings, illustrations);
  rows.end();
  file.append(kPage.substr(mark + kDataMark.size()));
  file.close();
}

}  // namespace changedet::report
