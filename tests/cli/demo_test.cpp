#include <nlohmann/json.hpp>
#include <sstream>

#include "changedet/core/geometry.hpp"
#include "cli/shell.hpp"

namespace changedet::test {
namespace {

/// The demo begins with an indented line for each true change, which ends "at x, y, z".
std::vector<Vec3d> announced_spots(const std::string& output) {
  std::vector<Vec3d> spots;
  std::istringstream lines(output);
  for (std::string line; std::getline(lines, line) && !line.empty();) {
    if (line[0] != ' ') continue;
    Vec3d& spot = spots.emplace_back();
    char comma = 0;
    std::istringstream(line.substr(line.rfind(" at ") + 4)) >> spot.x >> comma >> spot.y >> comma >>
        spot.z;
  }
  return spots;
}

TEST_CASE("the demo finds each change that it announces") {
  const Shell shell;
  const std::vector<Vec3d> spots = announced_spots(shell.succeed("demo -o demo"));
  const auto changes_of = [&](const std::string& sensor) {
    return nlohmann::json::parse(
        load(shell.folder / "demo" / sensor / "result/changes.json"))["changes"];
  };
  const nlohmann::json changes = changes_of("lidar");
  REQUIRE(spots.size() == 7);
  for (const Vec3d& spot : spots) {
    INFO(spot.x << ", " << spot.y);
    CHECK(std::any_of(changes.begin(), changes.end(), [&](const nlohmann::json& change) {
      const auto &low = change["min"], &high = change["max"];
      return norm(Box{{low[0], low[1], low[2]}, {high[0], high[1], high[2]}}.centre() - spot) < 1;
    }));
  }
  if (CHANGEDET_WITH_OPENCV) CHECK_FALSE(changes_of("camera").empty());
}

TEST_CASE("simulate replaces its own logs, and nobody else's") {
  const Shell shell;
  shell.succeed("simulate -o site --lidar 16 --length 2");
  CHECK(std::filesystem::exists(shell.folder / "site/after/scans/000001.bin"));
  shell.succeed("simulate -o site --lidar 16 --length 1");
  CHECK_FALSE(std::filesystem::exists(shell.folder / "site/after/scans/000001.bin"));

  save(shell.folder / "mine/after/poses.txt", "a real drive");
  shell.check_refusal("simulate -o mine --length 1", "poses.txt");
  CHECK(load(shell.folder / "mine/after/poses.txt") == "a real drive");
  shell.check_refusal("simulate -o other --spacing 0", "--spacing");
}

}  // namespace
}  // namespace changedet::test
