// Keeps on disk, for each lidar change, the photo that has shown it best so far.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>

#include "report/photos/camera_view.hpp"

namespace changedet::report {

class ChangePhotos {
 public:
  explicit ChangePhotos(std::filesystem::path folder) : folder_(std::move(folder)) {}

  /// `view` is that of `image`, and its scan shows `change`.
  void offer(const Change& change, const CameraView& view, const ImageView& image);

  /// For a change that has ended. Its file stays, since it may be a passer.
  void close(std::uint64_t id) { merits_.erase(id); }

  bool has(std::uint64_t id) const { return std::filesystem::exists(file_of(id)); }
  void move(std::uint64_t id, const std::filesystem::path& target) const;

 private:
  std::filesystem::path file_of(std::uint64_t id) const;

  std::filesystem::path folder_;
  std::map<std::uint64_t, double> merits_;
};

}  // namespace changedet::report
