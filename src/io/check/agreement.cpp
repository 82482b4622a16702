#include "io/check/agreement.hpp"

#include <tsl/robin_set.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <utility>

#include "changedet/core/random.hpp"
#include "changedet/map/range_view.hpp"
#include "changedet/voxel/voxel.hpp"
#include "io/statistics.hpp"

namespace changedet::io {
namespace {

struct RangeSpan {
  float near = std::numeric_limits<float>::infinity(), far = 0;

  bool empty() const { return far == 0; }
  void extend(const RangeSpan& other) {
    near = std::min(near, other.near);
    far = std::max(far, other.far);
  }
};

// The angle of (x, y) in turns, from -0.5 to 0.5. It is several times faster than `std::atan2`.
float turns_to(float x, float y) {
  return RangeView::bearing_of({x, y, 0}).column / RangeView::kColumns - 1.5F;
}

// A scan's nearest and farthest return in each direction.
class RangeImage {
 public:
  static constexpr int kColumns = 180, kRows = 90, kCells = kColumns * kRows;  // Of two degrees.

  RangeImage(const ScanSample& scan, const Pose& sensor_from_file) : spread_(scan.spread) {
    for (const Vec3d& point : scan.points) {
      const Vec3d p = sensor_from_file * point;
      const auto range = static_cast<float>(norm(p));
      if (!is_on_robot(range)) cells_[cell_of(p)].extend({range, range});
    }
  }

  static int cell_of(const Vec3d& direction) {
    const Vec3f p = (direction / (norm(direction) + 1e-9)).cast<float>();
    const float turn = turns_to(p.x, p.y) + 1.5F;
    const float tilt = 2 * turns_to(std::sqrt(p.x * p.x + p.y * p.y), p.z) + 0.5F;
    // Rounded, so that a level beam runs through the middle of a row.
    const int row = std::min(floor_to_int(tilt * kRows + 0.5F), kRows - 1);
    return row * kColumns + static_cast<int>(turn * kColumns) % kColumns;
  }

  /// With the cells next to it, which allows for a degree or two of error in a pose.
  RangeSpan around(int cell) const {
    const int row = cell / kColumns, column = cell % kColumns;
    RangeSpan span;
    for (int r = std::max(row - 1, 0); r <= std::min(row + 1, kRows - 1); ++r) {
      for (const int step : {kColumns - 1, 0, 1}) {
        span.extend(cells_[r * kColumns + (column + step) % kColumns]);
      }
    }
    return span;
  }

  const RangeSpan& at(int cell) const { return cells_[cell]; }
  bool is_on_robot(double range) const { return range <= 0.1 * spread_; }
  double tolerance(double range) const { return 0.03 * (spread_ + range); }

 private:
  double spread_;
  std::vector<RangeSpan> cells_ = std::vector<RangeSpan>(kCells);
};

struct ProbeCounts {
  double all = 0, confirmed = 0, seen_through = 0;

  double conflict() const {
    const double judged = confirmed + seen_through;
    return 20 * judged <= all ? 1 : seen_through / judged;
  }
};

Pose sensor_from_file(const PosedScan& scan) {
  return scan.in_world ? scan.world_from_sensor.inverse() : Pose{};
}

// Two scans, to be compared at any relative pose.
class ScanPair {
 public:
  ScanPair(const PosedScan& a, const PosedScan& b)
      : a_(a),
        b_(b),
        a_view_(a.sample, sensor_from_file(a)),
        b_view_(b.sample, sensor_from_file(b)) {}

  ProbeCounts count(const Pose& a_from_b) const {
    ProbeCounts counts;
    probe(a_view_, a_from_b * sensor_from_file(b_), b_.sample.probes, counts);
    probe(b_view_, a_from_b.inverse() * sensor_from_file(a_), a_.sample.probes, counts);
    return counts;
  }

 private:
  static void probe(const RangeImage& view, const Pose& view_from_file,
                    const std::vector<Vec3d>& probes, ProbeCounts& counts) {
    for (const Vec3d& point : probes) {
      ++counts.all;
      const Vec3d p = view_from_file * point;
      const double range = norm(p);
      const int cell = RangeImage::cell_of(p);
      if (view.is_on_robot(range) || view.at(cell).empty()) continue;
      const RangeSpan seen = view.around(cell);
      if (range < seen.near - view.tolerance(range)) {
        ++counts.seen_through;
      } else if (range < seen.far + view.tolerance(range)) {
        ++counts.confirmed;
      }
    }
  }

  PosedScan a_, b_;
  RangeImage a_view_, b_view_;
};

// A step along or about one axis. The same size moves a scene of this spread about as far.
Pose nudge(int axis, double size, double spread) {
  std::array<double, 6> v{};
  v[axis] = size;
  return Pose::from_quaternion(v[5] / 2, v[4] / 2, v[3] / 2, 1, Vec3d{v[0], v[1], v[2]} * spread);
}

std::vector<Vec3d> one_in_each_cube(const std::vector<Vec3d>& points, double side) {
  tsl::robin_set<std::uint64_t> taken;
  std::vector<Vec3d> kept;
  const auto step = [per_unit = 1 / side](double v) {  // The bias makes truncation a floor.
    return static_cast<std::uint64_t>(static_cast<std::int64_t>(v * per_unit + 0.5 + 0x1p50));
  };
  for (const Vec3d& p : points) {
    const std::uint64_t cube = (step(p.x) << 42) + (step(p.y) << 21) + step(p.z);
    if (taken.insert(scramble(cube)).second) kept.push_back(p);
  }
  return kept;
}

}  // namespace

ScanSample::ScanSample(std::vector<Vec3d> returns) : points(std::move(returns)) {
  constexpr double kCubesInSpread = 16, kSmallest = 1e-3;
  const auto is_absurd = [](const Vec3d& p) { return !(norm(p) < 1e12); };
  points.erase(std::remove_if(points.begin(), points.end(), is_absurd), points.end());
  constexpr std::size_t kEnoughForMedians = 2'000;
  std::vector<Vec3d> some;
  for (const std::size_t i : sample_indices(points.size(), kEnoughForMedians))
    some.push_back(points[i]);
  spread = median_distance(some, median(some));
  probes = one_in_each_cube(points, std::max(spread / kCubesInSpread, kSmallest));
}

double conflict(const PosedScan& a, const PosedScan& b) {
  return ScanPair(a, b).count(a.world_from_sensor.inverse() * b.world_from_sensor).conflict();
}

double shared_view(const PosedScan& a, const PosedScan& b) {
  const RangeImage a_view(a.sample, sensor_from_file(a)), b_view(b.sample, sensor_from_file(b));
  double either = 0, both = 0;
  for (int cell = 0; cell < RangeImage::kCells; ++cell) {
    const bool in_a = !a_view.around(cell).empty(), in_b = !b_view.around(cell).empty();
    either += in_a || in_b;
    both += in_a && in_b;
  }
  return both / std::max(either, 1.0);
}

bool motion_explains(const ScanSample& a, const ScanSample& b) {
  constexpr int kStepsEachWay = 5;
  const ScanPair scans({a, {}}, {b, {}});
  // A probe that is lost from view costs a little, or the best motion would be to look away.
  const auto cost = [](const ProbeCounts& counts) {
    return counts.seen_through - 0.1 * counts.confirmed;
  };
  const ProbeCounts standing = scans.count({});
  ProbeCounts best = standing;
  Pose a_from_b;
  for (const double step : {0.1, 0.05, 0.025}) {
    for (const int axis : {3, 0, 1, 2, 4, 5}) {  // Robots mostly turn about z, and go along x.
      const Pose start = a_from_b;
      for (int k = -kStepsEachWay; k <= kStepsEachWay; ++k) {
        const Pose tried = start * nudge(axis, k * step, a.spread);
        const ProbeCounts counts = scans.count(tried);
        if (cost(counts) >= cost(best)) continue;
        best = counts;
        a_from_b = tried;
      }
    }
  }
  return best.conflict() < standing.conflict() / 2 && best.confirmed > 0.8 * standing.confirmed;
}

}  // namespace changedet::io
