// How much of the places that a drive came to was really compared.
#pragma once

#include <algorithm>
#include <bitset>
#include <map>

#include "camera/changes/blind_spots.hpp"
#include "camera/places/place_index.hpp"

namespace changedet::camera {

class PlaceCoverage {
 public:
  /// What the user has ignored counts as compared, and what is unsteady does not.
  void add_compared(PlaceId place, const Comparison& comparison, const BlindSpots& blind) {
    Grid& judged = judged_[place];
    for (int y = 0; y < kSide; ++y) {
      for (int x = 0; x < kSide; ++x) {
        const Vec3f in_place{(x + 0.5F) / kSide, (y + 0.5F) / kSide, 0};
        const Vec3f in_photo = comparison.photo_from_place * in_place;
        if (blind.is_ignored(in_place) ||
            (comparison.judged.contains(in_photo) && !blind.is_unsteady(in_photo, in_place))) {
          judged.set(y * kSide + x);
        }
      }
    }
    ++placed_photos_;
  }

  /// A photo was at that place by its pose, and was not compared.
  void add_missed(PlaceId place) {
    judged_.try_emplace(place);
    ++placed_photos_;
  }

  /// A photo without a pose was not compared, and may have been at any place.
  void add_unplaced() { ++unplaced_photos_; }

  double share() const {
    if (judged_.empty()) return 0;
    double sum = 0;
    for (const auto& [place, grid] : judged_)
      sum += static_cast<double>(grid.count()) / (kSide * kSide);
    return sum / static_cast<double>(judged_.size()) * placed_photos_ /
           (placed_photos_ + unplaced_photos_);
  }

  bool has_compared(PlaceId place, const Boxf& spot) const {
    const auto found = judged_.find(place);
    const auto cell = [](float share) {
      return std::clamp(static_cast<int>(share * kSide), 0, kSide - 1);
    };
    return found != judged_.end() &&
           found->second[cell(spot.centre().y) * kSide + cell(spot.centre().x)];
  }

 private:
  static constexpr int kSide = 64;
  using Grid = std::bitset<std::size_t{kSide} * kSide>;  // Over a place's picture.

  std::map<PlaceId, Grid> judged_;
  double placed_photos_ = 0, unplaced_photos_ = 0;
};

}  // namespace changedet::camera
