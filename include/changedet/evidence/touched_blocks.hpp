// Tells which blocks may have changed since a stage last read the visits.
#pragma once

#include <cstdint>
#include <utility>

#include "changedet/evidence/visits.hpp"

namespace changedet {

class TouchedBlocks {
 public:
  /// Call it at each reading.
  void advance_to(const Visits& visits) {
    // A merged cloud stamps no blocks, and numbers go back when misplaced scans are revoked.
    is_all_ = drive_ != &visits.drive || !visits.sensor || visits.scan <= last_;
    drive_ = visits.sensor ? &visits.drive : nullptr;
    first_ = std::exchange(last_, visits.scan);
  }

  /// A block that is gone has been touched. The scan of the last reading counts too, since what it
  /// showed is no longer in view.
  bool contain(const SurfelBlock* block) const {
    return block == nullptr || is_all_ || block->touched.may_be_within(first_, last_);
  }

  bool any_in(const SurfelGrid& visit, const KeyBox& box) const {
    return is_all_ || visit.any_stored_in(box, [&](const SurfelBlock& block, std::uint64_t) {
      return contain(&block);
    });
  }

 private:
  std::uint32_t first_ = 0, last_ = 0;
  const SurfelGrid* drive_ = nullptr;  // Of the last reading, if that was of a scan.
  bool is_all_ = true;
};

}  // namespace changedet
