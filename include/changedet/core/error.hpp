// The one exception type that changedet throws.
#pragma once

#include <stdexcept>
#include <string>

#include "changedet/core/export.hpp"

namespace changedet {

/// The values are pinned: the C ABI returns them.
enum class ErrorCode {
  invalid_argument = 1,  ///< A bad pose, view, option or id.
  bad_input = 2,         ///< A file that is missing, malformed or past a limit.
  not_a_map = 3,
  damaged_map = 4,
  newer_format = 5,
  already_exists = 6,
  busy = 7,         ///< Another process is writing the map.
  mismatch = 8,     ///< Maps or results that do not belong together.
  unsupported = 9,  ///< Left out of this build.
  io = 10,          ///< The disk is full or read-only, or failed.
};

class CHANGEDET_EXPORT Error : public std::runtime_error {
 public:
  Error(ErrorCode code, const std::string& message) : std::runtime_error(message), code_(code) {}
  ErrorCode code() const noexcept { return code_; }

 private:
  ErrorCode code_;
};

}  // namespace changedet
