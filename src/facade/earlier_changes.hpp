// The changes of the last patrol, and their match with this one's.
#pragma once

#include <functional>
#include <set>
#include <vector>

#include "changedet/history.hpp"
#include "facade/sensor_pipeline.hpp"

namespace changedet {

class EarlierChanges {
 public:
  /// `closed` have since been accepted or ignored, and no change continues them.
  explicit EarlierChanges(std::vector<AcceptedEvidence> open, std::vector<Change> closed = {})
      : open_(std::move(open)), closed_(std::move(closed)) {}

  const std::vector<AcceptedEvidence>& open() const { return open_; }
  const AcceptedEvidence* find(std::uint64_t id) const;
  std::uint64_t last_id() const;

  /// The id of the earlier change that `change` continues, or 0. Each is given once.
  std::uint64_t claim(const Change& change, const ChangeIds::IsSame& likeness);

  /// Marks a change that this drive found.
  MarkedChange mark(const Change& change, const Succession& succession) const;

  /// Marks all that this drive found, and the earlier changes that it did not find, by id.
  std::vector<MarkedChange> mark(
      const std::vector<Change>& standing,
      const std::function<Succession(const Change&)>& succession_of,
      const std::function<bool(const AcceptedEvidence&)>& is_resolved) const;

 private:
  const AcceptedEvidence* best_match(Sensor sensor, const ChangeIds::IsSame& likeness) const;

  std::vector<AcceptedEvidence> open_;
  std::vector<Change> closed_;
  std::set<std::uint64_t> claimed_;
};

}  // namespace changedet
