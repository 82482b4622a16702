// Files in format 1, which every later version must read. Never write them again: a new format
// gets new fixtures. Their scene is defined here, so that the simulator is free to change.
#include <algorithm>
#include <cmath>

#include "changedet/changedet.hpp"
#include "changedet/core/random.hpp"
#include "support/catch.hpp"
#include "support/temp_dir.hpp"

using namespace changedet;

namespace {

const std::filesystem::path kFixtures = CHANGEDET_FIXTURES;

// In the hall stand a box that was accepted, one in an ignored region, and one that is new.
const Box kAcceptedBox{{2, 2, 0}, {3, 3, 1.2}}, kIgnoredBox{{-4, 2, 0}, {-3, 3, 1.2}},
    kNewBox{{2, -3, 0}, {3, -2, 1.2}};

/// Where a ray enters a box, and where it leaves.
std::pair<double, double> crossing(const Box& box, const Vec3d& origin, const Vec3d& ray) {
  double enter = 0, leave = 1e9;
  for (const auto axis : {&Vec3d::x, &Vec3d::y, &Vec3d::z}) {
    const double a = (box.min.*axis - origin.*axis) / ray.*axis;
    const double b = (box.max.*axis - origin.*axis) / ray.*axis;
    enter = std::max(enter, std::min(a, b));
    leave = std::min(leave, std::max(a, b));
  }
  return {enter, leave};
}

template <class Take>
void scan_the_hall(const std::vector<Box>& boxes, const Take& take) {
  const Box hall{{-7.05, -5.05, 0.05}, {8.05, 6.05, 4.05}};
  for (int step = 0; step < 6; ++step) {
    const Vec3d origin{step * 0.8 - 2, 0.03, 1.5};
    std::vector<Vec3f> points;
    for (int i = 0; i < 32 * 720; ++i) {
      const double up = radians(i % 32 * 1.5 - 30.1), round = radians(i / 64.0 + 0.1);
      const Vec3d ray{std::cos(up) * std::cos(round), std::cos(up) * std::sin(round), std::sin(up)};
      double range = crossing(hall, origin, ray).second;
      for (const Box& box : boxes) {
        const auto [enter, leave] = crossing(box, origin, ray);
        if (enter < leave) range = std::min(range, enter);
      }
      points.push_back((ray * range).cast<float>());
    }
    take(Scan{PointView::of(points), Pose::from_translation(origin)});
  }
}

/// Coloured squares, of which those in `patch` are other ones.
Image mosaic(const Box& patch = {}) {
  Image image{320, 240, PixelFormat::rgb8, {}};
  for (int y = 0; y < image.height; ++y) {
    for (int x = 0; x < image.width; ++x) {
      const int salt = patch.contains({1.0 * x, 1.0 * y, 0}) ? 5000 : 1;
      const std::uint64_t bits = scramble(salt + y / 10 * 32 + x / 10);
      for (const int shift : {0, 8, 16}) image.bytes.push_back(bits >> shift & 255);
    }
  }
  return image;
}

const Box kNewPatch{{60, 100, 0}, {139, 179, 0}};

}  // namespace

TEST_CASE("A lidar map in format 1 opens with its edits, and shows a known change") {
  const Map map = Map::open(kFixtures / "format1.cdmap");
  const MapInfo info = map.info();
  CHECK(info.format == 1);
  CHECK(info.lidar.voxel_size_m == 0.2);
  REQUIRE(info.accepted.size() == 1);
  CHECK(info.accepted[0].change.box.overlaps(kAcceptedBox));
  CHECK(info.ignored.at(0).name == "loading bay");

  Detector detector(map);
  scan_the_hall({kAcceptedBox, kIgnoredBox, kNewBox},
                [&](const Scan& scan) { CHECK(detector.detect(scan).status == FrameStatus::ok); });
  REQUIRE(detector.changes().size() == 1);
  CHECK(detector.changes()[0].kind == ChangeKind::appeared);
  CHECK(detector.changes()[0].box.overlaps(kNewBox));
}

TEST_CASE("A model in format 1 makes a map") {
  const test::TempDir dir;
  Options options;
  options.lidar.model = kFixtures / "format1.cdmodel";
  Mapper mapper(dir / "map", options);
  scan_the_hall({}, [&](const Scan& scan) { mapper.add(scan); });
  Detector detector(mapper.finish());
  scan_the_hall({kNewBox}, [&](const Scan& scan) { detector.detect(scan); });
  CHECK(detector.changes().size() == 1);
}

#if CHANGEDET_WITH_OPENCV
TEST_CASE("Camera maps in format 1 open, and show a known change") {
  const char* name = GENERATE("format1.cdmap", "format1-words.cdmap");
  INFO(name);
  Detector detector(Map::open(kFixtures / name));
  const Image today = mosaic(kNewPatch);
  const PhotoResult& result = detector.detect(Photo{today.view(), Pose{}});
  CHECK(result.status == FrameStatus::ok);
  REQUIRE_FALSE(result.features.empty());
  CHECK(kNewPatch.grown(15).contains({result.features[0].x, result.features[0].y, 0}));
}
#endif

TEST_CASE("Write fixtures in the present format, into the working directory", "[.write-fixtures]") {
  const Image image = mosaic();
  Mapper mapper("new.cdmap");
  scan_the_hall({}, [&](const Scan& scan) { mapper.add(scan); });
  mapper.add(Photo{image.view(), Pose{}});
  Map map = mapper.finish();
  Detector detector(map);
  scan_the_hall({kAcceptedBox}, [&](const Scan& scan) { detector.detect(scan); });
  REQUIRE(detector.changes().size() == 1);
  map.accept({detector.patch(detector.changes()[0].id)});
  map.ignore(kIgnoredBox.grown(0.5), "loading bay");

  Options options;
  options.camera.model = CameraModel::words;
  Mapper words("new-words.cdmap", options);
  words.add(Photo{image.view(), Pose{}});
  words.finish();
}
