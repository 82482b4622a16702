#include <functional>
#include <limits>

#include "changedet/core/limits.hpp"
#include "support/catch.hpp"
#include "support/failure.hpp"
#include "support/patrol.hpp"
#include "support/temp_dir.hpp"

using namespace changedet;
using namespace changedet::test;

TEST_CASE("A bad frame is refused with its cause, and leaves mapper and detector usable") {
  constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();
  const std::vector<std::uint8_t> pixels(300);
  const ImageView image{pixels.data(), 10, 10, 30, PixelFormat::rgb8};
  const std::vector<CalibratedImage> uncalibrated{{image, {}, {}}};
  const std::vector<std::pair<const char*, std::function<void(Scan&)>>> faults{
      {"null", [](Scan& s) { s.points.data = nullptr; }},
      {"limit", [](Scan& s) { s.points.count = limits::kPointsPerScan + 1; }},
      {"stride", [](Scan& s) { s.points.stride = 8; }},
      {"stride", [](Scan& s) { s.points.stride = SIZE_MAX / 2; }},
      {"y field", [](Scan& s) { s.points.y_offset = -4; }},
      {"overlap", [](Scan& s) { s.points.z_offset = 2; }},
      {"intensity", [](Scan& s) { s.points.intensity_offset = int(s.points.stride) - 3; }},
      {"colour", [](Scan& s) { s.points.colour_offset = int(s.points.stride) - 2; }},
      {"time field", [](Scan& s) { s.points.time_offset = int(s.points.stride) - 3; }},
      {"time is not finite", [](Scan& s) { s.time_s = HUGE_VAL; }},
      {"not finite", [](Scan& s) { s.world_from_sensor.translation.x = kNaN; }},
      {"not rigid", [](Scan& s) { s.world_from_sensor.rotation[2].z = -1; }},
      {"not rigid", [](Scan& s) { s.world_from_sensor.rotation[0].x = 1.1; }},
      {"limit", [](Scan& s) { s.world_from_sensor.translation.y = -1e9; }},
      {"numbered", [](Scan& s) { s.lidar = limits::kLidars; }},
      {"intrinsics", [&](Scan& s) { s.images = uncalibrated; }},
  };
  const auto refuses_all = [&](const auto& take) {
    for (const auto& fault : faults) {
      Scan scan = patrol().before[0].scan();
      fault.second(scan);
      const Failure failure = failure_of([&] { take(scan); });
      INFO(fault.first << ": " << failure.message);
      CHECK((failure.code == ErrorCode::invalid_argument && failure.says(fault.first)));
    }
    for (const ImageView& bad :
         {ImageView{nullptr, 10, 10, 30}, ImageView{image.data, 0, 10, 30},
          ImageView{image.data, 10, 10, 29}, ImageView{image.data, 16'000, 16'000, 48'000}}) {
      CHECK(failure_of([&] { take(Photo{bad}); }).code == ErrorCode::invalid_argument);
    }
  };

  const TempDir dir;
  Mapper mapper(dir / "map");
  refuses_all([&](const auto& frame) { mapper.add(frame); });
  mapper.add(Scan{});
  CHECK(failure_of([&] { mapper.finish(); }).says("no points or photos"));
  for (const auto& sweep : patrol().before) mapper.add(sweep.scan());
  Detector detector(mapper.finish());
  CHECK(failure_of([&] { mapper.add(patrol().before[0].scan()); }).says("finished"));

  refuses_all([&](const auto& frame) { detector.detect(frame); });
  CHECK(failure_of([&] { detector.detect(Photo{image}); }).says("no camera part"));
  CHECK(failure_of([&] { detector.patch(1); }).says("no change 1"));
  CHECK(detector.detect(Scan{}).status == FrameStatus::lost);
  CHECK(detector.detect(patrol().before[0].scan()).status == FrameStatus::ok);
}
