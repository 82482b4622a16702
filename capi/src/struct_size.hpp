// Reads structs that were compiled with an older or a newer changedet.h than the library's.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <string>
#include <vector>

#include "boundary.hpp"

namespace changedet::capi {

/// The size of the caller's struct. Only its fields up to `struct_size` are sure to exist.
template <class T>
std::size_t caller_size(const void* given, const std::string& name) {
  constexpr std::size_t kEnd = offsetof(T, struct_size) + sizeof(std::size_t);
  constexpr std::size_t kSmallest = (kEnd + alignof(T) - 1) / alignof(T) * alignof(T);
  constexpr std::size_t kLargest = 1024;  // A larger size is taken for uninitialised memory.
  std::size_t size = 0;
  std::memcpy(&size, static_cast<const char*>(given) + offsetof(T, struct_size), sizeof size);
  if (size == 0) return kSmallest;
  if (size < kSmallest || size > kLargest || size % alignof(T) != 0) {
    refuse("the struct_size of " + name + " cannot be " + std::to_string(size) +
           "; start the struct from zero, and set that to its sizeof");
  }
  return size;
}

/// Fields that the caller lacks are zero. Fields that the library lacks must be.
template <class T>
T copy_sized(const char* given, std::size_t size, const std::string& name) {
  T known{};
  const std::size_t shared = std::min(size, sizeof(T));
  std::memcpy(&known, given, shared);
  if (std::any_of(given + shared, given + size, [](char byte) { return byte != 0; })) {
    throw Error(ErrorCode::unsupported, "a field of " + name + " is newer than this library");
  }
  return known;
}

template <class T>
T read_struct(const T* given, const char* name) {
  const auto* bytes = reinterpret_cast<const char*>(required(given, name));
  return copy_sized<T>(bytes, caller_size<T>(bytes, name), name);
}

/// Steps through the array by the caller's size.
template <class T>
std::vector<T> read_structs(const T* given, std::size_t count, const char* name) {
  std::vector<T> known;
  if (count == 0) return known;
  const auto* bytes = reinterpret_cast<const char*>(required(given, name));
  const std::size_t size = caller_size<T>(bytes, name);
  for (std::size_t i = 0; i < count; ++i, bytes += size) {
    if (caller_size<T>(bytes, name) != size) refuse(std::string(name) + " differ in struct_size");
    known.push_back(copy_sized<T>(bytes, size, name));
  }
  return known;
}

}  // namespace changedet::capi
