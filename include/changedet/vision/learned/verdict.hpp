// The learned model's verdict on a photo, in the cells model's form: a patch stands for a cell.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <utility>

#include "changedet/vision/cells/verdict.hpp"
#include "changedet/vision/image/components.hpp"
#include "changedet/vision/learned/cues.hpp"

namespace changedet::learned {

namespace detail {

/// Hysteresis: the threshold draws a blob's outline, and its peak decides whether it is reported.
inline FloatImage without_faint_blobs(FloatImage margin, float least_peak) {
  for (const auto& blob : mask_components(margin.values, margin.width)) {
    const auto is_clear = [&](std::uint32_t patch) { return margin.values[patch] >= least_peak; };
    if (std::any_of(blob.begin(), blob.end(), is_clear)) continue;
    for (const std::uint32_t patch : blob) margin.values[patch] *= -1;
  }
  return margin;
}

inline cells::Verdict make_verdict(FloatImage logit, FloatImage lead, float threshold,
                                   float least_peak, const FloatImage& shared) {
  constexpr float kFloor = 6;  // Under the threshold. Surer neighbours would eat into a blob.
  const auto over = [=](float value, float seen) {
    return seen != 0 ? std::max(value - threshold, -kFloor) : -kFloor;
  };
  FloatImage margin = resample(without_faint_blobs(combine(over, logit, shared), least_peak),
                               cells::kCellSide * logit.width, cells::kCellSide * logit.height);
  cells::hide_unseen(logit, shared);
  cells::hide_unseen(margin, shared);
  return {std::move(logit), std::move(margin), std::move(lead)};
}

}  // namespace detail

/// One head finds what came and, with the two views swapped, what left.
template <class Kernels>
cells::Verdict judge_objects(const Description& photo, const Description& place,
                             const PatchShift& photo_from_place, const cells::Network& head) {
  // A place holds only words, and a second direction would double the false alarms.
  constexpr float kDoubtOfLeaving = 2.5F;
  // Over the threshold, which is low so that a thing comes out whole and in one piece.
  constexpr float kLeastPeak = 2;
  const PatchGrid grid = photo.grid();
  const PatchShift back = -photo_from_place;
  const auto logits = [&](const Channels& cues) {
    return head.logits<Kernels>(stack(cues), grid.columns, grid.rows);
  };
  const FloatImage came = logits(object_cues<Kernels>(photo, place, back));
  const FloatImage left =
      shifted(logits(object_cues<Kernels>(place, photo, photo_from_place)), back.x, back.y);
  return detail::make_verdict(
      combine([](float a, float b) { return std::max(a, b - kDoubtOfLeaving); }, came, left),
      combine(std::minus<>(), came, left), head.threshold, kLeastPeak, shared_patches(grid, back));
}

template <class Kernels>
cells::Verdict judge_structure(const Description& photo, const Description& place,
                               const PatchShift& photo_from_place, const cells::Network& head) {
  const PatchGrid grid = photo.grid();
  const FloatImage cues = stack(structure_cues<Kernels>(photo, place, -photo_from_place));
  return detail::make_verdict(
      cells::blur<Kernels>(head.logits<Kernels>(cues, grid.columns, grid.rows), 0.7F),
      FloatImage(grid.columns, grid.rows), head.threshold, 0,
      shared_patches(grid, -photo_from_place));
}

}  // namespace changedet::learned
