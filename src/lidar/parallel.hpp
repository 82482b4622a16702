// Lends the library's threads to the header pipeline.
#pragma once

#include "changedet/core/parallel.hpp"
#include "kernels/workers.hpp"

namespace changedet::lidar {

inline Parallel parallel_on(Workers& workers) {
  return Parallel(
      [&workers](std::size_t count, const Parallel::Job& job) { workers.for_each(count, 1, job); });
}

}  // namespace changedet::lidar
