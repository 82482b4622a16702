#include "camera/changes/detections.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "changedet/vision/image/components.hpp"
#include "changedet/vision/ranking.hpp"

namespace changedet::camera {
namespace {

ChangeKind kind_of(const std::vector<std::uint32_t>& pixels, const FloatImage& lead) {
  float sum = 0, voters = 0;
  for (const std::uint32_t pixel : pixels) {
    sum += lead.values[pixel];
    voters += lead.values[pixel] != 0 ? 1 : 0;
  }
  if (std::abs(sum) <= kClearLead * voters) return ChangeKind::altered;
  return sum > 0 ? ChangeKind::appeared : ChangeKind::disappeared;
}

bool lies_in(const Detection& detection, const RankedFeature& feature, const PhotoSize& size) {
  return detection.box.contains({feature.x / size.width, feature.y / size.height, 0});
}

Detection summarise(std::vector<std::uint32_t> pixels, const Comparison& comparison) {
  const Image& flagged = comparison.flagged;
  Box3<int> bounds;
  std::uint8_t peak = 0;
  for (const std::uint32_t pixel : pixels) {
    const int index = static_cast<int>(pixel);
    bounds.extend({index % flagged.width, index / flagged.width, 0});
    peak = std::max(peak, flagged.bytes[pixel]);
  }
  const ViewShift shares{1.0F / flagged.width, 1.0F / flagged.height};
  const Boxf box{bounds.min.cast<float>(), (bounds.max + Vec3i{1, 1, 0}).cast<float>()};
  const ChangeKind kind = kind_of(pixels, comparison.lead);
  return {shares * box, peak / 255.0F, kind, std::move(pixels)};
}

}  // namespace

std::vector<Detection> find_detections(const Comparison& comparison) {
  std::vector<Detection> detections;
  for (auto& pixels : mask_components(comparison.flagged.bytes, comparison.flagged.width)) {
    detections.push_back(summarise(std::move(pixels), comparison));
  }
  std::stable_sort(
      detections.begin(), detections.end(),
      [](const Detection& a, const Detection& b) { return a.confidence > b.confidence; });
  return detections;
}

void erase_detection(const Detection& detection, const PhotoSize& size, Comparison& comparison) {
  for (const std::uint32_t pixel : detection.pixels) comparison.flagged.bytes[pixel] = 0;
  const auto lay_on_it = [&](const RankedFeature& feature) {
    return lies_in(detection, feature, size) &&
           value_at(comparison.flagged, feature.x / size.width, feature.y / size.height) == 0;
  };
  auto& features = comparison.features;
  features.erase(std::remove_if(features.begin(), features.end(), lay_on_it), features.end());
}

void copy_detection(const Detection& detection, const PhotoSize& size, const Comparison& source,
                    Comparison& target) {
  erase_detection(detection, size, target);
  for (const std::uint32_t pixel : detection.pixels) {
    target.flagged.bytes[pixel] = source.flagged.bytes[pixel];
    target.lead.values[pixel] = source.lead.values[pixel];
  }
  for (const RankedFeature& feature : source.features) {
    if (lies_in(detection, feature, size)) target.features.push_back(feature);
  }
  sort_by_score(target.features);
  target.features.resize(std::min(target.features.size(), kMostFeatures));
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

float nearness(const Boxf& a, const Boxf& b) {
  return box_overlap(with_parallax(a), with_parallax(b));
}

}  // namespace changedet::camera
