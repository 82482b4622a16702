// Aligns a reference image to a query from matched words, and finds what both show (Tanaka, II-B).
//
// In each image the commonly visible box runs from the floor(d |M|)-th to the ceil((1 - d) |M|)-th
// of the matches M along each axis, with d = 0.1. The linear map takes one box to the other.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <vector>

#include "changedet/vision/words/region.hpp"
#include "changedet/vision/words_options.hpp"

namespace changedet::words {

inline constexpr std::size_t kLeastMatches = 10;

struct Match {
  std::size_t query = 0, reference = 0;
};

/// The pairs in which each is the other's nearest.
inline std::vector<Match> mutual_matches(Descriptors query, Descriptors reference,
                                         HammingKernel kernel = plain_hamming) {
  if (reference.empty()) return {};
  std::vector<std::optional<std::size_t>> way_back(reference.size());
  std::vector<Match> matches;
  for (std::size_t i = 0; i < query.size(); ++i) {
    const std::size_t j = nearest(query[i], reference, kernel).index;
    if (!way_back[j]) way_back[j] = nearest(reference[j], query, kernel).index;
    if (way_back[j] == i) matches.push_back({i, j});
  }
  return matches;
}

/// Of at least one keypoint.
inline Region visible_box(std::vector<Pixel> matched) {
  const std::size_t trimmed = matched.size() / 10;
  const auto bounds = [&](int Pixel::*axis) {
    std::sort(matched.begin(), matched.end(),
              [&](const Pixel& a, const Pixel& b) { return a.*axis < b.*axis; });
    return std::pair(matched[trimmed].*axis, matched[matched.size() - 1 - trimmed].*axis + 1);
  };
  const auto [left, right] = bounds(&Pixel::x);
  const auto [top, bottom] = bounds(&Pixel::y);
  return {left, top, right, bottom};
}

struct Registration {
  Region in_query, in_reference;  ///< The commonly visible box.

  double scale_x() const { return static_cast<double>(in_query.width()) / in_reference.width(); }
  double scale_y() const { return static_cast<double>(in_query.height()) / in_reference.height(); }
  double query_x(double x) const { return in_query.left + scale_x() * (x - in_reference.left); }
  double query_y(double y) const { return in_query.top + scale_y() * (y - in_reference.top); }

  Region to_query(const Region& region) const {
    const auto whole = [](double value) { return static_cast<int>(std::lround(value)); };
    return {whole(query_x(region.left)), whole(query_y(region.top)), whole(query_x(region.right)),
            whole(query_y(region.bottom))};
  }

  bool visible(const Pixel& query, CommonView view) const {
    if (view == CommonView::none) return true;
    return in_query.contains(view == CommonView::box ? query : Pixel{query.x, in_query.top});
  }
};

/// Nothing if too few features match.
inline std::optional<Registration> register_images(const Features& query, const Features& reference,
                                                   HammingKernel kernel = plain_hamming) {
  std::vector<Pixel> in_query, in_reference;
  for (const Match& match : mutual_matches(query.descriptors, reference.descriptors, kernel)) {
    in_query.push_back(query.pixels[match.query]);
    in_reference.push_back(reference.pixels[match.reference]);
  }
  if (in_query.size() < kLeastMatches) return std::nullopt;
  return Registration{visible_box(in_query), visible_box(in_reference)};
}

}  // namespace changedet::words
