// The scans that were compared although they fitted worse than expected. Their evidence is taken
// back if they turn out to have been misplaced.
#pragma once

#include <memory>
#include <optional>
#include <utility>

#include "changedet/align/nearby_search.hpp"

namespace changedet {

class ProvisionalScans {
 public:
  struct Scan {
    AlignmentSample sample;
    std::shared_ptr<const RangeView> view;
    Pose given;
    Hypothesis placed;
  };

  bool empty() const { return !last_; }

  /// Whether they have been provisional for long enough to be accepted.
  bool are_overdue() const {
    constexpr int kLongestRun = 30;
    return count_ >= kLongestRun;
  }

  void add(Scan scan) {
    last_ = std::move(scan);
    ++count_;
  }

  void settle() {
    last_.reset();
    count_ = 0;
  }

  void revoke() {
    is_revoked_ = !empty();
    settle();
  }

  /// Whether the last of them fits clearly better with another correction of the poses.
  bool fit_better_with(const Pose& correction, const NearbySearch& nearby) const {
    if (!last_) return false;
    const Hypothesis again =
        nearby.for_scan(last_->sample, *last_->view).choose_near(correction * last_->given).best;
    return !is_same_fit(again.pose(), last_->placed.pose(), nearby.voxel_size_m()) &&
           outdoes(again, last_->placed);
  }

  /// For the current scan. A revocation is returned only once.
  Trust take_trust() {
    if (std::exchange(is_revoked_, false)) return Trust::revoked;
    return empty() ? Trust::settled : Trust::provisional;
  }

 private:
  std::optional<Scan> last_;
  int count_ = 0;
  bool is_revoked_ = false;
};

}  // namespace changedet
