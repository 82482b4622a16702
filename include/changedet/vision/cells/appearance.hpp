// What the cells model works out from one thumbnail, before it meets another.
#pragma once

#include <cstddef>

#include "changedet/vision/cells/alignment.hpp"
#include "changedet/vision/cells/descriptor.hpp"
#include "changedet/vision/cells/rarity.hpp"

namespace changedet::cells {

struct Appearance {
  Channels colour;          ///< Log colour, for each pixel.
  Description description;  ///< This and the next two are for each cell.
  Channels tint;            ///< The colour against the image's own median and spread.
  FloatImage rarity;        ///< Of the tint.
  Channels outline;         ///< For `align`.

  std::size_t memory_bytes() const {
    const std::size_t cell_planes =
        description.vectors.size() + description.layout.size() + tint.size() + 3;
    return sizeof(float) * (colour.size() * colour[0].size() + cell_planes * rarity.size() +
                            outline.size() * outline[0].size());
  }
};

namespace detail {

inline Channels tint_of(const Channels& colour) {
  constexpr float kLeastSpread[] = {0.1F, 0.03F, 0.02F};
  Channels tint = for_each_channel(colour, pool<kCellSide>);
  for (std::size_t c = 0; c < tint.size(); ++c) {
    const float centre = quantile(tint[c].values, 0.5F);
    const float spread = deviation(tint[c]) + kLeastSpread[c];
    update([=](float& value) { value = (value - centre) / spread; }, tint[c]);
  }
  return tint;
}

}  // namespace detail

template <class Descriptor, class Kernels>
Appearance make_appearance(const Image& thumbnail) {
  Appearance result;
  result.colour = log_colour(thumbnail);
  result.description = Descriptor::describe(result.colour);
  result.tint = detail::tint_of(result.colour);
  result.rarity = rarity<Kernels>(blur<Kernels>(result.tint, 0.5F), 1);
  result.outline = make_outline<Kernels>(result.description.layout);
  return result;
}

}  // namespace changedet::cells
