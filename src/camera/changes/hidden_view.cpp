#include "camera/changes/hidden_view.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "changedet/vision/image/components.hpp"
#include "changedet/vision/place_signature.hpp"

namespace changedet::camera {
namespace {

constexpr int kTileColumns = 8, kTileRows = 3;  // In cells of a signature.
constexpr int kTilesAcross = signature::kColumns / kTileColumns;
constexpr int kTilesDown = signature::kRows / kTileRows, kTiles = kTilesAcross * kTilesDown;

/// In rising order of agreement.
enum class Tile { different, similar, blank, same };
using Tiles = std::array<Tile, kTiles>;

/// The words that two grids have in a tile, and their dot product.
struct TileSums {
  int in_a = 0, in_b = 0, dot = 0;
};

TileSums sum_tile(const signature::Grid& a, const signature::Grid& b, int tile) {
  constexpr int kLines = kTileRows * signature::kChannels;
  const std::uint64_t columns = ((std::uint64_t{1} << kTileColumns) - 1)
                                << tile % kTilesAcross * kTileColumns;
  const auto count = [=](std::uint64_t bits) { return __builtin_popcountll(bits & columns); };
  TileSums sums;
  for (int line = tile / kTilesAcross * kLines, end = line + kLines; line < end; ++line) {
    const std::uint64_t both = a.nonzero[line] & b.nonzero[line];
    sums.in_a += count(a.nonzero[line]);
    sums.in_b += count(b.nonzero[line]);
    sums.dot += count(both) - 2 * count(both & (a.negative[line] ^ b.negative[line]));
  }
  return sums;
}

Tile compare_tile(const signature::Grid& a, const signature::Grid& b, int tile) {
  constexpr float kSame = 0.75F, kDifferent = 0.25F;  // Correlations.
  constexpr int kLeastWords = 8;
  const auto [in_a, in_b, dot] = sum_tile(a, b, tile);
  if (std::max(in_a, in_b) < kLeastWords) return Tile::blank;
  const float correlation =
      static_cast<float>(dot) / std::sqrt(static_cast<float>(in_a * in_b + 1));
  if (correlation >= kSame) return Tile::same;
  return correlation < kDifferent ? Tile::different : Tile::similar;
}

/// Each tile's best agreement with any visit.
Tiles match_tiles(const signature::Grid& words, const std::vector<Bytes>& signatures) {
  Tiles tiles{};
  for (const Bytes& stored : signatures) {
    const signature::Grid known = signature::read_grid(stored);
    for (int tile = 0; tile < kTiles; ++tile)
      tiles[tile] = std::max(tiles[tile], compare_tile(words, known, tile));
  }
  return tiles;
}

/// Calls `visit(tile, value)` for each pixel of `flagged` that the place's picture covers.
template <class Visit>
void for_each_pixel(Image& flagged, const Homography& place_from_photo, const Visit& visit) {
  const ViewShift shares{1.0F / flagged.width, 1.0F / flagged.height};
  for (int y = 0; y < flagged.height; ++y) {
    for (int x = 0; x < flagged.width; ++x) {
      const Vec3f at = place_from_photo * (shares * Vec3f{x + 0.5F, y + 0.5F, 0});
      if (at.x < 0 || at.x >= 1 || at.y < 0 || at.y >= 1) continue;
      visit(static_cast<int>(at.y * kTilesDown) * kTilesAcross +
                static_cast<int>(at.x * kTilesAcross),
            flagged.bytes[y * flagged.width + x]);
    }
  }
}

/// The tiles of the widest connected area that differs.
std::vector<std::uint32_t> widest_difference(const Tiles& tiles) {
  Bytes different(kTiles);
  for (int tile = 0; tile < kTiles; ++tile) different[tile] = tiles[tile] == Tile::different;
  std::vector<std::uint32_t> widest;
  for (auto& area : mask_components(different, kTilesAcross)) {
    if (area.size() > widest.size()) widest = std::move(area);
  }
  return widest;
}

/// Whether the model missed much of the area. A thing also alters the words of the tiles around it,
/// so a few that are hardly flagged prove nothing.
bool is_much_missed(const std::vector<std::uint32_t>& area, Image& flagged,
                    const Homography& place_from_photo) {
  constexpr int kOneIn = 4;  // Of a tile's pixels, which account for its difference.
  std::array<int, kTiles> unexplained{};
  for_each_pixel(flagged, place_from_photo, [&](int tile, std::uint8_t value) {
    unexplained[tile] += value == 0 ? 1 : 1 - kOneIn;
  });
  const auto missed =
      std::count_if(area.begin(), area.end(), [&](int tile) { return unexplained[tile] > 0; });
  return missed >= (area.size() >= kTiles / 3 ? kTiles / 12 : kTiles / 6);
}

/// Parallax also leaves the distance in place and moves the foreground, but by degrees. Under a
/// still camera, nearly all that lies clear of the hidden area is the same.
bool is_rest_unmoved(const Tiles& tiles, const std::vector<std::uint32_t>& hidden) {
  constexpr int kSameForEachOther = 3;
  int balance = 0;
  for (int tile = 0; tile < kTiles; ++tile) {
    const auto touches = [&](int other) {
      return std::abs(other % kTilesAcross - tile % kTilesAcross) <= 1 &&
             std::abs(other / kTilesAcross - tile / kTilesAcross) <= 1;
    };
    if (tiles[tile] == Tile::blank || std::any_of(hidden.begin(), hidden.end(), touches)) continue;
    balance += tiles[tile] == Tile::same ? 1 : -kSameForEachOther;
  }
  return balance > 0;
}

/// Ground that parallax has moved keeps about as many words as it had.
bool is_as_busy(const std::vector<std::uint32_t>& area, const signature::Grid& a,
                const signature::Grid& b) {
  constexpr double kRatio = 1.5;
  int in_a = 0, in_b = 0;
  for (const std::uint32_t tile : area) {
    const TileSums sums = sum_tile(a, b, static_cast<int>(tile));
    in_a += sums.in_a;
    in_b += sums.in_b;
  }
  return std::max(in_a, in_b) < kRatio * std::min(in_a, in_b);
}

}  // namespace

void flag_hidden_view(const ImageView& photo, const std::vector<Bytes>& signatures,
                      bool stood_still, Comparison& comparison) {
  constexpr int kLeastSame = kTiles / 6;
  constexpr std::uint8_t kLikely = 200;
  const FloatImage small = signature::shrunk(photo);
  // What hides the view can also mislead the model's alignment, so no motion at all is tried first.
  for (const Homography& photo_from_place : {Homography{}, comparison.photo_from_place}) {
    const signature::Grid words = signature::words_of(warp(small, small, photo_from_place), 1);
    const Tiles tiles = match_tiles(words, signatures);
    if (std::count(tiles.begin(), tiles.end(), Tile::same) < kLeastSame) continue;
    const Homography back = photo_from_place.inverse();
    const std::vector<std::uint32_t> hidden = widest_difference(tiles);
    if (!is_rest_unmoved(tiles, hidden) || !is_much_missed(hidden, comparison.flagged, back))
      return;
    if (!stood_still && is_as_busy(hidden, words, signature::read_grid(signatures.back()))) return;
    for_each_pixel(comparison.flagged, back, [&](int tile, std::uint8_t& value) {
      if (std::count(hidden.begin(), hidden.end(), tile) > 0) value = std::max(value, kLikely);
    });
    return;
  }
}

}  // namespace changedet::camera
