// The message with which a reader refuses its input.
#pragma once

#include <string>

#include "changedet/core/error.hpp"
#include "support/catch.hpp"

namespace changedet::test {

template <class Action>
void check_refused(const Action& action, const std::string& cause) {
  std::string message = "nothing was refused";
  try {
    action();
  } catch (const Error& error) {
    if (error.code() == ErrorCode::bad_input) message = error.what();
  }
  INFO("expected: " << cause << "\nmessage: " << message);
  CHECK(message.find(cause) != message.npos);
}

}  // namespace changedet::test
