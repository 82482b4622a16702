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
  /// What is unsteady, or ignored by the user, is not compared.
  void add_compared(PlaceId place, const Comparison& comparison, const BlindSpots& blind) {
    Cells& cells = places_[place];
    for (int y = 0; y < kSide; ++y) {
      for (int x = 0; x < kSide; ++x) {
        const Vec3f in_place{(x + 0.5F) / kSide, (y + 0.5F) / kSide, 0};
        const Vec3f in_photo = comparison.photo_from_place * in_place;
        if (blind.is_ignored(in_place)) {
          cells.ignored.set(y * kSide + x);
        } else if (comparison.judged.contains(in_photo) && !blind.is_unsteady(in_photo, in_place)) {
          cells.compared.set(y * kSide + x);
        }
      }
    }
    ++placed_photos_;
  }

  /// A photo was at that place, and was not compared.
  void add_missed(PlaceId place) {
    places_.try_emplace(place);
    ++placed_photos_;
  }

  /// A photo without a pose was not compared, and may have been at any place.
  void add_unplaced() { ++unplaced_photos_; }

  double share() const {
    if (places_.empty()) return 0;
    double sum = 0;
    for (const auto& [place, cells] : places_)
      sum += static_cast<double>(cells.compared.count()) / (kSide * kSide);
    return sum / static_cast<double>(places_.size()) * placed_photos_ /
           (placed_photos_ + unplaced_photos_);
  }

  /// Whether a spot was compared, or need not be.
  bool is_settled(PlaceId place, const Boxf& spot) const {
    const auto found = places_.find(place);
    if (found == places_.end()) return false;
    const auto cell = [](float share) {
      return std::clamp(static_cast<int>(share * kSide), 0, kSide - 1);
    };
    const int index = cell(spot.centre().y) * kSide + cell(spot.centre().x);
    return found->second.compared[index] || found->second.ignored[index];
  }

 private:
  static constexpr int kSide = 64;
  using Grid = std::bitset<std::size_t{kSide} * kSide>;  // Over a place's picture.

  struct Cells {
    Grid compared, ignored;
  };

  std::map<PlaceId, Cells> places_;
  double placed_photos_ = 0, unplaced_photos_ = 0;
};

}  // namespace changedet::camera
