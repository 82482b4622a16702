// What the range views of every format have in common.
#pragma once

#include <cstdint>

#include "changedet/core/bytes.hpp"
#include "changedet/map/range_view.hpp"

namespace changedet::lidar {

struct ViewScale {
  float step_m = 0, reach_m = 0;

  static ViewScale read(ByteReader& reader) {
    const auto scale = reader.get<ViewScale>();
    reader.require(scale.step_m > 1e-4F && scale.step_m < 10 && scale.reach_m > 0 &&
                   scale.reach_m < 1e3F);
    return scale;
  }
};

/// Numbers differences as 0, -1, 1, -2 and so on.
inline std::uint32_t zigzag(int value) {
  return static_cast<std::uint32_t>(value) << 1 ^ -static_cast<std::uint32_t>(value < 0);
}

/// Adds the difference that `code` stands for.
inline std::uint16_t steps_from(int predicted, std::uint64_t code, const ByteReader& reader) {
  reader.require(code < 1 << 18);
  const int steps = predicted + (static_cast<int>(code >> 1) ^ -static_cast<int>(code & 1));
  reader.require(steps > 0 && steps <= UINT16_MAX);
  return static_cast<std::uint16_t>(steps);
}

/// Cells are numbered row by row.
inline RangeView::Ray ray_in_cell(std::size_t cell, std::uint16_t steps) {
  return {static_cast<std::uint16_t>(cell % RangeView::kColumns),
          static_cast<std::uint16_t>(cell / RangeView::kColumns), steps};
}

}  // namespace changedet::lidar
