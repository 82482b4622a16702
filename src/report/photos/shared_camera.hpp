// Ties the camera's changes to the lidar's, where a photo is also a scan's calibrated image. The
// two are matched by their pixels, so they may come in any order.
#pragma once

#include <cstdint>
#include <deque>
#include <filesystem>
#include <map>
#include <optional>
#include <vector>

#include "report/photos/camera_view.hpp"

namespace changedet::report {

struct CameraPlacement {
  std::optional<Vec3d> position;  ///< In the map's frame.
  std::uint64_t same_as = 0;      ///< The lidar change that is the same thing, or 0.
};

class SharedCamera {
 public:
  /// The views are kept in `folder`.
  explicit SharedCamera(std::filesystem::path folder) : folder_(std::move(folder)) {}

  void add_view(const ImageView& image, const CameraView& view) const;
  void add_photo(const ImageView& image, const PhotoResult& result);

  /// For a camera change that stands. Only the lidar's of `changes` are considered.
  CameraPlacement place(std::uint64_t id, const std::vector<Change>& changes) const;

 private:
  struct BoxInPhoto {
    std::uint64_t fingerprint;
    Box pixels;
  };

  std::filesystem::path file_of(std::uint64_t fingerprint) const;

  std::filesystem::path folder_;
  std::map<std::uint64_t, std::deque<BoxInPhoto>> sightings_;  ///< The latest, by change.
};

}  // namespace changedet::report
