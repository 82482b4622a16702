// Turns intensities into ranks within their scan, since each sensor has a scale of its own.
#pragma once

#include <cstdint>
#include <cstring>
#include <vector>

namespace changedet {

class IntensityRank {
 public:
  /// The bin for a point that gets no rank, and does not affect the others' ranks.
  static constexpr std::uint16_t kLeftOut = 1 << 13;

  /// A float's leading bits are its logarithm, so one histogram serves every scale.
  static std::uint16_t bin_of(float intensity) {
    if (!(intensity > 0)) return 0;
    std::uint32_t bits = 0;
    std::memcpy(&bits, &intensity, sizeof bits);
    return static_cast<std::uint16_t>(bits >> kDroppedBits);
  }

  explicit IntensityRank(const std::vector<std::uint16_t>& bins) : rank_(kLeftOut + 1) {
    std::vector<std::uint32_t> counts(kLeftOut + 1);
    for (const std::uint16_t bin : bins) ++counts[bin];
    const auto total = static_cast<double>(bins.size() - counts[kLeftOut]);
    double below = 0;
    for (std::size_t bin = 0; bin < kLeftOut; ++bin) {
      if (counts[bin] == 0 || counts[bin] == total) continue;
      rank_[bin] = static_cast<std::uint8_t>(1 + 254 * (below + counts[bin] / 2.0) / total);
      below += counts[bin];
    }
  }

  /// 1..255, or 0 if every intensity was the same.
  std::uint8_t operator()(std::uint16_t bin) const { return rank_[bin]; }

 private:
  static constexpr int kDroppedBits = 18;  // Of a positive float's 31, which leaves 13.
  std::vector<std::uint8_t> rank_;
};

}  // namespace changedet
