#include "lidar/thesis_methods.hpp"

#include "changedet/objects/segment_vote.hpp"
#include "changedet/segment/graph_cut_segmenter.hpp"
#include "lidar/familiarity.hpp"

namespace changedet::lidar {
namespace {

using Flags = std::vector<std::uint8_t>;

bool is_mapped(const Scene& scene, const VoxelKey& key) {
  const MapTile* tile = scene.map.tile_at(key);
  return tile != nullptr && tile->voxels.contains(key);
}

/// Algorithm 2.
Flags novel_voxels(const Scene& scene, const VoxelGrid<Node>& nodes,
                   const std::vector<FeatureVector>& features) {
  Flags novel(nodes.size());
  scene.workers.for_chunks(nodes.size(), 4096, [&](std::size_t begin, std::size_t end) {
    Familiarity familiarity(scene, scene.map);
    for (std::size_t i = begin; i < end; ++i)
      novel[i] = familiarity.is_novel(nodes[i], features[i]);
  });
  return novel;
}

/// Algorithm 3. On an all-round scan a seed gathers everything of its class, which would outvote
/// any one object, so segments are split into their connected pieces first.
Segmentation segments_of(const Scene& scene, const VoxelGrid<Node>& nodes,
                         const std::vector<FeatureVector>& features) {
  std::vector<Edge> edges;
  for (std::uint32_t i = 0; i < nodes.size(); ++i) {
    nodes.for_each_in(keys_around(nodes.key(i), 1), [&](const VoxelKey& key, std::uint32_t j) {
      if (j < i) edges.push_back({j, i, 1 / static_cast<float>(squared_norm(key - nodes.key(i)))});
    });
  }
  const auto similarity = [&](std::uint32_t seed, Span<const std::uint32_t> others,
                              Span<float> out) {
    scene.workers.for_chunks(others.size(), 1024, [&](std::size_t begin, std::size_t end) {
      std::vector<FeatureVector> gathered;
      for (std::size_t i = begin; i < end; ++i) gathered.push_back(features[others[i]]);
      scene.model.similarity(features[seed], gathered, {&out[begin], end - begin});
    });
  };
  SegmenterOptions options;
  options.seed_candidates = static_cast<std::size_t>(scene.options.seed_candidates);
  options.smoothness = static_cast<float>(scene.options.smoothness);
  return connected_pieces(segment_scene(nodes.size(), edges, similarity, options), edges);
}

Flags flagged_voxels(const Scene& scene, const VoxelGrid<Node>& nodes) {
  if (scene.options.method == Method::occupancy) {
    Flags unmapped(nodes.size());
    for (std::size_t i = 0; i < nodes.size(); ++i) unmapped[i] = !is_mapped(scene, nodes.key(i));
    return unmapped;
  }
  std::vector<FeatureVector> features(nodes.size());
  scene.workers.for_each(nodes.size(), 512, [&](std::size_t i) {
    features[i] = describe_node(scene, scene.window, nodes[i]);
  });
  Flags novel = novel_voxels(scene, nodes, features);
  if (scene.options.method == Method::voxel) return novel;
  return vote_by_segment(segments_of(scene, nodes, features), std::move(novel),
                         scene.options.vote_share);
}

}  // namespace

std::vector<Piece> pieces_by_thesis(const Scene& scene, const std::vector<Node>& today) {
  const VoxelGrid<Node> nodes = in_key_order(today);
  const Flags flags = flagged_voxels(scene, nodes);
  VoxelGrid<Node> flagged;
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    if (flags[i] && !scene.is_ignored(nodes[i].position)) flagged.at(nodes.key(i)) = nodes[i];
  }
  std::vector<Piece> pieces;
  for (const auto& group : connected_groups(flagged, Reach{})) {
    Piece& piece = pieces.emplace_back();
    std::size_t mapped = 0;
    for (const std::uint32_t i : group) {
      piece.add(flagged.key(i), {flagged[i].voxel});
      mapped += static_cast<std::size_t>(is_mapped(scene, flagged.key(i)));
    }
    piece.kind = 2 * mapped > group.size() ? ChangeKind::altered : ChangeKind::appeared;
  }
  return pieces;
}

}  // namespace changedet::lidar
