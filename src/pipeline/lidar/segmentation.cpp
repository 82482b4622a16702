#include "pipeline/lidar/segmentation.hpp"

#include <numeric>

#include "pipeline/lidar/local_cut.hpp"
#include "pipeline/lidar/nearest.hpp"

namespace changedet::lidar {
namespace {

using Group = std::vector<std::uint32_t>;

std::vector<Group> groups_of(const Scene& scene, const VoxelGrid<Node>& suspects) {
  const float link_m = 2.25F * scene.lattice.voxel_size_m();
  return connected_groups(
      suspects, [&](const Node& node) { return scene.reach_at(node.position); },
      [&](const Node& a, const Node& b) {
        return square(a.position.x - b.position.x) + square(a.position.y - b.position.y) <
               square(link_m);
      });
}

/// Foliage and edges give hundreds of specks a scan, each right beside what was there before.
bool is_speck(const Scene& scene, const VoxelGrid<Node>& suspects, const Group& group) {
  float weight = 0;
  for (const std::uint32_t i : group)
    weight += suspects[i].evidence * square(suspects[i].gap_m / scene.wide_gap_m());
  return weight < 0.3F && group.size() < 8;
}

/// The group, then the standing voxels within its reach.
VoxelGrid<Node> window_on_today(const Scene& scene, const std::vector<Node>& today,
                                const VoxelGrid<Node>& suspects, const Group& group) {
  VoxelGrid<Node> window;
  for (const std::uint32_t i : group) window.at(suspects.key(i)) = suspects[i];
  for (const std::uint32_t i : group) {
    scene.window.newest().sums.for_each_in(
        scene.reach_at(suspects[i].position).around(suspects.key(i)),
        [&](const VoxelKey& key, std::uint32_t j) {
          if (!today[j].standing() || scene.is_ignored(today[j].position)) return;
          const std::size_t before = window.size();
          if (Node& node = window.at(key); window.size() > before) node = today[j];
        });
  }
  return window;
}

VoxelGrid<Node> window_on_map(const Scene& scene, const VoxelGrid<Node>& suspects,
                              const Group& group) {
  VoxelGrid<Node> window;
  for (const std::uint32_t i : group) window.at(suspects.key(i)) = suspects[i];
  for (const std::uint32_t i : group) {
    scene.map.for_each_entry(keys_around(suspects.key(i), 2),
                             [&](const VoxelKey& key, const MapTile& tile, std::uint32_t j) {
                               if (window.contains(key)) return;
                               Node node = scene.node(key, tile.voxels[j]);
                               if (!node.standing() || scene.is_ignored(node.position)) return;
                               node.matched =
                                   tile.support[j] > 0 ||
                                   nearest_voxel(scene.window, scene.lattice, node.position,
                                                 scene.match_radius_m(node.position))
                                       .found;
                               window.at(key) = node;
                             });
  }
  return window;
}

std::optional<Piece> piece_around(const Scene& scene, const std::vector<Node>& today,
                                  const VoxelGrid<Node>& suspects, const Group& group,
                                  ChangeKind kind) {
  if (is_speck(scene, suspects, group)) return std::nullopt;
  if (kind == ChangeKind::disappeared) {
    const VoxelGrid<Node> window = window_on_map(scene, suspects, group);
    return LocalCut(scene, scene.map, scene.window, window, group.size()).piece(kind);
  }
  const VoxelGrid<Node> window = window_on_today(scene, today, suspects, group);
  return LocalCut(scene, scene.window, scene.map, window, group.size()).piece(kind);
}

}  // namespace

std::vector<Piece> segment(const Scene& scene, const std::vector<Node>& today,
                           std::vector<Node> suspects, ChangeKind kind) {
  const VoxelGrid<Node> grid = in_key_order(std::move(suspects));
  const std::vector<Group> groups = groups_of(scene, grid);
  std::vector<std::optional<Piece>> found(groups.size());
  scene.workers.for_each(groups.size(), 1, [&](std::size_t g) {
    found[g] = piece_around(scene, today, grid, groups[g], kind);
  });
  std::vector<Piece> pieces;
  for (std::optional<Piece>& piece : found) {
    if (piece) pieces.push_back(std::move(*piece));
  }
  return pieces;
}

}  // namespace changedet::lidar
