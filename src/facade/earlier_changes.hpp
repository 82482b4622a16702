// The open changes of the last patrol, and their match with this one's.
#pragma once

#include <functional>
#include <set>
#include <vector>

#include "changedet/history.hpp"
#include "facade/sensor_pipeline.hpp"

namespace changedet {

class EarlierChanges {
 public:
  explicit EarlierChanges(std::vector<AcceptedEvidence> changes) : changes_(std::move(changes)) {}

  const std::vector<AcceptedEvidence>& all() const { return changes_; }
  const AcceptedEvidence* find(std::uint64_t id) const;
  std::uint64_t last_id() const;

  /// The id of the earlier change that `change` continues, or 0. Each has one holder at a time.
  std::uint64_t claim(const Change& change, const ChangeIds::IsSame& likeness);
  bool is_claimed(std::uint64_t id) const { return claimed_.count(id) > 0; }
  void release(std::uint64_t id) { claimed_.erase(id); }

  /// Marks a change that this drive found.
  MarkedChange mark(const Change& change) const;

  /// Marks all that this drive found, and the earlier changes that it did not find, by id.
  std::vector<MarkedChange> mark(
      const std::vector<Change>& standing,
      const std::function<bool(const AcceptedEvidence&)>& is_resolved) const;

 private:
  const AcceptedEvidence* best_match(Sensor sensor, const ChangeIds::IsSame& likeness) const;

  std::vector<AcceptedEvidence> changes_;
  std::set<std::uint64_t> claimed_;
};

/// Whether an edit of the map has since accepted or ignored this change.
bool is_edited_away(const Change& change, const MapEdits& edits);

}  // namespace changedet
