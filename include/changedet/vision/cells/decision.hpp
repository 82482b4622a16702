// From cues to a decision on every cell and pixel, and from several visits' decisions to one.
#pragma once

#include <algorithm>
#include <functional>
#include <limits>
#include <vector>

#include "changedet/segment/graph.hpp"
#include "changedet/vision/cells/network.hpp"
#include "changedet/vision/cells/pairing.hpp"

namespace changedet::cells {

/// Stands in a decision wherever no visit shows what the photo does.
inline constexpr float kUnseen = -std::numeric_limits<float>::infinity();

/// A photo is judged against this many of a place's visits at most: those most like it.
inline constexpr std::size_t kVisitsCompared = 3;

struct Decision {
  FloatImage logit;     ///< For each cell, the log odds of change.
  FloatImage margin;    ///< For each pixel; what is above 0 is flagged.
  FloatImage salience;  ///< As in `CellCues`.
  FloatImage
      outline_lead{};  ///< For each pixel, a better guide to who holds a thing; may be empty.
  /// For each cell, the least log odds of an area that holds it, whatever its size and position.
  FloatImage sure{};
};

/// Of a photo against all that a place holds.
struct Outcome {
  Homography photo_from_place;  ///< From the first visit.
  Decision decision;
  float support = 1;  ///< Of the alignment with the visit that is most like the photo.
};

/// Labels nodes 1 where their confidences, less the weights of the edges that it parts, sum
/// highest.
using Cut = std::function<CutLabels(Span<const float> confidences, Span<const Edge> edges)>;

struct Judge {
  Network cells;   ///< One profile of `Weights`.
  Network pixels;  ///< `Weights::still`.
  Cut cut{};       ///< Without one, each cell is judged alone.
};

/// `valid` has a value for each cell, and `plane` one for each cell or each pixel.
inline void hide_unseen(FloatImage& plane, const FloatImage& valid) {
  const int side = plane.width / valid.width;
  for (int y = 0; y < plane.height; ++y) {
    for (int x = 0; x < valid.width; ++x) {
      if (valid.at(x, y / side) == 0) std::fill_n(plane.row(y) + x * side, side, kUnseen);
    }
  }
}

namespace detail {

/// The same network, with the photo and the place in each other's roles.
inline Network mirrored(Network network) {
  // Removed things are seen only in the coarse stored picture, and are rarer in the training data.
  constexpr float kDoubt = 1;
  for (Network::Unit& unit : network.units) {
    const auto photo = unit.weights.begin() + kSharedCues;
    std::swap_ranges(photo, photo + kSideCues, photo + kSideCues);
  }
  network.bias -= kDoubt;
  return network;
}

/// Neighbours of like colour are costly to part.
inline std::vector<Edge> grid_edges(const Channels& tint) {
  const int width = tint[0].width, height = tint[0].height;
  std::vector<Edge> edges;
  for (const int dx : {1, 0}) {
    const int dy = 1 - dx;
    const auto neighbour = [=](const FloatImage& plane) { return shifted(plane, dx, dy); };
    const FloatImage distance = squared_distances(tint, for_each_channel(tint, neighbour));
    const float usual = mean(distance) + 1e-6F;
    for (int y = 0; y + dy < height; ++y) {
      for (int x = 0; x + dx < width; ++x) {
        edges.push_back({static_cast<std::uint32_t>(y * width + x),
                         static_cast<std::uint32_t>((y + dy) * width + x + dx),
                         1 / (1 + distance.at(x, y) / usual)});
      }
    }
  }
  return edges;
}

/// Gives each margin the sign that the cut chooses. Keeping its size keeps outlines smooth.
inline void smooth_by_cut(FloatImage& margin, const Channels& tint, const Cut& cut) {
  if (!cut || *std::max_element(margin.values.begin(), margin.values.end()) <= 0) return;
  const std::vector<Edge> edges = grid_edges(tint);
  const CutLabels inside = cut(margin.values, edges);
  for (std::size_t i = 0; i < margin.size(); ++i) {
    margin.values[i] = std::abs(margin.values[i]) * (inside[i] != 0 ? 1.0F : -1.0F);
  }
}

/// Each pixel's colour and roughness. A plain thing can have the colour of a rough background.
template <class Kernels>
Channels surface_of(const Channels& colour) {
  constexpr float kSmooth = 0.02F;
  Channels surface = blur<Kernels>(colour, 2);
  surface.push_back(combine([](float value) { return std::log(value + kSmooth); },
                            blur<Kernels>(steepness(blur<Kernels>(colour[0], 0.7F)), 1.5F)));
  return surface;
}

/// On the outlines of what is flagged, from -1 to 1: how much more the photo's surface changes
/// across the outline than the place's does. A thing ends there, and the background that it bares
/// goes on.
inline FloatImage outline_lead(const FloatImage& margin, const Channels& photo,
                               const Channels& place) {
  constexpr int kInside = 4, kOutside = 10;  // In pixels: a mask may fall short, or have holes.
  constexpr float kFaintStep = 0.1F;
  FloatImage lead(margin.width, margin.height);
  const auto vote = [&](int x, int y, int dx, int dy) {
    for (int i = 1; i <= kOutside; ++i) {
      const float beyond = margin.clamped(x + i * dx, y + i * dy);
      if (beyond > 0 || beyond == kUnseen) return;
    }
    const auto apart = [&](const Channels& a, int in_a, const Channels& b, int in_b) {
      float sum = 0;
      for (std::size_t c = 0; c < a.size(); ++c) {
        sum += square(a[c].clamped(x + in_a * dx, y + in_a * dy) -
                      b[c].clamped(x + in_b * dx, y + in_b * dy));
      }
      return std::sqrt(sum);
    };
    // Where the two still differ outside it, the outline only cuts through the thing.
    if (2 * apart(photo, kOutside, place, kOutside) > apart(photo, -kInside, place, -kInside))
      return;
    const float in_photo = apart(photo, -kInside, photo, kOutside),
                in_place = apart(place, -kInside, place, kOutside);
    lead.at(x, y) = (in_photo - in_place) / (in_photo + in_place + kFaintStep);
  };
  for (int y = 0; y < margin.height; ++y) {
    for (int x = 0; x < margin.width; ++x) {
      if (margin.at(x, y) <= 0) continue;
      for (const int side : {-1, 1}) {
        vote(x, y, side, 0);
        vote(x, y, 0, side);
      }
    }
  }
  return lead;
}

/// What any one visit shows is no change, so the least counts most. The others add a little.
inline FloatImage agreed(const std::vector<Decision>& decisions, FloatImage Decision::*member) {
  constexpr float kMostAdded = 1;
  FloatImage result = decisions[0].*member;
  for (std::size_t i = 0; i < result.size(); ++i) {
    float least = std::numeric_limits<float>::max(), sum = 0, count = 0;
    for (const Decision& decision : decisions) {
      const float value = (decision.*member).values[i];
      if (value == kUnseen) continue;
      least = std::min(least, value);
      sum += value;
      ++count;
    }
    if (count > 0) result.values[i] = least + std::min((sum / count - least) / 2, kMostAdded);
  }
  return result;
}

}  // namespace detail

template <class Kernels>
Decision decide(const Appearance& photo, const Pairing& pairing, const Judge& judge) {
  const FloatImage &valid = pairing.valid, &pixels = photo.colour[0];
  const auto logits = [&](const Network& network) {
    return network.logits<Kernels>(pairing.cells.matrix, valid.width, valid.height);
  };
  FloatImage logit = combine([](float a, float b) { return std::max(a, b); }, logits(judge.cells),
                             logits(detail::mirrored(judge.cells)));
  const float threshold = judge.cells.threshold;
  FloatImage margin = combine(
      [=](float value, float seen) { return seen != 0 ? value - threshold : -1; }, logit, valid);
  detail::smooth_by_cut(margin, photo.tint, judge.cut);
  margin = resample(margin, pixels);

  constexpr float kDoubtOfCells = 0.7F;  // Their network was fitted to pasted things.
  FloatImage sure = combine([=](float value) { return value - kDoubtOfCells; }, logit);
  if (const float still = pairing.pixels.stillness; still > 0) {
    const FloatImage fine =
        judge.pixels.logits<Kernels>(pairing.pixels.matrix, pixels.width, pixels.height);
    const auto blend = [still](float offset) {
      return [=](float& coarse, float value) { coarse += still * (value - offset - coarse); };
    };
    update(blend(judge.pixels.threshold), margin, fine);
    update(blend(0), logit, pool<kCellSide>(fine));
    // What is flagged under a still camera has even odds at least, however small it is.
    const auto raised = [&](float value) {
      return std::max(value, std::min(value - judge.pixels.threshold, 0.0F));
    };
    update(blend(0), sure, combine(raised, greatest_in_cells(fine)));
  }
  hide_unseen(logit, valid);
  hide_unseen(sure, valid);
  hide_unseen(margin, valid);
  FloatImage lead;
  if (pairing.pixels.stillness > 0) {
    lead = detail::outline_lead(margin, detail::surface_of<Kernels>(photo.colour),
                                detail::surface_of<Kernels>(pairing.pixels.place));
  }
  return {std::move(logit), std::move(margin), pairing.cells.salience, std::move(lead),
          std::move(sure)};
}

/// There is at least one, and the first is from the visit that is most like the photo.
inline Decision agree(std::vector<Decision> decisions) {
  if (decisions.size() == 1) return std::move(decisions[0]);
  return {detail::agreed(decisions, &Decision::logit), detail::agreed(decisions, &Decision::margin),
          decisions[0].salience, decisions[0].outline_lead,
          detail::agreed(decisions, &Decision::sure)};
}

}  // namespace changedet::cells
