// Finds where a top view of upright structure fits a map, at any heading, by correlating it with
// the upright masks along the mapped route.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <map>
#include <memory>
#include <utility>
#include <vector>

#include "changedet/core/parallel.hpp"
#include "changedet/core/random.hpp"
#include "changedet/map/map_store.hpp"

namespace changedet {

/// The query's origin at `position`, whose z is unknown, turned by `yaw_rad`.
struct PlacePeak {
  Vec3d position;
  double yaw_rad = 0;
  float score = 0;
};

/// What correlations have read of one map, by whether the query was planar.
struct ReadMasks {
  template <class Value>
  using ByTile = std::map<TileKey, Value, KeyOrder>;

  std::array<ByTile<UprightMask>, 2> masks;
  std::array<std::array<ByTile<std::vector<std::int16_t>>, 2>, 2> responses;  ///< And by pooling.
};

/// Works through the map a few tiles at a time, so that no one call takes long.
class PlaceCorrelation {
 public:
  /// `points` have the map's z axis, and their origin at the sensor. `map` must outlive it.
  /// All that a level 2D scanner hits is upright, so `planar` points need no height to show it.
  PlaceCorrelation(const MapSource& map, Span<const Vec3f> points, bool planar = false,
                   std::shared_ptr<ReadMasks> read = std::make_shared<ReadMasks>())
      : map_(&map), planar_(planar), read_(std::move(read)) {
    const std::vector<Vec3f> centres = upright_centres(points);
    const auto near = std::count_if(centres.begin(), centres.end(), [](const Vec3f& centre) {
      return norm(centre) < kRadius << kUprightShift;
    });
    constexpr double kNearShareOfRoom = 0.75;
    // A room needs fine cells to be told from the next, and a street needs the reach of coarse
    // ones.
    pooling_ =
        static_cast<double>(near) > kNearShareOfRoom * static_cast<double>(centres.size()) ? 0 : 1;
    side_ = kUprightSide >> pooling_;
    margin_ = (kRadius + side_ - 1) / side_;
    turn_query(centres);
    if (offsets_.size() >= kHeadings * kLeastCells) choose_tiles();
  }

  bool done() const { return next_ == tiles_.size(); }

  /// Tries about that many positions, at every heading, and returns how many.
  std::size_t advance(std::size_t positions, const Parallel& parallel) {
    const std::size_t count =
        std::min<std::size_t>(tiles_.size() - next_, positions / square(side_) + 1);
    std::vector<std::vector<std::int16_t>> windows;
    for (std::size_t i = 0; i < count; ++i) windows.push_back(window_around(tiles_[next_ + i]));
    for (const PlacePeak& peak : parallel.gather<PlacePeak>(count, 1, [&](std::size_t i, auto&out) {
           pooling_ == 0 ? correlate<kUprightSide>(tiles_[next_ + i], windows[i], out)
                         : correlate<kUprightSide / 2>(tiles_[next_ + i], windows[i], out);
         }))
      peaks_.push_back(peak);
    next_ += count;
    keep_distinct(peaks_, kMostPeaks);
    return count * square(side_);
  }

  /// Best first.
  const std::vector<PlacePeak>& peaks() const { return peaks_; }

 private:
  static constexpr int kRadius = 40;  // Of the query, in cells.
  static constexpr std::size_t kHeadings = 120, kLeastCells = 20, kMostCells = 300, kMostPeaks = 12;
  static constexpr int kBlur = 4;    // The reach, in cells, of the mean that is taken off.
  static constexpr int kBlock = 64;  // Positions whose sums stay in registers.

  int stride() const { return (2 * margin_ + 1) * side_; }
  double cell_m() const { return map_->voxel_size_m() * kTileSide / side_; }

  /// In voxels.
  std::vector<Vec3f> upright_centres(Span<const Vec3f> points) const {
    const Lattice lattice(map_->voxel_size_m(), {});
    std::vector<VoxelKey> keys;
    for (const Vec3f& point : points) keys.push_back(lattice.key_of(point));
    std::vector<Vec3f> centres;
    for (const Vec3i& cell :
         planar_ ? cells_under(std::move(keys)) : upright_cells(std::move(keys)))
      centres.push_back((cell.cast<float>() + Vec3f{0.5F, 0.5F, 0}) * (1 << kUprightShift));
    return centres;
  }

  void turn_query(const std::vector<Vec3f>& centres) {
    VoxelGrid<Vec3f> cells;
    for (const Vec3f& centre : centres) {
      const Vec3f at = centre / static_cast<float>(1 << (kUprightShift + pooling_));
      if (norm(at) < kRadius - 1) cells.at({floor_to_int(at.x), floor_to_int(at.y), 0}) = at;
    }
    std::vector<Vec3f> query(cells.size());
    for (std::size_t i = 0; i < query.size(); ++i) query[i] = cells[i];
    Random(0).shuffle(query);
    query.resize(std::min(query.size(), kMostCells));
    for (std::size_t heading = 0; heading < kHeadings; ++heading) {
      const Posef turn = Posef::from_yaw(static_cast<float>(yaw_of(heading)));
      for (const Vec3f& cell : query) {
        const Vec3f at = turn.rotate(cell);
        offsets_.push_back((floor_to_int(at.y + 0.5F) + margin_ * side_) * stride() +
                           floor_to_int(at.x + 0.5F) + margin_ * side_);
      }
    }
  }

  static double yaw_of(std::size_t heading) {
    return 2 * kPi * static_cast<double>(heading) / kHeadings;
  }

  /// The tiles on or beside the route. A map from a merged cloud has no route, so all its tiles.
  void choose_tiles() {
    const std::vector<TileKey> all = map_->tiles();
    VoxelGrid<std::uint8_t> route;
    for (const TileKey& tile : all) {
      if (map_->is_on_route(tile)) route.insert(tile);
    }
    for (const TileKey& tile : all) {
      if (route.empty() || route.any_in(keys_around(tile, 1))) tiles_.push_back(tile);
    }
  }

  const UprightMask& upright_mask(const TileKey& tile) {
    const auto [entry, is_new] = read_->masks[planar_].try_emplace(tile);
    if (!is_new) return entry->second;
    entry->second = map_->upright_mask(tile);
    // A 2D scanner's own map has no height either.
    if (planar_ && entry->second == UprightMask{})
      entry->second = mask_of(cells_under(solid_keys(map_->tile(tile))));
    return entry->second;
  }

  /// A tile's upright mask, band-pass filtered so that walls score and dense vegetation, which
  /// would match anything, does not.
  const std::vector<std::int16_t>& response(const TileKey& tile) {
    const auto [entry, is_new] =
        read_->responses[planar_][pooling_].try_emplace(tile, square(side_));
    if (!is_new) return entry->second;
    const int wide = 3 * side_ + 1;
    std::vector<int> sums(square(wide));  // A summed-area table.
    for (int i = 0; i < 9; ++i) {
      const UprightMask& rows = upright_mask(tile + TileKey{i % 3 - 1, i / 3 - 1, 0});
      for (int y = 0; y < kUprightSide; ++y) {
        for (std::uint32_t bits = rows[y]; bits != 0; bits &= bits - 1)
          sums[(i / 3 * side_ + (y >> pooling_) + 1) * wide + i % 3 * side_ +
               (__builtin_ctz(bits) >> pooling_) + 1] = 1;
      }
    }
    for (int at = wide; at < square(wide); ++at) {
      if (at % wide != 0) sums[at] += sums[at - 1] + sums[at - wide] - sums[at - wide - 1];
    }
    for (int at = 0; at < square(side_); ++at) {
      const auto box = [&](int reach) {
        const int first = (side_ + at / side_ - reach) * wide + side_ + at % side_ - reach,
                  span = 2 * reach + 1;
        return sums[first + span * wide + span] - sums[first + span * wide] - sums[first + span] +
               sums[first];
      };
      constexpr int kCentre = 24, kBeside = 6;  // Small enough for a query's sum to fit 16 bits.
      entry->second[at] =
          static_cast<std::int16_t>(kCentre * box(0) + kBeside * box(1) -
                                    (kCentre + 9 * kBeside) * box(kBlur) / square(2 * kBlur + 1));
    }
    return entry->second;
  }

  std::vector<std::int16_t> window_around(const TileKey& tile) {
    std::vector<std::int16_t> window(square(stride()));
    for (int y = 0; y <= 2 * margin_; ++y) {
      for (int x = 0; x <= 2 * margin_; ++x) {
        const std::vector<std::int16_t>& part =
            response(tile + TileKey{x - margin_, y - margin_, 0});
        for (int row = 0; row < side_; ++row)
          std::copy_n(&part[row * side_], side_, &window[(y * side_ + row) * stride() + x * side_]);
      }
    }
    return window;
  }

  /// The scores of `kBlock` positions in whole rows, of which `first` is the first in its window.
  /// The vectors are explicit, as g++ -O3 makes the plain loop ten times slower.
  template <int kSide>
  std::array<std::int16_t, kBlock> score_block(const std::int16_t* first,
                                               std::size_t heading) const {
    using Lanes [[gnu::vector_size(16)]] = std::int16_t;
    constexpr int kLanes = 8;
    static_assert(kSide % kLanes == 0 && kBlock % kSide == 0 && kSide * kSide % kBlock == 0);
    const std::size_t cells = offsets_.size() / kHeadings;
    const int row = stride();
    Lanes sums[kBlock / kLanes] = {};
    for (std::size_t i = heading * cells; i < (heading + 1) * cells; ++i) {
      for (int at = 0; at < kBlock; at += kLanes) {
        Lanes lanes;
        std::memcpy(&lanes, &first[offsets_[i] + at / kSide * row + at % kSide], sizeof lanes);
        sums[at / kLanes] += lanes;
      }
    }
    std::array<std::int16_t, kBlock> scores{};
    std::memcpy(scores.data(), sums, sizeof scores);
    return scores;
  }

  template <int kSide>
  void correlate(const TileKey& tile, const std::vector<std::int16_t>& window,
                 std::vector<PlacePeak>& out) const {
    for (std::size_t heading = 0; heading < kHeadings; ++heading) {
      int best = 0;
      Vec3i best_at;
      for (int y = 0; y < kSide; y += kBlock / kSide) {
        const auto sums = score_block<kSide>(&window[y * stride()], heading);
        std::int16_t top = 0;  // Unlike its position, the value alone is found in vectors.
        for (const std::int16_t sum : sums) top = std::max(top, sum);
        if (top <= best) continue;
        best = top;
        const auto at = static_cast<int>(std::find(sums.begin(), sums.end(), top) - sums.begin());
        best_at = tile * kSide + Vec3i{at % kSide, y + at / kSide, 0};
      }
      if (best > 0)
        out.push_back({(best_at.cast<double>() + Vec3d{0.5, 0.5, 0}) * cell_m(), yaw_of(heading),
                       static_cast<float>(best)});
    }
    constexpr std::size_t kPeaksOfTile = 4;
    keep_distinct(out, kPeaksOfTile);
  }

  void keep_distinct(std::vector<PlacePeak>& peaks, std::size_t most) const {
    std::stable_sort(peaks.begin(), peaks.end(),
                     [](const PlacePeak& a, const PlacePeak& b) { return a.score > b.score; });
    std::vector<PlacePeak> kept;
    for (std::size_t i = 0; i < peaks.size() && kept.size() < most; ++i) {
      const auto is_same = [&](const PlacePeak& other) {
        constexpr double kSameCells = 3, kSameRad = radians(12);
        return norm(other.position - peaks[i].position) < kSameCells * cell_m() &&
               std::cos(other.yaw_rad - peaks[i].yaw_rad) > std::cos(kSameRad);
      };
      if (std::none_of(kept.begin(), kept.end(), is_same)) kept.push_back(peaks[i]);
    }
    peaks = std::move(kept);
  }

  const MapSource* map_;
  bool planar_;
  std::shared_ptr<ReadMasks> read_;
  int pooling_ = 0, side_ = 0, margin_ = 0;  // A tile's side in cells; the query's radius in tiles.
  std::vector<int> offsets_;                 // Of the query's cells in a window, for each heading.
  std::vector<TileKey> tiles_;
  std::size_t next_ = 0;
  std::vector<PlacePeak> peaks_;
};

}  // namespace changedet
