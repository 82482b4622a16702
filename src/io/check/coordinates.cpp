#include "io/check/coordinates.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "io/file.hpp"
#include "io/statistics.hpp"
#include "io/text.hpp"

namespace changedet::io {
namespace {

using Axis = double Vec3d::*;
constexpr Axis kAxes[] = {&Vec3d::x, &Vec3d::y, &Vec3d::z};
constexpr std::size_t kCoordinateSample = 4096;
constexpr double kFarM = 1e5;  // From here, six printed digits resolve only a metre.

// The step between the values that an axis takes, or 0 if they do not repeat as a grid's do.
double grid_step(const std::vector<Vec3d>& points, Axis axis) {
  constexpr std::size_t kRepeats = 32;
  std::vector<double> values;
  values.reserve(points.size());
  for (const Vec3d& p : points) values.push_back(p.*axis);
  std::sort(values.begin(), values.end());
  values.erase(std::unique(values.begin(), values.end()), values.end());
  if (values.size() < 2 || points.size() - values.size() < kRepeats) return 0;
  double step = values[1] - values[0];
  for (std::size_t i = 2; i < values.size(); ++i) step = std::min(step, values[i] - values[i - 1]);
  return step;
}

// The median distance from a few of the points to their nearest neighbours.
double point_spacing(const Cloud& cloud) {
  constexpr std::size_t kProbes = 15;
  return median_of(cloud.sample(kProbes), [&](const Vec3d& probe) {
    const Vec3f from = (probe - cloud.origin).cast<float>();
    float nearest = std::numeric_limits<float>::infinity();
    for (const CloudPoint& point : cloud.points) {
      const float squared = squared_norm(point.position - from);
      if (squared > 0 && squared < nearest) nearest = squared;
    }
    return std::sqrt(nearest);
  });
}

bool is_multiple(double value, double step) { return std::abs(std::remainder(value, step)) < 1e-4; }

// A route that was drawn on a grid keeps its pace along `axis`, or keeps to the grid along `other`.
bool staggers(const std::vector<Vec3d>& route, Axis axis, Axis other) {
  std::size_t slanted = 0, uneven = 0;
  for (std::size_t i = 2; i < route.size(); ++i) {
    const Vec3d last = route[i - 1] - route[i - 2], step = route[i] - route[i - 1];
    slanted += step.*axis != 0 && !is_multiple(step.*other, 0.25);
    uneven += step.*axis != last.*axis;
  }
  return slanted > 0 && uneven > 0;
}

}  // namespace

void require_precise(const Cloud& cloud) {
  constexpr double kCoarseM = 0.11;
  if (norm(cloud.origin) < kFarM) return;
  const std::vector<Vec3d> points = cloud.sample(kCoordinateSample);
  double finest = std::numeric_limits<double>::infinity(), coarsest = 0;
  for (const Axis axis : kAxes) {
    const double step = grid_step(points, axis);
    finest = std::min(finest, step);
    if (std::abs(cloud.origin.*axis) > kFarM / 2) coarsest = std::max(coarsest, step);
  }
  // A voxel grid's centres have one step on every axis. Rounding spares the small numbers.
  if (coarsest < kCoarseM || finest > 0.9 * coarsest) return;
  fail("its coordinates are rounded to " + in_short(coarsest) +
       " m, as 32-bit floats or too few digits leave UTM; save them as doubles, as LAS or from a "
       "local origin (--no-check takes them as they are)");
}

void require_metres(const Cloud& cloud) {
  constexpr std::size_t kEnoughPoints = 1000;
  constexpr double kWideM = 100, kSparseM = 2, kNarrowM = 0.1;
  const std::vector<Vec3d> points = cloud.sample(kCoordinateSample);
  if (points.size() < kEnoughPoints) return;
  Box bounds;
  for (const Vec3d& p : points) bounds.extend(p);
  const Vec3d size = bounds.size();
  if (std::max(size.x, size.y) < std::min(kNarrowM, size.z / 100)) {
    fail("its x and y seem to be degrees; project them to metres, such as UTM");
  }
  if (median_distance(points, median(points)) < kWideM) return;
  if (const double spacing = point_spacing(cloud); spacing > kSparseM) {
    fail("in metres its points would lie " + in_short(spacing) +
         " m apart; give their unit, as in --units mm");
  }
}

std::optional<Rounding> find_rounding(const std::vector<Vec3d>& route) {
  if (route.size() < 3) return std::nullopt;
  // The larger coordinate loses its digits first.
  const bool northing = std::abs(route[0].y) > std::abs(route[0].x);
  const Axis axis = northing ? &Vec3d::y : &Vec3d::x, other = northing ? &Vec3d::x : &Vec3d::y;
  for (const double step_m : {10.0, 1.0, 0.5, 0.25}) {  // Six digits, seven, and floats.
    const auto on_grid = [&](const Vec3d& p) {
      return std::abs(p.*axis) > kFarM && is_multiple(p.*axis, step_m);
    };
    if (std::all_of(route.begin(), route.end(), on_grid)) {
      return Rounding{step_m, staggers(route, axis, other)};
    }
  }
  return std::nullopt;
}

}  // namespace changedet::io
