// Marks, passers and coverage in the result and its summary, and GeoJSON both ways.
#include <nlohmann/json.hpp>

#include "output/text.hpp"
#include "report/made_up.hpp"
#include "report/views/preview.hpp"
#include "report/views/site_cloud.hpp"
#include "support/catch.hpp"
#include "support/failure.hpp"
#include "support/files.hpp"
#include "support/temp_dir.hpp"

namespace changedet::test {
namespace {

TEST_CASE("a later patrol's result and summary say what was compared, and what is new") {
  const TempDir folder;
  report::ResultWriter writer(folder.path(), made_up_map());
  writer.skip("early", 3, FrameStatus::lost, "no pose\x1b", 9.5);
  add_scan(writer, "a", {});
  add_scan(writer, "b", {1, 0, 0});
  const Summary summary = writer.finish(later_patrol());

  CHECK((summary.frames == 3 && summary.compared == 2));
  CHECK(summary.text ==
        "id  mark         kind      confidence  size               at\n"
        "6   NEW          appeared  0.50        1.0 x 1.0 x 1.0 m  4.0, 2.0, 0.5\n"
        "1   still there  appeared  0.75        1.0 x 1.0 x 1.0 m  1.0, 5.0, 4.0\n"
        "2 changes in 2 frames, and 1 passer that came and went\n"
        "Since the last patrol: 1 new, 1 still there, 1 resolved, 1 not seen this time\n"
        "Coverage: 49% of the mapped surface in the route's reach was compared\n"
        "BLOCKED: lidar 0 sees nothing from 10 to 170 degrees, anticlockwise from its x axis\n"
        "NOT COMPARED: 1 of 3 frames (1 lost, 0 unmapped)\n"
        "  1 scan: no pose?\n"
        "Report: " +
            (folder / "report.html").string() + '\n');

  const auto result = nlohmann::json::parse(load(folder / "changes.json"));
  CHECK(result["coverage"] == nlohmann::json::parse(R"({"compared": 0.499, "lidar": 0.499,
    "blocked": [{"lidar": 0, "from_deg": 10, "to_deg": 170}]})"));
  CHECK(result["passers"] == nlohmann::json::parse(R"([
    {"id": 5, "kind": "appeared", "sensor": "lidar", "confidence": 0.75, "frame": "a",
     "min": [1.5, -3.5, 0.5], "max": [2.5, -2.5, 1.5], "path": [[1.6, -3, 1], [2.4, -3, 1]],
     "footprint": [[1.5, -3.5], [2.5, -3.5], [2.5, -2.5], [1.5, -2.5]],
     "first_seen": {"frame": "a", "time": 1700000000},
     "last_seen": {"frame": "b", "time": 1700000061.5}}])"));
  CHECK(result["map_from_drive"][1] == nlohmann::json::parse("[0, 1, 0, 7]"));
  CHECK(result["changes"][1]["since"] == 12);
  CHECK(result["frames"][0]["time"] == 9.5);

  const History history = read_history(folder.path());
  CHECK(history.last_id == 8);
  Bytes open;
  for (const Patch& patch : history.open) open.push_back(patch.bytes[0]);
  CHECK(open == Bytes{1, 3, 6});
}

TEST_CASE("each scan has its fit, and a drive that was moved is said to be so") {
  const TempDir folder;
  report::ResultWriter writer(folder.path(), made_up_map());
  add_scan(writer, "near", {});
  const std::vector<Vec3f> points{{3, 0, 0}};
  ScanResult moved{FrameStatus::ok, Pose::from_translation({0, 40, 0}), {{}}, {}, {}};
  moved.fit = {0.75F, 0.125F};
  moved.fit.information[7] = 900;
  moved.moved_m = 40;
  writer.add("far", Scan{PointView::of(points), {}}, moved, 1.5);
  CHECK(finish(writer, {}).text.find("MOVED: 1 scan fitted the map up to 40.0 m") !=
        std::string::npos);

  const auto frames = nlohmann::json::parse(load(folder / "changes.json"))["frames"];
  CHECK_FALSE(frames[0].contains("moved_m"));
  CHECK(frames[1]["moved_m"] == 40);
  CHECK(frames[1]["fit"] == nlohmann::json::parse(R"({"inliers": 0.75, "conflict": 0.125,
    "information": [0, 0, 0, 0, 0, 0, 900, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]})"));
}

TEST_CASE("exported footprints read back as zones around their changes") {
  const TempDir folder;
  Exports exports;
  exports.crs = "EPSG:32633\"";
  report::ResultWriter writer(folder.path(), made_up_map(), exports);
  add_scan(writer, "a", {});
  const Vec3d centre{500'000.123, 5'400'000.456, 7};
  finish(writer, {change_at(1, centre)});

  const auto written = nlohmann::json::parse(load(folder / "changes.geojson"));
  CHECK(written["crs"]["properties"]["name"] == exports.crs);
  CHECK(written["features"][0]["properties"]["max_z"] == 7.5);
  const Polygon footprint = read_zones(folder / "changes.geojson").at(0).polygons.at(0);
  CHECK(footprint.rings[0].front() == footprint.rings[0].back());
  CHECK(footprint.contains(centre + Vec3d{0.49, -0.49, 0}));
  CHECK_FALSE(footprint.contains(centre + Vec3d{0.51, 0, 0}));
}

TEST_CASE("a slanted fence is its footprint in the JSON files, and has its length in the summary") {
  const TempDir folder;
  Exports exports;
  exports.geojson = true;
  report::ResultWriter writer(folder.path(), made_up_map(), exports);
  add_scan(writer, "a", {});
  CHECK(finish(writer, {fence_from(1, {})}).text.find("50.0 x 0.5 x 2.0 m") != std::string::npos);
  auto ring = nlohmann::json::parse("[[0, 0], [40, 30], [39.7, 30.4], [-0.3, 0.4]]");
  CHECK(nlohmann::json::parse(load(folder / "changes.json"))["changes"][0]["footprint"] == ring);
  ring.push_back({0, 0});
  const auto written = nlohmann::json::parse(load(folder / "changes.geojson"));
  CHECK(written["features"][0]["geometry"]["coordinates"][0] == ring);
}

TEST_CASE("the GeoJSON keeps what was not seen, and drops what is resolved") {
  const TempDir folder;
  Exports exports;
  exports.geojson = true;
  report::ResultWriter writer(folder.path(), made_up_map(), exports);
  add_scan(writer, "a", {});
  add_scan(writer, "b", {1, 0, 0});
  report::DriveResult patrol = later_patrol();
  patrol.marks.push_back(
      {{7, ChangeKind::altered, Sensor::camera, {{}, {3, 1, 0}}, 0.5F, 99}, Mark::not_seen, 7});
  patrol.history.open.emplace_back();
  writer.finish(patrol);
  const auto features = nlohmann::json::parse(load(folder / "changes.geojson"))["features"];
  std::map<int, std::string> marks;
  for (const auto& feature : features) marks[feature["id"]] = feature["properties"]["mark"];
  CHECK(marks == decltype(marks){{1, "still_there"}, {3, "not_seen"}, {6, "new"}, {7, "not_seen"}});
  CHECK(features[2]["geometry"]["coordinates"][0][0] == nlohmann::json{-4.5, -0.5});
  CHECK(features[3]["geometry"].is_null());
}

TEST_CASE("GeoJSON is read as a GIS saves it, and a mistaken file is refused with the cause") {
  const TempDir folder;
  const auto read = [&](const std::string& text) {
    return read_zones(save(folder / "zones.json", text), "unnamed");
  };
  const std::string ring = "[[0, 0, 5], [4, 0, 5], [0, 3, 5], [0, 0, 5]]";
  const auto zones = read(
      "\xef\xbb\xbf"
      R"({"type": "FeatureCollection", "features": [
    {"type": "Feature", "properties": null, "geometry": null},
    {"type": "Feature", "properties": {"Name": "bays"}, "geometry":
      {"type": "MultiPolygon", "coordinates": [[)" +
      ring + "], [" + ring + ", " + ring + R"(]]}},
    {"type": "Feature", "properties": null, "geometry": {"type": "Polygon", "coordinates": [)" +
      ring + "]}}]}");
  REQUIRE(zones.size() == 2);
  CHECK((zones[0].name == "bays" && zones[1].name == "unnamed"));
  CHECK(zones[0].polygons.at(1).rings.size() == 2);

  const std::pair<const char*, const char*> faults[] = {
      {"", "not GeoJSON"},
      {R"({"type": "Polygon", "coordinates": [[["a", 1]]]})", "not GeoJSON"},
      {R"({"type": "LineString", "coordinates": [[0, 0], [1, 1]]})", "LineString"},
      {R"({"type": "FeatureCollection", "features": []})", "no polygon"},
      {R"({"type": "Polygon", "coordinates": [[[0, 0], [1, 1]]]})", "three corners"},
      {R"({"type": "Polygon", "coordinates": [[[13, 52], [13.001, 52], [13, 52.001]]]})",
       "degrees"}};
  for (const auto& fault : faults) {
    const Failure failure = failure_of([&] { read(fault.first); });
    INFO(failure.message);
    CHECK((failure.code == ErrorCode::bad_input && failure.says(fault.second)));
  }
}

TEST_CASE("control characters are replaced in any code, and letters are kept") {
  CHECK(output::printable("a\x1b\n\x7f|\xc2\x9b|\x9b") == "a???|??|?");
  const std::string letters = "\xc3\x9f \xe2\x82\xac \xf0\x9f\x98\x80 \xc2\xb0";
  CHECK(output::printable(letters) == letters);
}

TEST_CASE("a thermal photo's narrow band is shown as the whole range of greys") {
  const auto halves = [](PixelFormat format, const std::string& left, const std::string& right) {
    Image image{16, 16, format, {}};
    for (int i = 0; i < 16 * 16; ++i) {
      for (const char byte : i % 16 < 8 ? left : right) image.bytes.push_back(byte);
    }
    return report::preview(image.view());
  };
  using Wide = std::uint16_t;
  CHECK(halves(PixelFormat::grey16, bytes_of<Wide>({7400}), bytes_of<Wide>({7910})) ==
        halves(PixelFormat::grey8, bytes_of<char>({0}), "\xff"));
}

TEST_CASE("a large photo's preview is that of the means of its squares") {
  constexpr int kWidth = 700, kHeight = 16, kStep = 3;
  const auto mean = [](int x, int y, int channel) { return 20 + (x + 5 * y + 70 * channel) % 200; };
  Image small{kWidth, kHeight, PixelFormat::rgb8, {}};
  for (int i = 0; i < kWidth * kHeight * 3; ++i)
    small.bytes.push_back(mean(i / 3 % kWidth, i / 3 / kWidth, i % 3));
  Image large{kStep * kWidth, kStep * kHeight, PixelFormat::bgra8, {}};
  for (int i = 0; i < large.width * large.height * 4; ++i) {
    const int x = i / 4 % large.width, y = i / 4 / large.width;
    const int ripple = 9 * (x % kStep - y % kStep);
    large.bytes.push_back(i % 4 == 3 ? 0 : mean(x / kStep, y / kStep, 2 - i % 4) + ripple);
  }
  CHECK(report::preview(large.view()) == report::preview(small.view()));
}

TEST_CASE("the 3D view's sample of a large site is bounded, and reaches all of it") {
  report::SiteCloud site;
  for (int x = 0; x < 600; ++x) {
    for (int y = 0; y < 500; ++y) site.add({x * 0.11, y * 0.11, 0}, 0.11);
  }
  const std::size_t points = site.packed().size() / 6;
  CHECK((points > 100'000 && points <= 250'000));
  CHECK(site.bounds().contains({65.8, 54.8, 0}));
}

}  // namespace
}  // namespace changedet::test
