// A recorded drive: a folder of scans, images or both, with their poses; or one cloud or photo.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "changedet/core/frames.hpp"
#include "io/clouds/cloud.hpp"
#include "io/frames.hpp"
#include "io/layouts.hpp"
#include "io/log_options.hpp"
#include "io/poses/calibration.hpp"

namespace changedet::io {

/// Owns what a `Scan` borrows.
struct ScanFrame {
  std::string name;
  Cloud cloud;             ///< In the sensor's frame, in metres.
  Pose world_from_sensor;  ///< Not finite if the scan has no pose.
  std::vector<Image> images;
  std::vector<CalibratedImage> calibrated;  ///< Views of `images`.
  std::optional<double> time_s;
  bool merged = false;
  std::vector<std::string> notes;  ///< For the user: how a merged cloud was read.

  ScanFrame() = default;
  ScanFrame(ScanFrame&&) = default;  // A copy's views would point into the original.
  ScanFrame& operator=(ScanFrame&&) = default;

  Scan scan() const { return {cloud.view(), world_from_sensor, calibrated, 0, time_s, merged}; }
};

/// Owns what a `Photo` borrows.
struct PhotoFrame {
  std::string name;
  Image image;
  std::optional<Pose> world_from_camera;
  std::optional<double> time_s;

  Photo photo() const { return {image.view(), world_from_camera, time_s}; }
};

/// A folder, a cloud or a photo, by its name alone.
bool is_drive(const std::filesystem::path& path);

/// Opening checks the layout, and the poses against a few scans. Frames are read one at a time, on
/// request.
class Log {
 public:
  explicit Log(const std::filesystem::path& path, LogOptions options = {});

  /// One merged cloud, from its tiles.
  Log(const std::vector<std::filesystem::path>& tiles, LogOptions options);

  const std::filesystem::path& folder() const { return folder_; }
  const std::vector<FrameFile>& photos() const { return photos_; }

  /// Those that have a pose.
  const std::vector<FrameFile>& scans() const { return scans_; }

  /// With those that have none, which a result must still account for.
  const std::vector<FrameFile>& all_scans() const { return all_scans_; }

  ScanFrame read_scan(std::size_t index) const { return read_scan(scans_.at(index)); }
  ScanFrame read_scan(const FrameFile& file) const;
  PhotoFrame read_photo(std::size_t index) const;

  /// labels/NAME.label, as `io::read_labels` gives it.
  std::vector<std::uint32_t> read_labels(const ScanFrame& frame) const;

  /// For the user: which reading was taken of the files.
  const std::vector<std::string>& notes() const { return notes_; }

  /// For the user: what was left out, or looks wrong.
  const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  void open_file();
  void open_merged(const FrameFile& cloud);
  void open_scans(const ScanFiles& files);
  void open_photos(const std::filesystem::path& frames);
  void select_posed_scans();
  void read_merged(const FrameFile& file, ScanFrame& frame) const;
  void bring_to_sensor(const FrameFile& file, ScanFrame& frame) const;
  void warn_of_vertical_route();
  void pair_colour_images();

  std::filesystem::path folder_;
  LogOptions options_;
  std::optional<Calibration> calibration_;
  std::vector<FrameFile> all_scans_, scans_, photos_;
  std::vector<std::string> notes_, warnings_;
};

}  // namespace changedet::io
