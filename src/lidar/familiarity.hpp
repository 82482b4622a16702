// Neuman's Algorithm 2, on demand: how like a voxel is to the other visit's voxels near it.
#pragma once

#include <optional>
#include <vector>

#include "changedet/novelty/kernel_novelty.hpp"
#include "changedet/voxel/features.hpp"
#include "kernels/kernels.hpp"
#include "lidar/scene.hpp"

namespace changedet::lidar {

template <class Surface>
FeatureVector describe_node(const Scene& scene, const Surface& surface, const Node& node) {
  return describe_voxel(surface, node.key, scene.lattice.voxel_size_m(), node.height_m);
}

/// Describes the other visit's voxels as they are asked for, and remembers them.
template <class Surface>
class Familiarity {
 public:
  Familiarity(const Scene& scene, const Surface& other) : scene_(scene), other_(other) {}

  bool is_novel(const Node& node, const FeatureVector& features) {
    return kernel_sum(node, features) < scene_.options.novelty_threshold;
  }

  /// Unlike the sum, this does not grow with the number of voxels near the node.
  float kernel_mean(const Node& node, const FeatureVector& features) {
    const float sum = kernel_sum(node, features);
    return near_.empty() ? 0 : sum / static_cast<float>(near_.size());
  }

 private:
  struct Known {
    FeatureVector features{};
    std::uint32_t last_query = 0;
  };

  float kernel_sum(const Node& node, const FeatureVector& features) {
    const auto radius_m = static_cast<float>(scene_.options.novelty_radius_m);
    ++query_;
    near_.clear();
    other_.for_each_voxel(keys_around(node.key, scene_.lattice.voxels_in(radius_m)),
                          [&](const VoxelKey& key, const Voxel& voxel) {
                            const Node neighbour = scene_.node(key, voxel);
                            if (squared_norm(neighbour.position - node.position) > square(radius_m))
                              return;
                            Known& known = known_.at(key);
                            if (known.last_query == 0)
                              known.features = describe_node(scene_, other_, neighbour);
                            if (std::exchange(known.last_query, query_) != query_)
                              near_.push_back(difference(features, known.features));
                          });
    return kernels::kernel_sum(Embedding{}, near_, GaussianKernel{}.rate);
  }

  /// In the MDA subspace. A camera sees only part of each scan, and a colour that one visit lacks
  /// is no difference.
  Embedding difference(const FeatureVector& a, const FeatureVector& b) const {
    const bool comparable = a[feature::coloured] == b[feature::coloured];
    Embedding result = scene_.model.embed(comparable ? a : without_colour(a));
    const Embedding other = scene_.model.embed(comparable ? b : without_colour(b));
    for (std::size_t i = 0; i < result.size(); ++i) result[i] -= other[i];
    return result;
  }

  const Scene& scene_;
  const Surface& other_;
  VoxelGrid<Known> known_;
  std::vector<Embedding> near_;
  std::uint32_t query_ = 0;
};

}  // namespace changedet::lidar
