// Asks the model whether surfels of one visit are of one object.
#pragma once

#include <cmath>
#include <vector>

#include "changedet/segment/voxel_model.hpp"

namespace changedet {

/// It describes each surfel once, and borrows the visit and the model.
class SurfelSimilarity {
 public:
  SurfelSimilarity(const SurfelGrid& visit, const VoxelModel& model, double voxel_size_m)
      : visit_(visit), model_(model), voxel_m_(static_cast<float>(voxel_size_m)) {}

  /// As `VoxelModel::similarity`: from -1 to 1 for each of `others`.
  std::vector<float> operator()(const SurfelGroup& seeds, const SurfelGroup& others) {
    std::vector<float> answers(others.size());
    if (others.empty()) return answers;
    const std::vector<FeatureVector> first = describe(seeds), second = describe(others);
    model_.similarity(first, second, answers);
    return answers;
  }

  /// The chance that each of `outer` is part of the same thing as its neighbour in `inner`. Where
  /// the `other` visit has a plane, that is a floor or a wall, and not part of what is against it.
  std::vector<float> continuity(const SurfelGroup& inner, const SurfelGroup& outer,
                                const SurfelGrid& other) {
    constexpr float kOnPlane = 0.05F;
    std::vector<float> chances(outer.size(), kOnPlane);
    SurfelGroup seeds, asked;
    std::vector<std::size_t> index;
    for (std::size_t i = 0; i < outer.size(); ++i) {
      if (lies_on_plane_of(other, *outer[i])) continue;
      seeds.push_back(inner[i]);
      asked.push_back(outer[i]);
      index.push_back(i);
    }
    const std::vector<float> answers = (*this)(seeds, asked);
    for (std::size_t n = 0; n < index.size(); ++n) chances[index[n]] = (1 + answers[n]) / 2;
    return chances;
  }

 private:
  static bool lies_on_plane_of(const SurfelGrid& other, Surfel surfel) {
    fit_shape(surfel, other, 2);
    if (surfel.form != Form::flat) return false;
    const Lattice in_voxels(1, surfel.key);
    const Vec3f position = position_in(in_voxels, surfel);
    const Surfel* nearest =
        nearest_surfel(other, in_voxels, position, 2, [](const Surfel&) { return true; });
    return nearest != nullptr &&
           std::abs(dot(surfel.axis.get(), position - position_in(in_voxels, *nearest))) < 0.5F;
  }

  std::vector<FeatureVector> describe(const SurfelGroup& surfels) {
    std::vector<FeatureVector> features;
    features.reserve(surfels.size());
    for (const Surfel* surfel : surfels) {
      const std::size_t known = described_.size(), index = described_.insert(surfel->key);
      if (index == known) described_[index] = describe_surfel(visit_, *surfel, voxel_m_);
      features.push_back(described_[index]);
    }
    return features;
  }

  const SurfelGrid& visit_;
  const VoxelModel& model_;
  float voxel_m_;
  VoxelGrid<FeatureVector> described_;
};

}  // namespace changedet
