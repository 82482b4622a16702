// The weights of resampling: an area average when shrinking, and linear when enlarging.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

namespace changedet {

/// For each output sample along one axis, the input samples under it and their shares.
struct Footprints {
  int taps;
  std::vector<int> sources;
  std::vector<float> shares;

  Footprints(int from, int to, double zoom = 1) {
    const double step = from / (to * zoom), size = std::max(step, 1.0);
    taps = static_cast<int>(std::ceil(size)) + 1;
    for (int i = 0; i < to; ++i) {
      const double start = (from - size) / 2 + (i + 0.5 - to / 2.0) * step;
      for (int tap = 0; tap < taps; ++tap) {
        const double source = std::floor(start) + tap;
        const double overlap = std::min(source + 1, start + size) - std::max(source, start);
        sources.push_back(std::clamp(static_cast<int>(source), 0, from - 1));
        shares.push_back(static_cast<float>(std::max(overlap, 0.0) / size));
      }
    }
  }
};

}  // namespace changedet
