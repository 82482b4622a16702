// A lidar driven through a hall with pillars, and the files that tools would save of it.
#pragma once

#include <algorithm>
#include <functional>
#include <sstream>
#include <string>
#include <vector>

#include "io/log.hpp"
#include "io/refusal.hpp"
#include "support/files.hpp"
#include "support/temp_dir.hpp"

namespace changedet::test {

using Route = std::vector<Pose>;
using Points = std::vector<Vec3d>;

inline std::string row_of(const std::vector<double>& values) {
  std::ostringstream row;
  row.precision(17);
  for (const double value : values) row << value << ' ';
  return row.str() + '\n';
}

inline std::string kitti_row(const Pose& pose) {
  const auto values = pose.rows();
  return row_of({values.begin(), values.end()});
}

inline std::string kitti_rows(const Route& route) {
  std::string rows;
  for (const Pose& pose : route) rows += kitti_row(pose);
  return rows;
}

inline std::string pcd_of(const Points& points, const std::string& viewpoint = "0 0 0 1 0 0 0\n") {
  return "FIELDS x y z\nSIZE 8 8 8\nTYPE F F F\nVIEWPOINT " + viewpoint + "POINTS " +
         std::to_string(points.size()) + "\nDATA binary\n" +
         std::string(reinterpret_cast<const char*>(points.data()), points.size() * sizeof(Vec3d));
}

inline bool is_near(const Pose& a, const Pose& b, double tolerance = 1e-5) {
  return norm(a.translation - b.translation) + (a.inverse() * b).angle_rad() < tolerance;
}

/// Where the ray enters the box and leaves it.
inline std::pair<double, double> crossing(const Box& box, const Vec3d& from, const Vec3d& along) {
  double enter = -1e9, leave = 1e9;
  for (double Vec3d::*axis : {&Vec3d::x, &Vec3d::y, &Vec3d::z}) {
    const double step = along.*axis == 0 ? 1e-12 : along.*axis;
    const double a = (box.min.*axis - from.*axis) / step, b = (box.max.*axis - from.*axis) / step;
    enter = std::max(enter, std::min(a, b));
    leave = std::min(leave, std::max(a, b));
  }
  return {enter, leave};
}

struct Hall {
  Box walls{{-6, -7, 0}, {21, 6, 4}};
  std::vector<Box> things{
      {{3, 3, 0}, {4, 4, 4}}, {{9, -5, 0}, {11, -3, 2}}, {{15, 3, 0}, {16, 5, 3}}};
  int beams = 12;

  /// In the sensor's frame.
  Points scan(const Pose& pose) const {
    Points points;
    for (int column = 0; column < 180; ++column) {
      for (int beam = 0; beam < beams; ++beam) {
        const double turn = radians(2 * column + 1), tilt = radians(2 * beam - beams + 1);
        const Vec3d ray{std::cos(tilt) * std::cos(turn), std::cos(tilt) * std::sin(turn),
                        std::sin(tilt)};
        const Vec3d along = pose.rotate(ray);
        double range = crossing(walls, pose.translation, along).second;
        for (const Box& thing : things) {
          const auto [enter, leave] = crossing(thing, pose.translation, along);
          if (enter > 0 && enter < leave) range = std::min(range, enter);
        }
        points.push_back(ray * range);
      }
    }
    return points;
  }
};

struct MadeUpDrive {
  TempDir scratch;
  std::filesystem::path folder = scratch / "drive";
  Route route;
  std::vector<Points> scans;

  /// Eight scans, 1.5 m apart. `bend` is 0 for a straight line.
  void drive(const Hall& hall = {}, double bend = 1) {
    route.clear();
    scans.clear();
    for (int i = 0; i < 8; ++i) {
      route.push_back(Pose::from_yaw(0.3 * bend * std::cos(i), {1.5 * i, bend * std::sin(i), 0.8}));
      scans.push_back(hall.scan(route.back()));
    }
  }

  Route reposed(const std::function<Pose(std::size_t, const Pose&)>& change) const {
    Route poses;
    for (std::size_t i = 0; i < route.size(); ++i) poses.push_back(change(i, route[i]));
    return poses;
  }

  void write(const std::string& poses) const {
    for (std::size_t i = 0; i < scans.size(); ++i) {
      save(folder / "scans" / (std::to_string(i) + ".pcd"), pcd_of(scans[i]));
    }
    save(folder / "poses.txt", poses);
  }

  /// The log puts a point of its last scan at `expected`.
  void check_last_point(const Vec3d& expected, const io::LogOptions& options = {}) const {
    const io::ScanFrame frame = io::Log(folder, options).read_scan(scans.size() - 1);
    const Vec3d placed = frame.world_from_sensor * frame.cloud.points.at(0).position.cast<double>();
    CHECK(norm(placed - expected) < 1e-3);
  }

  void check_fails(const std::string& cause, const io::LogOptions& options = {}) const {
    check_refused([&] { io::Log(folder, options).read_scan(0); }, cause);
  }
};

}  // namespace changedet::test
