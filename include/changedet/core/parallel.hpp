// Loops that may run on several threads. The modules start none: the caller lends its own.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <iterator>
#include <utility>
#include <vector>

namespace changedet {

/// Chunks do not depend on the number of threads, so neither do results.
class Parallel {
 public:
  using Job = std::function<void(std::size_t)>;
  /// Calls `job(i)` for each i below the count, in any order, and returns when all are done.
  using Runner = std::function<void(std::size_t, const Job&)>;

  Parallel() = default;
  explicit Parallel(Runner runner) : runner_(std::move(runner)) {}

  template <class Body>
  void for_chunks(std::size_t count, std::size_t chunk, const Body& body) const {
    const std::size_t chunks = (count + chunk - 1) / chunk;
    const auto job = [&](std::size_t i) { body(i * chunk, std::min(count, (i + 1) * chunk)); };
    if (runner_ && chunks > 1) return runner_(chunks, job);
    for (std::size_t i = 0; i < chunks; ++i) job(i);
  }

  template <class Body>
  void for_each(std::size_t count, std::size_t chunk, const Body& body) const {
    for_chunks(count, chunk, [&](std::size_t begin, std::size_t end) {
      for (std::size_t i = begin; i < end; ++i) body(i);
    });
  }

  /// All that `body(begin, end, out)` appends, in order of chunk.
  template <class T, class Body>
  std::vector<T> gather_chunks(std::size_t count, std::size_t chunk, const Body& body) const {
    std::vector<std::vector<T>> parts((count + chunk - 1) / chunk);
    for_chunks(count, chunk, [&](std::size_t begin, std::size_t end) {
      std::vector<T> part;  // Not in `parts`, where threads would share a cache line.
      body(begin, end, part);
      parts[begin / chunk] = std::move(part);
    });
    std::vector<T> all;
    for (std::vector<T>& part : parts)
      all.insert(all.end(), std::make_move_iterator(part.begin()),
                 std::make_move_iterator(part.end()));
    return all;
  }

  /// All that `body(i, out)` appends, in order of i.
  template <class T, class Body>
  std::vector<T> gather(std::size_t count, std::size_t chunk, const Body& body) const {
    return gather_chunks<T>(count, chunk,
                            [&](std::size_t begin, std::size_t end, std::vector<T>& out) {
                              for (std::size_t i = begin; i < end; ++i) body(i, out);
                            });
  }

  /// Runs different jobs side by side.
  template <class... Jobs>
  void all(const Jobs&... jobs) const {
    for_each(sizeof...(jobs), 1, [&](std::size_t wanted) {
      std::size_t i = 0;
      ((i++ == wanted ? jobs() : void()), ...);
    });
  }

 private:
  Runner runner_;
};

}  // namespace changedet
