// Checks a C call's refusal.
#pragma once

#include <cstring>

#include "changedet.h"
#include "support/catch.hpp"

namespace changedet::test {

inline bool refused(changedet_status status, const char* words) {
  UNSCOPED_INFO(changedet_last_error());
  return status == CHANGEDET_INVALID_ARGUMENT &&
         std::strstr(changedet_last_error(), words) != nullptr;
}

}  // namespace changedet::test
