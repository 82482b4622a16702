#include "lidar/departures.hpp"

#include <array>

#include "kernels/kernels.hpp"
#include "lidar/nearest.hpp"

namespace changedet::lidar {
namespace {

/// What this drive has seen: the newest scan, and the mapped voxels that earlier ones confirmed.
struct SeenToday {
  const Scene& scene;

  template <class Visit>
  void for_each_voxel(const KeyBox& box, Visit&& visit) const {
    scene.window.newest().for_each_voxel(box, visit);
    scene.map.for_each_entry(box, [&](const VoxelKey& key, const MapTile& tile, std::uint32_t i) {
      if (tile.support[i] > 0) visit(key, tile.voxels[i]);
    });
  }
};

std::vector<SeenThrough> look_through(const Scene& scene, MapTile& tile) {
  const RangeView& rays = *scene.today.view;
  const Posef sensor_from_tile =
      scene.today.sensor_from_local * Posef::from_translation(scene.map.origin_of(tile));
  const auto min_range_m = static_cast<float>(scene.options.min_range_m);
  const auto max_range_m = static_cast<float>(scene.options.max_range_m);
  std::vector<SeenThrough> found;
  std::array<Vec3f, 256> points;
  std::array<Bearing, points.size()> bearings;
  for (std::size_t begin = 0; begin < tile.positions.size(); begin += points.size()) {
    const std::size_t count = std::min(points.size(), tile.positions.size() - begin);
    kernels::transform_points(sensor_from_tile, {&tile.positions[begin], count},
                              {points.data(), count});
    for (std::size_t k = 0; k < count; ++k) bearings[k] = RangeView::bearing_of(points[k]);
    for (std::size_t k = 0; k < count; ++k) {
      const bool in_range = bearings[k].range_m > min_range_m && bearings[k].range_m < max_range_m;
      if (!in_range || !may_see_past(rays, bearings[k])) continue;
      const Sight sight = look(rays, bearings[k]);
      if (sight > Sight::touched)
        found.push_back({&tile, static_cast<std::uint32_t>(begin + k), sight});
    }
  }
  return found;
}

std::optional<Node> departure(const Scene& scene, const SeenThrough& seen) {
  if (seen.tile->support[seen.index] > 0) return std::nullopt;
  Node node = scene.node(seen.tile->voxels.key(seen.index), seen.tile->voxels[seen.index]);
  if (!node.standing() || scene.is_ignored(node.position) ||
      seen.tile->departure_is_accepted(node.key))
    return std::nullopt;
  const Nearest near =
      scene.nearest_standing(SeenToday{scene}, node.position, scene.wide_gap_m() / 2);
  if (near.distance_m < scene.gone_radius_m()) return std::nullopt;
  Sightings sightings;
  sightings.add(seen.sight);
  node.evidence = sightings.emptiness();
  node.gap = near.found ? near.distance_m / scene.wide_gap_m()
                        : scene.gap_to(scene.window.newest(), node.position);
  return node;
}

}  // namespace

std::vector<SeenThrough> look_through_map(const Scene& scene) {
  const std::vector<MapTile*>& tiles = scene.map.tiles();
  std::vector<std::vector<SeenThrough>> by_tile(tiles.size());
  scene.workers.for_each(tiles.size(), 1,
                         [&](std::size_t t) { by_tile[t] = look_through(scene, *tiles[t]); });
  std::vector<SeenThrough> all;
  for (const std::vector<SeenThrough>& found : by_tile)
    all.insert(all.end(), found.begin(), found.end());
  return all;
}

std::vector<Node> weigh_departures(const Scene& scene,
                                   const std::vector<SeenThrough>& seen_through) {
  std::vector<Node> departed =
      gather<Node>(scene.workers, seen_through.size(), 256,
                   [&](std::size_t i) { return departure(scene, seen_through[i]); });
  // Support wears off first, so a twig that one scan hits and the next misses is never suspected.
  for (const auto& [tile, index, sight] : seen_through) {
    if (sight == Sight::clear && tile->support[index] > 0) --tile->support[index];
  }
  return departed;
}

}  // namespace changedet::lidar
