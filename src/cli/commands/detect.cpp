// `changedet detect`.
#include <iostream>

#include "cli/command.hpp"
#include "cli/output.hpp"
#include "cli/playback.hpp"

namespace changedet::cli {
namespace {

struct DetectArguments {
  Path map, output, since;
  std::vector<Path> logs;
  Options options;
  Exports exports;
  io::LogOptions log;
};

void detect_on(const Map& map, const DetectArguments& a) {
  const History since = a.since.empty() ? History{} : read_history(a.since);
  const Summary summary = detect_changes(map, a.logs, a.output, a.options, a.exports, a.log, since);
  std::cout << summary.text << std::flush;
  if (summary.compared == 0) throw NothingCompared();
}

void run_detect(DetectArguments& a) {
  if (!io::is_drive(a.map)) return detect_on(Map::open(a.map), a);
  if (!a.since.empty()) {
    throw Error(ErrorCode::invalid_argument,
                "--since follows changes on one map: make it with `changedet map` first");
  }
  for (const Path& log : a.logs) {  // Refuse a bad one before mapping, not after.
    if (!std::filesystem::is_regular_file(log)) io::Log(log, a.log);
  }
  const ScratchFolder scratch;
  a.exports.map_is_temporary = true;
  detect_on(make_map({a.map}, scratch / "site.cdmap", a.options, WriteMode::create, a.log), a);
}

}  // namespace

void add_detect(Command root) {
  Command command = root.subcommand("detect", "Compare a later drive with a map");
  auto& arguments = command.state<DetectArguments>();
  command.required("MAP", &arguments.map, "A map, or a log or cloud to make a temporary one from");
  command.required("LOG", &arguments.logs,
                   "A log folder for each of the robot's lidars, or a merged cloud; several clouds "
                   "are the tiles of one");
  command.required("-o,--output", &arguments.output, "The folder for changes.json and report.html");
  command.option("--since", &arguments.since,
                 "The last patrol's result folder: keep its ids, and mark what is new");
  command.choice("--ply", &arguments.exports.ply, {"none", "states", "segments"},
                 "Also write cloud.ply, coloured by this");
  command.flag("--keep-out", &arguments.exports.keep_out, "Also write a keep-out mask for Nav2");
  command.flag("--geojson", &arguments.exports.geojson, "Also write changes.geojson");
  command.option("--crs", &arguments.exports.crs,
                 "Write changes.geojson, and name the map's coordinates in it, as in EPSG:32633");
  command.log_options(&arguments.log);
  command.settings(&arguments.options);
  command.run([&arguments] { run_detect(arguments); });
}

}  // namespace changedet::cli
