#include "pipeline/lidar/evidence.hpp"

#include "changedet/voxel/features.hpp"
#include "kernels/kernels.hpp"
#include "pipeline/lidar/nearest.hpp"

namespace changedet::lidar {
namespace {

constexpr std::size_t kNodeChunk = 512;
constexpr int kSupportOfHit = 2, kMostSupport = 6;
constexpr float kLeastEvidence = 0.1F;
constexpr float kHueChange = 0.1F;

std::uint8_t* support_of_match(const Scene& scene, const Node& node) {
  const float radius_m = scene.match_radius_m(node.position);
  VoxelKey key = node.key;
  MapTile* tile = scene.map.tile_at(key);
  std::uint32_t index = tile != nullptr ? tile->voxels.find(key) : VoxelGrid<Voxel>::kNone;
  const bool in_own_voxel = index != VoxelGrid<Voxel>::kNone &&
                            squared_norm(scene.lattice.position(key, tile->voxels[index]) -
                                         node.position) < square(radius_m);
  if (in_own_voxel) return &tile->support[index];

  const Nearest nearest = nearest_voxel(scene.map, scene.lattice, node.position, radius_m);
  if (!nearest.found) return nullptr;
  tile = scene.map.tile_at(nearest.key);
  return &tile->support[tile->voxels.find(nearest.key)];
}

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

template <class Surface>
float gap_to(const Surface& surface, const Scene& scene, const Vec3f& position) {
  const auto standing = [&](const Vec3f& other) { return scene.is_standing(other); };
  Nearest nearest =
      nearest_voxel(surface, scene.lattice, position, scene.wide_gap_m() / 2, standing);
  if (!nearest.found)
    nearest = nearest_voxel(surface, scene.lattice, position, scene.wide_gap_m(), standing);
  return nearest.distance_m / scene.wide_gap_m();
}

/// A merged cloud has no rays. But its maker saw the ground here on several sides, and would have
/// seen what stood on it.
float emptiness_by_coverage(const Scene& scene, const Node& node) {
  const Vec3f foot = node.position - Vec3f{0, 0, node.height_m};
  const int reach = scene.lattice.voxels_in(0.7F);
  unsigned sides = 0;
  scene.map.for_each_voxel(
      Reach{reach, 1}.around(scene.lattice.key_of(foot)),
      [&](const VoxelKey& key, const Voxel& voxel) {
        const Vec3f at = scene.lattice.position(key, voxel);
        if (!scene.is_standing(at))
          sides |= 1U << (static_cast<int>(at.x > foot.x) + 2 * static_cast<int>(at.y > foot.y));
      });
  constexpr float kBySides[] = {0, 0, 0.25F, 0.6F, 1};
  return kBySides[__builtin_popcount(sides)];
}

float emptiness_in_map(const Scene& scene, const Node& node) {
  if (!scene.options.visibility || scene.map.vacated(node.key)) return 1;
  const float by_rays = scene.views.look_at(node.position).emptiness();
  const MapTile* tile = scene.map.tile_at(node.key);
  return tile != nullptr && tile->from_cloud ? std::max(by_rays, emptiness_by_coverage(scene, node))
                                             : by_rays;
}

struct Departures {
  std::vector<Node> nodes;
  std::vector<std::uint8_t*> weakened;  ///< Supports, which other threads are still reading.
};

/// Support wears off first, so a twig that one scan hits and the next misses is never suspected.
void weigh_departure(const Scene& scene, MapTile& tile, std::size_t i, const Bearing& bearing,
                     Departures& found) {
  Node node = scene.node(tile.voxels.key(i), tile.voxels[i]);
  if (!node.standing() || scene.is_ignored(node.position)) return;
  Sightings sightings;
  sightings.add(look(*scene.today.view, bearing));
  node.evidence = sightings.emptiness();
  if (node.evidence < kLeastEvidence) return;
  if (tile.support[i] > 0) {
    if (sightings.count(Sight::clear) > 0) found.weakened.push_back(&tile.support[i]);
    return;
  }
  node.gap = gap_to(SeenToday{scene}, scene, node.position);
  if (node.gap * scene.wide_gap_m() < scene.gone_radius_m()) return;
  found.nodes.push_back(node);
}

Departures departures_in(const Scene& scene, MapTile& tile) {
  const Posef sensor_from_tile =
      scene.today.sensor_from_local * Posef::from_translation(scene.map.origin_of(tile));
  const auto min_range_m = static_cast<float>(scene.options.min_range_m),
             max_range_m = static_cast<float>(scene.options.max_range_m);
  Departures departed;
  std::array<Vec3f, 256> points;
  std::array<Bearing, points.size()> bearings;
  for (std::size_t begin = 0; begin < tile.positions.size(); begin += points.size()) {
    const std::size_t count = std::min(points.size(), tile.positions.size() - begin);
    kernels::transform_points(sensor_from_tile, {&tile.positions[begin], count},
                              {points.data(), count});
    for (std::size_t k = 0; k < count; ++k) bearings[k] = RangeView::bearing_of(points[k]);
    for (std::size_t k = 0; k < count; ++k) {
      const bool in_range = bearings[k].range_m > min_range_m && bearings[k].range_m < max_range_m;
      if (in_range && may_see_past(*scene.today.view, bearings[k]))
        weigh_departure(scene, tile, begin + k, bearings[k], departed);
    }
  }
  return departed;
}

/// The least difference in hue from the coloured map voxels beside `node`; 0 if there are none.
float hue_change(const Scene& scene, const Node& node) {
  const Vec3f now = opponent_colour(node.voxel.colour);
  float least = Boxf::kHuge;
  scene.map.for_each_voxel(keys_around(node.key, 1), [&](const VoxelKey&, const Voxel& voxel) {
    if (!voxel.coloured) return;
    const Vec3f before = opponent_colour(voxel.colour);
    least = std::min(least, square(now.y - before.y) + square(now.z - before.z));
  });
  return least == Boxf::kHuge ? 0 : std::sqrt(least);
}

}  // namespace

std::vector<Node> match_with_map(const Scene& scene) {
  const VoxelisedScan& scan = scene.window.newest();
  std::vector<Node> today(scan.size());
  std::vector<std::uint8_t*> supports(scan.size());
  scene.workers.for_each(scan.size(), kNodeChunk, [&](std::size_t i) {
    today[i] = scene.node(scan.key(i), scan.voxels[i]);
    supports[i] = support_of_match(scene, today[i]);
    today[i].matched = supports[i] != nullptr;
  });
  for (std::uint8_t* support : supports) {
    if (support != nullptr)
      *support = static_cast<std::uint8_t>(std::min(*support + kSupportOfHit, kMostSupport));
  }
  return today;
}

void weigh_arrivals(const Scene& scene, std::vector<Node>& today) {
  scene.workers.for_each(today.size(), kNodeChunk, [&](std::size_t i) {
    Node& node = today[i];
    if (node.matched || !node.standing() || scene.is_ignored(node.position)) return;
    const Vec3f seen_at = scene.today.sensor_from_local * node.position;
    node.solidity = solidity(*scene.today.view, RangeView::bearing_of(seen_at));
    const bool alone = node.solidity < 0.5F && scene.window.newest().sums[i].count() < 3;
    node.stray = alone || scene.body.contains(seen_at);
    const float evidence = node.stray ? 0 : emptiness_in_map(scene, node);
    if (evidence < kLeastEvidence) return;
    node.evidence = evidence;
    node.gap = gap_to(scene.map, scene, node.position);
  });
}

std::vector<Node> weigh_departures(const Scene& scene) {
  if (!scene.options.visibility) return {};
  std::vector<Departures> by_tile(scene.map.tiles().size());
  scene.workers.for_each(by_tile.size(), 1, [&](std::size_t t) {
    by_tile[t] = departures_in(scene, *scene.map.tiles()[t]);
  });
  std::vector<Node> departed;
  for (const Departures& found : by_tile) {
    departed.insert(departed.end(), found.nodes.begin(), found.nodes.end());
    for (std::uint8_t* support : found.weakened) --*support;
  }
  return departed;
}

std::vector<Node> weigh_colours(const Scene& scene, const std::vector<Node>& today) {
  std::vector<Node> recoloured;
  if (!scene.options.novelty) return recoloured;
  for (const Node& node : today) {
    if (!node.voxel.coloured || !node.matched || !node.standing() ||
        scene.is_ignored(node.position))
      continue;
    const float change = hue_change(scene, node);
    if (change < kHueChange) continue;
    recoloured.push_back(node);
    recoloured.back().evidence = std::min(change / (2 * kHueChange), 1.0F);
    recoloured.back().gap = recoloured.back().evidence;
  }
  return recoloured;
}

}  // namespace changedet::lidar
