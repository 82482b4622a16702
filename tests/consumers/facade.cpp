// Maps and detects through the library, and catches its exception.
#include "room.hpp"

#if defined(EIGEN_MPL2_ONLY) || defined(CHANGEDET_WITH_OPENCV) || defined(__NO_MATH_ERRNO__)
#error "changedet's own flags have reached a consumer"
#endif

int main() {  // NOLINT(bugprone-exception-escape)
  try {
    changedet::Map::open("no such map");
    return 1;
  } catch (const changedet::Error&) {
    const auto as_they_are = [](const auto& points, const auto& take) {
      take(changedet::PointView::of(points));
    };
    return finds_crate(as_they_are) ? 0 : 1;
  }
}
