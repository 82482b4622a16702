// The cues by which a cell is judged. None of them knows the cell's row in the image.
#pragma once

#include <algorithm>
#include <functional>

#include "changedet/vision/cells/appearance.hpp"
#include "changedet/vision/cells/matching.hpp"

namespace changedet::cells {

/// A cue is seen through four windows: at the cell, around it, and along its column and its row.
inline constexpr int kWindows = 4;
inline constexpr int kSharedCues = 5 * kWindows + 2;  ///< These come first,
inline constexpr int kSideCues = 6 * kWindows;        ///< then the photo's, then the place's.
inline constexpr int kCellCues = kSharedCues + 2 * kSideCues;

struct CellCues {
  FloatImage matrix;    ///< A row for each cue and a column for each cell.
  FloatImage mismatch;  ///< `Matches::smooth`.
  FloatImage salience;  ///< Positive where the photo shows more of a thing than the place does.
  FloatImage interest;  ///< High where a mistake is likely, so that training can dwell there.
};

namespace detail {

/// Rises from 0 at an invalid cell or beyond the frame to 1 at five cells from it.
inline FloatImage border_distance(const FloatImage& valid) {
  constexpr int kFar = 5;
  return combine([](float steps) { return steps / kFar; }, steps_to_border(valid, kFar));
}

template <class Kernels>
Channels against_surroundings(const Channels& tint) {
  return for_each_channel(tint, [](const FloatImage& plane) {
    return combine(std::minus<>(), plane, blur<Kernels>(plane, 5));
  });
}

inline FloatImage log_length(const FloatImage& squared_length) {
  return combine([](float value) { return std::log(std::sqrt(value) + 0.1F); }, squared_length);
}

template <class Kernels>
void add_windows(Channels& rows,
                 std::initializer_list<std::reference_wrapper<const FloatImage>> cues) {
  const Taps around = gaussian(6), narrow = box(3), long_side = box(31);
  for (const FloatImage& cue : cues) {
    rows.push_back(smooth<Kernels>(cue, gaussian(1), gaussian(2)));
    rows.push_back(smooth<Kernels>(cue, around, around));
    rows.push_back(smooth<Kernels>(cue, narrow, long_side));
    rows.push_back(smooth<Kernels>(cue, long_side, narrow));
  }
}

inline Channels with_contrast(Channels tint, const FloatImage& contrast) {
  tint.push_back(combine([](float value) { return 0.7F * value; }, contrast));
  return tint;
}

/// How unusual each cell's change of colour and contrast is. Snow changes many cells in one way.
template <class Kernels>
FloatImage rarity_of_change(Channels photo_tint, const Channels& place_tint,
                            const FloatImage& contrast_gain) {
  photo_tint.insert(photo_tint.end(), place_tint.begin(), place_tint.end());
  photo_tint.push_back(contrast_gain);
  return rarity<Kernels>(photo_tint, 0);
}

}  // namespace detail

/// `seen` describes the place after `place_from_photo` has warped it onto the photo, and `valid` is
/// nonzero on the cells that it covers.
template <class Kernels>
CellCues make_cues(const Appearance& photo, const Appearance& place, const Description& seen,
                   const Homography& place_from_photo, const FloatImage& valid) {
  const auto warped = [&](const FloatImage& plane) { return warp(plane, valid, place_from_photo); };
  const Description& own = photo.description;
  const Matches matches = match<Kernels>(own.vectors, seen.vectors);

  const Channels photo_tint = blur<Kernels>(photo.tint, 0.6F);
  const Channels place_tint = for_each_channel(place.tint, [&](const FloatImage& plane) {
    return blur<Kernels>(follow(warped(plane), matches), 0.6F);
  });
  const FloatImage gain = combine(std::minus<>(), own.contrast, seen.contrast);
  const FloatImage rare_change = detail::rarity_of_change<Kernels>(photo_tint, place_tint, gain);
  const FloatImage place_rarity = warped(place.rarity);
  const Strangeness strange =
      strangeness<Kernels>(detail::with_contrast(photo_tint, own.contrast),
                           detail::with_contrast(place_tint, seen.contrast));

  const Channels photo_spots = detail::against_surroundings<Kernels>(photo_tint);
  const Channels place_spots = detail::against_surroundings<Kernels>(place_tint);
  const FloatImage photo_spot = detail::log_length(squared_lengths(photo_spots));
  const FloatImage place_spot = detail::log_length(squared_lengths(place_spots));
  const FloatImage spot_change = detail::log_length(squared_distances(photo_spots, place_spots));

  const FloatImage border = detail::border_distance(valid);
  const float nearest = (mean(matches.photo_nearest) + mean(matches.place_nearest)) / 2;
  Channels rows{FloatImage(valid.width, valid.height, nearest),
                FloatImage(valid.width, valid.height, mean(matches.smooth))};
  detail::add_windows<Kernels>(rows,
                               {border, matches.typical, matches.smooth, rare_change, spot_change});
  detail::add_windows<Kernels>(rows, {matches.photo_nearest, strange.photo, photo.rarity,
                                      photo_spot, own.contrast, own.level});
  detail::add_windows<Kernels>(rows, {matches.place_nearest, strange.place, place_rarity,
                                      place_spot, seen.contrast, seen.level});

  const auto lead = [](float a, float b, float c, float d) { return a - b + c - d; };
  const FloatImage salience =
      combine(lead, strange.photo, strange.place, photo.rarity, place_rarity);
  return {stack(rows), matches.smooth, blur<Kernels>(salience, 2),
          combine(std::plus<>(), rare_change, photo.rarity)};
}

}  // namespace changedet::cells
