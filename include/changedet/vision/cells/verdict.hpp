// From cues to a verdict on every cell and pixel, and from several visits' verdicts to one.
#pragma once

#include <algorithm>
#include <functional>
#include <limits>
#include <vector>

#include "changedet/segment/graph.hpp"
#include "changedet/vision/cells/network.hpp"
#include "changedet/vision/cells/pairing.hpp"

namespace changedet::cells {

/// Stands in a verdict wherever no visit shows what the photo does.
inline constexpr float kUnseen = -std::numeric_limits<float>::infinity();

struct Verdict {
  Plane logit;     ///< For each cell, the log odds of change.
  Plane margin;    ///< For each pixel; what is above 0 is flagged.
  Plane salience;  ///< As in `CellCues`.
};

/// Labels nodes 1 where their confidences, less the weights of the edges that it parts, sum
/// highest.
using Cut = std::function<CutLabels(Span<const float> confidences, Span<const Edge> edges)>;

struct Judge {
  Network cells;   ///< One profile of `Weights`.
  Network pixels;  ///< `Weights::still`.
  Cut cut{};       ///< Without one, each cell is judged alone.
};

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
    const auto neighbour = [=](const Plane& plane) { return shifted(plane, dx, dy); };
    const Plane distance = squared_distances(tint, for_each_channel(tint, neighbour));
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
inline void smooth_by_cut(Plane& margin, const Channels& tint, const Cut& cut) {
  if (!cut || *std::max_element(margin.values.begin(), margin.values.end()) <= 0) return;
  const std::vector<Edge> edges = grid_edges(tint);
  const CutLabels inside = cut(margin.values, edges);
  for (std::size_t i = 0; i < margin.size(); ++i) {
    margin.values[i] = std::abs(margin.values[i]) * (inside[i] != 0 ? 1.0F : -1.0F);
  }
}

inline void hide_unseen(Plane& plane, const Plane& valid) {
  const int side = plane.width / valid.width;
  for (int y = 0; y < plane.height; ++y) {
    for (int x = 0; x < valid.width; ++x) {
      if (valid.at(x, y / side) == 0) std::fill_n(plane.row(y) + x * side, side, kUnseen);
    }
  }
}

/// What any one visit shows is no change, so the least counts most. The others add a little.
inline Plane agreed(const std::vector<Verdict>& verdicts, Plane Verdict::*member) {
  constexpr float kMostAdded = 1;
  Plane result = verdicts[0].*member;
  for (std::size_t i = 0; i < result.size(); ++i) {
    float least = std::numeric_limits<float>::max(), sum = 0, count = 0;
    for (const Verdict& verdict : verdicts) {
      const float value = (verdict.*member).values[i];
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
Verdict decide(const Appearance& photo, const Pairing& pairing, const Judge& judge) {
  const Plane &valid = pairing.valid, &pixels = photo.colour[0];
  const auto logits = [&](const Network& network) {
    return network.logits<Kernels>(pairing.cells.matrix, valid.width, valid.height);
  };
  Plane logit = combine([](float a, float b) { return std::max(a, b); }, logits(judge.cells),
                        logits(detail::mirrored(judge.cells)));
  const float threshold = judge.cells.threshold;
  Plane margin = combine(
      [=](float value, float seen) { return seen != 0 ? value - threshold : -1; }, logit, valid);
  detail::smooth_by_cut(margin, photo.tint, judge.cut);
  margin = resample(margin, pixels);

  if (const float still = pairing.pixels.stillness; still > 0) {
    const Plane fine =
        judge.pixels.logits<Kernels>(pairing.pixels.matrix, pixels.width, pixels.height);
    const auto blend = [still](float offset) {
      return [=](float& coarse, float value) { coarse += still * (value - offset - coarse); };
    };
    update(blend(judge.pixels.threshold), margin, fine);
    update(blend(0), logit, pool<kCellSide>(fine));
  }
  detail::hide_unseen(logit, valid);
  detail::hide_unseen(margin, valid);
  return {std::move(logit), std::move(margin), pairing.cells.salience};
}

/// There is at least one, and the first is from the visit that is most like the photo.
inline Verdict agree(std::vector<Verdict> verdicts) {
  if (verdicts.size() == 1) return std::move(verdicts[0]);
  return {detail::agreed(verdicts, &Verdict::logit), detail::agreed(verdicts, &Verdict::margin),
          verdicts[0].salience};
}

}  // namespace changedet::cells
