// `changedet detect`.
#include "cli/command.hpp"
#include "cli/drive.hpp"
#include "cli/output.hpp"

namespace changedet::cli {
namespace {

struct DetectArguments {
  Path map, output;
  std::vector<Path> logs;
  Options options;
  Exports exports;
  io::LogOptions log;
};

void detect_on(const Map& map, const DetectArguments& a) {
  print_detection(detect_changes(map, a.logs, a.output, a.options, a.exports, a.log), a.output);
}

void run_detect(DetectArguments& a) {
  if (!std::filesystem::is_directory(a.map) && !io::is_cloud_file(a.map))
    return detect_on(Map::open(a.map), a);
  for (const Path& log : a.logs)
    io::Log(log, a.log);  // Refuse a bad one before mapping, not after.
  const ScratchFolder scratch;
  a.exports.map_is_temporary = true;
  detect_on(make_map({a.map}, scratch / "site.cdmap", a.options, WriteMode::create, a.log), a);
}

}  // namespace

void add_detect(Command root) {
  Command command = root.subcommand("detect", "Compare a later drive with a map");
  auto& arguments = command.state<DetectArguments>();
  command.required("MAP", &arguments.map, "A map, or a log or cloud to make a temporary one from");
  command.required("LOG", &arguments.logs, "A log folder for each of the robot's lidars");
  command.required("-o,--output", &arguments.output, "The folder for changes.json and report.html");
  command.choice("--ply", &arguments.exports.ply, {"none", "states", "segments"},
                 "Also write cloud.ply, coloured by this");
  command.flag("--keep-out", &arguments.exports.keep_out, "Also write a keep-out mask for Nav2");
  command.log_options(&arguments.log);
  command.settings(&arguments.options);
  command.run([&arguments] { run_detect(arguments); });
}

}  // namespace changedet::cli
