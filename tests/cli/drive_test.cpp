#include <nlohmann/json.hpp>

#include "cli/shell.hpp"
#include "sim/log_writer.hpp"

namespace changedet::test {
namespace {

using nlohmann::json;

sim::Scenario short_street() {
  sim::ScenarioOptions options;
  options.length_m = 8;
  options.appeared = 2;
  options.disappeared = options.replaced = options.stayed = 0;
  options.farthest_m = 6;
  options.before.lidar = options.after.lidar = sim::Lidar::beams32();
  options.before.lidar.columns = options.after.lidar.columns = 600;
  return sim::make_scenario(options);
}

Box box_in(const json& change) {
  const json &min = change["min"], &max = change["max"];
  return {{min[0], min[1], min[2]}, {max[0], max[1], max[2]}};
}

// The logs before/ and after/.
struct Site : Shell {
  sim::Scenario scenario = short_street();

  explicit Site(sim::LogKind kind = sim::LogKind::lidar) {
    sim::write_case(scenario, kind, folder.path());
  }

  json info(const std::string& path) const { return json::parse(succeed("info --json " + path)); }

  json detect(const std::string& arguments) const {
    CHECK(has(succeed("detect " + arguments + " -o out"), "out/report.html"));
    return json::parse(load(folder / "out/changes.json"));
  }

  // The id that a result gives to one of the true changes, or 0.
  int id_of(std::size_t truth, const json& result) const {
    for (const json& change : result["changes"]) {
      if (box_in(change).overlaps(scenario.changes.at(truth).box)) return change["id"];
    }
    return 0;
  }
};

}  // namespace

TEST_CASE_METHOD(Site, "a change is found, accepted, restored and ignored") {
  succeed("map before -o site.cdmap");
  const json first = detect("site.cdmap after --ply states --keep-out");
  REQUIRE((id_of(0, first) > 0 && id_of(1, first) > 0));
  CHECK(first["frames"].size() == scenario.after.size());
  CHECK(file_size(folder / "out/labels/000000.label") == 4 * scenario.after.sweep(0).points.size());
  CHECK((exists(folder / "out/cloud.ply") && exists(folder / "out/keepout.yaml")));
  CHECK(detect("before after --threads 1")["changes"] == first["changes"]);
  check_refusal("accept site.cdmap out " + std::to_string(id_of(0, first)), "another map");

  detect("site.cdmap after");
  check_refusal("accept site.cdmap out 999", "999");
  succeed("accept site.cdmap out " + std::to_string(id_of(0, first)));
  const json accepted = detect("site.cdmap after");
  CHECK((id_of(0, accepted) == 0 && id_of(1, accepted) > 0));

  succeed("undo site.cdmap " + info("site.cdmap")["accepted"].at(0)["edit"].dump());
  const Box bay = scenario.changes[1].box.grown(0.5);
  std::string corners;
  for (const double value : {bay.max.x, bay.max.y, bay.min.x, bay.min.y})
    corners += ' ' + std::to_string(value);
  succeed("ignore site.cdmap --name 'loading bay'" + corners);
  const json ignored = detect("site.cdmap after");
  CHECK((id_of(0, ignored) > 0 && id_of(1, ignored) == 0));
  CHECK(has(succeed("info site.cdmap"), "loading bay"));
}

TEST_CASE_METHOD(Site, "a map is replaced, extended or merged only when asked") {
  save(folder / "a.toml", "\xEF\xBB\xBF# coarse\r\n[lidar]\r\nvoxel-size-m\t=\t0.5\r\n");
  succeed("map before -o a.cdmap --config a.toml");
  CHECK(info("a.cdmap")["lidar"]["voxel_size_m"] == 0.5);
  check_refusal("map before -o a.cdmap", "--force");
  succeed("map before -o b.cdmap --voxel-size-m 0.4 --config a.toml");
  CHECK(info("b.cdmap")["lidar"]["voxel_size_m"] == 0.4);
  check_refusal("merge a.cdmap b.cdmap -o both.cdmap", "voxel");

  std::string far_away;
  for (std::size_t i = 0; i < scenario.after.size(); ++i) {
    const Pose pose = Pose::from_translation({500, 0, 0}) * scenario.after.route[i] *
                      scenario.after.lidar.vehicle_from_sensor();
    for (const double value : pose.rows()) far_away += std::to_string(value) + ' ';
    far_away += '\n';
  }
  save(folder / "after/poses.txt", far_away);
  succeed("map after -o b.cdmap --force --config a.toml");
  succeed("merge a.cdmap b.cdmap -o apart.cdmap");
  CHECK(info("apart.cdmap")["lidar"].at("max_xy").at(0) > 500);
  succeed("merge a.cdmap b.cdmap -o both.cdmap --move");
  succeed("map after -o a.cdmap --extend");
  // --move finds the one site in both frames. An extension that is clear of the map stays there.
  const json merged = info("both.cdmap")["lidar"], extended = info("a.cdmap")["lidar"];
  CHECK((merged.at("min_xy").at(0) < 0 && merged.at("max_xy").at(0) < 200));
  CHECK((extended.at("min_xy").at(0) < 0 && extended.at("max_xy").at(0) > 500));
}

TEST_CASE_METHOD(Site, "a drive of which nothing was compared has status 3, and a result") {
  for (const auto& scan : std::filesystem::directory_iterator(folder / "after/scans")) {
    save(scan, bytes_of<float>({NAN, NAN, NAN, 0}));
  }
  const Outcome outcome = run("detect before after -o out");
  CHECK((outcome.status == 3 && has(outcome.out, "NOT COMPARED")));
  CHECK(exists(folder / "out/report.html"));
}

TEST_CASE_METHOD(Site, "several logs are several lidars of one drive") {
  const json result = detect("before after after");
  CHECK(result["frames"].size() == 2 * scenario.after.size());
  CHECK(result["frames"][1]["name"] == "log1-000000");
  CHECK(id_of(0, result) > 0);
}

TEST_CASE_METHOD(Site, "scans without a pose are lost, and keep their place in the result") {
  const std::size_t count = scenario.after.size();
  std::string times = "1\n2\n", poses;
  for (std::size_t i = 0; i < count; ++i) {
    const Pose pose = scenario.after.route[i];
    const double half_yaw = std::atan2(pose.rotation[1].x, pose.rotation[0].x) / 2;
    for (const double value : {10.0 + i, pose.translation.x, pose.translation.y, pose.translation.z,
                               0.0, 0.0, std::sin(half_yaw), std::cos(half_yaw)}) {
      poses += std::to_string(value) + ' ';
    }
    poses += '\n';
    times += std::to_string(10 + i) + '\n';
  }
  create_directories(folder / "late/scans");
  for (const auto& scan : std::filesystem::directory_iterator(folder / "after/scans")) {
    copy_file(scan, folder / "late/scans" / ("b" + scan.path().filename().string()));
  }
  for (const char* name : {"a0.bin", "a1.bin", "c.bin"}) {
    copy_file(folder / "after/scans/000000.bin", folder / "late/scans" / name);
  }
  save(folder / "late/poses.txt", poses);
  save(folder / "late/times.txt", times + "99\n");

  CHECK(
      has(succeed("detect before late -o out"), "NOT COMPARED: 3 of " + std::to_string(count + 3)));
  const json result = json::parse(load(folder / "out/changes.json"));
  REQUIRE(result["frames"].size() == count + 3);
  for (const std::size_t i : {std::size_t{0}, std::size_t{1}, count + 2}) {
    CHECK(result["frames"][i]["status"] == "lost");
    CHECK_FALSE(result["frames"][i].contains("position"));
  }
  CHECK(load(folder / "out/labels/a1.label") ==
        std::string(4 * scenario.after.sweep(0).points.size(), 0));
  CHECK(id_of(0, result) > 0);
  for (const json& change : result["changes"]) CHECK(change["frame"].get<std::string>()[0] == 'b');
  succeed("map late -o late.cdmap");
}

TEST_CASE_METHOD(Site, "one damaged scan is left out, and many leave nothing half written") {
  succeed("map before -o site.cdmap");
  const std::string map = load(folder / "site.cdmap");
  std::filesystem::resize_file(folder / "after/scans/000003.bin", 1001);
  const json result = detect("site.cdmap after --crs EPSG:2222");
  CHECK((id_of(0, result) > 0 && result["frames"][3]["status"] == "lost"));
  CHECK(has(result["frames"][3]["reason"], "000003.bin: truncated"));
  const json in_feet = json::parse(load(folder / "out/changes.geojson"))["features"][0];
  CHECK(in_feet["geometry"]["coordinates"][0][0][0].get<double>() * 0.3048 ==
        Approx(result["changes"][0]["footprint"][0][0].get<double>()).margin(0.002));

  for (const auto& scan : std::filesystem::directory_iterator(folder / "after/scans")) {
    if (scan.path().stem() > "000003") std::filesystem::resize_file(scan, 0);
  }
  check_refusal("map after -o new.cdmap", "000003.bin: truncated");
  check_refusal("map after -o site.cdmap --force", "000003.bin: truncated");
  check_refusal("map after -o site.cdmap --extend", "000003.bin: truncated");
  check_refusal("detect site.cdmap after -o out", "000003.bin: truncated");
  const bool unchanged = load(folder / "site.cdmap") == map;
  CHECK(unchanged);
}

TEST_CASE_METHOD(Site, "a cloud is compared with a cloud") {
  for (const auto& [name, drive] :
       {std::pair{"a.xyz", &scenario.before}, {"b.xyz", &scenario.after}}) {
    std::string rows;
    for (std::size_t i = 0; i < drive->size(); i += 2) {
      const Pose pose = drive->route[i] * drive->lidar.vehicle_from_sensor();
      for (const auto& point : drive->sweep(i).points) {
        const Vec3d p = pose * point.position.cast<double>();
        rows += std::to_string(p.x) + ' ' + std::to_string(p.y) + ' ' + std::to_string(p.z) + '\n';
      }
    }
    save(folder / name, rows);
  }
  const json result = detect("a.xyz b.xyz");
  CHECK((result["frames"].size() == 1 && result["frames"][0]["name"] == "b"));
  CHECK(id_of(0, result) > 0);
}

TEST_CASE_METHOD(Site, "flags name the pose file, or say that the sensor stood still") {
  std::filesystem::rename(folder / "after/poses.txt", folder / "after/odometry.txt");
  check_refusal("info after", "--pose-file");
  CHECK(info("after --pose-file odometry.txt")["route"]["length_m"] > 5);
  CHECK(info("after --still")["route"]["length_m"] == 0);
}

#if CHANGEDET_WITH_OPENCV
TEST_CASE("two photos are compared directly") {
  const Site site(sim::LogKind::camera);
  const json result = site.detect("before/images/000000.jpg after/images/000000.jpg");
  CHECK((result["frames"].size() == 1 && result["frames"][0]["status"] == "ok"));
  site.check_refusal("map before/images/000000.jpg before/images/000001.jpg -o a.cdmap",
                     "their folder");
}

TEST_CASE("a camera log is mapped and compared, with poses or without") {
  const Site site(sim::LogKind::camera);
  site.succeed("map before -o site.cdmap");
  const int visits = site.info("site.cdmap")["camera"]["visits"];
  std::filesystem::remove(site.folder / "after/poses.txt");
  CHECK(site.detect("site.cdmap after")["frames"][0]["status"] == "ok");
  CHECK((exists(site.folder / "out/masks/000000.png") &&
         exists(site.folder / "out/features/000000.csv")));
  site.succeed("forget site.cdmap 0 0");
  CHECK(site.info("site.cdmap")["camera"]["visits"] == visits - 1);
}

TEST_CASE_METHOD(Site, "the frames of a sensor that the map lacks are unmapped") {
  const Site camera(sim::LogKind::camera);
  const std::string photos = (camera.folder / "after").string();
  succeed("map before -o lidar.cdmap");
  succeed("map " + photos + " -o camera.cdmap");
  check_refusal("detect camera.cdmap after -o out", "the map has no lidar part");
  check_refusal("detect lidar.cdmap " + photos + " -o out", "the map has no camera part");

  std::filesystem::copy(camera.folder / "after/images", folder / "after/images");
  for (const std::string sensor : {"lidar", "camera"}) {
    CHECK(has(succeed("detect " + sensor + ".cdmap after -o out"), "was compared: the map has no"));
    const json frames = json::parse(load(folder / "out/changes.json"))["frames"];
    CHECK(frames.size() == 2 * scenario.after.size());
    for (const json& frame : frames) {
      CHECK(frame["status"] == (frame["sensor"] == sensor ? "ok" : "unmapped"));
    }
  }
}
#endif

}  // namespace changedet::test
