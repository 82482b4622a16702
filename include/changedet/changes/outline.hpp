// The outline of a set of voxels, seen from above. Their columns are joined into one region, its
// outer contour is traced, and the contour is simplified by steps that only add area.
#pragma once

#include <tsl/robin_map.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <numeric>
#include <utility>
#include <vector>

#include "changedet/core/polygon.hpp"
#include "changedet/core/segment_distance.hpp"
#include "changedet/core/span.hpp"
#include "changedet/voxel/voxel_grid.hpp"

namespace changedet {
namespace outline_detail {

using Cell = Vec3i;  ///< A cell of the raster, or its lower left corner. Its z is 0.

/// Twice the signed area of a triangle: positive if a, b, c turn left.
inline std::int64_t turn(const Cell& a, const Cell& b, const Cell& c) {
  return std::int64_t{b.x - a.x} * (c.y - a.y) - std::int64_t{b.y - a.y} * (c.x - a.x);
}

inline double squared_distance(const Cell& a, const Cell& b) {
  return squared_norm((a - b).cast<double>());
}

/// A sparse binary image, in blocks of 8x8 cells.
class Raster {
 public:
  bool contains(const Cell& cell) const {
    const auto found = blocks_.find(block(cell));
    return found != blocks_.end() && (found->second & bit(cell)) != 0;
  }

  /// Returns whether the cell is new.
  bool insert(const Cell& cell) {
    std::uint64_t& bits = blocks_[block(cell)];
    return (std::exchange(bits, bits | bit(cell)) & bit(cell)) == 0;
  }

  void draw_line(const Cell& from, const Cell& to) {
    const int steps = std::max(std::abs(to.x - from.x), std::abs(to.y - from.y));
    for (int i = 1; i < steps; ++i) {
      const Vec3d along = (to - from).cast<double>() * i / steps;
      insert((from.cast<double>() + along + Vec3d{0.5, 0.5, 0}).cast<int>());
    }
  }

 private:
  static Cell block(const Cell& cell) { return {cell.x >> 3, cell.y >> 3, 0}; }
  static std::uint64_t bit(const Cell& cell) {
    return std::uint64_t{1} << ((cell.x & 7) | (cell.y & 7) << 3);
  }

  tsl::robin_map<Cell, std::uint64_t, KeyHash> blocks_;
};

/// Makes cells one 8-connected region. Each is joined to the first cell, or hub, of its square
/// bucket; hubs of adjacent buckets are joined; and a minimum spanning tree joins what is left.
class Region {
 public:
  explicit Region(int bucket_side) : bucket_side_(bucket_side) {}

  /// Coordinates must not be negative.
  void add(const Cell& cell) {
    if (!raster_.insert(cell)) return;
    const auto [entry, is_new] = hub_of_.try_emplace(cell / bucket_side_, hubs_.size());
    if (is_new) hubs_.push_back({cell});
    raster_.draw_line(cell, hubs_[entry->second].cell);
  }

  const Raster& connect() {
    for (std::size_t next = 0; next < hubs_.size(); next = bridge_to_nearest()) flood_from(next);
    return raster_;
  }

 private:
  struct Hub {
    Cell cell;
    bool is_reached = false;
    Cell nearest_reached{};
    double squared_gap = HUGE_VAL;
  };

  void flood_from(std::size_t start) {
    hubs_[start].is_reached = true;
    flooded_ = {start};
    for (std::size_t i = 0; i < flooded_.size(); ++i) {
      const Cell from = hubs_[flooded_[i]].cell;
      for (int k = 0; k < 9; ++k) {
        const auto found = hub_of_.find(from / bucket_side_ + Cell{k % 3 - 1, k / 3 - 1, 0});
        if (found == hub_of_.end()) continue;
        Hub& hub = hubs_[found->second];
        if (k > 4) raster_.draw_line(from, hub.cell);  // Once for each pair.
        if (!std::exchange(hub.is_reached, true)) flooded_.push_back(found->second);
      }
    }
  }

  /// A step of Prim's algorithm. Returns the hub that it joined, or the count if none is left.
  std::size_t bridge_to_nearest() {
    std::size_t best = hubs_.size();
    for (std::size_t i = 0; i < hubs_.size(); ++i) {
      Hub& hub = hubs_[i];
      if (hub.is_reached) continue;
      for (const std::size_t reached : flooded_) {
        const double squared_gap = squared_distance(hub.cell, hubs_[reached].cell);
        if (squared_gap >= hub.squared_gap) continue;
        hub.squared_gap = squared_gap;
        hub.nearest_reached = hubs_[reached].cell;
      }
      if (best == hubs_.size() || hub.squared_gap < hubs_[best].squared_gap) best = i;
    }
    if (best < hubs_.size()) raster_.draw_line(hubs_[best].nearest_reached, hubs_[best].cell);
    return best;
  }

  int bucket_side_;
  Raster raster_;
  tsl::robin_map<Cell, std::size_t, KeyHash> hub_of_;
  std::vector<Hub> hubs_;
  std::vector<std::size_t> flooded_;  ///< By the last flood.
};

/// The corners along the outer contour, anticlockwise from a cell of the lowest row that has none
/// to its left. Reflex corners are cut, so cells that touch diagonally do not pinch the ring.
inline std::vector<Cell> trace_contour(const Raster& raster, const Cell& start) {
  constexpr Cell kSteps[] = {{1, 0, 0}, {0, 1, 0}, {-1, 0, 0}, {0, -1, 0}};
  constexpr Cell kAheadLeft[] = {{0, 0, 0}, {-1, 0, 0}, {-1, -1, 0}, {0, -1, 0}};
  std::vector<Cell> ring{start};
  int heading = 0;
  for (Cell at = start + kSteps[0]; at != start; at += kSteps[heading]) {
    const int right = (heading + 3) % 4;
    if (raster.contains(at + kAheadLeft[right])) {
      heading = right;
      continue;
    }
    if (!raster.contains(at + kAheadLeft[heading])) heading = (heading + 1) % 4;
    ring.push_back(at);
  }
  return ring;
}

/// Removes vertices from a simple anticlockwise ring so that it stays simple and loses no area.
class Simplifier {
 public:
  explicit Simplifier(const std::vector<Cell>& ring) : ring_(ring), vertices_(ring.size()) {
    for (std::size_t i = 0; i < ring.size(); ++i) {
      vertices_[i].before = (i + ring.size() - 1) % ring.size();
      vertices_[i].after = (i + 1) % ring.size();
    }
    sort_along(0, [](const Cell& cell) { return std::int64_t{cell.x} << 32 | cell.y; });
    sort_along(1, [](const Cell& cell) { return std::int64_t{cell.y} << 32 | cell.x; });
  }

  /// Removes each reflex vertex whose neighbours are within `width` of each other.
  void close_concavities(double width) {
    remove_where([&](std::size_t a, std::size_t b, std::size_t c) {
      return turn(ring_[a], ring_[b], ring_[c]) < 0 &&
             squared_distance(ring_[a], ring_[c]) <= square(width);
    });
  }

  /// Removes reflex and straight vertices, while the ring moves by no more than `tolerance`.
  void straighten(double tolerance) {
    std::vector<std::size_t> next;
    for (const Vertex& vertex : vertices_) next.push_back(vertex.after);
    remove_where([&](std::size_t a, std::size_t b, std::size_t c) {
      if (turn(ring_[a], ring_[b], ring_[c]) > 0) return false;
      for (std::size_t i = next[a]; i != c; i = next[i]) {
        if (squared_distance_to_segment(point(i), point(a), point(c)) > square(tolerance)) {
          return false;
        }
      }
      return true;
    });
  }

  bool keeps(std::size_t vertex) const { return !vertices_[vertex].is_removed; }

 private:
  struct Vertex {
    std::size_t before = 0, after = 0;
    std::array<std::size_t, 2> rank{};  ///< In `sorted_`.
    std::size_t queued_at = 0;          ///< Its last place in the queue; earlier ones are stale.
    bool is_removed = false;
  };

  Vec3d point(std::size_t vertex) const { return ring_[vertex].cast<double>(); }

  template <class Key>
  void sort_along(int axis, const Key& key) {
    std::vector<std::size_t>& order = sorted_[axis];
    order.resize(ring_.size());
    std::iota(order.begin(), order.end(), 0);
    // A contour rises and then falls, which is quicksort's worst case.
    std::stable_sort(order.begin(), order.end(),
                     [&](std::size_t a, std::size_t b) { return key(ring_[a]) < key(ring_[b]); });
    for (std::size_t i = 0; i < order.size(); ++i) vertices_[order[i]].rank[axis] = i;
  }

  /// Whether another vertex lies in the clockwise triangle. It would rank between the corners.
  bool holds_vertex(std::size_t a, std::size_t b, std::size_t c) const {
    const auto ranks = [&](int axis) {
      return std::minmax(
          {vertices_[a].rank[axis], vertices_[b].rank[axis], vertices_[c].rank[axis]});
    };
    const std::array spans{ranks(0), ranks(1)};
    const int axis = spans[0].second - spans[0].first < spans[1].second - spans[1].first ? 0 : 1;
    for (std::size_t rank = spans[axis].first + 1; rank < spans[axis].second; ++rank) {
      const std::size_t i = sorted_[axis][rank];
      if (!keeps(i) || i == a || i == b || i == c) continue;
      if (turn(ring_[c], ring_[a], ring_[i]) <= 0 && turn(ring_[a], ring_[b], ring_[i]) <= 0 &&
          turn(ring_[b], ring_[c], ring_[i]) <= 0) {
        return true;
      }
    }
    return false;
  }

  /// A removed vertex's neighbours go to the back of the queue, so edges grow evenly: O(n log n).
  template <class MayRemove>
  void remove_where(const MayRemove& may_remove) {
    std::vector<std::size_t> queue;
    const auto enqueue = [&](std::size_t i) {
      vertices_[i].queued_at = queue.size();
      queue.push_back(i);
    };
    for (std::size_t i = 0; i < ring_.size(); ++i) {
      if (keeps(i)) enqueue(i);
    }
    for (std::size_t at = 0; at < queue.size(); ++at) {
      const std::size_t b = queue[at], a = vertices_[b].before, c = vertices_[b].after;
      if (vertices_[b].queued_at != at || !may_remove(a, b, c) || holds_vertex(a, b, c)) continue;
      vertices_[b].is_removed = true;
      vertices_[a].after = c;
      vertices_[c].before = a;
      enqueue(a);
      enqueue(c);
    }
  }

  const std::vector<Cell>& ring_;
  std::vector<Vertex> vertices_;
  std::array<std::vector<std::size_t>, 2> sorted_;  ///< By x and then y, and by y and then x.
};

/// The side of a raster cell, in voxels. It is more than 1 for very fine voxels, and for a few
/// keys that lie very far apart, whose joining line would otherwise set the time.
inline std::int64_t voxels_a_cell(const KeyBox& bounds, std::size_t keys, double voxel_size_m) {
  constexpr double kFinestCellM = 0.1;
  const double most_cells = 4096 + 4 * static_cast<double>(keys);
  const Vec3d size = bounds.max.cast<double>() - bounds.min.cast<double>();
  return static_cast<std::int64_t>(
      std::max(kFinestCellM / voxel_size_m, 1 + std::max(size.x, size.y) / most_cells));
}

}  // namespace outline_detail

/// One simple anticlockwise ring, in metres, that contains the x-y square of every key. It has no
/// holes, and no concavity narrower than about 1.5 m. It is empty if `keys` is.
inline Polygon::Ring outline_of(Span<const VoxelKey> keys, double voxel_size_m) {
  using namespace outline_detail;
  constexpr double kNarrowestConcavityM = 1.5;
  constexpr double kToleranceCells = 1.5;  // A slanted edge's steps are up to sqrt(2) deep.
  if (keys.empty()) return {};
  KeyBox bounds;
  for (const VoxelKey& key : keys) bounds.extend(key);
  const Vec3<std::int64_t> origin = bounds.min.cast<std::int64_t>();
  const std::int64_t scale = voxels_a_cell(bounds, keys.size(), voxel_size_m);
  const double concavity = kNarrowestConcavityM / (static_cast<double>(scale) * voxel_size_m);

  Region region(static_cast<int>(std::ceil(concavity / 2)));
  Cell start{0, KeyBox::kHuge, 0};
  for (const VoxelKey& key : keys) {
    const Vec3<std::int64_t> offset{key.x - origin.x, key.y - origin.y, 0};
    const Cell cell = (scale == 1 ? offset : offset / scale).cast<int>();
    region.add(cell);
    if (cell.y < start.y) start = cell;
  }
  const Raster& raster = region.connect();
  while (raster.contains(start - Cell{1, 0, 0})) --start.x;

  const std::vector<Cell> contour = trace_contour(raster, start);
  Simplifier simplifier(contour);
  simplifier.close_concavities(concavity);
  simplifier.straighten(kToleranceCells);
  Polygon::Ring ring;
  for (std::size_t i = 0; i < contour.size(); ++i) {
    if (!simplifier.keeps(i)) continue;
    const Vec3d corner = (origin + contour[i].cast<std::int64_t>() * scale).cast<double>();
    ring.push_back({corner.x * voxel_size_m, corner.y * voxel_size_m});
  }
  return ring;
}

}  // namespace changedet
