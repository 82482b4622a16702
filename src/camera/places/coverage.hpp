// How much of the places that a drive came to was really compared.
#pragma once

#include <cstdint>
#include <map>

#include "camera/changes/detections.hpp"
#include "camera/places/place_index.hpp"

namespace changedet::camera {

class PlaceCoverage {
 public:
  /// `judged` is in shares of the place's picture.
  void add_compared(PlaceId place, const Boxf& judged) {
    judged_[place].extend(judged.min);
    judged_[place].extend(judged.max);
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
    for (const auto& [place, box] : judged_) sum += box.empty() ? 0 : shared_area(box, kWholePhoto);
    return sum / static_cast<double>(judged_.size()) * placed_photos_ /
           (placed_photos_ + unplaced_photos_);
  }

  bool has_compared(PlaceId place, const Boxf& spot) const {
    const auto found = judged_.find(place);
    return found != judged_.end() && found->second.contains(spot.centre());
  }

 private:
  std::map<PlaceId, Boxf> judged_;
  double placed_photos_ = 0, unplaced_photos_ = 0;
};

}  // namespace changedet::camera
