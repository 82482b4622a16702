// Photos of lidar changes, and camera changes that a scan places. The camera looks along x.
#include <nlohmann/json.hpp>

#include "io/images/image.hpp"
#include "report/made_up.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"
#include "support/temp_dir.hpp"

namespace changedet::test {
namespace {

/// The id of each of a result's changes, in order.
std::vector<int> ids_in(const nlohmann::json& changes) {
  std::vector<int> ids;
  for (const auto& change : changes) ids.push_back(change["id"]);
  return ids;
}

TEST_CASE("a lidar change gets the photo that shows it largest and unhidden, with its outline") {
  const TempDir folder;
  report::ResultWriter writer(folder.path(), made_up_map());
  const Change ahead = change_at(1, {10.5, 0, 0}), behind = change_at(2, {-9, 0, 0});
  // From 10 m, 5 m, 3 m but behind a screen, and so near that it overflows the image.
  add_calibrated_scan(writer, 0, plain_image(40), {{10, 0, 0}}, {ahead, behind});
  add_calibrated_scan(writer, 5, plain_image(80), {{10, 0, 0}}, {ahead, behind});
  add_calibrated_scan(writer, 7, plain_image(120), {{8.5, 0, 0}}, {ahead, behind});
  add_calibrated_scan(writer, 9.8, plain_image(160), {{10, 0, 0}}, {ahead, behind});
  finish(writer, {ahead, behind});

  const auto changes = nlohmann::json::parse(load(folder / "changes.json"))["changes"];
  REQUIRE(changes[0]["photo"] == "photos/1.jpg");
  CHECK_FALSE(changes[1].contains("photo"));
#if CHANGEDET_WITH_OPENCV
  const Image photo = io::read_image(folder / "photos/1.jpg");
  REQUIRE((photo.width == 320 && photo.height == 240));
  const auto green_at = [&](int x) { return photo.bytes[3 * (120 * 320 + x) + 1]; };
  CHECK(green_at(160) == Approx(80).margin(5));
  // A metre at 5 m is 40 pixels, and the line lies just outside them.
  CHECK((green_at(139) > 170 && green_at(180) > 170 && green_at(130) < 100));
#endif
}

TEST_CASE("a camera change is placed by the scan, and is one entry with the lidar's") {
  const TempDir folder;
  report::MapAccess map = made_up_map();
  map.has_camera_part = true;
  report::ResultWriter writer(folder.path(), map);
  const auto in_photo = [](std::uint64_t id, double x) {
    return Change{
        id, ChangeKind::appeared, Sensor::camera, {{x - 10, 110, 0}, {x + 10, 130, 0}}, 0.5F};
  };
  // Two crates 10 m off. The camera's third change is 5 m off, right in front of the second.
  const Change crate = change_at(1, {10.5, 0, 0}), other = change_at(2, {10.5, -4, 0});
  const Change same = in_photo(3, 160), nearer = in_photo(4, 240), unscanned = in_photo(5, 160);
  const Image image = plain_image(40), later = plain_image(41);
  writer.add("a", Photo{image.view()}, {FrameStatus::ok, 0, {}, {}, {same, nearer}}, 1);
  add_calibrated_scan(writer, 0, image, {{10, 0, 0}, {5, -2, 0}}, {crate, other});
  writer.add("b", Photo{later.view()}, {FrameStatus::ok, 0, {}, {}, {unscanned}}, 1);
  report::DriveResult drive = drive_result_of({crate, other, same, nearer, unscanned});
  const bool may_be_swapped = GENERATE(false, true);
  if (may_be_swapped) drive.marks[0].mark = Mark::still_there;
  writer.finish(drive);

  const auto changes = nlohmann::json::parse(load(folder / "changes.json"))["changes"];
  CHECK(read_history(folder.path()).open.size() == 5);
  if (may_be_swapped) {
    CHECK(ids_in(changes) == std::vector{2, 3, 4, 5, 1});
    return;
  }
  REQUIRE(ids_in(changes) == std::vector{1, 2, 4, 5});
  CHECK(ids_in(changes[0]["camera"]) == std::vector{3});
  CHECK(changes[2]["position"][0].get<double>() == Approx(5));
  CHECK(changes[2]["position"][1].get<double>() == Approx(-2).margin(0.02));
  CHECK_FALSE(changes[3].contains("position"));
  const auto event = nlohmann::json::parse(load(folder / "events.jsonl"));
  CHECK((event["id"] == 3 && event["reason"] == "merged"));
}

TEST_CASE("a photo in an ignored region is not counted as compared") {
  const TempDir folder;
  report::ResultWriter writer(folder.path(), made_up_map());
  const Image image = plain_image(40);
  PhotoResult result{FrameStatus::ok, 0, {}, {}, {}};
  writer.add("a", Photo{image.view()}, result, 1);
  result.ignored = true;
  writer.add("b", Photo{image.view()}, result, 1);
  const Summary summary = finish(writer, {});
  CHECK((summary.frames == 2 && summary.compared == 1));
  CHECK(summary.text.find("IGNORED: 1 photo") != std::string::npos);
  CHECK(nlohmann::json::parse(load(folder / "changes.json"))["frames"][1]["ignored"] == true);
}

TEST_CASE("routine changes are listed last and counted, and stay in the keep-out mask") {
  const TempDir folder;
  Exports exports;
  exports.keep_out = true;
  std::string masks[2];
  for (const bool is_routine : {false, true}) {
    report::ResultWriter writer(folder.path(), made_up_map(), exports);
    add_scan(writer, "a", {});
    report::DriveResult drive = drive_result_of(
        {change_at(1, {}, ChangeKind::appeared, 0.9F),
         change_at(2, {3, 0, 0}, ChangeKind::appeared, 0.8F), change_at(3, {6, 0, 0})});
    drive.marks[0].change.routine = is_routine;
    const std::string text = writer.finish(drive).text;
    CHECK((text.find("Routine: 1 of 3 changes") != std::string::npos) == is_routine);
    CHECK((text.find("0.90") == std::string::npos) == is_routine);
    masks[static_cast<int>(is_routine)] = load(folder / "keepout.pgm");
  }
  const auto changes = nlohmann::json::parse(load(folder / "changes.json"))["changes"];
  CHECK(ids_in(changes) == std::vector{2, 3, 1});
  CHECK(changes[2]["routine"] == true);
  CHECK(masks[0] == masks[1]);
}

}  // namespace
}  // namespace changedet::test
