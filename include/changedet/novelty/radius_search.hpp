// Finds the points within a radius, for clouds of any point type that are not in a voxel grid.
#pragma once

#include <cstddef>
#include <cstdint>
#include <nanoflann.hpp>
#include <vector>

#include "changedet/core/point_traits.hpp"

namespace changedet {

class RadiusSearch {
 public:
  /// Points that are not finite are never found.
  template <class Points>
  explicit RadiusSearch(const Points& points) : cloud_(points), tree_(3, cloud_) {}
  RadiusSearch(const RadiusSearch&) = delete;
  RadiusSearch& operator=(const RadiusSearch&) = delete;

  /// Calls `visit(index)` for each point nearer than `radius` to `centre`.
  template <class Point, class Visit>
  void for_each_near(const Point& centre, double radius, const Visit& visit) const {
    const Vec3d p = position_of<double>(centre);
    if (!is_finite(p)) return;
    const double query[] = {p.x, p.y, p.z};
    Visitor<Visit> visitor{radius * radius, cloud_, visit};
    tree_.findNeighbors(visitor, query, {});
  }

 private:
  struct Cloud {
    std::vector<double> coordinates;
    std::vector<std::uint32_t> indices;

    template <class Points>
    explicit Cloud(const Points& points) {
      for (std::uint32_t i = 0; i < std::size(points); ++i) {
        const Vec3d p = position_of<double>(points[i]);
        if (!is_finite(p)) continue;
        coordinates.insert(coordinates.end(), {p.x, p.y, p.z});
        indices.push_back(i);
      }
    }
    std::size_t kdtree_get_point_count() const { return indices.size(); }
    double kdtree_get_pt(std::size_t i, std::size_t axis) const {
      return coordinates[3 * i + axis];
    }
    template <class Bounds>
    bool kdtree_get_bbox(Bounds& /*bounds*/) const {
      return false;
    }
  };

  // A result set of our own is the one radius interface that all nanoflann versions share.
  template <class Visit>
  struct Visitor {
    using DistanceType = double;
    using IndexType = std::uint32_t;
    double squared_radius;
    const Cloud& cloud;
    const Visit& visit;

    bool addPoint(double squared_distance, IndexType i) {
      if (squared_distance < squared_radius) visit(cloud.indices[i]);
      return true;
    }
    double worstDist() const { return squared_radius; }
    bool full() const { return true; }
    std::size_t size() const { return 0; }
    void sort() {}
  };

  Cloud cloud_;
  nanoflann::KDTreeSingleIndexAdaptor<nanoflann::L2_Simple_Adaptor<double, Cloud>, Cloud, 3> tree_;
};

}  // namespace changedet
