// Swaps one stage of the lidar detector: a robot that localises itself gives its own poses, and
// says when it does not trust them. The scene is drawn here, and no compiled library is linked.
#include <changedet/lidar/detector.hpp>
#include <changedet/lidar/mapper.hpp>
#include <iostream>

using namespace changedet;

// Stands for a robot's own localisation, such as RTK.
class SurveyedLocalizer {
 public:
  bool has_fix = true;

  explicit SurveyedLocalizer(const AlignParams&) {}

  Localization localize(const FilteredScan&, const Pose& given, LocalMap&, const Parallel&) const {
    Localization found;
    found.status = has_fix ? FrameStatus::ok : FrameStatus::lost;
    found.reason = has_fix ? "" : "no RTK fix";
    found.alignment.map_from_sensor = given;
    found.noise_m = 0.02F;
    return found;
  }

  static std::optional<Pose> map_from_drive() { return Pose{}; }
};

// How far a ray goes before it enters a box, or with `leaving` before it leaves it.
double range_to(const Box& box, const Vec3d& from, const Vec3d& ray, bool leaving) {
  double enter = 0, leave = Box::kHuge;
  for (const auto axis : {&Vec3d::x, &Vec3d::y, &Vec3d::z}) {
    const double a = (box.min.*axis - from.*axis) / ray.*axis;
    const double b = (box.max.*axis - from.*axis) / ray.*axis;
    enter = std::max(enter, std::min(a, b));
    leave = std::min(leave, std::max(a, b));
  }
  return leaving ? leave : enter < leave ? enter : Box::kHuge;
}

// What a 32-beam lidar at `from` sees of a hall, and of the things in it.
std::vector<Vec3f> scan_hall(const Vec3d& from, const std::vector<Box>& things) {
  std::vector<Vec3f> points;
  for (int column = 0; column < 600; ++column) {
    for (int beam = 0; beam < 32; ++beam) {
      const double azimuth = radians(0.6 * column + 0.1), elevation = radians(1.3 * beam - 25);
      const Vec3d ray{std::cos(azimuth) * std::cos(elevation),
                      std::sin(azimuth) * std::cos(elevation), std::sin(elevation)};
      double range = range_to({{-6, -7, 0}, {15, 8, 4}}, from, ray, true);
      for (const Box& thing : things) range = std::min(range, range_to(thing, from, ray, false));
      points.push_back((ray * range).cast<float>());
    }
  }
  return points;
}

int main() try {
  const LidarOptions options;
  const LidarParams params(options, options.voxel_size_m);
  const Box crate{{4, 3, 0}, {5, 4, 1}};

  MemoryMap map(options.voxel_size_m);
  LidarMapper mapper(map, params);
  for (int step = 0; step < 8; ++step) {
    const Vec3d at{1.0 * step, 0, 1.3};
    mapper.add({PointView::of(scan_hall(at, {})), Pose::from_translation(at)});
  }
  mapper.finish();

  LidarDetector<SurveyedLocalizer> detector(map, kUninformedModel, params);
  int compared = 0;
  for (int step = 0; step < 8; ++step) {
    const Vec3d at{step + 0.4, 0.3, 1.3};
    detector.localizer().has_fix = step != 3;
    const ScanResult result =
        detector.detect({PointView::of(scan_hall(at, {crate})), Pose::from_translation(at)});
    std::cout << step << ' ' << name_of(result.status) << ' ' << result.reason << '\n';
    compared += static_cast<int>(result.status == FrameStatus::ok);
  }
  const std::vector<Change> changes = detector.changes();
  std::cout << changes.size() << " changes\n";
  return compared == 7 && changes.size() == 1 && crate.contains(changes[0].box.centre()) ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
