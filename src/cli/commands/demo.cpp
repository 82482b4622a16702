// `changedet demo`.
#include <iostream>

#include "cli/command.hpp"
#include "cli/playback.hpp"
#include "cli/terminal.hpp"
#include "output/folder_draft.hpp"
#include "sim/log_writer.hpp"

namespace changedet::cli {
namespace {

/// The second drive has a GPS's error in its poses, and other light.
sim::ScenarioOptions sample_site(double spacing_m) {
  sim::ScenarioOptions site;
  site.seed = 1;
  site.length_m = 30;
  site.spacing_m = spacing_m;
  site.appeared = 4;
  site.disappeared = 2;
  site.farthest_m = 7.5;
  site.lane_shift_m = 0.3;
  site.position_error_m = 0.5;
  site.yaw_error_deg = 1;
  site.after.lighting.exposure = 0.9;
  site.after.lighting.sunshine = 0.4;
  return site;
}

void print_truth(const sim::Scenario& scenario) {
  std::cout << "A robot drives down a simulated street twice. Between the drives:\n";
  Table table;
  for (const sim::TrueChange& change : scenario.changes) {
    const std::string what = change.before != 0 && change.after != 0 ? "took another thing's place"
                                                                     : name_of(change.event);
    table.push_back({"  " + change.name, what, "at " + fixed(change.box.centre(), 1)});
  }
  print_table(table);
}

/// Returns whether the folder held an earlier demo.
bool write_sample_logs(const sim::Scenario& scenario, sim::LogKind kind, const Path& folder) {
  output::FolderDraft draft(folder, "demo");
  sim::write_log(scenario.before, kind, draft.staging() / "before");
  sim::write_log(scenario.after, kind, draft.staging() / "after");
  draft.commit("after/poses.txt");
  return draft.replaces_earlier();
}

void demonstrate(const sim::Scenario& scenario, sim::LogKind kind, const Path& folder) {
  const bool again = write_sample_logs(scenario, kind, folder);
  const Path before = folder / "before", after = folder / "after";
  const Path map_path = folder / "site.cdmap", result = folder / "result";
  const auto echo = [](const std::vector<std::string>& words) {
    std::cout << "$ changedet " << printable(join(words, " ")) << std::endl;
  };
  std::cout << '\n';
  echo({"map", before, "-o", map_path});
  const Map map =
      make_map({before}, map_path, {}, again ? WriteMode::overwrite : WriteMode::create);
  echo({"detect", map_path, after, "-o", result});
  std::cout << detect_changes(map, {after}, result).text;
}

void run_demo(const Path& folder) {
  const sim::Scenario scenario = sim::make_scenario(sample_site(2));
  print_truth(scenario);
  demonstrate(scenario, sim::LogKind::lidar, folder / "lidar");
  if (CHANGEDET_WITH_OPENCV) {
    const sim::ScenarioOptions one_photo_a_place = sample_site(CameraOptions{}.place_length_m);
    demonstrate(sim::make_scenario(one_photo_a_place), sim::LogKind::camera, folder / "camera");
  }
}

}  // namespace

void add_demo(Command root) {
  Command command = root.subcommand("demo", "Write sample logs, and find what changed in them");
  auto& folder = command.state<Path>();
  folder = "changedet-demo";
  command.option("-o,--output", &folder, "The folder for the logs, maps and results");
  command.run([&folder] { run_demo(folder); });
}

}  // namespace changedet::cli
