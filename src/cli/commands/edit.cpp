// The commands that edit a map: `accept`, `ignore`, `undo` and `forget`.
#include <algorithm>
#include <iostream>
#include <optional>

#include "changedet/recorder.hpp"
#include "cli/command.hpp"

namespace changedet::cli {
namespace {

struct EditArguments {
  Path map, results;
  std::vector<std::uint64_t> change_ids;
  bool either = false;
  std::vector<std::string> region;
  std::string name;
  std::optional<std::int64_t> picture_of;
  std::int64_t edit_id = 0, place = 0;
  int visit = 0;
};

Command edit_command(Command root, const char* name, const char* help, EditArguments& arguments) {
  Command command = root.subcommand(name, help);
  command.required("MAP", &arguments.map, "The map to edit");
  return command;
}

void accept_changes(EditArguments& a) {
  std::sort(a.change_ids.begin(), a.change_ids.end());
  a.change_ids.erase(std::unique(a.change_ids.begin(), a.change_ids.end()), a.change_ids.end());
  const std::vector<std::int64_t> edits = Map::open(a.map).accept(
      read_patches(a.results, a.change_ids), a.either ? Accept::either : Accept::new_state);
  for (std::size_t i = 0; i < edits.size(); ++i) {
    std::cout << "Accepted change " << a.change_ids[i] << " as edit " << edits[i] << '\n';
  }
}

Box region_between(const std::vector<std::string>& words) {
  constexpr double kAnyHeightM = 1e4;
  std::vector<double> c;
  c.reserve(words.size());
  for (const std::string& word : words) c.push_back(Command::number("REGION", word));
  if (c.size() != 4 && c.size() != 6) {
    throw Error(ErrorCode::invalid_argument,
                "a region is X0 Y0 X1 Y1, X0 Y0 Z0 X1 Y1 Z1, or a GeoJSON file");
  }
  const bool flat = c.size() == 4;
  const Vec3d a = flat ? Vec3d{c[0], c[1], -kAnyHeightM} : Vec3d{c[0], c[1], c[2]};
  const Vec3d b = flat ? Vec3d{c[2], c[3], kAnyHeightM} : Vec3d{c[3], c[4], c[5]};
  if (!is_finite(a) || !is_finite(b))
    throw Error(ErrorCode::invalid_argument, "a region's corners must be finite");
  Box region;
  region.extend(a);
  region.extend(b);
  return region;
}

std::vector<std::int64_t> add_ignored(Map map, const EditArguments& a) {
  if (a.picture_of) {
    if (a.region.size() != 4) {
      throw Error(ErrorCode::invalid_argument, "with --place, a region is X0 Y0 X1 Y1, in pixels");
    }
    return {map.ignore_in_picture(*a.picture_of, region_between(a.region), a.name)};
  }
  if (a.region.size() == 1) return map.ignore_zones(read_zones(a.region[0], a.name));
  return {map.ignore(region_between(a.region), a.name)};
}

void ignore_region(const EditArguments& a) {
  const std::vector<std::int64_t> edits = add_ignored(Map::open(a.map), a);
  for (const std::int64_t edit : edits) std::cout << "Ignoring the region as edit " << edit << '\n';
}

}  // namespace

void add_edits(Command root) {
  auto& a = root.state<EditArguments>();

  Command accept = edit_command(
      root, "accept", "Fold changes into the map, so that they are no longer reported", a);
  accept.required("DIR", &a.results, "A folder that `detect` wrote from this map");
  accept.required("ID", &a.change_ids, "The changes' ids");
  accept.flag("--either", &a.either,
              "Make the states before and after both normal, as for a door or a parking bay");
  accept.run([&a] { accept_changes(a); });

  Command ignore = edit_command(root, "ignore", "Report nothing inside a region", a);
  ignore.required("REGION", &a.region,
                  "X0 Y0 X1 Y1 at any height, X0 Y0 Z0 X1 Y1 Z1, or a GeoJSON file of polygons; "
                  "in metres in the map's frame");
  ignore.option("--name", &a.name, "What `info` calls the region");
  ignore.option("--place", &a.picture_of, "REGION is in pixels of this camera place's picture");
  ignore.run([&a] { ignore_region(a); });

  Command undo = edit_command(root, "undo", "Take back an accept or an ignore", a);
  undo.required("EDIT", &a.edit_id, "The edit's number, which `info` lists");
  undo.run([&a] {
    Map::open(a.map).undo(a.edit_id);
    std::cout << "Undid edit " << a.edit_id << '\n';
  });

  Command forget = edit_command(root, "forget", "Drop one visit of a camera place", a);
  forget.required("PLACE", &a.place, "The place's number");
  forget.required("VISIT", &a.visit, "The visit, counted from 0");
  forget.run([&a] {
    Map::open(a.map).forget_visit(a.place, a.visit);
    std::cout << "Forgot visit " << a.visit << " of place " << a.place << '\n';
  });
}

}  // namespace changedet::cli
