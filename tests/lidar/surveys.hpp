// Merged clouds of simple scenes, sampled at random on their surfaces.
#pragma once

#include <algorithm>
#include <functional>
#include <vector>

#include "changedet/core/frames.hpp"
#include "changedet/core/random.hpp"

namespace changedet::test {

using Cloud = std::vector<Vec3f>;

inline Box standing(double x, double y, double length, double width, double height) {
  return {{x - length / 2, y - width / 2, 0}, {x + length / 2, y + width / 2, height}};
}

class Surveyor {
 public:
  Cloud points;

  Surveyor(double per_m2, std::uint64_t seed) : per_m2_(per_m2), random_(seed) {}

  /// `surface(u, v)` gives the point at those coordinates, which run from 0 to `u_m` and `v_m`.
  void sample(double u_m, double v_m, const std::function<Vec3d(double, double)>& surface) {
    for (int i = 0; i < static_cast<int>(per_m2_ * u_m * v_m); ++i) {
      const double u = draw(u_m), v = draw(v_m);
      points.push_back((surface(u, v) + Vec3d{draw(0.02), draw(0.02), draw(0.02)}).cast<float>());
    }
  }

  /// The ground from the origin to `length` and `width`, with the tops of the things on it.
  void from_above(double length, double width, const std::vector<Box>& things) {
    sample(length, width, [&](double x, double y) {
      double z = 0;
      for (const Box& thing : things) z = thing.contains({x, y, 0}) ? thing.max.z : z;
      return Vec3d{x, y, z};
    });
  }

  void sides_of(const std::vector<Box>& things) {
    for (const Box& box : things) {
      const Vec3d size = box.size();
      for (const double far : {0, 1}) {
        sample(size.x, size.z, [&](double u, double z) {
          return box.min + Vec3d{u, far * size.y, z};
        });
        sample(size.y, size.z, [&](double u, double z) {
          return box.min + Vec3d{far * size.x, u, z};
        });
      }
    }
  }

  /// Points all through a volume.
  void fill(const Box& box, int count) {
    for (int i = 0; i < count; ++i) {
      const Vec3d size = box.size();
      points.push_back((box.min + Vec3d{draw(size.x), draw(size.y), draw(size.z)}).cast<float>());
    }
  }

  double draw(double most) {
    return most * static_cast<double>(random_.below(1 << 20)) / (1 << 20);
  }

 private:
  double per_m2_;
  Random random_;
};

/// Unlike buildings and posts along both sides of a street 16 m wide. `plan` picks which street.
inline Cloud street_cloud(double length, std::vector<Box> things, std::uint64_t seed,
                          std::uint64_t plan = 0) {
  Surveyor planner(0, 100 + plan), surveyor(60, seed);
  for (const double y : {1.5, 14.5}) {
    for (double x = 0; x < length - 7;) {
      const double front = 3 + planner.draw(4);
      things.push_back(standing(x + front / 2, y, front, 1 + planner.draw(2), 2 + planner.draw(2)));
      things.push_back(standing(x + planner.draw(3), y < 8 ? 4 : 12, 0.3, 0.3, 3));
      x += front + 1 + planner.draw(2);
    }
  }
  surveyor.from_above(length, 16, things);
  surveyor.sides_of(things);
  return surveyor.points;
}

inline Cloud mapped_by(Cloud cloud, const std::function<Vec3d(const Vec3d&)>& move) {
  for (Vec3f& point : cloud) point = move(point.cast<double>()).cast<float>();
  return cloud;
}

inline Scan scan_of(const Cloud& cloud) {
  Scan scan{PointView::of(cloud), {}};
  scan.merged = true;
  return scan;
}

}  // namespace changedet::test
