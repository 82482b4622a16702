#include "kernels/loops.hpp"

#include <utility>

// They add little to the baseline, and each target costs build time.
#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_SSE4)
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/loops.cpp"
#include <hwy/foreach_target.h>
// This comes after foreach_target.h, which includes this file again for each instruction set.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace changedet::kernels::HWY_NAMESPACE {

/// Inlining the loop, and all that it calls, compiles it for this target.
template <auto kLoop, class Result, class... Arguments>
HWY_FLATTEN Result compiled(Arguments... arguments) {
  return kLoop(std::forward<Arguments>(arguments)...);
}

template <auto... kLoops>
void fill(Copies<kLoops...>& loops) {
  loops = {Copy<kLoops>{compiled<kLoops>}...};
}

void get_hot_loops(HotLoops& loops) { fill(loops); }

}  // namespace changedet::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace changedet {
namespace kernels {

HWY_EXPORT(get_hot_loops);

HotLoops hot_loops() {
  HotLoops loops;
  HWY_DYNAMIC_DISPATCH(get_hot_loops)(loops);
  return loops;
}

}  // namespace kernels

template <auto kLoop>
decltype(kLoop) widest() {
  return std::get<kernels::Copy<kLoop>>(kernels::hot_loops()).function;
}

#define CHANGEDET_DISPATCH(loop) template decltype(&(loop)) widest<loop>()
CHANGEDET_DISPATCH(detail::ProbeBatch::find_rays);
CHANGEDET_DISPATCH(detail::ProbeBatch::judge);
CHANGEDET_DISPATCH(RangeView::of);
CHANGEDET_DISPATCH(voxelize);
CHANGEDET_DISPATCH(detail::draw_points);
CHANGEDET_DISPATCH(detail::match_points);
CHANGEDET_DISPATCH(describe_voxel<SurfelGrid>);

}  // namespace changedet
#endif
