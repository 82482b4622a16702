#include "report/documents.hpp"

#include <nlohmann/json.hpp>
#include <string_view>
#include <utility>

#include "changedet/core/change_footprint.hpp"
#include "report/prism.hpp"
#include "units/epsg.hpp"

namespace changedet::report {
namespace {

using Json = nlohmann::json;

constexpr std::string_view kPage =
#include "report_page.inc"
    ;
constexpr std::string_view kDataMark = "{{data}}";

/// Names need not be UTF-8. With every `<` escaped, no name can end the page's script element.
std::string text_of_json(const Json& json) {
  const std::string plain = json.dump(-1, ' ', false, Json::error_handler_t::replace);
  std::string text;
  std::size_t first = 0;
  for (std::size_t at = 0; (at = plain.find('<', first)) != std::string::npos; first = at + 1)
    text.append(plain, first, at - first).append("\\u003c");
  return text.append(plain, first);
}

/// Writes an object whose arrays go out a row at a time, so that a long drive needs no large tree.
class JsonRows {
 public:
  JsonRows(output::OutputFile& file, const Json& head) : file_(file) {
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
  output::OutputFile& file_;
  std::string closing_, separator_;
};

std::string base64(const Bytes& bytes) {
  constexpr std::string_view kDigits =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text((bytes.size() + 2) / 3 * 4, '=');
  for (std::size_t i = 0; i < bytes.size(); i += 3) {
    const std::size_t count = std::min<std::size_t>(3, bytes.size() - i);
    std::uint32_t group = 0;
    for (std::size_t k = 0; k < count; ++k) group |= bytes[i + k] << (16 - 8 * k);
    for (std::size_t k = 0; k <= count; ++k)
      text[i / 3 * 4 + k] = kDigits[group >> (18 - 6 * k) & 63];
  }
  return text;
}

double rounded(double value) { return std::round(value * 1000) / 1000; }

Json corner(const Vec3d& point, Sensor sensor) {
  Json numbers = Json::array({rounded(point.x), rounded(point.y)});
  if (sensor == Sensor::lidar) numbers.push_back(rounded(point.z));
  return numbers;
}

Json xy(double x, double y) { return Json::array({rounded(x), rounded(y)}); }

Json footprint_json(const Change& change, double unit_m = 1) {
  Json ring = Json::array();
  for (const auto& [x, y] : footprint_or_box(change)) ring.push_back(xy(x / unit_m, y / unit_m));
  return ring;
}

Json box_row(const Change& change) {
  Json row;
  row["id"] = change.id;
  row["kind"] = name_of(change.kind);
  row["sensor"] = name_of(change.sensor);
  row["min"] = corner(change.box.min, change.sensor);
  row["max"] = corner(change.box.max, change.sensor);
  return row;
}

Json entry_row(const Change& change) {
  Json row = box_row(change);
  row["confidence"] = rounded(change.confidence);
  if (change.sensor == Sensor::lidar) row["footprint"] = footprint_json(change);
  return row;
}

/// For what this drive saw, whose frames have names.
Json seen_row(const Change& change, const Findings& findings) {
  const auto sighting = [&](const Sighting& seen) {
    Json json{{"frame", findings.frames(change.sensor)[seen.frame].name}};
    if (seen.time_s) json["time"] = rounded(*seen.time_s);
    return json;
  };
  Json row = entry_row(change);
  row["frame"] = findings.frame_of(change).name;
  row["first_seen"] = sighting(change.first_seen);
  row["last_seen"] = sighting(change.last_seen);
  if (findings.photographed.count(change.id) > 0) row["photo"] = photo_name(change.id);
  if (const auto found = findings.positions.find(change.id); found != findings.positions.end())
    row["position"] = corner(found->second, Sensor::lidar);
  return row;
}

Json marked_row(const MarkedChange& marked, const Findings& findings) {
  const Change& change = marked.change;
  Json row = marked.stands() ? seen_row(change, findings) : entry_row(change);
  row["mark"] = name_of(marked.mark);
  row["routine"] = change.routine;
  if (marked.earlier_id != 0 && marked.earlier_id != change.id) {
    row["earlier_id"] = marked.earlier_id;
  }
  if (marked.since_s) row["since"] = rounded(*marked.since_s);
  if (!marked.stands() && change.last_seen.time_s) {
    row["last_seen"]["time"] = rounded(*change.last_seen.time_s);
  }
  return row;
}

Json change_row(const Change& change, const Findings& findings) {
  Json row = marked_row(findings.marks.at(change.id), findings);
  const auto found = findings.also_by_camera.find(change.id);
  if (found == findings.also_by_camera.end()) return row;
  for (const MarkedChange& marked : found->second)
    row["camera"].push_back(marked_row(marked, findings));
  return row;
}

void add_earlier_and_passers(JsonRows& rows, const Findings& findings) {
  rows.begin("earlier");
  for (const auto& [id, marked] : findings.marks) {
    if (!marked.stands()) rows.add(marked_row(marked, findings));
  }
  rows.begin("passers");
  for (const auto& [change, path] : findings.passers) {
    Json row = seen_row(change, findings);
    row["path"] = Json::array();
    for (const Vec3d& point : path) row["path"].push_back(corner(point, change.sensor));
    rows.add(row);
  }
}

/// The information matrix is symmetric, so its upper triangle is given, as g2o does.
Json fit_json(const PoseFit& fit) {
  Json upper = Json::array();
  for (std::size_t row = 0; row < 6; ++row) {
    for (std::size_t column = row; column < 6; ++column)
      upper.push_back(std::llround(fit.information[6 * row + column]));
  }
  return {{"inliers", rounded(fit.inliers)},
          {"conflict", rounded(fit.conflict)},
          {"information", upper}};
}

enum class Fits { left_out, given };

void add_frames(JsonRows& rows, const Findings& findings, Fits fits) {
  rows.begin("frames");
  for (const Sensor sensor : {Sensor::lidar, Sensor::camera}) {
    for (const FrameRecord& frame : findings.frames(sensor)) {
      Json row;
      row["name"] = frame.name;
      row["sensor"] = name_of(sensor);
      row["status"] = name_of(frame.status);
      if (frame.place >= 0) row["place"] = frame.place;
      row["milliseconds"] = rounded(frame.milliseconds);
      if (frame.position) row["position"] = corner(*frame.position, Sensor::lidar);
      if (frame.time_s) row["time"] = rounded(*frame.time_s);
      if (frame.status != FrameStatus::ok) row["reason"] = frame.reason;
      if (frame.ignored) row["ignored"] = true;
      if (frame.fit && fits == Fits::given) row["fit"] = fit_json(*frame.fit);
      if (frame.moved_m > 0) row["moved_m"] = rounded(frame.moved_m);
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

void add_sizes(JsonRows& rows, const Findings& findings) {
  rows.begin("sizes");
  for (const auto& [id, marked] : findings.marks) {
    rows.add(Json::array({id, corner(Prism(marked.change).size(), marked.change.sensor)}));
  }
}

void add_pictures(JsonRows& rows, const Findings& findings, const Illustrations& illustrations) {
  rows.begin("tiles");
  for (const ViewTile& tile : illustrations.top_view) {
    rows.add(
        {{"x", tile.min_x}, {"y", tile.min_y}, {"side", tile.side_m}, {"png", base64(tile.png)}});
  }
  rows.begin("change_photos");
  for (const auto& [id, jpeg] : illustrations.change_photos)
    rows.add(Json::array({id, base64(jpeg)}));
  rows.begin("photos");
  for (const auto& [index, pair] : illustrations.photos) {
    rows.add({{"index", index},
              {"width", findings.photos[index].width},
              {"height", findings.photos[index].height},
              {"before", base64(pair.before)},
              {"after", base64(pair.after)}});
  }
}

Json site_json(const SiteCloud& site, const Vec3d& sensor_up) {
  const Box bounds = site.bounds();
  const Vec3d up = norm(sensor_up) > 0 ? sensor_up / norm(sensor_up) : Vec3d{0, 0, 1};
  return {{"min", corner(bounds.min, Sensor::lidar)},
          {"max", corner(bounds.max, Sensor::lidar)},
          {"spacing", site.spacing_m()},
          {"sensor_up", corner(up, Sensor::lidar)},
          {"points", base64(site.packed())}};
}

Json coverage_json(const Findings& findings) {
  Json json{{"blocked", Json::array()}};
  double lowest = findings.coverage.empty() ? 0 : 1;
  for (const auto& [sensor, coverage] : findings.coverage) {
    json[name_of(sensor)] = rounded(coverage.compared);
    lowest = std::min(lowest, coverage.compared);
    for (const auto& [lidar, from_deg, to_deg] : coverage.blocked) {
      json["blocked"].push_back(
          {{"lidar", lidar}, {"from_deg", rounded(from_deg)}, {"to_deg", rounded(to_deg)}});
    }
  }
  json["compared"] = rounded(lowest);
  return json;
}

Json document_head(const Findings& findings) {
  Json head;
  head["map"]["id"] = findings.map.id;
  head["map"]["path"] = findings.map.path.string();
  head["coverage"] = coverage_json(findings);
  head["last_id"] = findings.last_id;
  if (findings.map_from_drive) {
    const auto m = findings.map_from_drive->rows();
    head["map_from_drive"] = {{m[0], m[1], m[2], m[3]},
                              {m[4], m[5], m[6], m[7]},
                              {m[8], m[9], m[10], m[11]},
                              {0, 0, 0, 1}};
  }
  return head;
}

/// A lidar change's footprint, anticlockwise, or a camera change's position, or else where the
/// camera stood.
Json geometry_of(const Change& change, const Findings& findings, double unit_m) {
  if (change.sensor == Sensor::camera) {
    if (!findings.marks.at(change.id).stands()) return {};  // Its photo is another patrol's.
    const auto placed = findings.positions.find(change.id);
    const std::optional<Vec3d> at =
        placed != findings.positions.end() ? placed->second : findings.frame_of(change).position;
    return at ? Json{{"type", "Point"}, {"coordinates", xy(at->x / unit_m, at->y / unit_m)}}
              : Json();
  }
  Json ring = footprint_json(change, unit_m);
  ring.push_back(Json(ring.front()));
  return {{"type", "Polygon"}, {"coordinates", Json::array({ring})}};
}

/// Flat, since a GIS shows them as a table.
Json properties_of(const Change& change, const Findings& findings) {
  Json row = change_row(change, findings);
  for (const char* key :
       {"min", "max", "footprint", "first_seen", "last_seen", "position", "camera"})
    row.erase(key);
  if (findings.marks.at(change.id).stands() && change.first_seen.time_s) {
    row["first_seen"] = rounded(*change.first_seen.time_s);
  }
  if (change.last_seen.time_s) row["last_seen"] = rounded(*change.last_seen.time_s);
  if (change.sensor == Sensor::lidar) {
    row["min_z"] = rounded(change.box.min.z);
    row["max_z"] = rounded(change.box.max.z);
  }
  return row;
}

}  // namespace

void write_changes_json(const std::filesystem::path& path, const Findings& findings) {
  output::OutputFile file(path);
  JsonRows rows(file, document_head(findings));
  rows.begin("changes");
  for (const Change& change : findings.changes) rows.add(change_row(change, findings));
  add_earlier_and_passers(rows, findings);
  add_frames(rows, findings, Fits::given);
  rows.end();
  file.close();
}

std::string event_line(const Event& event, const FrameRecord& frame) {
  Json row = box_row(event.change);
  row["event"] = name_of(event.kind);
  row["routine"] = event.change.routine;
  row["frame"] = frame.name;
  if (frame.time_s) row["time"] = rounded(*frame.time_s);
  if (event.reason) row["reason"] = name_of(*event.reason);
  return text_of_json(row) + '\n';
}

void write_geojson(const std::filesystem::path& path, const Findings& findings,
                   const std::string& crs) {
  Json head{{"type", "FeatureCollection"}};
  if (!crs.empty()) head["crs"] = {{"type", "name"}, {"properties", {{"name", crs}}}};
  output::OutputFile file(path);
  JsonRows rows(file, head);
  rows.begin("features");
  for (const Change& change : findings.open_changes()) {
    rows.add({{"type", "Feature"},
              {"id", change.id},
              {"geometry", geometry_of(change, findings, epsg::metres_in_named_system(crs))},
              {"properties", properties_of(change, findings)}});
  }
  rows.end();
  file.close();
}

void write_report_html(const std::filesystem::path& path, const std::filesystem::path& folder,
                       const Findings& findings, const Illustrations& illustrations) {
  output::OutputFile file(path);
  const std::size_t mark = kPage.find(kDataMark);
  file.append(kPage.substr(0, mark));
  Json head = document_head(findings);
  head["folder"] = folder.string();
  head["site"] = site_json(illustrations.site, findings.sensor_up);
  JsonRows rows(file, head);
  add_illustrated_changes(rows, findings, illustrations.close_ups);
  add_earlier_and_passers(rows, findings);
  add_frames(rows, findings, Fits::left_out);
  add_sizes(rows, findings);
  add_pictures(rows, findings, illustrations);
  rows.end();
  file.append(kPage.substr(mark + kDataMark.size()));
  file.close();
}

}  // namespace changedet::report
