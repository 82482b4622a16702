// Lays one visit of a place over a photo, and gathers every cue that the networks read.
#pragma once

#include "changedet/vision/cells/cues.hpp"
#include "changedet/vision/cells/refinement.hpp"
#include "changedet/vision/cells/residual.hpp"

namespace changedet::cells {

struct Pairing {
  Homography photo_from_place;
  FloatImage valid;  ///< For each cell, 1 if the visit shows it and 0 if not.
  CellCues cells;
  PixelCues pixels;
};

template <class Descriptor, class Kernels>
Pairing pair_up(const Appearance& photo, const Appearance& place, const ImageAlignment& alignment) {
  constexpr float kMaybeStill = 0.35F;  // A correlation.
  constexpr float kShake = 6;           // In pixels.
  constexpr float kSpare = 0.2F;        // Of a cell: the visit must show most of it.
  const FloatImage& pixels = photo.colour[0];
  Pairing result{alignment.photo_from_place, {}, {}, {}};
  const bool maybe_still = alignment.correlation >= kMaybeStill;
  if (maybe_still) {
    result.photo_from_place = refine_alignment<Kernels>(pixels, resample(place.colour[0], pixels),
                                                        alignment.photo_from_place);
  }
  const Homography back = result.photo_from_place.inverse();
  const Channels colour = for_each_channel(
      place.colour, [&](const FloatImage& plane) { return warp(plane, pixels, back); });
  result.valid = common_view(photo.rarity, back, kSpare);
  result.cells = make_cues<Kernels>(photo, place, Descriptor::describe(colour), back, result.valid);
  if (maybe_still && mean(result.valid) > 0) {
    const bool moved = detail::greatest_gap(back, {}, pixels) > kShake;
    result.pixels =
        make_pixel_cues<Kernels>(photo.colour, colour, result.valid, result.cells.mismatch, moved);
  }
  return result;
}

}  // namespace changedet::cells
