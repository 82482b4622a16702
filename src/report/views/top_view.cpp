#include "report/views/top_view.hpp"

#include <tsl/robin_map.h>

#include <bitset>
#include <map>
#include <set>

#include "changedet/core/bits.hpp"
#include "changedet/core/limits.hpp"
#include "changedet/core/random.hpp"
#include "output/pictures.hpp"

namespace changedet::report {
namespace {

constexpr int kSide = 128;  // Cells along a tile.
constexpr int kPatch = 4;   // Cells along the square that one compared point vouches for.
constexpr int kInks = 6;
constexpr std::size_t kMostTiles = 400;
constexpr double kFinestCellM = 0.2, kSliceM = 0.25, kReachM = 50;

using TileKey = std::pair<std::int64_t, std::int64_t>;

std::int64_t index_of(double position, double step) {
  const double steps = position / step;
  const auto truncated = static_cast<std::int64_t>(steps);  // `std::floor` is slower.
  return truncated - static_cast<std::int64_t>(steps < static_cast<double>(truncated));
}

std::set<TileKey> tiles_along(const std::vector<Vec3d>& visited, double side_m) {
  std::set<TileKey> keys;
  for (const Vec3d& position : visited) {
    const auto [low, high] = Box{position, position}.grown(kReachM);
    for (auto x = index_of(low.x, side_m); x <= index_of(high.x, side_m); ++x) {
      for (auto y = index_of(low.y, side_m); y <= index_of(high.y, side_m); ++y)
        keys.insert({x, y});
    }
  }
  return keys;
}

/// The shades of what was only mapped, and then of what was compared.
output::Palette palette() {
  const auto byte = [](int value) { return static_cast<std::uint8_t>(value); };
  output::Palette shades{{0, 0, 0, 0}};
  for (int ink = 1; ink < kInks; ++ink) shades.push_back({120, 128, 140, byte(60 + 24 * ink)});
  for (int ink = 0; ink < kInks; ++ink)
    shades.push_back({byte(255 - 39 * ink), byte(255 - 37 * ink), byte(255 - 34 * ink), 255});
  return shades;
}

class TileCanvas {
 public:
  TileCanvas(const TileKey& key, double cell_m)
      : key_(key), cell_m_(cell_m), slices_(kSide * kSide) {}

  Box region() const {
    const double side_m = kSide * cell_m_;
    const Vec3d corner = Vec3<std::int64_t>{key_.first, key_.second, 0}.cast<double>() * side_m;
    return {corner - Vec3d{0, 0, limits::kCoordinateM},
            corner + Vec3d{side_m, side_m, limits::kCoordinateM}};
  }

  void add(const Vec3d& point, bool compared) {
    const std::int64_t x = index_of(point.x, cell_m_) - key_.first * kSide;
    const std::int64_t y = index_of(point.y, cell_m_) - key_.second * kSide;
    if (x < 0 || y < 0 || x >= kSide || y >= kSide) return;
    slices_[y * kSide + x] |= 1U << (index_of(point.z, kSliceM) & 31);
    if (compared) compared_.set(patch_of(x, y));
  }

  /// Empty if there is nothing to show.
  Bytes png() const {
    Image image{kSide, kSide, PixelFormat::grey8, {}};
    for (int y = kSide - 1; y >= 0; --y) {
      for (int x = 0; x < kSide; ++x) image.bytes.push_back(shade_at(x, y));
    }
    const bool blank = *std::max_element(image.bytes.begin(), image.bytes.end()) == 0;
    return blank ? Bytes{} : output::encode_png(image, palette());
  }

 private:
  static std::size_t patch_of(std::int64_t x, std::int64_t y) {
    return y / kPatch * (kSide / kPatch) + x / kPatch;
  }

  /// Darker for more slices of height: a floor or a roof fills one or two, and a wall many.
  std::uint8_t shade_at(int x, int y) const {
    const int ink =
        std::clamp(static_cast<int>(count_bits(slices_[y * kSide + x])) - 2, 0, kInks - 1);
    return static_cast<std::uint8_t>(ink + (compared_[patch_of(x, y)] ? kInks : 0));
  }

  TileKey key_;
  double cell_m_;
  std::vector<std::uint32_t> slices_;  ///< One bit for each slice, wrapping round.
  std::bitset<square(kSide / kPatch)> compared_;
};

void add_compared(const PointSpool& points, double side_m,
                  std::map<TileKey, TileCanvas>& canvases) {
  const auto packed = [](std::int64_t x, std::int64_t y) {
    return scramble((static_cast<std::uint64_t>(x) << 32) + static_cast<std::uint64_t>(y));
  };
  tsl::robin_map<std::uint64_t, TileCanvas*> at(8 * canvases.size());  // Sparse, so few collide.
  for (auto& [key, canvas] : canvases) at[packed(key.first, key.second)] = &canvas;
  points.for_each([&](const Vec3d& point, PointLabel label) {
    if (label.state == PointState::unobserved) return;
    const auto found = at.find(packed(index_of(point.x, side_m), index_of(point.y, side_m)));
    if (found != at.end()) found->second->add(point, true);
  });
}

/// In pieces, since a coarse tile can hold much of the map.
void add_mapped(TileCanvas& canvas, const MapAccess& map, SiteCloud& site) {
  constexpr double kPieceM = 4 * kSide * kFinestCellM;
  constexpr double kInsetM = 1e-6;  // A piece that touched the next tile of the map would read it.
  const Box region = canvas.region();
  const auto pieces = static_cast<int>(std::ceil(region.size().x / kPieceM - 1e-6));
  const double side_m = region.size().x / pieces;
  for (int i = 0; i < pieces * pieces; ++i) {
    const Vec3d low = region.min + Vec3i{i % pieces, i / pieces, 0}.cast<double>() * side_m;
    const Box piece{low, {low.x + side_m, low.y + side_m, region.max.z}};
    for (const Vec3d& point : map.points(piece.grown(-kInsetM))) {
      canvas.add(point, false);
      site.add(point, map.voxel_size_m);
    }
  }
}

}  // namespace

std::vector<ViewTile> draw_top_view(const Findings& findings, const PointSpool& points,
                                    SiteCloud& site) {
  constexpr double kCoarsestMappedCellM = 4;  // Past this no wall shows, so the map is not read.
  double cell_m = kFinestCellM;
  while (tiles_along(findings.visited, kSide * cell_m).size() > kMostTiles) cell_m *= 2;
  const double side_m = kSide * cell_m;
  std::map<TileKey, TileCanvas> canvases;
  for (const TileKey& key : tiles_along(findings.visited, side_m)) {
    canvases.try_emplace(key, key, cell_m);
  }
  add_compared(points, side_m, canvases);
  std::vector<ViewTile> tiles;
  for (auto& [key, canvas] : canvases) {
    if (cell_m < kCoarsestMappedCellM) add_mapped(canvas, findings.map, site);
    ViewTile tile{canvas.region().min.x, canvas.region().min.y, side_m, canvas.png()};
    if (!tile.png.empty()) tiles.push_back(std::move(tile));
  }
  return tiles;
}

}  // namespace changedet::report
