// What a call throws, as a value to assert on.
#pragma once

#include <optional>
#include <string>

#include "changedet/core/error.hpp"

namespace changedet::test {

struct Failure {
  std::optional<ErrorCode> code;  ///< Nothing if the call succeeded.
  std::string message;

  bool says(const std::string& words) const { return message.find(words) != std::string::npos; }
};

template <class Call>
Failure failure_of(const Call& call) {
  try {
    call();
    return {};
  } catch (const Error& error) {
    return {error.code(), error.what()};
  }
}

}  // namespace changedet::test
