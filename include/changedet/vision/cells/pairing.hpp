// Lays one visit of a place over a photo, and gathers every cue that the networks read.
#pragma once

#include "changedet/vision/cells/cues.hpp"
#include "changedet/vision/cells/refinement.hpp"
#include "changedet/vision/cells/residual.hpp"

namespace changedet::cells {

struct Pairing {
  ViewShift photo_from_place;
  FloatImage valid;  ///< For each cell, 1 if the visit shows it and 0 if not.
  CellCues cells;
  PixelCues pixels;
};

template <class Descriptor, class Kernels>
Pairing pair_up(const Appearance& photo, const Appearance& place, const Alignment& alignment) {
  constexpr float kMaybeStill = 0.35F;  // A correlation.
  constexpr float kCovered = 0.7F;      // A share of a cell.
  const FloatImage& pixels = photo.colour[0];
  Pairing result{alignment.photo_from_place, {}, {}, {}};
  const bool maybe_still = alignment.correlation >= kMaybeStill && !alignment.zoomed;
  if (maybe_still) {
    result.photo_from_place = refine_shift<Kernels>(pixels, resample(place.colour[0], pixels),
                                                    alignment.photo_from_place);
  }
  const ViewShift back = result.photo_from_place.inverse();
  const Channels colour = for_each_channel(
      place.colour, [&](const FloatImage& plane) { return resample(plane, pixels, back); });
  result.valid = combine([](float share) { return share > kCovered ? 1.0F : 0.0F; },
                         detail::coverage(photo.rarity.width, photo.rarity.height, back));
  result.cells = make_cues<Kernels>(photo, place, Descriptor::describe(colour), back, result.valid);
  if (maybe_still) {
    result.pixels =
        make_pixel_cues<Kernels>(photo.colour, colour, result.valid, result.cells.mismatch);
  }
  return result;
}

}  // namespace changedet::cells
