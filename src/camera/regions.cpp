#include "camera/regions.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace changedet::camera {
namespace {

/// Collects the pixels that touch `seed`, corners included, and clears them in `unvisited`.
std::vector<std::uint32_t> flood(Image& unvisited, std::uint32_t seed) {
  const int width = unvisited.width, height = unvisited.height;
  std::vector<std::uint32_t> pixels{seed};
  unvisited.bytes[seed] = 0;
  for (std::size_t next = 0; next < pixels.size(); ++next) {
    const int x = static_cast<int>(pixels[next]) % width,
              y = static_cast<int>(pixels[next]) / width;
    for (int j = std::max(y - 1, 0); j <= std::min(y + 1, height - 1); ++j) {
      for (int i = std::max(x - 1, 0); i <= std::min(x + 1, width - 1); ++i) {
        if (std::exchange(unvisited.bytes[j * width + i], 0) != 0) pixels.push_back(j * width + i);
      }
    }
  }
  return pixels;
}

Region summarise(std::vector<std::uint32_t> pixels, const Comparison& comparison) {
  const Image& flagged = comparison.flagged;
  Box3<int> bounds;
  std::uint8_t peak = 0;
  std::array<int, 3> votes{};
  for (const std::uint32_t pixel : pixels) {
    const int index = static_cast<int>(pixel);
    bounds.extend({index % flagged.width, index / flagged.width, 0});
    peak = std::max(peak, flagged.bytes[pixel]);
    if (!comparison.kinds.empty()) ++votes[static_cast<int>(comparison.kinds[pixel])];
  }
  const ViewShift shares{1.0F / flagged.width, 1.0F / flagged.height};
  const Boxf box{bounds.min.cast<float>(), (bounds.max + Vec3i{1, 1, 0}).cast<float>()};
  const auto kind = std::max_element(votes.begin(), votes.end()) - votes.begin();
  return {shares * box, peak / 255.0F, static_cast<ChangeKind>(kind), std::move(pixels)};
}

}  // namespace

std::vector<Region> find_regions(const Comparison& comparison) {
  Image unvisited = comparison.flagged;
  std::vector<Region> regions;
  for (std::uint32_t pixel = 0; pixel < unvisited.bytes.size(); ++pixel) {
    if (unvisited.bytes[pixel] != 0)
      regions.push_back(summarise(flood(unvisited, pixel), comparison));
  }
  std::stable_sort(regions.begin(), regions.end(),
                   [](const Region& a, const Region& b) { return a.confidence > b.confidence; });
  return regions;
}

void erase_region(const Region& region, const PhotoSize& size, Comparison& comparison) {
  for (const std::uint32_t pixel : region.pixels) comparison.flagged.bytes[pixel] = 0;
  const auto lay_on_it = [&](const RankedFeature& feature) {
    const Vec3f at{feature.x / size.width, feature.y / size.height, 0};
    return region.box.contains(at) && value_at(comparison.flagged, at.x, at.y) == 0;
  };
  auto& features = comparison.features;
  features.erase(std::remove_if(features.begin(), features.end(), lay_on_it), features.end());
}

Image make_mask(const Image& flagged, const PhotoSize& size) {
  Image mask{size.width, size.height, PixelFormat::grey8,
             Bytes(static_cast<std::size_t>(size.width) * size.height)};
  if (flagged.bytes.empty()) return mask;
  const auto nearest = [](std::int64_t index, int count, int sources) {
    return static_cast<int>((2 * index + 1) * sources / (2 * count));
  };
  std::vector<int> columns(size.width);
  for (int x = 0; x < size.width; ++x) columns[x] = nearest(x, size.width, flagged.width);
  for (int y = 0; y < size.height; ++y) {
    const std::uint8_t* in = flagged.view().row(nearest(y, size.height, flagged.height));
    std::transform(columns.begin(), columns.end(), &mask.bytes[std::size_t{1} * y * size.width],
                   [in](int column) { return in[column] != 0 ? 255 : 0; });
  }
  return mask;
}

std::uint8_t value_at(const Image& image, float x, float y) {
  const int column = std::clamp(static_cast<int>(x * image.width), 0, image.width - 1);
  const int row = std::clamp(static_cast<int>(y * image.height), 0, image.height - 1);
  return image.view().row(row)[column];
}

float box_area(const Boxf& box) { return box.size().x * box.size().y; }

float shared_area(const Boxf& a, const Boxf& b) {
  const float width = std::min(a.max.x, b.max.x) - std::max(a.min.x, b.min.x);
  const float height = std::min(a.max.y, b.max.y) - std::max(a.min.y, b.min.y);
  return std::max(width, 0.0F) * std::max(height, 0.0F);
}

float box_overlap(const Boxf& a, const Boxf& b) {
  const float shared = shared_area(a, b);
  return shared > 0 ? shared / (box_area(a) + box_area(b) - shared) : 0;
}

// What is near looks large and moves most, so the room grows with the box.
Boxf with_parallax(const Boxf& box) {
  const Vec3f room = box.size() * 0.4F + Vec3f{0.02F, 0.02F, 0};
  return {box.min - room, box.max + room};
}

}  // namespace changedet::camera
