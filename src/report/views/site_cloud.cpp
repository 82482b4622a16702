#include "report/views/site_cloud.hpp"

#include <utility>

#include "changedet/core/random.hpp"

namespace changedet::report {
namespace {

constexpr std::size_t kMostSitePoints = 250'000;
constexpr double kCubeGrowth = 1.3;

}  // namespace

bool SiteCloud::is_first_in_cube(const Vec3d& point) {
  std::uint64_t key = 0;
  for (const double v : {point.x, point.y, point.z})  // The bias makes truncation a floor.
    key = scramble(key + static_cast<std::int64_t>(v / cube_m_ + 0x1p40));
  return cubes_.insert(key).second;
}

void SiteCloud::add(const Vec3d& point) {
  if (is_first_in_cube(point)) points_.push_back(point);
  if (points_.size() <= kMostSitePoints) return;
  cube_m_ *= kCubeGrowth;
  cubes_.clear();
  for (const Vec3d& kept : std::exchange(points_, {})) {
    if (is_first_in_cube(kept)) points_.push_back(kept);
  }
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
  ByteWriter out;
  for (const Vec3d& point : points_) {
    const Vec3d at = point - box.min;
    for (const double share : {at.x / size.x, at.y / size.y, at.z / size.z}) {
      out.put(static_cast<std::uint16_t>(std::lround(share * 65'535)));
    }
  }
  return out.take();
}

}  // namespace changedet::report
