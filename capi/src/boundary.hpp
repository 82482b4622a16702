// What every C function does first and last: refuse NULL, and turn exceptions into statuses.
#pragma once

#include <string>

#include "changedet.h"
#include "changedet/core/error.hpp"

namespace changedet::capi {

/// Records the message of the exception being handled.
changedet_status status_of_exception() noexcept;

template <class Body>
changedet_status guarded(const Body& body) noexcept {
  try {
    body();
    return CHANGEDET_OK;
  } catch (...) {
    return status_of_exception();
  }
}

[[noreturn]] inline void refuse(const std::string& cause) {
  throw Error(ErrorCode::invalid_argument, cause);
}

template <class T>
T* required(T* pointer, const char* name) {
  if (pointer == nullptr) refuse(std::string(name) + " is NULL");
  return pointer;
}

inline const char* or_empty(const char* text) { return text != nullptr ? text : ""; }

/// Clears an output first, so that a failed call leaves nothing stale in it.
template <class T>
T& cleared(T* pointer, const char* name) {
  return *required(pointer, name) = T{};
}

}  // namespace changedet::capi
