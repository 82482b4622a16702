// The learned model's decision on a photo, in the cells model's form: a patch stands for a cell.
#pragma once

#include <algorithm>
#include <functional>
#include <utility>

#include "changedet/vision/cells/decision.hpp"
#include "changedet/vision/learned/novelty.hpp"

namespace changedet::learned {

namespace detail {

inline cells::Decision make_decision(FloatImage logit, FloatImage sure, const FloatImage& lead,
                                     float threshold, const FloatImage& shared) {
  constexpr float kFloor = 6;  // Under the threshold. Surer neighbours would eat into a blob.
  const auto over = [=](float value, float seen) {
    return seen != 0 ? std::max(value - threshold, -kFloor) : -kFloor;
  };
  FloatImage margin = resample(combine(over, logit, shared), cells::kCellSide * logit.width,
                               cells::kCellSide * logit.height);
  for (FloatImage* plane : {&logit, &sure, &margin}) cells::hide_unseen(*plane, shared);
  FloatImage pixel_lead = resample(lead, margin);
  return {std::move(logit), std::move(margin), FloatImage(shared.width, shared.height),
          std::move(pixel_lead), std::move(sure)};
}

/// The log odds that `view` holds a thing which `other` lacks.
struct OneWay {
  FloatImage head;
  FloatImage joint;  ///< Of the head and `novelty`.
};

/// Where either lacks general vectors, the fitted ones stand in.
template <class Kernels>
OneWay judge_one_way(const Description& view, const Description& other,
                     const Homography& other_from_view, const cells::Network& head) {
  // The head knows only the kinds of thing that it was shown, so its doubt is bounded.
  constexpr float kWeightOfHead = 0.65F, kMostDoubt = 7, kBias = -2.75F;
  const FloatImage cues = stack(object_cues<Kernels>(view, other, other_from_view));
  FloatImage logit = head.logits<Kernels>(cues, view.thing.width, view.thing.height);
  const auto vectors =
      view.general.empty() || other.general.empty() ? &Description::vectors : &Description::general;
  FloatImage joint = combine(
      [=](float trained, float novel) {
        return kWeightOfHead * std::max(trained, -kMostDoubt) + novel + kBias;
      },
      logit, novelty<Kernels>(view.*vectors, other.*vectors, other_from_view));
  return {std::move(logit), std::move(joint)};
}

}  // namespace detail

/// What came and, with the two views swapped, what left. It flags generously, so that a thing
/// comes out whole, and leaves it to cells/confidence.hpp to say which areas are reported.
template <class Kernels>
cells::Decision judge_objects(const Description& photo, const Description& place,
                              const Homography& photo_from_place, const cells::Network& head) {
  constexpr float kOutlineUnderHead = 2.3F;  // How far the joint threshold lies under the head's.
  // What stands out this much is reported however small it is, and even at the border.
  constexpr float kDoubtOfHead = 1.4F, kDoubtOfJoint = 2;
  const Homography back = photo_from_place.inverse();
  const detail::OneWay came = detail::judge_one_way<Kernels>(photo, place, back, head);
  detail::OneWay left = detail::judge_one_way<Kernels>(place, photo, photo_from_place, head);
  left = {warp(left.head, photo.thing, back), warp(left.joint, photo.thing, back)};
  const auto greater = [](float a, float b) { return std::max(a, b); };
  const FloatImage logit = combine(greater, came.joint, left.joint);
  const auto sure = [=](float joint, float head_came, float head_left) {
    return std::max(joint - kDoubtOfJoint, std::max(head_came, head_left) - kDoubtOfHead);
  };
  return detail::make_decision(logit, combine(sure, logit, came.head, left.head),
                               combine(std::minus<>(), came.joint, left.joint),
                               head.threshold - kOutlineUnderHead, common_view(photo.thing, back));
}

template <class Kernels>
cells::Decision judge_structure(const Description& photo, const Description& place,
                                const Homography& photo_from_place, const cells::Network& head) {
  const PatchGrid grid = photo.grid();
  const Homography back = photo_from_place.inverse();
  const FloatImage cues = stack(structure_cues<Kernels>(photo, place, back));
  const FloatImage logit =
      cells::blur<Kernels>(head.logits<Kernels>(cues, grid.columns, grid.rows), 0.7F);
  return detail::make_decision(logit, logit, FloatImage(grid.columns, grid.rows), head.threshold,
                               common_view(photo.thing, back));
}

}  // namespace changedet::learned
