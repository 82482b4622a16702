// `changedet simulate`.
#include <iostream>

#include "changedet/core/error.hpp"
#include "cli/command.hpp"
#include "cli/terminal.hpp"
#include "report/folder_draft.hpp"
#include "sim/log_writer.hpp"

namespace changedet::cli {
namespace {

enum class LidarChoice { beams16, beams32, beams64, rosette };

struct SimulateArguments {
  Path output;
  sim::LogKind kind = sim::LogKind::lidar;
  LidarChoice lidar = LidarChoice::beams32;
  bool body = false;
  double mount_shift_m = 0;
  sim::Weather weather;
  sim::ScenarioOptions site;
};

/// A numeric flag, which is checked against its range once the command line is read.
struct Dial {
  const char* name;
  std::variant<int*, double*> value;
  double min, max;
  const char* help;
};

std::vector<Dial> dials_of(SimulateArguments& a) {
  sim::ScenarioOptions& site = a.site;
  sim::Lighting& light = site.after.lighting;
  return {
      {"--length", &site.length_m, 1, 20'000, "Of the route, in metres"},
      {"--spacing", &site.spacing_m, 0.05, 50, "Metres between frames"},
      {"--appeared", &site.appeared, 0, 2'000, "Things that appear"},
      {"--disappeared", &site.disappeared, 0, 2'000, "Things that disappear"},
      {"--replaced", &site.replaced, 0, 2'000, "Things that are swapped for others"},
      {"--recoloured", &site.recoloured, 0, 2'000, "Things that are painted"},
      {"--stayed", &site.stayed, 0, 2'000, "Loose things that stay"},
      {"--movers", &site.movers, 0, 2'000, "People and cars that pass during the first drive"},
      {"--hills", &site.terrain.hills_m, 0, 3, "Metres that the land rises and falls"},
      {"--roughness", &site.terrain.roughness_m, 0, 0.4, "Metres of bumps beside the road"},
      {"--slope", &site.terrain.slope, -0.3, 0.3, "Rise for each metre of the route"},
      {"--wind", &a.weather.wind_m, 0, 1, "Metres that foliage sways"},
      {"--rain", &a.weather.rain, 0, 1, "Share of rays that meet a drop, on the second drive"},
      {"--dust", &a.weather.dust, 0, 10, "Returns a metre inside dust, on the second drive"},
      {"--lane-shift", &site.lane_shift_m, -1.2, 1.2, "Metres to the left, on the second drive"},
      {"--mount-shift", &a.mount_shift_m, -0.8, 2, "Metres higher, on the second drive"},
      {"--position-error", &site.position_error_m, 0, 1'000, "Metres, on the second drive"},
      {"--yaw-error", &site.yaw_error_deg, 0, 180, "Degrees, on the second drive"},
      {"--exposure", &light.exposure, 0, 10, "Of the second drive's images"},
      {"--sunshine", &light.sunshine, 0, 1, "On the second drive; 0 is overcast"},
      {"--sun-azimuth", &light.sun_azimuth_deg, 0, 360, "Degrees, on the second drive"},
      {"--autumn", &light.autumn, 0, 1, "How brown the leaves are on the second drive"},
      {"--snow", &light.snow, 0, 1, "Share of the ground under snow on the second drive"}};
}

void check_range(const Dial& dial) {
  const double value = std::visit([](auto* v) { return static_cast<double>(*v); }, dial.value);
  if (value >= dial.min && value <= dial.max) return;
  throw Error(ErrorCode::invalid_argument, std::string(dial.name) + ": must be from " +
                                               fixed(dial.min, 2) + " to " + fixed(dial.max, 2));
}

sim::ScenarioOptions site_of(const SimulateArguments& a) {
  const sim::Lidar lidars[] = {sim::Lidar::beams16(), sim::Lidar::beams32(), sim::Lidar::beams64(),
                               sim::Lidar::rosette()};
  sim::ScenarioOptions site = a.site;
  site.before.lidar = lidars[static_cast<int>(a.lidar)];
  site.before.lidar.sees_body = a.body;
  site.before.weather.wind_m = a.weather.wind_m;
  site.after.weather = a.weather;
  site.after.lidar = site.before.lidar;
  site.after.lidar.mount_height_m += a.mount_shift_m;
  site.after.camera.mount_height_m += a.mount_shift_m;
  return site;
}

void run_simulate(SimulateArguments& a) {
  for (const Dial& dial : dials_of(a)) check_range(dial);
  const sim::Scenario scenario = sim::make_scenario(site_of(a));
  report::FolderDraft draft(a.output, "simulation");
  sim::write_case(scenario, a.kind, draft.staging());
  draft.commit("after/poses.txt");
  std::cout << printable(a.output) << ": before/ and after/ with "
            << counted(scenario.after.size(), "frame") << " each, and truth/ with "
            << counted(scenario.changes.size(), "change") << '\n';
}

}  // namespace

void add_simulate(Command root) {
  Command command =
      root.subcommand("simulate", "Write two simulated drives, with labels and truth");
  auto& a = command.state<SimulateArguments>();
  command.required("-o,--output", &a.output, "The folder for before/, after/ and truth/");
  command.option("--seed", &a.site.seed, "Picks the site and its changes");
  command.choice("--sensor", &a.kind, {"lidar", "coloured-lidar", "camera"}, "What is logged");
  command.choice("--lidar", &a.lidar, {"16", "32", "64", "rosette"}, "Its beams, or its pattern");
  command.flag("--body", &a.body, "The lidar sees the robot's own deck and mast");
  command.flag("--opposite", &a.site.opposite, "The second drive runs the other way");
  for (const Dial& dial : dials_of(a)) {
    std::visit([&](auto* value) { command.option(dial.name, value, dial.help); }, dial.value);
  }
  command.run([&a] { run_simulate(a); });
}

}  // namespace changedet::cli
