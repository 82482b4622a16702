// Makes a lidar model from labelled voxels, and measures one.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "changedet/core/random.hpp"
#include "changedet/segment/voxel_pair.hpp"
#include "model/lidar_model.hpp"

namespace changedet {

struct TrainingSet {
  std::vector<FeatureVector> samples;  ///< For MDA, with a class each.
  std::vector<std::uint16_t> classes;
  std::vector<VoxelPair<feature::count>> pairs;  ///< Alike and unlike in turn.

  /// Draws about `pair_count` pairs, and as many samples, from one scan's voxels. A label is
  /// SemanticKITTI's. Some voxels lose their colour or intensity, so one model suits every sensor.
  void add_scan(const std::vector<Vec3d>& centres, const std::vector<FeatureVector>& features,
                const std::vector<std::uint32_t>& labels, std::size_t pair_count, Random& random);
};

/// The label that most of each voxel's points have, or 0 where none has a majority.
std::vector<std::uint32_t> voxel_labels(const std::vector<std::uint32_t>& point_labels,
                                        const std::vector<std::int32_t>& voxel_of_point,
                                        std::size_t voxel_count);

struct TrainedModel {
  LidarModel model;
  double c = 0, gamma = 0;
};

/// Throws `bad_input` if the set is too small.
TrainedModel train_lidar_model(const TrainingSet& set);

/// The share of the set's pairs that the model gets right.
double pair_accuracy(const LidarModel& model, const TrainingSet& set);

struct DifferenceAccuracy {
  std::string function;
  double accuracy = 0;
};

/// The thesis's Table 1: a classifier is trained over each difference function.
std::vector<DifferenceAccuracy> compare_differences(const TrainingSet& training,
                                                    const TrainingSet& held_out);

}  // namespace changedet
