#include "pipeline/lidar/segmentation.hpp"

#include <numeric>

#include "pipeline/lidar/local_cut.hpp"
#include "pipeline/lidar/nearest.hpp"

namespace changedet::lidar {
namespace {

using Group = std::vector<std::uint32_t>;

/// Far from anything that the other visit has, or amid plenty of evidence.
bool is_core(const VoxelGrid<Node>& suspects, const Node& node) {
  constexpr int kPlenty = 10;
  if (node.gap > 0.55F) return true;
  int around = 0;
  suspects.for_each_in(keys_around(node.key, 1), [&](const VoxelKey&, std::uint32_t) { ++around; });
  return around >= kPlenty;
}

/// Cores and fringes are grouped apart, or a hedge's stray evidence would chain onto a real change
/// beside it. The cut gives a core its own fringe back.
std::vector<Group> groups_of(const Scene& scene, const VoxelGrid<Node>& suspects) {
  std::vector<bool> core(suspects.size());
  for (std::size_t i = 0; i < suspects.size(); ++i) core[i] = is_core(suspects, suspects[i]);
  const float link_m = 2.25F * scene.lattice.voxel_size_m();
  const auto linked = [&](std::uint32_t a, std::uint32_t b) {
    const Vec3f step = suspects[a].position - suspects[b].position;
    return core[a] == core[b] && square(step.x) + square(step.y) < square(link_m);
  };
  return connected_groups(
      suspects, [&](std::uint32_t i) { return scene.reach_at(suspects[i].position); }, linked);
}

/// Foliage and edges give hundreds of specks a scan, each right beside what was there before.
bool is_speck(const VoxelGrid<Node>& suspects, const Group& group) {
  float weight = 0;
  for (const std::uint32_t i : group) weight += suspects[i].evidence * square(suspects[i].gap);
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
          if (!today[j].standing() || today[j].stray || scene.is_ignored(today[j].position)) return;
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
    scene.map.for_each_entry(
        keys_around(suspects.key(i), 2),
        [&](const VoxelKey& key, const MapTile& tile, std::uint32_t j) {
          if (window.contains(key)) return;
          if (const std::uint32_t suspect = suspects.find(key); suspect != VoxelGrid<Node>::kNone) {
            window.at(key) = suspects[suspect];
            return;
          }
          Node node = scene.node(key, tile.voxels[j]);
          if (!node.standing() || scene.is_ignored(node.position)) return;
          node.matched =
              tile.support[j] > 0 || nearest_voxel(scene.window, scene.lattice, node.position,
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
  if (is_speck(suspects, group)) return std::nullopt;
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
  return gather<Piece>(scene.workers, groups.size(), [&](std::size_t g) {
    return piece_around(scene, today, grid, groups[g], kind);
  });
}

}  // namespace changedet::lidar
