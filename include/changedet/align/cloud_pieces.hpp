// Cuts a merged cloud into the pieces that are aligned: large ones, which a localizer places as it
// does a scan, and small overlapping ones, which follow the cloud's bends from there.
#pragma once

#include <tsl/robin_map.h>

#include <algorithm>
#include <cstdint>
#include <map>
#include <vector>

#include "changedet/align/sample.hpp"
#include "changedet/map/deformation.hpp"
#include "changedet/map/map_store.hpp"

namespace changedet {

/// Points relative to their centre, with the cloud's axes.
template <class Points>
struct CloudPiece {
  Points points;
  Pose cloud_from_piece;
};

class CloudPieces {
 public:
  /// It borrows the points.
  CloudPieces(const PointView& points, double voxel_size_m)
      : points_(points), voxel_size_m_(voxel_size_m) {
    // A quarter of the cubes of two voxels give a point each, so density and order do not matter.
    constexpr std::uint64_t kDrawnBelow = UINT64_MAX / 4;
    const double per_cube = 0.5 / voxel_size_m;
    tsl::robin_map<Vec3i, tsl::robin_map<std::uint64_t, Vec3f>, KeyHash> drawn;
    for (std::size_t i = 0; i < points.count; ++i) {
      const Vec3f point = points.position(i);
      if (!is_valid_in_cloud(point)) continue;
      auto& cubes = drawn[cell_under(point, side_m())];
      const auto cube = (point.cast<double>() * per_cube + Vec3d{0x1p36, 0x1p36, 0x1p36})
                            .cast<std::int64_t>()
                            .cast<std::uint64_t>();
      const std::uint64_t rank = scramble(cube.x + (cube.y << 21) + (cube.z << 42));
      if (rank >= kDrawnBelow) continue;
      auto [held, is_new] = cubes.try_emplace(rank, point);
      if (!is_new && detail::hash_of(point) < detail::hash_of(held->second)) held.value() = point;
    }
    for (const auto& [key, cubes] : drawn) {
      std::vector<Drawn>& cell = cells_[key];
      cell.reserve(cubes.size());
      for (const auto& [rank, point] : cubes) cell.push_back({rank, point});
    }
  }

  /// The side of the square cells into which the cloud is divided in x and y.
  double side_m() const { return kTileSide * voxel_size_m_; }

  /// The cells that have points, in order.
  std::vector<Vec3i> cells() const {
    std::vector<Vec3i> keys;
    keys.reserve(cells_.size());
    for (const auto& [key, cell] : cells_) keys.push_back(key);
    return keys;
  }

  /// The middles of a few cells, `apart_m` or more from each other. First are those that the given
  /// pose puts over the map, and of those the ones with the most surface around them.
  std::vector<Vec3f> anchors(const Pose& given, const MapSource& map, double apart_m) const {
    constexpr std::size_t kMostAnchors = 4;
    const std::vector<TileKey> tiles = map.tiles();
    const TileSet mapped(tiles.begin(), tiles.end());
    const Box limit = Box{{}, {}}.grown(kFarthestKey * voxel_size_m_);
    std::vector<std::pair<std::pair<std::size_t, std::size_t>, Vec3f>> ranked;
    for (const auto& [key, cell] : cells_) {
      const Vec3f middle = middle_of(cell);
      if (cell.empty() || !limit.contains(given * middle.cast<double>())) continue;
      std::size_t around = cell.size(), over_map = 0;
      for_each_cell({key - Vec3i{1, 1, 0}, key + Vec3i{1, 1, 0}}, [&](const auto& near) {
        if (near.empty()) return;
        around += near.size();
        const Vec3d at = given * near[0].point.template cast<double>();
        if (limit.contains(at)) over_map += near.size() * mapped.count(tile_at(at, voxel_size_m_));
      });
      ranked.push_back({{over_map + (over_map > 0 ? cell.size() : 0), around}, middle});
    }
    std::stable_sort(ranked.begin(), ranked.end(),
                     [](const auto& a, const auto& b) { return a.first > b.first; });
    std::vector<Vec3f> chosen;
    for (const auto& [rank, middle] : ranked) {
      const auto is_near = [&, &at = middle](const Vec3f& other) {
        return norm(other - at) < apart_m;
      };
      if (chosen.size() < kMostAnchors && std::none_of(chosen.begin(), chosen.end(), is_near))
        chosen.push_back(middle);
    }
    return chosen;
  }

  /// The mean of each voxel within `range_m` of an anchor.
  CloudPiece<FilteredScan> around_anchor(const Vec3f& anchor, float range_m) const {
    const Lattice lattice(voxel_size_m_, {});
    VoxelGrid<VoxelMean> sums;
    for (std::size_t i = 0; i < points_.count; ++i) {
      const Vec3f point = points_.position(i);
      if (!(squared_norm(point - anchor) < square(range_m)) || !is_valid_in_cloud(point)) continue;
      const Lattice::Place place = lattice.place_of(point - anchor);
      sums.at(place.key).add({place.offset, 0, {}, false});
    }
    FilteredScan scan;
    for (std::size_t i = 0; i < sums.size(); ++i)
      scan.points.push_back(lattice.position(sums.key(i), sums[i].mean()));
    scan.returns = scan.points.size();
    scan.max_range_m = range_m;
    scan.merged = true;
    return {std::move(scan), Pose::from_translation(anchor.cast<double>())};
  }

  /// In voxels. It is wide enough that a moved container does not dominate the fit.
  static constexpr int kCornerRadius = 80;

  /// A sample of what lies around the first corner of a cell.
  CloudPiece<AlignmentSample> around_corner(const Vec3i& corner) const {
    const Vec3d centre = corner.cast<double>() * side_m();
    std::vector<Drawn> near;
    for_each_cell({corner - Vec3i{2, 2, 0}, corner + Vec3i{1, 1, 0}}, [&](const auto& cell) {
      std::copy_if(cell.begin(), cell.end(), std::back_inserter(near), [&](const Drawn& one) {
        return square(one.point.x - centre.x) + square(one.point.y - centre.y) <
               square(kCornerRadius * voxel_size_m_);
      });
    });
    near = detail::lowest_ranks(near, AlignmentSample::kTrackingPoints);
    const Vec3f middle = middle_of(near);
    AlignmentSample sample;
    sample.has_viewpoint = false;
    for (const Drawn& one : near) {
      if (one.point != middle) sample.points.push_back({one.point - middle});
    }
    return {std::move(sample), Pose::from_translation(middle.cast<double>())};
  }

 private:
  struct Drawn {
    std::uint64_t rank;
    Vec3f point;
  };

  static Vec3f middle_of(const std::vector<Drawn>& drawn) {
    Vec3d sum;
    for (const Drawn& one : drawn) sum += one.point.cast<double>();
    return (sum / std::max(static_cast<double>(drawn.size()), 1.0)).cast<float>();
  }

  template <class Visit>
  void for_each_cell(const KeyBox& box, const Visit& visit) const {
    for_each_key(box, [&](const Vec3i& key) {
      if (const auto found = cells_.find(key); found != cells_.end()) visit(found->second);
    });
  }

  PointView points_;
  double voxel_size_m_;
  std::map<Vec3i, std::vector<Drawn>, KeyOrder> cells_;
};

}  // namespace changedet
