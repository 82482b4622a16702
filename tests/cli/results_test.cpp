// What `detect` tells a script, and the commands that take its results and a user's files back.
#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "cli/shell.hpp"
#include "support/patrol.hpp"

namespace changedet::test {
namespace {

struct MappedYard : Shell {
  MappedYard() {
    write_log("before", patrol().before);
    succeed("map before -o site.cdmap");
  }

  void write_log(const std::string& name, const std::vector<sim::Sweep>& sweeps) const {
    std::string poses;
    for (std::size_t i = 0; i < sweeps.size(); ++i) {
      std::string points;
      for (const sim::Return& hit : sweeps[i].points) {
        points += bytes_of<float>({hit.position.x, hit.position.y, hit.position.z, hit.intensity});
      }
      save(folder / name / "scans" / (std::to_string(i) + ".bin"), points);
      for (const double number : sweeps[i].world_from_sensor.rows())
        poses += std::to_string(number) + ' ';
      poses += '\n';
    }
    save(folder / name / "poses.txt", poses);
  }

  nlohmann::json result_in(const std::string& name) const {
    return nlohmann::json::parse(load(folder / name / "changes.json"));
  }
};

}  // namespace

TEST_CASE_METHOD(MappedYard, "a drive that compares nothing exits 3, and hands its changes on") {
  write_log("after", patrol().after);
  succeed("detect site.cdmap after -o first --crs EPSG:32633");
  const nlohmann::json first = result_in("first")["changes"];
  REQUIRE(first.size() == 3);
  CHECK(has(load(folder / "first/changes.geojson"), "EPSG:32633"));

  write_log("empty", std::vector<sim::Sweep>(1, {{}, patrol().after[0].world_from_sensor}));
  save(folder / "empty/scans/0.bin", bytes_of<float>({5, 5, 500, 1}));
  const Outcome blind = run("detect site.cdmap empty -o second --since first");
  CHECK(blind.status == 3);
  CHECK(has(blind.out, "0 resolved, 3 not seen this time"));
  CHECK_FALSE(result_in("second")["frames"][0]["reason"].get<std::string>().empty());

  // A result may follow, and replace, the one in its own folder.
  CHECK(has(succeed("detect site.cdmap after -o second --since second"), "0 new, 3 still there"));
  const nlohmann::json third = result_in("second")["changes"];
  for (std::size_t i = 0; i < first.size(); ++i) CHECK(third.at(i)["id"] == first[i]["id"]);

  succeed("accept site.cdmap first --either " + first[0]["id"].dump());
  CHECK(has(succeed("info --json site.cdmap"), R"("either":true)"));
  succeed("map before -o other.cdmap");
  check_refusal("detect other.cdmap after -o out --since first", "found on another map");
  check_refusal("detect site.cdmap after -o out --since after", "is not a result");
}

TEST_CASE_METHOD(MappedYard,
                 "events.jsonl adds up to the changes, whose footprints are handed on") {
  write_log("after", patrol().after);
  succeed("detect site.cdmap after -o first");
  std::set<int> open, listed;
  std::ifstream events(folder / "first/events.jsonl");
  for (std::string line; std::getline(events, line);) {
    const auto event = nlohmann::json::parse(line);
    CHECK(event.contains("reason") == (event["event"] == "ended"));
    if (event["event"] == "began") CHECK(open.insert(event["id"].get<int>()).second);
    if (event["event"] == "ended") CHECK(open.erase(event["id"].get<int>()) == 1);
  }
  std::map<int, nlohmann::json> found, handed_on;
  const nlohmann::json first = result_in("first");
  for (const auto& change : first["changes"]) {
    listed.insert(change["id"].get<int>());
    found[change["id"]] = change["footprint"];
  }
  CHECK((listed.size() == 3 && open == listed));

  write_log("empty", std::vector<sim::Sweep>(1, {{}, patrol().after[0].world_from_sensor}));
  save(folder / "empty/scans/0.bin", bytes_of<float>({5, 5, 500, 1}));
  run("detect site.cdmap empty -o second --since first");
  const nlohmann::json second = result_in("second");
  for (const auto& change : second["earlier"]) handed_on[change["id"]] = change["footprint"];
  CHECK(handed_on == found);
}

TEST_CASE_METHOD(MappedYard, "ignore takes GeoJSON, and its names reach the terminal as text") {
  save(folder / "zones.geojson", R"({"type": "Feature", "properties": {"name": "é\u009b2J"},
    "geometry": {"type": "Polygon", "coordinates": [[[0, 0], [4, 0], [0, 3], [0, 0]]]}})");
  CHECK(has(succeed("ignore site.cdmap zones.geojson"), "edit 1"));
  CHECK(has(succeed("ignore site.cdmap -5 -5 -1 -1"), "edit 2"));
  CHECK(has(succeed("info site.cdmap"), "name é??2J, polygons 1, min_xy 0.000 0.000"));
  CHECK(has(succeed("info --json site.cdmap"), R"(\u009b2J)"));
  check_refusal("ignore site.cdmap missing.geojson", "cannot be read");
  check_refusal("ignore site.cdmap 1 2 3 x", "not a valid number");
  check_refusal("ignore site.cdmap 500000 5000000 500010 5000010", "nowhere near the map");
}

TEST_CASE_METHOD(MappedYard, "GeoJSON that names a grid in feet is in feet") {
  save(folder / "zones.geojson", R"({"type": "Polygon",
    "crs": {"type": "name", "properties": {"name": "urn:ogc:def:crs:EPSG::2222"}},
    "coordinates": [[[-10, -10], [-20, -10], [-20, -20], [-10, -10]]]})");
  succeed("ignore site.cdmap zones.geojson");
  CHECK(has(succeed("info site.cdmap"), "min_xy -6.096 -6.096"));
}

TEST_CASE_METHOD(MappedYard, "--force never replaces an input") {
  const std::string cloud = load(folder / "before/scans/0.bin");
  std::filesystem::create_hard_link(folder / "before/scans/0.bin", folder / "alias.bin");
  check_refusal("map before/scans/0.bin -o ./alias.bin --force", "is an input");
  check_refusal("map before -o before/scans/0.bin --force", "is an input");
  CHECK((load(folder / "before/scans/0.bin") == cloud));
  std::filesystem::rename(folder / "site.cdmap", folder / "before/site.cdmap");
  succeed("map before -o before/site.cdmap --force");
}

TEST_CASE_METHOD(Shell, "`simulate --patrols` writes a log a day, and names the intruders") {
  succeed("simulate -o series --patrols 12 --spacing 15 --ray-share 0.02");
  CHECK(std::filesystem::exists(folder / "series/before/poses.txt"));
  CHECK(load(folder / "series/day001/poses.txt") != load(folder / "series/day012/poses.txt"));
  const auto intruders = nlohmann::json::parse(load(folder / "series/truth/intruders.json"));
  REQUIRE(intruders.size() == 2);
  CHECK((intruders[0]["log"] == "day010" && intruders[1]["name"] == "crate in the lane"));
  check_refusal("simulate -o other --patrols 3 --site forest", "car park");
}

}  // namespace changedet::test
