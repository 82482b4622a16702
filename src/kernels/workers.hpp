// A thread arena of our own, so that the host's use of oneTBB and ours do not disturb each other.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>

namespace changedet {

class Workers {
 public:
  explicit Workers(int threads);
  ~Workers();

  /// Calls `body(begin, end)` on consecutive chunks of `chunk` indices. The chunks do not depend
  /// on the number of threads, so neither does a result that is kept by index or by chunk.
  void for_chunks(std::size_t count, std::size_t chunk,
                  const std::function<void(std::size_t, std::size_t)>& body);

  template <class Body>
  void for_each(std::size_t count, std::size_t chunk, const Body& body) {
    for_chunks(count, chunk, [&](std::size_t begin, std::size_t end) {
      for (std::size_t i = begin; i < end; ++i) body(i);
    });
  }

  /// Runs a few different jobs side by side.
  template <class... Jobs>
  void all(const Jobs&... jobs) {
    const std::function<void()> list[] = {jobs...};
    for_each(sizeof...(jobs), 1, [&](std::size_t i) { list[i](); });
  }

  /// Runs `job` later on a spare thread, or never if there is none. It must not throw.
  void offer(std::function<void()> job);

 private:
  struct Arena;
  std::unique_ptr<Arena> arena_;
};

}  // namespace changedet
