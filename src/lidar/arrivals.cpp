#include "lidar/arrivals.hpp"

#include "changedet/voxel/features.hpp"
#include "lidar/nearest.hpp"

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

/// Rain and dust give returns that are few, faint, and passed by the rays around them.
bool is_airborne(const Node& node, std::uint32_t points) {
  constexpr int kFaintRank = 20;
  const bool few = points < 3;
  const bool faint = node.voxel.intensity > 0 && node.voxel.intensity < kFaintRank;
  return node.solidity < 0.5F ? few || faint : node.solidity < 0.75F && few && faint;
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
  // It may well have missed the back of something that it has, though.
  const float by_sides = kBySides[__builtin_popcount(sides)];
  return by_sides == 0
             ? 0
             : by_sides * std::min(square(scene.gap_to(scene.map, node.position) / 0.8F), 1.0F);
}

float emptiness_in_map(const Scene& scene, const Node& node) {
  const MapTile* tile = scene.map.tile_at(node.key);
  if (tile != nullptr && tile->arrival_is_accepted(node.key)) return 0;
  if (!scene.options.visibility || (tile != nullptr && tile->is_vacated(node.key))) return 1;
  const float by_rays = scene.views.look_at(node.position).emptiness();
  return tile != nullptr && tile->from_cloud ? std::max(by_rays, emptiness_by_coverage(scene, node))
                                             : by_rays;
}

/// The least difference in hue from the coloured map voxels beside `node`; 0 if there are none.
float hue_change(const Scene& scene, const Node& node) {
  const Vec3f now = opponent_colour(node.voxel.colour);
  float least = Boxf::kHuge;
  scene.map.for_each_voxel(keys_around(node.key, 1), [&](const VoxelKey&, const Voxel& voxel) {
    if (!voxel.coloured || least < square(kHueChange)) return;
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
    today[i] = {scan.key(i), scan.voxels[i], scene.lattice.position(scan.key(i), scan.voxels[i])};
    supports[i] = support_of_match(scene, today[i]);
    today[i].matched = supports[i] != nullptr;
  });
  for (std::uint8_t* support : supports) {
    if (support != nullptr)
      *support = static_cast<std::uint8_t>(std::min(*support + kSupportOfHit, kMostSupport));
  }
  return today;
}

void measure_heights(const Scene& scene, std::vector<Node>& today) {
  for (Node& node : today) node.height_m = scene.ground.height_of(node.position);
}

std::vector<Node> weigh_arrivals(const Scene& scene, std::vector<Node>& today) {
  scene.workers.for_each(today.size(), kNodeChunk, [&](std::size_t i) {
    Node& node = today[i];
    if (node.matched || !node.standing() || scene.is_ignored(node.position)) return;
    const Vec3f seen_at = scene.today.sensor_from_local * node.position;
    node.solidity = solidity(*scene.today.view, RangeView::bearing_of(seen_at));
    node.stray =
        is_airborne(node, scene.window.newest().sums[i].count()) || scene.body.contains(seen_at);
    const float evidence = node.stray ? 0 : emptiness_in_map(scene, node);
    if (evidence < kLeastEvidence) return;
    node.evidence = evidence;
    node.gap = scene.gap_to(scene.map, node.position);
  });
  std::vector<Node> arrivals;
  std::copy_if(today.begin(), today.end(), std::back_inserter(arrivals),
               [](const Node& node) { return node.evidence > 0; });
  return arrivals;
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
