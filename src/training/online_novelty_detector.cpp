#include "training/online_novelty_detector.hpp"

#include "changedet/novelty/kernel_novelty.hpp"
#include "changedet/segment/neighbour_edges.hpp"
#include "model/lidar_model.hpp"

namespace changedet::training {
namespace {

std::vector<std::vector<std::uint32_t>> connected_groups(const std::vector<Vec3d>& centres,
                                                         const std::vector<std::uint32_t>& voxels,
                                                         double reach_m) {
  std::vector<Vec3d> positions;
  positions.reserve(voxels.size());
  for (const std::uint32_t voxel : voxels) positions.push_back(centres[voxel]);
  const Segmentation pieces = connected_pieces({std::vector<std::int32_t>(voxels.size()), 1},
                                               neighbour_edges(positions, reach_m));
  std::vector<std::vector<std::uint32_t>> members(pieces.count);
  for (std::size_t i = 0; i < voxels.size(); ++i) {
    members[pieces.segment_of[i]].push_back(voxels[i]);
  }
  return members;
}

}  // namespace

struct OnlineNoveltyDetector::Memory {
  Memory(const LidarOptions& lidar, std::uint64_t capacity)
      : model(LidarModel::load_or_built_in(lidar.model)),
        seen(static_cast<float>(lidar.novelty_threshold), capacity) {}

  // The whole scan is judged before any of it is learned, or an object's first voxel would make the
  // rest of it familiar.
  std::vector<std::uint32_t> find_and_learn(const std::vector<FeatureVector>& features) {
    std::vector<std::uint32_t> novel;
    for (std::uint32_t i = 0; i < features.size(); ++i) {
      if (seen.is_novel(model.embed(features[i]))) novel.push_back(i);
    }
    for (const FeatureVector& voxel : features) seen.observe(model.embed(voxel));
    return novel;
  }

  LidarModel model;
  OnlineNovelty<Embedding> seen;
};

OnlineNoveltyDetector::OnlineNoveltyDetector(const Options& options,
                                             const OnlineNoveltyOptions& novelty)
    : options_(novelty),
      voxel_size_m_(options.lidar.voxel_size_m),
      extractor_(options.lidar),
      memory_(std::make_unique<Memory>(options.lidar, novelty.memory)) {}

OnlineNoveltyDetector::~OnlineNoveltyDetector() = default;

ScanNovelty OnlineNoveltyDetector::detect(const Scan& scan) {
  const ScanFeatures voxels = extractor_.extract(scan);
  const std::vector<std::uint32_t> novel = memory_->find_and_learn(voxels.features);
  ScanNovelty result{std::vector<PointLabel>(voxels.voxel_of_point.size()), {}};
  if (voxels.centres.empty() || ++scans_ <= options_.warm_up) return result;

  std::vector<PointLabel> labels(voxels.centres.size(), {PointState::unchanged});
  for (const auto& group : connected_groups(voxels.centres, novel, 2.5 * voxel_size_m_)) {
    if (group.size() < options_.least_voxels) continue;
    const auto id = static_cast<std::uint16_t>(++object_count_);
    Box box;
    for (const std::uint32_t voxel : group) {
      labels[voxel] = {PointState::appeared, id};
      box.extend(voxels.centres[voxel]);
    }
    result.objects.push_back({object_count_, box.grown(voxel_size_m_ / 2), group.size()});
  }
  for (std::size_t i = 0; i < result.labels.size(); ++i) {
    if (voxels.voxel_of_point[i] >= 0) result.labels[i] = labels[voxels.voxel_of_point[i]];
  }
  return result;
}

}  // namespace changedet::training
