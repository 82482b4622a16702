#include "kernels/workers.hpp"

#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>
#include <utility>

namespace changedet {

struct Workers::Arena : tbb::task_arena {
  using task_arena::task_arena;

  Runner runner() {
    if (max_concurrency() == 1) return {};
    return [this](std::size_t count, const Job& job) {
      execute([&] { tbb::parallel_for(std::size_t{0}, count, job); });
    };
  }
};

// oneTBB prints a warning when asked for more threads than the machine has.
Workers::Workers(int threads)
    : Workers(std::make_unique<Arena>(std::min(threads, tbb::info::default_concurrency()))) {}

Workers::Workers(std::unique_ptr<Arena> arena)
    : Parallel(arena->runner()), arena_(std::move(arena)) {}

Workers::~Workers() = default;

void Workers::offer(std::function<void()> job) {
  if (arena_->max_concurrency() > 1) arena_->enqueue(std::move(job));
}

}  // namespace changedet
