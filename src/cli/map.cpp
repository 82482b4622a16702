// The commands that write a map: `map` and `merge`.
#include <iostream>

#include "cli/command.hpp"
#include "cli/drive.hpp"
#include "cli/terminal.hpp"

namespace changedet::cli {
namespace {

struct MapArguments {
  std::vector<Path> sources;
  Path output;
  bool force = false, extend = false;
  Options options;
  io::LogOptions log;

  WriteMode mode() const {
    if (force && extend)
      throw Error(ErrorCode::invalid_argument, "--force and --extend exclude each other");
    if (force || extend) return force ? WriteMode::overwrite : WriteMode::extend;
    if (std::filesystem::exists(output)) {
      throw Error(
          ErrorCode::already_exists,
          output.string() + ": already exists; --force replaces it, and --extend adds to it");
    }
    return WriteMode::create;
  }
};

void declare_output(Command& command, MapArguments& arguments) {
  command.required("-o,--output", &arguments.output, "The map file to write, such as site.cdmap");
  command.flag("--force", &arguments.force, "Replace the output if it exists");
  command.flag("--extend", &arguments.extend, "Add to the output, which is a map");
}

void print_written(const Map& map) {
  const MapInfo info = map.info();
  std::vector<std::string> parts;
  if (info.lidar.voxel_size_m > 0) parts.push_back(counted(info.lidar.tiles, "lidar tile"));
  if (!info.camera.model.empty()) parts.push_back(counted(info.camera.places, "camera place"));
  parts.push_back(fixed(info.bytes / 1e6, 2) + " MB");
  std::cout << "Map: " << printable(map.path()) << " (" << join(parts, ", ") << ")\n";
}

}  // namespace

void add_map(Command root) {
  Command command = root.subcommand("map", "Make a map from a drive");
  auto& arguments = command.state<MapArguments>();
  command.required("LOG", &arguments.sources,
                   "A log folder for each of the robot's lidars, or a merged cloud");
  declare_output(command, arguments);
  command.log_options(&arguments.log);
  command.settings(&arguments.options);
  command.run([&a = arguments] {
    print_written(make_map(a.sources, a.output, a.options, a.mode(), a.log));
  });
}

void add_merge(Command root) {
  Command command = root.subcommand("merge", "Join maps that were made in one world frame");
  auto& arguments = command.state<MapArguments>();
  command.required("MAP", &arguments.sources, "The maps to join");
  declare_output(command, arguments);
  command.run([&a = arguments] { print_written(Map::merge(a.sources, a.output, a.mode())); });
}

}  // namespace changedet::cli
