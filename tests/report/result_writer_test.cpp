#include <png.h>

#include <nlohmann/json.hpp>

#include "report/made_up.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"
#include "support/temp_dir.hpp"

namespace changedet::test {
namespace {

using report::ResultWriter;

Bytes grey_pixels(const std::filesystem::path& path) {
  png_image png{};
  png.version = PNG_IMAGE_VERSION;
  REQUIRE(png_image_begin_read_from_file(&png, path.c_str()) != 0);
  CHECK(png.format == PNG_FORMAT_GRAY);
  Bytes pixels(PNG_IMAGE_SIZE(png));
  png_image_finish_read(&png, nullptr, pixels.data(), 0, nullptr);
  return pixels;
}

TEST_CASE("a scan without a pose has no position, and does not shift a change's frame") {
  const TempDir folder;
  ResultWriter writer(folder.path(), made_up_map());
  writer.skip("early", 3, FrameStatus::lost);
  add_scan(writer, "first detected", {});
  finish(writer, {change_at(1, {})});
  const auto result = nlohmann::json::parse(load(folder / "changes.json"));
  CHECK_FALSE(result["frames"][0].contains("position"));
  CHECK(result["changes"][0]["frame"] == "first detected");
}

TEST_CASE("a result does not name a map that will be gone") {
  const TempDir folder;
  Exports exports;
  exports.map_is_temporary = true;
  ResultWriter writer(folder.path(), made_up_map(), exports);
  finish(writer, {});
  const auto written = nlohmann::json::parse(load(folder / "changes.json"));
  CHECK(written["map"]["path"].get<std::string>().empty());
}

TEST_CASE("a lidar drive is written as the contract says") {
  const TempDir folder;
  ResultWriter writer(folder.path(), made_up_map());
  add_scan(writer, "a \"b\"\n", {});
  add_scan(writer, "caf\xe9", {1, 0, 0}, FrameStatus::lost);
  CHECK_FALSE(std::filesystem::exists(folder / "labels"));
  finish(writer, {change_at(1, {500'000.123, 5'400'000.456, 1}),
                  change_at(7, {}, ChangeKind::disappeared, 0.9F)});

  CHECK(load(folder / "labels/caf\xe9.label") == bytes_of<std::uint32_t>({1, 0x10002, 0}));
  CHECK(nlohmann::json::parse(load(folder / "changes.json")) == nlohmann::json::parse(R"({
    "map": {"id": "map-id", "path": "/maps/site.cdmap"},
    "coverage": {"compared": 0, "blocked": []}, "last_id": 0, "earlier": [], "passers": [],
    "changes": [
      {"id": 7, "kind": "disappeared", "sensor": "lidar", "confidence": 0.9, "frame": "a \"b\"\n",
       "mark": "new", "routine": false,
       "first_seen": {"frame": "a \"b\"\n"}, "last_seen": {"frame": "a \"b\"\n"},
       "min": [-0.5, -0.5, -0.5], "max": [0.5, 0.5, 0.5],
       "footprint": [[-0.5, -0.5], [0.5, -0.5], [0.5, 0.5], [-0.5, 0.5]]},
      {"id": 1, "kind": "appeared", "sensor": "lidar", "confidence": 0.75, "frame": "a \"b\"\n",
       "mark": "new", "routine": false,
       "first_seen": {"frame": "a \"b\"\n"}, "last_seen": {"frame": "a \"b\"\n"},
       "min": [499999.623, 5399999.956, 0.5], "max": [500000.623, 5400000.956, 1.5],
       "footprint": [[499999.623, 5399999.956], [500000.623, 5399999.956],
                     [500000.623, 5400000.956], [499999.623, 5400000.956]]}],
    "frames": [
      {"name": "a \"b\"\n", "sensor": "lidar", "status": "ok", "milliseconds": 1.5,
       "position": [0, 0, 0],
       "fit": {"inliers": 0, "conflict": 0,
               "information": [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]}},
      {"name": "caf\ufffd", "sensor": "lidar", "status": "lost", "milliseconds": 1.5,
       "position": [1, 0, 0], "reason": "it could not be placed on the map",
       "fit": {"inliers": 0, "conflict": 0,
               "information": [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]}}]})"));

  const std::vector<Patch> patches = read_patches(folder.path(), {7, 1});
  REQUIRE(patches.size() == 2);
  CHECK((patches[0].bytes == Bytes{7, 7, 7} && patches[1].bytes == Bytes{1, 1, 1}));
  CHECK(error_of([&] { read_patches(folder.path(), {1, 2}); }) == ErrorCode::invalid_argument);
  CHECK(error_of([&] { read_patches(folder / "labels", {1}); }) == ErrorCode::bad_input);
}

TEST_CASE("a camera drive is written as the contract says") {
  const TempDir folder;
  ResultWriter writer(folder.path(), made_up_map());
  const Image image{3, 2, PixelFormat::bgra16, Bytes(48, 9)};
  const Change change{4, ChangeKind::altered, Sensor::camera, {{1, 0, 0}, {3, 1, 0}}, 0.5F, 1};
  PhotoResult result{
      FrameStatus::ok, 0, {}, {3, 2, PixelFormat::grey8, {0, 255, 255, 0, 0, 0}}, {change}};
  result.features.assign(2500, {1.5F, 1, 0.25F, -3});
  writer.add("dark", Photo{image.view()}, PhotoResult{}, 1);
  writer.add("lit", Photo{image.view()}, result, 1);
  finish(writer, {change});

  std::string rows = "x,y,probability,score\n";
  CHECK(load(folder / "features/dark.csv") == rows);
  for (int i = 0; i < 2000; ++i) rows += "1.5,1,0.25,-3\n";
  CHECK((load(folder / "features/lit.csv") == rows));
  CHECK(grey_pixels(folder / "masks/dark.png") == Bytes(6));
  CHECK(grey_pixels(folder / "masks/lit.png") == result.mask.bytes);
  CHECK(nlohmann::json::parse(load(folder / "changes.json"))["changes"] ==
        nlohmann::json::parse(R"([
    {"id": 4, "kind": "altered", "sensor": "camera", "confidence": 0.5, "frame": "lit",
     "mark": "new", "routine": false,
       "first_seen": {"frame": "dark"}, "last_seen": {"frame": "dark"},
     "min": [1, 0], "max": [3, 1]}])"));
}

TEST_CASE("events are written a line each, in the order in which both sensors gave them") {
  const TempDir folder;
  ResultWriter writer(folder.path(), made_up_map());
  const auto add_events = [&](const std::string& name, const std::vector<Event>& events) {
    ScanResult result;
    result.events = events;
    writer.add(name, Scan{}, result, 1);
  };
  add_events("a\n", {{EventKind::began, change_at(1, {})}});
  const Image image{3, 2, PixelFormat::grey8, Bytes(6)};
  PhotoResult seen;
  seen.events = {{EventKind::confirmed, {2, ChangeKind::altered, Sensor::camera, {{}, {3, 1, 0}}}}};
  writer.add("b", Photo{image.view(), {}, 7.5}, seen, 1);
  CHECK(error_of([&] { add_events("a\n", seen.events); }) == ErrorCode::invalid_argument);
  add_events("c", {{EventKind::ended, change_at(1, {1, 0, 0}), EndReason::merged}});
  CHECK_FALSE(std::filesystem::exists(folder / "events.jsonl"));
  finish(writer, {});

  std::ifstream file(folder / "events.jsonl");
  nlohmann::json lines;
  for (std::string line; std::getline(file, line);) lines.push_back(nlohmann::json::parse(line));
  CHECK(lines == nlohmann::json::parse(R"([
    {"event": "began", "frame": "a\n", "id": 1, "kind": "appeared", "sensor": "lidar",
     "min": [-0.5, -0.5, -0.5], "max": [0.5, 0.5, 0.5], "routine": false},
    {"event": "confirmed", "frame": "b", "time": 7.5, "id": 2, "kind": "altered",
     "sensor": "camera", "min": [0, 0], "max": [3, 1], "routine": false},
    {"event": "ended", "reason": "merged", "frame": "c", "id": 1, "kind": "appeared",
     "sensor": "lidar", "min": [0.5, -0.5, -0.5], "max": [1.5, 0.5, 0.5], "routine": false}])"));
}

TEST_CASE("a name that is no file's, or is used twice, is refused and the writer goes on") {
  const TempDir folder;
  ResultWriter writer(folder / "out", made_up_map());
  add_scan(writer, "..", {});
  const std::vector<std::string> names{"..",        "",          "../../../escaped",
                                       "/absolute", {"a\0b", 3}, std::string(300, 'x')};
  for (const std::string& name : names) {
    CHECK(error_of([&] { add_scan(writer, name, {}); }) == ErrorCode::invalid_argument);
  }
  finish(writer, {});
  CHECK(std::filesystem::exists(folder / "out/labels/...label"));
  CHECK(nlohmann::json::parse(load(folder / "out/changes.json"))["frames"].size() == 1);
}

TEST_CASE("a labelled log given as the result folder keeps its labels") {
  const TempDir log;
  save(log / "labels/000000.label", "a person's work");
  ResultWriter writer(log.path(), made_up_map());
  CHECK(error_of([&] { add_scan(writer, "000000", {}); }) == ErrorCode::already_exists);
  CHECK(load(log / "labels/000000.label") == "a person's work");
}

TEST_CASE("the report stays small when positions are scattered over the world") {
  const TempDir folder;
  ResultWriter writer(folder.path(), made_up_map());
  for (int i = 0; i < 500; ++i) add_scan(writer, std::to_string(i), {i * 9e4, i * -7e4, 0});
  finish(writer, {});
  CHECK(std::filesystem::file_size(folder / "report.html") < 500'000);
}

}  // namespace
}  // namespace changedet::test
