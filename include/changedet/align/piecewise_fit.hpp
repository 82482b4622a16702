// Corrects the drift in a merged cloud. A pose is fitted at each corner of a grid, outwards from a
// known place, with a neighbouring corner's pose as the prior.
#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <vector>

#include "changedet/align/cloud_pieces.hpp"
#include "changedet/align/rivals.hpp"

namespace changedet {

class PiecewiseFit {
 public:
  /// `map_from_cloud` is right at `anchor`, which is in the cloud's frame.
  PiecewiseFit(const CloudPieces& pieces, const Vec3f& anchor, const Pose& map_from_cloud,
               const MapSource& map, const Parallel& parallel)
      : pieces_(pieces), rigid_(map_from_cloud), map_(map, 0) {
    for (const Vec3i& cell : pieces.cells()) {
      for (const Vec3i& step : Deformation::kCorners) nodes_[cell + step];
    }
    const auto half_m = static_cast<float>(pieces.side_m() / 2);
    spread_from(cell_under(anchor + Vec3f{half_m, half_m, 0}, pieces.side_m()), parallel);
    for (const auto& [corner, node] : nodes_) spread_from(corner, parallel);
  }

  Deformation deformation() const {
    Deformation deformation(rigid_, pieces_.side_m());
    for (const Vec3i& cell : pieces_.cells()) {
      std::array<Pose, 4> poses;
      for (std::size_t i = 0; i < poses.size(); ++i)
        poses[i] = nodes_.at(cell + Deformation::kCorners[i]).map_from_cloud;
      deformation.set_cell(cell, poses);
    }
    return deformation;
  }

  /// The spread of the cloud about the map's planes. Nothing if no piece was fitted.
  std::optional<float> noise_m() const {
    double sum_m = 0, inliers = 0;
    for (const auto& [corner, node] : nodes_) {
      sum_m += node.noise_m * node.inliers;
      inliers += node.inliers;
    }
    return inliers > 0 ? std::optional(static_cast<float>(sum_m / inliers)) : std::nullopt;
  }

 private:
  struct Node {
    Pose map_from_cloud;
    float inliers = 0, noise_m = 0;
    bool is_reached = false;
  };

  /// In rings, so that only the tiles under one ring are in memory.
  void spread_from(const Vec3i& first, const Parallel& parallel) {
    const auto start = nodes_.find(first);
    if (start == nodes_.end() || start->second.is_reached) return;
    start->second = {rigid_, 0, 0, true};
    for (std::vector<Vec3i> ring{first}; !ring.empty(); ring = ring_after(std::move(ring))) {
      std::vector<CloudPiece<AlignmentSample>> pieces(ring.size());
      parallel.for_each(ring.size(), 1,
                        [&](std::size_t i) { pieces[i] = pieces_.around_corner(ring[i]); });
      load_under(ring, pieces, parallel);
      parallel.for_each(ring.size(), 1, [&](std::size_t i) { fit(pieces[i], nodes_.at(ring[i])); });
    }
  }

  /// Each takes its prior from the neighbour that fitted best.
  std::vector<Vec3i> ring_after(std::vector<Vec3i> ring) {
    std::stable_sort(ring.begin(), ring.end(), [&](const Vec3i& a, const Vec3i& b) {
      return nodes_.at(a).inliers > nodes_.at(b).inliers;
    });
    std::vector<Vec3i> next;
    for (const Vec3i& from : ring) {
      for_each_key({from - Vec3i{1, 1, 0}, from + Vec3i{1, 1, 0}}, [&](const Vec3i& corner) {
        const auto node = nodes_.find(corner);
        if (node == nodes_.end() || node->second.is_reached) return;
        node->second = {nodes_.at(from).map_from_cloud, 0, 0, true};
        next.push_back(corner);
      });
    }
    return next;
  }

  void load_under(const std::vector<Vec3i>& ring,
                  const std::vector<CloudPiece<AlignmentSample>>& pieces,
                  const Parallel& parallel) {
    const double voxel_size_m = map_.voxel_size_m();
    TileSet wanted;
    for (std::size_t i = 0; i < ring.size(); ++i) {
      Vec3d centre = ring[i].cast<double>() * pieces_.side_m();
      centre.z = pieces[i].cloud_from_piece.translation.z;
      centre = nodes_.at(ring[i]).map_from_cloud * centre;
      if (pieces[i].points.points.size() < kLeastInlierCount ||
          norm(centre) > kFarthestKey * voxel_size_m)
        continue;
      for (const TileKey& key : tiles_near(Lattice::near(voxel_size_m, centre).anchor(),
                                           CloudPieces::kCornerRadius + kCoarseRounds[0].radius))
        wanted.insert(key);
    }
    map_.unload(without(map_.all_tiles(), wanted));
    map_.load({wanted.begin(), wanted.end()}, parallel);
  }

  static float inliers_of(const IcpResult& fit) {
    return static_cast<float>(
        std::count_if(fit.distances.begin(), fit.distances.end(),
                      [&](float distance) { return distance < fit.lattice.voxel_size_m(); }));
  }

  /// The prior is kept unless enough of the piece lies on the map, and on more than one object.
  void fit(const CloudPiece<AlignmentSample>& piece, Node& node) const {
    constexpr float kGoodScore = 0.7F, kClearGain = 1.1F;
    const AlignmentSample& sample = piece.points;
    const Pose prior = node.map_from_cloud * piece.cloud_from_piece;
    if (sample.points.size() < kLeastInlierCount ||
        norm(prior.translation) > kFarthestKey * map_.voxel_size_m())
      return;
    const Icp icp(sample, map_.surfels(), map_.voxel_size_m());
    IcpResult best = icp.fit(prior, prior, kFineRounds);
    if (best.score < kGoodScore) {
      IcpResult unmoved = icp.evaluate({prior}), far = icp.fit_coarse_to_fine(prior, prior);
      if (unmoved.score > best.score) best = std::move(unmoved);
      if (far.score > kClearGain * best.score) best = std::move(far);
    }
    const float inliers = inliers_of(best);
    if (inliers < kLeastInlierCount || rests_on_one_object(sample, best, prior)) return;
    node = {best.pose() * piece.cloud_from_piece.inverse(), inliers, best.noise_m, true};
  }

  static constexpr std::size_t kLeastInlierCount = 100;

  const CloudPieces& pieces_;
  Pose rigid_;
  LocalMap map_;
  std::map<Vec3i, Node, KeyOrder> nodes_;
};

}  // namespace changedet
