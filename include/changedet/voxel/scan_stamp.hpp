// The last scan that changed a block's surfels, or moved them in memory.
#pragma once

#include <cstdint>

#include "changedet/core/bits.hpp"

namespace changedet {

/// Until it is set, any scan may have. So it is with a copy, whose surfels lie elsewhere.
class ScanStamp {
 public:
  ScanStamp() = default;
  ScanStamp(const ScanStamp&) {}
  ScanStamp(ScanStamp&&) = default;
  ScanStamp& operator=(const ScanStamp& other) { return *this = ScanStamp(other); }
  ScanStamp& operator=(ScanStamp&&) = default;
  ~ScanStamp() = default;

  bool is_set() const { return code_ != 0; }
  void set(std::uint32_t scan) { code_ = static_cast<std::uint16_t>(scan << 1 | 1); }

  /// Whether it may be one from `first` to `last`. Only a number's low bits are kept.
  bool may_be_within(std::uint32_t first, std::uint32_t last) const {
    return any_true(!is_set(), ((last - (code_ >> 1)) & INT16_MAX) <= last - first);
  }

 private:
  std::uint16_t code_ = 0;
};

}  // namespace changedet
