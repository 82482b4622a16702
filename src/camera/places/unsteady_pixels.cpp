#include "camera/places/unsteady_pixels.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

#include "camera/models/vector_kernels.hpp"
#include "changedet/vision/cells/filters.hpp"
#include "changedet/vision/cells/thumbnail.hpp"
#include "changedet/vision/image/components.hpp"

namespace changedet::camera {
namespace {

using cells::kCellSide;

constexpr float kClearStep = 0.25F;  // Of log brightness: well above noise and compression.

FloatImage detail_of(const ImageView& photo) {
  const FloatImage brightness = cells::log_colour(cells::make_thumbnail(photo))[0];
  return combine(std::minus<>(), brightness, cells::blur<VectorKernels>(brightness, 3));
}

/// The greatest magnitude in each cell.
FloatImage cell_peaks(const FloatImage& pixels) {
  return cells::greatest_in_cells(combine([](float value) { return std::abs(value); }, pixels));
}

FloatImage cells_over(const FloatImage& values, float least) {
  return combine([=](float value) { return value > least ? 1.0F : 0.0F; }, values);
}

/// Whether most of the edges that both show have the same sign, as they do in any light.
bool is_same_view(const FloatImage& a, const FloatImage& b) {
  constexpr float kLeastProduct = square(kClearStep / 5), kOpposedShare = 0.05F;
  const FloatImage agreeing = combine(std::multiplies<>(), a, b);
  const FloatImage opposed = combine(std::negate<>(), agreeing);
  return mean(cells_over(opposed, kLeastProduct)) <
         kOpposedShare * mean(cells_over(agreeing, kLeastProduct));
}

/// The date beside a clock changes too seldom to be seen to. So an area as thin as a line of text
/// goes on sideways, for as long as marks of its own contrast follow each other.
Box3<int> whole_line(Box3<int> area, const FloatImage& contrast) {
  const auto in_column = [&](int x) {
    float most = 0;
    for (int y = area.min.y; y <= area.max.y; ++y) most = std::max(most, contrast.at(x, y));
    return most;
  };
  float own = 0;
  for (int x = area.min.x; x <= area.max.x; ++x) own = std::max(own, in_column(x));
  const int space = area.size().y + 2;
  for (int x = area.min.x; x >= std::max(area.min.x - space, 0); --x) {
    if (in_column(x) > own / 2) area.min.x = x;
  }
  for (int x = area.max.x; x <= std::min(area.max.x + space, contrast.width - 1); ++x) {
    if (in_column(x) > own / 2) area.max.x = x;
  }
  return area;
}

/// With a margin, since a model's filters carry a difference that far.
void mark_cells(const Box3<int>& area, Image& mask) {
  constexpr int kMargin = 2;
  const Box3<int> wide = area.grown(kMargin);
  for (int y = std::max(wide.min.y, 0); y <= std::min(wide.max.y, mask.height - 1); ++y) {
    for (int x = std::max(wide.min.x, 0); x <= std::min(wide.max.x, mask.width - 1); ++x) {
      mask.bytes[y * mask.width + x] = 255;
    }
  }
}

}  // namespace

void UnsteadyPixels::add(const ImageView& photo) {
  constexpr float kShaken = 0.25F;  // If this share of the edges changed, the camera moved.
  FloatImage detail = detail_of(photo);
  if (first_.values.empty()) {
    changes_ = FloatImage(detail.width / kCellSide, detail.height / kCellSide);
    first_ = previous_ = detail;
    return;
  }
  if (detail.width != first_.width || detail.height != first_.height ||
      !is_same_view(detail, first_))
    return;
  const FloatImage changed =
      cells_over(cell_peaks(combine(std::minus<>(), detail, previous_)), kClearStep);
  previous_ = std::move(detail);
  if (mean(changed) > kShaken * mean(cells_over(cell_peaks(first_), kClearStep / 2))) return;
  update([](float& count, float step) { count += step; }, changes_, changed);
  ++steps_;
}

Image UnsteadyPixels::mask() const {
  constexpr int kLeastChanges = 8;
  constexpr float kOften = 0.4F, kThinShare = 0.08F;  // Of the steps, and of the picture's height.
  if (steps_ < kLeastChanges) return {};
  const FloatImage unsteady =
      cells_over(changes_, std::max(kOften * static_cast<float>(steps_), kLeastChanges - 0.5F));
  if (mean(unsteady) == 0) return {};
  const FloatImage contrast = cell_peaks(first_);
  Image mask{unsteady.width, unsteady.height, PixelFormat::grey8,
             std::vector<std::uint8_t>(unsteady.size())};
  for (const auto& area : mask_components(unsteady.values, unsteady.width)) {
    Box3<int> bounds;
    for (const std::uint32_t cell : area) {
      const Vec3i at{static_cast<int>(cell) % mask.width, static_cast<int>(cell) / mask.width, 0};
      bounds.extend(at);
      mark_cells({at, at}, mask);
    }
    if (static_cast<float>(bounds.size().y) < kThinShare * static_cast<float>(mask.height)) {
      mark_cells(whole_line(bounds, contrast), mask);
    }
  }
  return mask;
}

}  // namespace changedet::camera
