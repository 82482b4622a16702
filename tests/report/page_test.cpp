// Opens reports in headless Chromium, where page_checks.js uses them as an operator would.
#include <cstdlib>

#include "report/made_up.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"
#include "support/temp_dir.hpp"

namespace changedet::test {
namespace {

constexpr const char* kOddName = "<img src=x onerror=window.ran=1><!--<script>";

/// What the named function of page_checks.js has to say: "passed", or its complaints.
std::string verdict_of(const TempDir& folder, const std::string& checks) {
  save(folder / "checked.html", load(folder / "report.html") + "<script>" + load("page_checks.js") +
                                    "\nrun(" + checks + ");</script>");
  // The sandbox cannot start in most containers, and the page is the test's own.
  const std::string command =
      "cd '" + folder.path().string() +
      "' && chromium --headless --no-sandbox --disable-gpu --disable-background-networking "
      "--user-data-dir=profile --window-size=1280,800 --virtual-time-budget=10000 "
      "--dump-dom \"file://$PWD/checked.html\" > dom.html 2> log.txt";
  REQUIRE(std::system(command.c_str()) == 0);
  const std::string dom = load(folder / "dom.html"), mark = "data-verdict=\"";
  const std::size_t start = dom.find(mark);
  if (start == dom.npos) return "the checks did not end";
  return dom.substr(start + mark.size(), dom.find('"', start + mark.size()) - start - mark.size());
}

TEST_CASE("a report of a thousand changes, lost stretches and odd names works", "[.browser]") {
  const TempDir folder;
  report::ResultWriter writer(folder.path(), made_up_map("/it's </script>/<b>$(x).cdmap"));
  add_scan(writer, kOddName, {});
  for (int i = 1; i < 200; ++i) {
    const FrameStatus gap = i < 100 ? FrameStatus::lost : FrameStatus::unmapped;
    add_scan(writer, "scan" + std::to_string(i), {5.0 * i, 0, 0},
             i % 100 >= 90 ? gap : FrameStatus::ok);
  }
  std::vector<Change> changes;
  for (int id = 1; id <= 1000; ++id) {
    changes.push_back(change_at(id, {3.0 + id, id % 7 * 2.0, 0.5},
                                static_cast<ChangeKind>((id - 1) % 3),
                                static_cast<float>(id * 7 % 1000) / 1000));
  }
  finish(writer, changes);
  CHECK(verdict_of(folder, "crowdedDrive") == "passed");
}

TEST_CASE("a later patrol's report opens on what is new, and slices a building", "[.browser]") {
  const TempDir folder;
  report::MapAccess two_floors = made_up_map();
  two_floors.points = [](const Box& region) {
    std::vector<Vec3d> points;
    for (int i = 0; i < 60 * 60; ++i) {
      const Vec3d spot = Vec3i{i % 60 - 20, i / 60 - 20, 0}.cast<double>() * 0.2;
      if (region.contains(spot)) points.push_back(spot);
      if (spot.y > 4 && region.contains(spot)) points.push_back(spot + Vec3d{0, 0, 3.5});
    }
    return points;
  };
  report::ResultWriter writer(folder.path(), two_floors);
  add_scan(writer, "a", {});
  add_scan(writer, "b", {1, 0, 0});
  writer.finish(later_patrol());
  CHECK(verdict_of(folder, "laterPatrol") == "passed");
}

TEST_CASE("a report folds routine changes away, and shows a change's photo", "[.browser]") {
  const TempDir folder;
  report::ResultWriter writer(folder.path(), made_up_map());
  const Change crate = change_at(1, {10.5, 0, 0});
  Change car = change_at(2, {-9, 0, 0}, ChangeKind::appeared, 0.9F);
  car.routine = true;
  add_calibrated_scan(writer, 5, plain_image(80), {{10, 0, 0}}, {crate});
  finish(writer, {crate, car});
  CHECK(verdict_of(folder, "routineAndPhoto") == "passed");
}

TEST_CASE("a report draws a slanted fence as a strip, and picks it only there", "[.browser]") {
  const TempDir folder;
  report::ResultWriter writer(folder.path(), made_up_map());
  add_scan(writer, "a", {});
  finish(writer, {change_at(2, {5, 25, 0}, ChangeKind::altered, 0.9F),
                  fence_from(3, {}, ChangeKind::disappeared)});
  CHECK(verdict_of(folder, "slantedFence") == "passed");
}

TEST_CASE("a report shows photos that have no positions", "[.browser]") {
  const TempDir folder;
  report::ResultWriter writer(folder.path(), made_up_map());
  Image image{80, 60, PixelFormat::bgr8, Bytes(80 * 60 * 3)};
  for (std::size_t i = 2; i < image.bytes.size(); i += 3) image.bytes[i] = 200;
  const Change change{1, ChangeKind::altered, Sensor::camera, {{2, 2, 0}, {12, 12, 0}}, 0.5F, 0};
  writer.add(kOddName, Photo{image.view()}, {FrameStatus::ok, 0, {}, {}, {change}}, 1);
  finish(writer, {change});
  CHECK(verdict_of(folder, "redPhoto") == "passed");
}

TEST_CASE("a report of a drive that was lost throughout gives no all-clear", "[.browser]") {
  const TempDir folder;
  report::ResultWriter writer(folder.path(), made_up_map());
  add_scan(writer, kOddName, {}, FrameStatus::lost);
  finish(writer, {});
  CHECK(verdict_of(folder, "lostDrive") == "passed");
}

}  // namespace
}  // namespace changedet::test
