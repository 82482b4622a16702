// `changedet info`: describes a map, a log or a cloud, as JSON or as the same facts in a table.
#include <iostream>
#include <nlohmann/json.hpp>

#include "changedet/changedet.hpp"
#include "cli/command.hpp"
#include "cli/terminal.hpp"
#include "io/log.hpp"

namespace changedet::cli {
namespace {

using Facts = nlohmann::ordered_json;

Facts triple(const Vec3d& v) { return std::vector<double>{v.x, v.y, v.z}; }

void add_corners(const Box& box, Facts& facts) {
  if (box.empty()) return;
  facts["min"] = triple(box.min);
  facts["max"] = triple(box.max);
}

void add_ground_plan(const Box& box, Facts& facts) {
  if (box.empty()) return;
  facts["min_xy"] = {box.min.x, box.min.y};
  facts["max_xy"] = {box.max.x, box.max.y};
}

Facts cloud_facts(const io::Cloud& cloud) {
  std::size_t finite = 0;
  Vec3d sum;
  Box bounds;
  for (const io::CloudPoint& point : cloud.points) {
    if (!is_finite(point.position)) continue;
    ++finite;
    sum += point.position.cast<double>();
    bounds.extend(point.position.cast<double>() + cloud.origin);
  }
  Facts facts;
  facts["points"] = cloud.points.size();
  facts["finite"] = finite;
  facts["mean"] = finite > 0 ? triple(sum / static_cast<double>(finite) + cloud.origin) : Facts();
  add_corners(bounds, facts);
  facts["intensity"] = cloud.has_intensity;
  facts["colour"] = cloud.has_colour;
  if (cloud.withheld > 0) facts["withheld_or_noise"] = cloud.withheld;
  if (cloud.units.horizontal_m) facts["unit_m"] = *cloud.units.horizontal_m;
  if (cloud.units.vertical_m) facts["height_unit_m"] = *cloud.units.vertical_m;
  return facts;
}

Facts route_facts(const std::vector<io::FrameFile>& frames) {
  double length_m = 0;
  Box bounds;
  const Pose* last = nullptr;
  for (const io::FrameFile& frame : frames) {
    if (!frame.pose) continue;
    if (last != nullptr) length_m += norm(frame.pose->translation - last->translation);
    last = &*frame.pose;
    bounds.extend(last->translation);
  }
  Facts facts;
  facts["length_m"] = length_m;
  add_corners(bounds, facts);
  return facts;
}

Facts log_facts(const io::Log& log) {
  Facts facts;
  facts["scans"] = log.all_scans().size();
  facts["coloured_scans"] = std::count_if(log.scans().begin(), log.scans().end(),
                                          [](auto& scan) { return !scan.colour_images.empty(); });
  facts["images"] = log.photos().size();
  facts["route"] = route_facts(log.scans().empty() ? log.photos() : log.scans());
  facts["notes"] = log.notes();
  facts["warnings"] = log.warnings();
  return facts;
}

void add_edit_facts(const MapInfo& info, Facts& facts) {
  facts["accepted"] = facts["ignored"] = Facts::array();
  for (const AcceptedChange& accepted : info.accepted) {
    Facts& edit = facts["accepted"].emplace_back();
    edit["edit"] = accepted.edit_id;
    edit["time"] = accepted.time;
    edit["sensor"] = name_of(accepted.change.sensor);
    edit["kind"] = name_of(accepted.change.kind);
    edit["either"] = accepted.either;
    add_corners(accepted.change.box, edit);
  }
  for (const IgnoredRegion& region : info.ignored) {
    Facts& edit = facts["ignored"].emplace_back();
    edit["edit"] = region.edit_id;
    edit["time"] = region.time;
    edit["name"] = region.name;
    if (region.place) edit["place"] = *region.place;
    if (region.polygons.empty()) {
      add_corners(region.box, edit);
    } else {
      edit["polygons"] = region.polygons.size();
      add_ground_plan(region.box, edit);
    }
  }
}

Facts map_facts(const MapInfo& info) {
  Facts facts;
  facts["id"] = info.id;
  facts["format"] = info.format;
  facts["bytes"] = info.bytes;
  if (info.lidar.voxel_size_m > 0) {
    Facts& lidar = facts["lidar"];
    lidar["voxel_size_m"] = info.lidar.voxel_size_m;
    lidar["tiles"] = info.lidar.tiles;
    lidar["views"] = info.lidar.views;
    add_ground_plan(info.lidar.bounds, lidar);
  }
  if (!info.camera.model.empty()) {
    Facts& camera = facts["camera"];
    camera["model"] = info.camera.model;
    camera["places"] = info.camera.places;
    camera["visits"] = info.camera.visits;
  }
  add_edit_facts(info, facts);
  return facts;
}

std::string in_words(const Facts& value) {
  if (value.is_string()) return value.get<std::string>();
  if (value.is_number_float()) return fixed(value.get<double>(), 3);
  if (value.empty()) return "none";
  if (value.is_primitive()) return value.dump();
  std::vector<std::string> parts;
  for (const auto& item : value.items()) {
    parts.push_back((value.is_object() ? item.key() + ' ' : "") + in_words(item.value()));
  }
  return join(parts, value.is_object() ? ", " : " ");
}

void print_facts(const Facts& facts) {
  Table table;
  for (const auto& item : facts.items()) {
    const Facts& value = item.value();
    if (value.is_array() && !value.empty() && !value.front().is_number()) {
      for (const Facts& entry : value) table.push_back({item.key(), in_words(entry)});
    } else {
      table.push_back({item.key(), in_words(value)});
    }
  }
  print_table(table);
}

struct InfoArguments {
  Path path;
  bool json = false;
  io::LogOptions log;
};

Facts facts_of(const InfoArguments& a) {
  if (std::filesystem::is_directory(a.path)) return log_facts(io::Log(a.path, a.log));
  if (io::is_cloud_file(a.path)) return cloud_facts(io::read_cloud(a.path, a.log.bin_layout));
  return map_facts(Map::open(a.path).info());
}

}  // namespace

void add_info(Command root) {
  Command command = root.subcommand("info", "Describe a map, a log or a cloud");
  auto& arguments = command.state<InfoArguments>();
  command.required("PATH", &arguments.path, "What to describe");
  command.flag("--json", &arguments.json, "Print JSON");
  command.log_options(&arguments.log);
  command.run([&arguments] {
    const Facts facts = facts_of(arguments);
    if (!arguments.json) return print_facts(facts);
    // In ASCII, so that no control character of a name reaches the terminal.
    std::cout << facts.dump(-1, ' ', true, Facts::error_handler_t::replace) << '\n';
  });
}

}  // namespace changedet::cli
