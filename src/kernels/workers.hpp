// A thread arena of our own, so that the host's use of oneTBB and ours do not disturb each other.
#pragma once

#include <functional>
#include <memory>

#include "changedet/core/parallel.hpp"

namespace changedet {

/// A `Parallel` that is copied from it borrows its threads.
class Workers : public Parallel {
 public:
  explicit Workers(int threads);
  ~Workers();

  /// Runs `job` later on a spare thread, or never if there is none. It must not throw.
  void offer(std::function<void()> job);

 private:
  struct Arena;
  explicit Workers(std::unique_ptr<Arena> arena);

  std::unique_ptr<Arena> arena_;
};

}  // namespace changedet
