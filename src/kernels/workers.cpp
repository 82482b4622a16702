#include "kernels/workers.hpp"

#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>

namespace changedet {

struct Workers::Arena : tbb::task_arena {
  using task_arena::task_arena;
};

// oneTBB prints a warning when asked for more threads than the machine has.
Workers::Workers(int threads)
    : arena_(std::make_unique<Arena>(std::min(threads, tbb::info::default_concurrency()))) {}

Workers::~Workers() = default;

void Workers::for_chunks(std::size_t count, std::size_t chunk,
                         const std::function<void(std::size_t, std::size_t)>& body) {
  const std::size_t chunks = (count + chunk - 1) / chunk;
  const auto run = [&](std::size_t i) { body(i * chunk, std::min(count, (i + 1) * chunk)); };
  if (chunks <= 1 || arena_->max_concurrency() == 1) {
    for (std::size_t i = 0; i < chunks; ++i) run(i);
    return;
  }
  arena_->execute([&] { tbb::parallel_for(std::size_t{0}, chunks, run); });
}

void Workers::offer(std::function<void()> job) {
  if (arena_->max_concurrency() > 1) arena_->enqueue(std::move(job));
}

}  // namespace changedet
