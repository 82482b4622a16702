// A rectangle of pixels, and how much two of them overlap.
#pragma once

#include <algorithm>

#include "changedet/vision/words/descriptor.hpp"

namespace changedet::words {

/// `right` and `bottom` lie just outside it.
struct Region {
  int left = 0, top = 0, right = 0, bottom = 0;

  int width() const { return std::max(right - left, 0); }
  int height() const { return std::max(bottom - top, 0); }
  int area() const { return width() * height(); }
  bool contains(const Pixel& p) const {
    return left <= p.x && p.x < right && top <= p.y && p.y < bottom;
  }
  Region grown(int margin) const {
    return {left - margin, top - margin, right + margin, bottom + margin};
  }
};

inline Region intersection(const Region& a, const Region& b) {
  return {std::max(a.left, b.left), std::max(a.top, b.top), std::min(a.right, b.right),
          std::min(a.bottom, b.bottom)};
}

inline double intersection_over_union(const Region& a, const Region& b) {
  const double shared = intersection(a, b).area();
  return shared > 0 ? shared / (a.area() - shared + b.area()) : 0;
}

}  // namespace changedet::words
