// Draws ROC curves as SVG.
#pragma once

#include <array>
#include <string>

#include "changedet/eval/roc.hpp"

namespace changedet::training {

inline constexpr std::array<const char*, 4> kMethodNames{"occupancy", "voxel", "segment", "full"};

/// One curve for each `Method`. The false-positive axis is logarithmic, as they differ by decades.
std::string roc_svg(const std::array<Roc, kMethodNames.size()>& curves);

}  // namespace changedet::training
