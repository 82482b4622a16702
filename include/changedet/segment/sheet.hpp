// Parts what stands on a wide, thin sheet from the sheet, such as a box from a lawn that has grown.
// A porous sheet has no faces by which the segmenter's loop could tell the two apart.
#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

#include "changedet/segment/grouping.hpp"

namespace changedet {

struct Sheet {
  SurfelGroup surfels;
  std::vector<SurfelGroup> things;  ///< On the side from which it was seen.
};

/// Nothing unless at least `least_sheet` of the group's surfels make a sheet that was seen from one
/// side. Fewer than `least_thing` surfels that stick out of it stay part of it.
inline std::optional<Sheet> find_sheet(const SurfelGroup& group, std::size_t least_sheet,
                                       std::size_t least_thing) {
  constexpr int kFits = 3;
  constexpr float kThinness = 0.15F, kLeastHeight = 1.25F, kSigmas = 2;
  const auto is_two_sided = [](const Surfel* surfel) { return surfel->two_sided; };
  const std::size_t two_sided = std::count_if(group.begin(), group.end(), is_two_sided);
  if (group.size() < least_sheet || 2 * two_sided > group.size()) return std::nullopt;
  const Lattice in_voxels(1, group[0]->key);
  Vec3f to_sensor;
  for (const Surfel* surfel : group) to_sensor += surfel->to_sensor.get();

  // Each fit of the plane leaves out what stuck out of the one before.
  SurfelGroup base = group, raised;
  Shape shape;
  for (int fit = 0; fit < kFits; ++fit) {
    Scatter scatter;
    for (const Surfel* surfel : base) scatter.add(position_in(in_voxels, *surfel));
    shape = scatter.shape(kLeastSpreadVoxels);
    const Vec3f front = dot(shape.normal, to_sensor) < 0 ? -shape.normal : shape.normal;
    const float top = std::max(kLeastHeight, kSigmas * shape.spread_m.x);
    base.clear();
    raised.clear();
    for (const Surfel* surfel : group) {
      const float height = dot(front, position_in(in_voxels, *surfel) - scatter.mean());
      (height > top ? raised : base).push_back(surfel);
    }
  }
  if (base.size() < least_sheet || shape.spread_m.x > kThinness * shape.spread_m.y)
    return std::nullopt;

  Sheet sheet{std::move(base), {}};
  for (SurfelGroup& thing : group_surfels(raised)) {
    if (thing.size() >= least_thing) {
      sheet.things.push_back(std::move(thing));
    } else {
      sheet.surfels.insert(sheet.surfels.end(), thing.begin(), thing.end());
    }
  }
  return sheet;
}

}  // namespace changedet
