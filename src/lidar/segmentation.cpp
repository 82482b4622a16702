#include "lidar/segmentation.hpp"

#include "lidar/local_cut.hpp"
#include "lidar/nearest.hpp"

namespace changedet::lidar {
namespace {

constexpr float kCanopyM = 2;

using Group = std::vector<std::uint32_t>;

/// Far from anything that the other visit has, or amid plenty of evidence.
bool is_core(const VoxelGrid<Node>& suspects, const Node& node) {
  constexpr int kPlenty = 10;
  return node.gap > 0.55F || suspects.count_in(keys_around(node.key, 1)) >= kPlenty;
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
  float weight = 0, bottom_m = Boxf::kHuge;
  for (const std::uint32_t i : group) {
    weight += suspects[i].evidence * square(suspects[i].gap);
    bottom_m = std::min(bottom_m, suspects[i].height_m);
  }
  return weight < (bottom_m > kCanopyM ? 2.5F : 0.45F) && group.size() < 12;
}

/// The group, then what `inspect` makes of the surface's other voxels within its reach.
template <class Surface, class Inspect>
VoxelGrid<Node> window_around(const Scene& scene, const VoxelGrid<Node>& suspects,
                              const Group& group, Reach reach, const Surface& surface,
                              const Inspect& inspect) {
  VoxelGrid<Node> window;
  KeyBox box;
  for (const std::uint32_t i : group) {
    window.at(suspects.key(i)) = suspects[i];
    box.extend(suspects.key(i));
  }
  std::vector<Node> around;
  surface.for_each_voxel(reach.around(box), [&](const VoxelKey& key, const Voxel& voxel) {
    const Vec3f position = scene.lattice.position(key, voxel);
    if (!scene.is_standing(position) || window.contains(key) || !window.any_in(reach.around(key)))
      return;
    const std::uint32_t suspect = suspects.find(key);
    const Node node = suspect != VoxelGrid<Node>::kNone ? suspects[suspect] : inspect(key, voxel);
    if (!node.stray && !scene.is_ignored(position)) around.push_back(node);
  });
  for (const Node& node : around) window.at(node.key) = node;
  return window;
}

Node inspect_mapped(const Scene& scene, const VoxelKey& key, const Voxel& voxel) {
  Node node = scene.node(key, voxel);
  const MapTile& tile = *scene.map.tile_at(key);
  node.matched =
      tile.support[tile.voxels.find(key)] > 0 ||
      nearest_voxel(scene.window.newest(), scene.lattice, node.position, scene.gone_radius_m())
          .found;
  return node;
}

std::optional<Piece> piece_around(const Scene& scene, const std::vector<Node>& today,
                                  const VoxelGrid<Node>& suspects, const Group& group,
                                  ChangeKind kind) {
  if (is_speck(suspects, group)) return std::nullopt;
  if (kind == ChangeKind::disappeared) {
    const auto inspect = [&](const VoxelKey& key, const Voxel& voxel) {
      return inspect_mapped(scene, key, voxel);
    };
    const VoxelGrid<Node> window =
        window_around(scene, suspects, group, Reach{2, 2}, scene.map, inspect);
    return LocalCut(scene, scene.map, scene.window, window, group.size()).piece(kind);
  }
  const VoxelisedScan& scan = scene.window.newest();
  const auto inspect = [&](const VoxelKey& key, const Voxel&) {
    return today[scan.sums.find(key)];
  };
  const VoxelGrid<Node> window = window_around(
      scene, suspects, group, scene.reach_at(suspects[group[0]].position), scan, inspect);
  return LocalCut(scene, scene.window, scene.map, window, group.size()).piece(kind);
}

}  // namespace

std::vector<Piece> segment(const Scene& scene, const std::vector<Node>& today,
                           const std::vector<Node>& suspects, ChangeKind kind) {
  const VoxelGrid<Node> grid = in_key_order(suspects);
  const std::vector<Group> groups = groups_of(scene, grid);
  return gather<Piece>(scene.workers, groups.size(), 1, [&](std::size_t g) {
    return piece_around(scene, today, grid, groups[g], kind);
  });
}

}  // namespace changedet::lidar
