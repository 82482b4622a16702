#include "io/tiles.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "io/statistics.hpp"

namespace changedet::io {
namespace {

// The share of `points` that lie over the ground plan of `others`.
double share_over(const std::vector<Vec3d>& points, const std::vector<Vec3d>& others) {
  Box plan;
  for (const Vec3d& p : others) plan.extend(p);
  const auto over = std::count_if(points.begin(), points.end(), [&](const Vec3d& p) {
    return plan.min.x <= p.x && p.x <= plan.max.x && plan.min.y <= p.y && p.y <= plan.max.y;
  });
  return static_cast<double>(over) / static_cast<double>(points.size());
}

bool lie_side_by_side(const std::vector<std::vector<Vec3d>>& samples) {
  for (const auto& a : samples) {
    for (const auto& b : samples) {
      if (&a != &b && share_over(a, b) > 0.5) return false;  // A tile's buffer is narrower.
    }
  }
  return true;
}

}  // namespace

bool are_tiles(const std::vector<FrameFile>& files, const LogOptions& options) {
  constexpr std::size_t kPoints = 1000;
  if (options.still || options.points == PointFrame::sensor) return false;
  if (options.points == PointFrame::world) return true;
  if (files.size() < 2) return false;
  // Neighbours in the list are the likeliest to overlap.
  const std::size_t middle = files.size() / 2;
  std::vector<std::vector<Vec3d>> samples;
  for (const std::size_t i : std::set<std::size_t>{0, 1, middle - 1, middle}) {
    Cloud cloud = read_cloud(files[i].path, options.bin_layout);
    cloud.scale(metres_in(options.units));
    if (auto sample = cloud.sample(kPoints); !sample.empty()) samples.push_back(std::move(sample));
  }
  // Flight strips overlap, but lie in a grid's coordinates.
  const bool far = std::all_of(samples.begin(), samples.end(), [](const auto& sample) {
    constexpr double kGridCoordinateM = 1e4;
    return norm(median(sample)) > kGridCoordinateM;
  });
  return samples.size() > 1 && (far || lie_side_by_side(samples));
}

Cloud join_tiles(std::vector<Cloud> tiles) {
  tiles.erase(std::remove_if(tiles.begin(), tiles.end(), [](auto& t) { return t.points.empty(); }),
              tiles.end());
  if (tiles.size() < 2) return tiles.empty() ? Cloud{} : std::move(tiles[0]);
  Cloud whole;
  whole.has_intensity = whole.has_colour = true;
  std::vector<Vec3d> origins;
  std::size_t count = 0;
  for (const Cloud& tile : tiles) {
    origins.push_back(tile.origin);
    count += tile.points.size();
    whole.has_intensity = whole.has_intensity && tile.has_intensity;
    whole.has_colour = whole.has_colour && tile.has_colour;
  }
  whole.origin = median(origins);
  whole.points.reserve(count);
  for (Cloud& tile : tiles) {
    for (CloudPoint point : tile.points) {
      const Vec3d in_file = point.position.cast<double>() + tile.origin;
      point.position =
          in_file == Vec3d{} ? Vec3f{NAN, NAN, NAN} : (in_file - whole.origin).cast<float>();
      whole.points.push_back(point);
    }
    tile = {};  // So that the points are never held twice.
  }
  return whole;
}

}  // namespace changedet::io
