#include "report/views/site_cloud.hpp"

#include <algorithm>
#include <cstdint>

#include "changedet/voxel/voxel.hpp"

namespace changedet::report {
namespace {

constexpr std::size_t kMostSitePoints = 250'000;
constexpr double kCubeGrowth = 1.3;

}  // namespace

bool SiteCloud::is_first_in_cube(const Vec3d& point) {
  const auto index = [&](double v) {  // The bias makes truncation a floor.
    return static_cast<int>(static_cast<std::int64_t>(v / cube_m_ + 0x1p40) - (1LL << 40));
  };
  return cubes_.insert({index(point.x), index(point.y), index(point.z)});
}

void SiteCloud::add(const Vec3d& point, double voxel_size_m) {
  if (is_first_in_cube(point)) points_.push_back(point);
  if (points_.size() <= kMostSitePoints) return;
  cube_m_ = std::max(cube_m_, voxel_size_m) * kCubeGrowth;
  cubes_ = {};
  std::size_t kept = 0;
  for (const Vec3d& earlier : points_) {
    if (is_first_in_cube(earlier)) points_[kept++] = earlier;
  }
  points_.resize(kept);
}

Box SiteCloud::bounds() const {
  if (points_.empty()) return {{}, {}};
  Box box;
  for (const Vec3d& point : points_) box.extend(point);
  return box.grown(cube_m_);
}

Bytes SiteCloud::packed() const {
  const Box box = bounds();
  const Vec3d size = box.size();
  Bytes bytes;
  bytes.reserve(points_.size() * 3 * sizeof(std::uint16_t));
  for (const Vec3d& point : points_) {
    const Vec3d at = point - box.min;
    for (const double share : {at.x / size.x, at.y / size.y, at.z / size.z}) {
      const auto step =
          static_cast<unsigned>(floor_to_int(static_cast<float>(share) * 65'535 + 0.5F));
      bytes.push_back(step & 255);
      bytes.push_back(step >> 8);
    }
  }
  return bytes;
}

}  // namespace changedet::report
