#include "lidar/map_planes.hpp"

#include <nanoflann.hpp>

#include "changedet/voxel/shape.hpp"
#include "lidar/nearest.hpp"

namespace changedet::lidar {
namespace {

Shape shape_around(const LocalMap& map, const VoxelKey& key, const Vec3f& position, int radius) {
  Scatter scatter;
  map.for_each_voxel(keys_around(key, radius), [&](const VoxelKey& at, const Voxel& voxel) {
    scatter.add(map.lattice().position(at, voxel) - position);
  });
  return scatter.shape(0.005F);
}

/// The arc of one beam is a line, and fitting to it would pull today's arcs onto the map's.
bool is_line(const Shape& shape, const LocalMap& map) {
  return shape.spread_m.y < 0.35F * map.lattice().voxel_size_m();
}

std::optional<Plane> plane_through(const LocalMap& map, const VoxelKey& key, const Vec3f& position,
                                   const Vec3f& seen_at) {
  Shape shape = shape_around(map, key, position, 2);
  if (is_line(shape, map) && std::abs(shape.tangent.z) > 0.9F && shape.linear > 0.5F) {
    const Vec3f aside{seen_at.x - position.x, seen_at.y - position.y, 0};  // A pole or a trunk.
    if (squared_norm(aside) > 1e-6F) return Plane{position, aside / norm(aside), 0.5F};
  }
  if (is_line(shape, map)) shape = shape_around(map, key, position, 4);
  if (is_line(shape, map)) return std::nullopt;
  return Plane{position, shape.normal, 0.05F + square(1 - shape.spread_m.x / shape.spread_m.y)};
}

struct PlaneCloud {
  std::vector<Plane> planes;

  std::size_t kdtree_get_point_count() const { return planes.size(); }
  float kdtree_get_pt(std::size_t i, std::size_t axis) const {
    const Vec3f& p = planes[i].point;
    return axis == 0 ? p.x : axis == 1 ? p.y : p.z;
  }
  template <class Bounds>
  bool kdtree_get_bbox(Bounds& /*unused*/) const {
    return false;
  }
};

/// One plane for each 3x3x3 voxels.
std::vector<Plane> thinned_planes(const LocalMap& map, const MapTile& tile) {
  std::vector<Plane> planes;
  VoxelGrid<std::uint8_t> taken;
  const Vec3f origin = map.origin_of(tile);
  for (std::size_t i = 0; i < tile.voxels.size(); ++i) {
    const VoxelKey& key = tile.voxels.key(i);
    if (std::exchange(taken.at(key / 3), 1) != 0) continue;
    const Vec3f position = origin + tile.positions[i];
    if (const auto plane = plane_through(map, key, position, position)) planes.push_back(*plane);
  }
  return planes;
}

PlaneCloud thinned_planes(const LocalMap& map, Workers& workers) {
  std::vector<std::vector<Plane>> by_tile(map.tiles().size());
  workers.for_each(by_tile.size(), 1,
                   [&](std::size_t i) { by_tile[i] = thinned_planes(map, *map.tiles()[i]); });
  PlaneCloud cloud;
  for (const auto& planes : by_tile)
    cloud.planes.insert(cloud.planes.end(), planes.begin(), planes.end());
  return cloud;
}

}  // namespace

std::optional<Plane> nearest_plane(const LocalMap& map, const Vec3f& point, float gate_m) {
  const Nearest nearest = nearest_voxel(map, map.lattice(), point, gate_m);
  return nearest.found ? plane_through(map, nearest.key, nearest.position, point) : std::nullopt;
}

struct CoarsePlanes::Index {
  explicit Index(PlaneCloud planes) : cloud(std::move(planes)), tree(3, cloud) {}

  PlaneCloud cloud;
  nanoflann::KDTreeSingleIndexAdaptor<nanoflann::L2_Simple_Adaptor<float, PlaneCloud>, PlaneCloud,
                                      3, std::uint32_t>
      tree;
};

CoarsePlanes::CoarsePlanes(const LocalMap& map, Workers& workers)
    : index_(std::make_unique<Index>(thinned_planes(map, workers))) {}

CoarsePlanes::~CoarsePlanes() = default;

std::optional<Plane> CoarsePlanes::nearest(const Vec3f& point, float gate_m) const {
  const float query[] = {point.x, point.y, point.z};
  std::uint32_t found = 0;
  float squared = 0;
  if (index_->tree.knnSearch(query, 1, &found, &squared) == 0 || squared > square(gate_m))
    return std::nullopt;
  return index_->cloud.planes[found];
}

}  // namespace changedet::lidar
