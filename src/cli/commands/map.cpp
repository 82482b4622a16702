// The commands that write a map: `map` and `merge`.
#include <iostream>

#include "cli/command.hpp"
#include "cli/playback.hpp"

namespace changedet::cli {
namespace {

constexpr const char* kWithoutBackbone =
    "Without a backbone, it finds less and raises three times the false alarms. Get one (88 MB),\n"
    "and map again with --backbone model.safetensors:\n"
    "  curl -LO https://huggingface.co/facebook/dinov2-small/resolve/main/model.safetensors\n";

struct MapArguments {
  std::vector<Path> sources;
  Path output;
  bool force = false, extend = false, move = false;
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

bool is_inside(const Path& file, const Path& folder) {
  std::error_code missing;
  const Path relative = std::filesystem::relative(file, folder, missing);
  return !relative.empty() && *relative.begin() != "..";
}

bool is_map(const Path& file) try {
  Map::open(file);
  return true;
} catch (const Error& error) {
  return error.code() != ErrorCode::not_a_map;
}

void run_map(const MapArguments& a) {
  // --force is for an old map. It must not cost a cloud, or a file of the log.
  std::error_code missing;
  const Path output = std::filesystem::canonical(a.output, missing);
  for (const Path& source : missing ? std::vector<Path>{} : a.sources) {
    if (std::filesystem::equivalent(source, output, missing) ||
        (is_inside(output, source) && !is_map(output))) {
      throw Error(ErrorCode::invalid_argument,
                  a.output.string() + ": is an input, so it cannot be the output too");
    }
  }
  MappingSummary summary;
  const Map map = make_map(a.sources, a.output, a.options, a.mode(), a.log, &summary);
  std::cout << summary_text(map, summary);
  const CameraInfo camera = map.info().camera;
  const bool unchosen = a.options.camera.model == CameraModel::automatic && !a.extend;
  if (unchosen && camera.model == "cells" && camera.places > 1) std::cout << kWithoutBackbone;
}

}  // namespace

void add_map(Command root) {
  Command command = root.subcommand("map", "Make a map from a drive");
  auto& arguments = command.state<MapArguments>();
  command.required("LOG", &arguments.sources,
                   "A log folder for each of the robot's lidars, or a merged cloud; several clouds "
                   "are the tiles of one");
  declare_output(command, arguments);
  command.log_options(&arguments.log);
  command.settings(&arguments.options);
  command.run([&arguments] { run_map(arguments); });
}

void add_merge(Command root) {
  Command command = root.subcommand("merge", "Join maps, in the first one's frame");
  auto& arguments = command.state<MapArguments>();
  command.required("MAP", &arguments.sources, "The maps to join");
  declare_output(command, arguments);
  command.flag("--move", &arguments.move,
               "The maps are in different frames: move each to where it overlaps those before it");
  command.run([&a = arguments] {
    const Placement placement = a.move ? Placement::search : Placement::as_given;
    std::cout << summary_text(Map::merge(a.sources, a.output, a.mode(), placement));
  });
}

}  // namespace changedet::cli
