// The headers' hot loops that the library compiles for each instruction set.
#pragma once

#include <tuple>

#include "changedet/align/matching.hpp"
#include "changedet/evidence/rays/probe_batch.hpp"
#include "changedet/voxel/features.hpp"

namespace changedet::kernels {

template <auto kLoop>
struct Copy {
  decltype(kLoop) function;
};

template <auto... kLoops>
using Copies = std::tuple<Copy<kLoops>...>;

/// One instruction set's. Each also needs its line at the end of loops.cpp.
using HotLoops =
    Copies<detail::ProbeBatch::find_rays, detail::ProbeBatch::judge, RangeView::of, voxelize,
           detail::draw_points, detail::match_points, describe_voxel<SurfelGrid>>;

}  // namespace changedet::kernels
