// What the facade asks of each sensor. It checks the arguments first.
#pragma once

#include <cstdint>
#include <functional>
#include <utility>
#include <vector>

#include "changedet/core/bytes.hpp"
#include "changedet/core/results.hpp"
#include "changedet/options.hpp"
#include "kernels/workers.hpp"
#include "store/blob_store.hpp"

namespace changedet {

/// Hands out change ids, so that the two sensors of one detector never share one.
class ChangeIds {
 public:
  /// How well an earlier patrol's change, of the same sensor, fits the one at hand; 0 if it is
  /// another.
  using IsSame = std::function<double(const AcceptedEvidence& earlier)>;
  /// The id that an earlier patrol gave to a change, or 0.
  using Recall = std::function<std::uint64_t(const Change&, const IsSame&)>;

  ChangeIds() = default;
  ChangeIds(std::uint64_t last, Recall recall) : last_(last), recall_(std::move(recall)) {}

  /// For a change that is being reported for the first time. It may get an earlier patrol's id, so
  /// ids do not always rise.
  std::uint64_t next(const Change& change, const IsSame& likeness) {
    const std::uint64_t earlier = recall_ ? recall_(change, likeness) : 0;
    return earlier != 0 ? earlier : ++last_;
  }

  std::uint64_t last() const { return last_; }

 private:
  std::uint64_t last_ = 0;
  Recall recall_;
};

/// How one of this drive's changes relates to an earlier patrol's.
struct Succession {
  ChangeIds::IsSame likeness;
  /// Whether the earlier change has become part of it.
  std::function<bool(const AcceptedEvidence& earlier)> includes;
};

/// A store that already holds the sensor's layers is extended.
struct MappingContext {
  BlobStore& store;
  const Options& options;
  Workers& workers;
};

struct DetectionContext {
  const BlobStore& store;
  const MapEdits& edits;
  const Options& options;
  Workers& workers;
  ChangeIds& ids;
};

template <class Frame, class Result>
class SensorDetector {
 public:
  virtual ~SensorDetector() = default;
  /// The caller may move from the result.
  virtual Result& detect(const Frame& frame) = 0;
  virtual std::vector<Change> changes() const = 0;
  /// What comes back in `MapEdits::accepted` once one of `changes()` is accepted.
  virtual Bytes evidence(std::uint64_t change_id) const = 0;

  /// What came and went, and has not been drained.
  virtual std::vector<Passer> passers() const { return {}; }
  /// Hands over the passers that have ended, and forgets them.
  virtual std::vector<Passer> drain_passers() { return {}; }
  virtual Coverage coverage() const { return {}; }
  /// Whether this drive compared the place of a change that an earlier drive found.
  virtual bool has_compared(const AcceptedEvidence& /*earlier*/) const { return false; }
};

}  // namespace changedet
