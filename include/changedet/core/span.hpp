// A borrowed run of elements, since the public headers are C++17.
#pragma once

#include <cstddef>
#include <iterator>
#include <type_traits>

namespace changedet {

template <class T>
class Span {
 public:
  constexpr Span() = default;
  constexpr Span(T* data, std::size_t size) : data_(data), size_(size) {}

  template <class Range, class = std::enable_if_t<std::is_convertible_v<
                             decltype(std::data(std::declval<Range&>())), T*>>>
  constexpr Span(Range&& range)  // NOLINT(bugprone-forwarding-reference-overload)
      : data_(std::data(range)), size_(std::size(range)) {}

  constexpr T* data() const { return data_; }
  constexpr std::size_t size() const { return size_; }
  constexpr bool empty() const { return size_ == 0; }
  constexpr T* begin() const { return data_; }
  constexpr T* end() const { return data_ + size_; }
  constexpr T& operator[](std::size_t i) const { return data_[i]; }

 private:
  T* data_ = nullptr;
  std::size_t size_ = 0;
};

/// At most `most` of the items, evenly spaced.
template <class Items>
Items subsample(const Items& items, std::size_t most) {
  Items kept;
  const std::size_t stride = (items.size() + most - 1) / most;
  for (std::size_t i = 0; i < items.size(); i += stride) kept.push_back(items[i]);
  return kept;
}

}  // namespace changedet
