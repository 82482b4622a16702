// What one patrol hands on to the next, and how the next one's changes relate to it.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "changedet/core/bytes.hpp"
#include "changedet/core/export.hpp"
#include "changedet/core/results.hpp"

namespace changedet {

/// A change with the evidence that folds it into the map it was found on. The bytes can be saved.
struct Patch {
  Bytes bytes;
};

struct History {
  std::vector<Patch> open;    ///< Every change that is not resolved, by id.
  std::uint64_t last_id = 0;  ///< New ids follow this, so that none is ever used twice.
  Bytes routine{};            ///< What has come and gone at each spot. Clear it to start anew.
};

/// One run of bytes, to keep or send without a result folder.
CHANGEDET_EXPORT Bytes encode_history(const History& history);

/// Throws `bad_input` unless the bytes are as `encode_history` gave them.
CHANGEDET_EXPORT History decode_history(ByteView bytes);

enum class Mark {
  is_new,
  still_there,
  resolved,  ///< Its place was compared and it is gone, or it has been accepted or ignored.
  not_seen,  ///< Its place was not compared. It stays open for the next patrol.
};

constexpr const char* name_of(Mark mark) {
  constexpr const char* kNames[] = {"new", "still_there", "resolved", "not_seen"};
  return kNames[static_cast<int>(mark)];
}

struct MarkedChange {
  Change change;  ///< If resolved or not seen, as the last drive that saw it gave it.
  Mark mark = Mark::is_new;
  /// 0 if new. Otherwise the change's own id, unless it has split or something else took that id.
  std::uint64_t earlier_id = 0;
  std::optional<double> since_s{};  ///< Its first sighting on any drive, if that had a time.

  /// Whether this drive found it.
  bool stands() const { return mark == Mark::is_new || mark == Mark::still_there; }
};

}  // namespace changedet
