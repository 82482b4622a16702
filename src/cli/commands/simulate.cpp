// `changedet simulate`.
#include <iostream>

#include "changedet/core/error.hpp"
#include "cli/command.hpp"
#include "cli/terminal.hpp"
#include "output/folder_draft.hpp"
#include "sim/log_writer.hpp"

namespace changedet::cli {
namespace {

enum class LidarChoice { beams16, beams32, beams64, rosette, aerial };
enum class WhichDrives { both, first, second };

struct SimulateArguments {
  Path output;
  sim::LogKind kind = sim::LogKind::lidar;
  LidarChoice lidar = LidarChoice::beams32;
  bool body = false;
  int patrols = 0;
  sim::SweepTiming timing;
  double ray_share = 1, thinning_m = 0, operator_gap_m = 0;
  sim::PoseErrors pose_errors;
  WhichDrives errors_on = WhichDrives::both;
  double mount_shift_m = 0;
  sim::Weather weather;
  sim::ScenarioOptions scenario;
};

/// A numeric flag, which is checked against its range once the command line is read.
struct NumericFlag {
  const char* name;
  std::variant<int*, double*> value;
  double min, max;
  const char* help;
};

std::vector<NumericFlag> numeric_flags(SimulateArguments& a) {
  sim::ScenarioOptions& options = a.scenario;
  sim::Lighting& light = options.after.lighting;
  sim::PoseErrors& errors = a.pose_errors;
  return {
      {"--length", &options.length_m, 1, 20'000,
       "Of the street or a circuit's long side, in metres"},
      {"--spacing", &options.spacing_m, 0.05, 50, "Metres between frames"},
      {"--speed", &options.speed_mps, 0.05, 50, "Metres a second"},
      {"--scans", &options.scans, 0, 100'000, "In each drive, lap after lap; 0 is one pass"},
      {"--patrols", &a.patrols, 0, 999,
       "Write this many patrols of a car park, in place of after/"},
      {"--ray-share", &a.ray_share, 0.01, 1, "Share of the lidar's rays that each scan keeps"},
      {"--thin", &a.thinning_m, 0, 2, "Keep one return in each cube of this many metres"},
      {"--sweep", &a.timing.duration_s, 0, 1, "Seconds that a raw sweep takes; 0 is an instant"},
      {"--operator", &a.operator_gap_m, 0, 20, "Metres at which a person follows; 0 is nobody"},
      {"--appeared", &options.appeared, 0, 2'000, "Things that appear"},
      {"--disappeared", &options.disappeared, 0, 2'000, "Things that disappear"},
      {"--replaced", &options.replaced, 0, 2'000, "Things that are swapped for others"},
      {"--recoloured", &options.recoloured, 0, 2'000, "Things that are painted"},
      {"--small", &options.small, 0, 2'000, "Things of 20 to 45 cm that come or go"},
      {"--panels", &options.panels, 0, 2'000, "Boards and cabinets on walls that come or go"},
      {"--buildings", &options.buildings, 0, 2'000,
       "Buildings of the street that are built or razed"},
      {"--stayed", &options.stayed, 0, 2'000, "Loose things that stay"},
      {"--movers", &options.movers, 0, 2'000, "People and cars that pass during the first drive"},
      {"--crowd", &options.crowd, 0, 2'000, "People who wander about during the first drive"},
      {"--rows", &options.rows, 0, 200, "Rows of cars, lorries and fences that come or go"},
      {"--hills", &options.terrain.hills_m, 0, 3, "Metres that the land rises and falls"},
      {"--roughness", &options.terrain.roughness_m, 0, 0.4, "Metres of bumps beside the road"},
      {"--slope", &options.terrain.slope, -0.3, 0.3, "Rise for each metre of the route"},
      {"--wind", &a.weather.wind_m, 0, 1, "Metres that foliage sways"},
      {"--leaves-before", &options.leaves_before, 0.01, 1,
       "Share of its leaves that a plant has at first"},
      {"--leaves-after", &options.leaves_after, 0.01, 1, "The same on the second drive"},
      {"--rain", &a.weather.rain, 0, 1, "Share of rays that meet a drop, on the second drive"},
      {"--dust", &a.weather.dust, 0, 10, "Returns a metre inside dust, on the second drive"},
      {"--gloss", &a.weather.gloss, 0, 1, "Share of grazing rays that a level floor mirrors"},
      {"--lane-shift", &options.lane_shift_m, -1.2, 1.2, "Metres to the left, on the second drive"},
      {"--mount-shift", &a.mount_shift_m, -0.8, 2, "Metres higher, on the second drive"},
      {"--position-error", &options.position_error_m, 0, 1'000, "Metres, on the second drive"},
      {"--yaw-error", &options.yaw_error_deg, 0, 180, "Degrees, on the second drive"},
      {"--jitter", &errors.jitter_m, 0, 2, "Metres of noise in each pose"},
      {"--angle-jitter", &errors.jitter_deg, 0, 10, "Degrees of noise in each pose"},
      {"--drift", &errors.drift_m, 0, 100, "Metres that the poses are off by the last frame"},
      {"--yaw-drift", &errors.drift_deg, -90, 90, "Degrees that they are off by the last frame"},
      {"--pose-delay", &errors.delay_s, -2, 2, "Seconds by which each pose is out of date"},
      {"--exposure", &light.exposure, 0, 10, "Of the second drive's images"},
      {"--sunshine", &light.sunshine, 0, 1, "On the second drive; 0 is overcast"},
      {"--sun-azimuth", &light.sun_azimuth_deg, 0, 360, "Degrees, on the second drive"},
      {"--autumn", &light.autumn, 0, 1, "How brown the leaves are on the second drive"},
      {"--snow", &light.snow, 0, 1, "Share of the ground under snow on the second drive"}};
}

void check_range(const NumericFlag& flag) {
  const double value = std::visit([](auto* v) { return static_cast<double>(*v); }, flag.value);
  if (value >= flag.min && value <= flag.max) return;
  throw Error(ErrorCode::invalid_argument, std::string(flag.name) + ": must be from " +
                                               fixed(flag.min, 2) + " to " + fixed(flag.max, 2));
}

void check_combinations(const SimulateArguments& a) {
  const auto refuse_if = [](bool wrong, const char* cause) {
    if (wrong) throw Error(ErrorCode::invalid_argument, cause);
  };
  refuse_if(a.patrols > 0 && a.kind == sim::LogKind::merged_lidar,
            "--patrols writes no merged clouds");
  refuse_if(a.timing.point_times && a.timing.duration_s == 0, "--point-times needs --sweep");
  refuse_if(a.timing.duration_s * a.scenario.speed_mps > a.scenario.spacing_m * (1 + 1e-9),
            "--sweep must not be longer than the time between frames, --spacing / --speed");
  refuse_if(a.thinning_m > 0 && a.thinning_m < 0.01, "--thin must be 0, or at least 0.01");
  refuse_if(a.scenario.odometry_from_zero &&
                (a.scenario.position_error_m > 0 || a.scenario.yaw_error_deg > 0),
            "--from-zero excludes --position-error and --yaw-error");
  refuse_if(a.patrols > 0 && a.scenario.site != sim::SiteKind::street,
            "--patrols are of a car park, and exclude --site");
  refuse_if(is_indoors(a.scenario.site) && a.mount_shift_m > 0.8,
            "--mount-shift must be at most 0.8 indoors, to clear the ceiling");
}

sim::ScenarioOptions scenario_options(const SimulateArguments& a) {
  const sim::Lidar lidars[] = {sim::Lidar::beams16(), sim::Lidar::beams32(), sim::Lidar::beams64(),
                               sim::Lidar::rosette(), sim::Lidar::aerial()};
  sim::ScenarioOptions options = a.scenario;
  options.before.lidar = lidars[static_cast<int>(a.lidar)];
  options.before.lidar.sees_body = a.body;
  options.before.lidar.timing = a.timing;
  options.before.lidar.ray_share = a.ray_share;
  options.before.lidar.thinning_m = a.thinning_m;
  options.before.operator_gap_m = options.after.operator_gap_m = a.operator_gap_m;
  if (a.errors_on != WhichDrives::second) options.before.pose_errors = a.pose_errors;
  if (a.errors_on != WhichDrives::first) options.after.pose_errors = a.pose_errors;
  options.before.weather.wind_m = a.weather.wind_m;
  options.before.weather.gloss = a.weather.gloss;
  options.after.weather = a.weather;
  options.after.lidar = options.before.lidar;
  options.after.lidar.mount_height_m += a.mount_shift_m;
  options.after.camera.mount_height_m += a.mount_shift_m;
  return options;
}

void simulate_series(const SimulateArguments& a) {
  output::FolderDraft draft(a.output, "simulation");
  sim::write_series(scenario_options(a), a.patrols, a.kind, draft.staging());
  draft.commit("truth/intruders.json");
  std::cout << printable(a.output) << ": before/, " << counted(a.patrols, "patrol")
            << " from day001/, and truth/\n";
}

void run_simulate(SimulateArguments& a) {
  for (const NumericFlag& flag : numeric_flags(a)) check_range(flag);
  check_combinations(a);
  if (a.patrols > 0) return simulate_series(a);
  const sim::Scenario scenario = sim::make_scenario(scenario_options(a));
  output::FolderDraft draft(a.output, "simulation");
  sim::write_case(scenario, a.kind, draft.staging());
  const bool is_merged = a.kind == sim::LogKind::merged_lidar;
  draft.commit(is_merged ? "after.pcd" : "after/poses.txt");
  std::cout << printable(a.output)
            << (is_merged ? ": before.pcd and after.pcd of " : ": before/ and after/ with ")
            << counted(scenario.after.size(), "frame") << " each, and truth/ with "
            << counted(scenario.changes.size(), "change") << '\n';
}

}  // namespace

void add_simulate(Command root) {
  Command command = root.subcommand("simulate", "Write simulated drives, with labels and truth");
  auto& a = command.state<SimulateArguments>();
  command.required("-o,--output", &a.output, "The folder for before/, after/ and truth/");
  command.option("--seed", &a.scenario.seed, "Picks the site and its changes");
  command.choice("--site", &a.scenario.site, {"street", "indoor", "two-storey", "forest"},
                 "Where the robot drives");
  command.choice("--sensor", &a.kind, {"lidar", "coloured-lidar", "camera", "merged-lidar"},
                 "What is logged");
  command.choice("--lidar", &a.lidar, {"16", "32", "64", "rosette", "aerial"},
                 "Its beams, or its pattern");
  command.flag("--body", &a.body, "The lidar sees the robot's own deck and mast");
  command.flag("--opposite", &a.scenario.opposite, "The second drive runs the other way");
  command.flag("--arriving", &a.scenario.arriving, "What appears does so during the second drive");
  command.flag("--from-zero", &a.scenario.odometry_from_zero,
               "The second drive's poses start at zero, in an unrelated direction");
  command.flag("--point-times", &a.timing.point_times, "Write PCD scans with each point's time");
  command.choice("--errors-on", &a.errors_on, {"both", "first", "second"},
                 "The drives whose poses have the jitter, drift and delay");
  for (const NumericFlag& flag : numeric_flags(a)) {
    std::visit([&](auto* value) { command.option(flag.name, value, flag.help); }, flag.value);
  }
  command.run([&a] { run_simulate(a); });
}

}  // namespace changedet::cli
