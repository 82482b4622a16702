// Writes values into a blob, and reads them back without trusting it.
#pragma once

#include <cstdint>
#include <cstring>
#include <string>
#include <type_traits>
#include <vector>

#include "changedet/core/error.hpp"
#include "changedet/core/span.hpp"

namespace changedet {

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "stored data is little-endian");

using Bytes = std::vector<std::uint8_t>;
using ByteView = Span<const std::uint8_t>;

class ByteWriter {
 public:
  /// `T` must have no padding, which would put stray bytes into the blob.
  template <class T>
  void put(const T& value) {
    append(&value, 1);
  }

  /// A count, then the elements.
  template <class Range>
  void put_all(const Range& values) {
    put(static_cast<std::uint32_t>(std::size(values)));
    append(std::data(values), std::size(values));
  }

  Bytes take() { return std::move(bytes_); }

 private:
  template <class T>
  void append(const T* values, std::size_t count) {
    static_assert(std::is_trivially_copyable_v<T>);
    const std::size_t start = bytes_.size();
    bytes_.resize(start + count * sizeof(T));
    if (count > 0) std::memcpy(bytes_.data() + start, values, count * sizeof(T));
  }

  Bytes bytes_;
};

class ByteReader {
 public:
  /// `what` names the blob in errors.
  ByteReader(ByteView bytes, const char* what) : rest_(bytes), what_(what) {}

  template <class T>
  T get() {
    T value;
    std::memcpy(&value, consume(sizeof(T)), sizeof(T));
    return value;
  }

  template <class T>
  std::vector<T> get_all() {
    const std::size_t count = get<std::uint32_t>();
    const std::uint8_t* source = consume(count * sizeof(T));
    std::vector<T> values(count);
    if (count > 0) std::memcpy(values.data(), source, count * sizeof(T));
    return values;
  }

  bool done() const { return rest_.empty(); }

  void require(bool condition) const {
    if (!condition) throw Error(ErrorCode::damaged_map, std::string("damaged ") + what_);
  }

 private:
  const std::uint8_t* consume(std::size_t size) {
    require(size <= rest_.size());
    const std::uint8_t* start = rest_.data();
    rest_ = {start + size, rest_.size() - size};
    return start;
  }

  ByteView rest_;
  const char* what_;
};

}  // namespace changedet
