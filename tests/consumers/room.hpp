// A room to scan, and the check that a crate is found in it.
#pragma once

#include <algorithm>
#include <changedet/changedet.hpp>
#include <cmath>
#include <vector>

inline const changedet::Box kRoom{{-9.1, -6.1, 0.1}, {11.1, 7.1, 4.1}};
inline const changedet::Box kCrate{{4.1, 1.1, 0}, {5.3, 2.3, 1.3}};

/// The distances at which a ray enters and leaves a box.
inline std::pair<double, double> cross_box(const changedet::Box& box, const changedet::Vec3d& from,
                                           const changedet::Vec3d& ray) {
  double enter = 0, leave = 100;
  for (const auto axis : {&changedet::Vec3d::x, &changedet::Vec3d::y, &changedet::Vec3d::z}) {
    const double a = (box.min.*axis - from.*axis) / ray.*axis;
    const double b = (box.max.*axis - from.*axis) / ray.*axis;
    enter = std::max(enter, std::min(a, b));
    leave = std::min(leave, std::max(a, b));
  }
  return {enter, leave};
}

inline std::vector<changedet::Vec3f> scan_room(const changedet::Vec3d& from, bool with_crate) {
  std::vector<changedet::Vec3f> points;
  for (int i = 0; i < 48 * 512; ++i) {
    const int beam = i / 512;
    const double yaw = changedet::radians((i + 0.5) * 360 / 512),
                 pitch = changedet::radians(beam - 27.5);
    const changedet::Vec3d ray{std::cos(yaw) * std::cos(pitch), std::sin(yaw) * std::cos(pitch),
                               std::sin(pitch)};
    const auto [enter, leave] = cross_box(kCrate, from, ray);
    const double range = with_crate && enter < leave ? enter : cross_box(kRoom, from, ray).second;
    points.push_back((ray * range).cast<float>());
  }
  return points;
}

/// `hand_over(points, take)` calls `take` with a view of the points, however the caller keeps them.
template <class HandOver>
bool finds_crate(const HandOver& hand_over) {
  const auto drive = [&](bool with_crate, const auto& take) {
    for (int step = 0; step < 5; ++step) {
      const changedet::Vec3d at{0.5 * step, 0, 1.6};
      hand_over(scan_room(at, with_crate), [&](const changedet::PointView& view) {
        take(changedet::Scan{view, changedet::Pose::from_translation(at)});
      });
    }
  };
  changedet::Mapper mapper("room.cdmap", {}, changedet::WriteMode::overwrite);
  drive(false, [&](const changedet::Scan& scan) { mapper.add(scan); });
  changedet::Detector detector(mapper.finish());
  drive(true, [&](const changedet::Scan& scan) { detector.detect(scan); });
  const std::vector<changedet::Change> changes = detector.changes();
  return changes.size() == 1 && changes[0].box.overlaps(kCrate);
}
