#include <algorithm>
#include <map>

#include "changedet/segment/pair_sampling.hpp"
#include "model/lidar_training.hpp"

namespace changedet {
namespace {

constexpr double kPairWindowM = 2.5;

/// SemanticKITTI's class, with movers taken as their kind at rest, and 0 for outliers.
std::uint16_t class_of(std::uint32_t label) {
  constexpr std::uint16_t kOutlier = 1, kFirstMover = 252;
  constexpr std::array<std::uint16_t, 8> kAtRest{10, 31, 30, 32, 16, 13, 18, 20};
  const auto number = static_cast<std::uint16_t>(label);
  if (number >= kFirstMover && number < kFirstMover + kAtRest.size()) {
    return kAtRest[number - kFirstMover];
  }
  return number == kOutlier ? 0 : number;
}

/// Road, parking, pavement, markings and terrain are all one object to a cut.
VoxelLabel object_of(std::uint32_t label) {
  constexpr std::array<std::uint16_t, 6> kGround{40, 44, 48, 49, 60, 72};
  const std::uint16_t kind = class_of(label);
  if (std::find(kGround.begin(), kGround.end(), kind) != kGround.end()) return {kGround[0], 0};
  return {kind, static_cast<std::uint16_t>(label >> 16)};
}

/// What some robot's sensors would keep of a voxel's features.
class SensorKit {
 public:
  explicit SensorKit(Random& random)
      : intensity_(random.uniform() < 0.8), colour_share_(kColourShares[random.below(8)]) {}

  FeatureVector keep(FeatureVector features, Random& random) const {
    if (!intensity_) features = without_intensity(features);
    return random.uniform() < colour_share_ ? features : without_colour(features);
  }

 private:
  // Most robots have no camera, and at the edge of its view a camera colours only some voxels.
  static constexpr double kColourShares[] = {0, 0, 0, 0, 0.5, 1, 1, 1};
  bool intensity_;
  double colour_share_;
};

}  // namespace

void TrainingSet::add_scan(const std::vector<Vec3d>& centres,
                           const std::vector<FeatureVector>& features,
                           const std::vector<std::uint32_t>& labels, std::size_t pair_count,
                           Random& random) {
  std::vector<VoxelLabel> objects(labels.size());
  std::transform(labels.begin(), labels.end(), objects.begin(), object_of);
  for (const Triplet& drawn :
       draw_triplets(centres, objects, pair_count / 2, kPairWindowM, random)) {
    const SensorKit kit(random);
    const FeatureVector seed = kit.keep(features[drawn.seed], random);
    pairs.push_back({seed, kit.keep(features[drawn.alike], random), true});
    pairs.push_back({seed, kit.keep(features[drawn.unlike], random), false});
  }

  std::map<std::uint16_t, std::vector<std::size_t>> by_class;
  for (std::size_t i = 0; i < labels.size(); ++i) by_class[class_of(labels[i])].push_back(i);
  by_class.erase(0);
  for (auto& [kind, voxels] : by_class) {
    random.shuffle(voxels);
    voxels.resize(std::min(voxels.size(), 1 + pair_count / by_class.size()));
    for (const std::size_t voxel : voxels) {
      samples.push_back(SensorKit(random).keep(features[voxel], random));
      classes.push_back(kind);
    }
  }
}

std::vector<std::uint32_t> voxel_labels(const std::vector<std::uint32_t>& point_labels,
                                        const std::vector<std::int32_t>& voxel_of_point,
                                        std::size_t voxel_count) {
  const auto for_each_point = [&](const auto& visit) {
    for (std::size_t i = 0; i < point_labels.size(); ++i) {
      if (voxel_of_point[i] >= 0) visit(voxel_of_point[i], point_labels[i]);
    }
  };
  // Boyer and Moore's vote leaves the only label that can have a majority; a recount confirms it.
  std::vector<std::uint32_t> labels(voxel_count);
  std::vector<int> leads(voxel_count), margins(voxel_count);
  for_each_point([&](std::int32_t voxel, std::uint32_t label) {
    if (leads[voxel] == 0) labels[voxel] = label;
    leads[voxel] += labels[voxel] == label ? 1 : -1;
  });
  for_each_point([&](std::int32_t voxel, std::uint32_t label) {
    margins[voxel] += labels[voxel] == label ? 1 : -1;
  });
  for (std::size_t voxel = 0; voxel < voxel_count; ++voxel) {
    if (margins[voxel] <= 0) labels[voxel] = 0;
  }
  return labels;
}

}  // namespace changedet
