// Seeded pictures of overlapping patches, and a camera map and detector that need no file.
#pragma once

#include <algorithm>
#include <array>
#include <optional>

#include "camera/camera.hpp"
#include "changedet/core/random.hpp"
#include "support/memory_store.hpp"

namespace changedet::test {

struct Rectangle {
  int left = 0, top = 0, right = 0, bottom = 0;

  /// Whether the change's box is this one, give or take a few pixels.
  bool is(const Change& change) const {
    const auto& [low, high] = change.box;
    return std::max({std::abs(low.x - left), std::abs(low.y - top), std::abs(high.x - right),
                     std::abs(high.y - bottom)}) <= 8;
  }
};

using Bgr = std::array<std::uint8_t, 3>;
inline constexpr Bgr kRed{20, 20, 240}, kBlue{240, 40, 10};
inline constexpr Rectangle kLeftSpot{60, 60, 100, 130}, kRightSpot{270, 40, 320, 100};

inline Image painted(Image image, const Rectangle& area, const Bgr& colour) {
  for (int y = std::max(area.top, 0); y < std::min(area.bottom, image.height); ++y) {
    for (int x = std::max(area.left, 0); x < std::min(area.right, image.width); ++x) {
      std::copy(colour.begin(), colour.end(), &image.bytes[(y * image.width + x) * 3]);
    }
  }
  return image;
}

/// In muted colours. `shift` moves the view to the right, in pixels.
inline Image mural(std::uint64_t seed, int shift = 0, int width = 384, int height = 192) {
  Image image{width, height, PixelFormat::bgr8, Bytes(std::size_t{3} * width * height, 110)};
  Random random(seed);
  const auto between = [&](int low, int high) {
    return low + static_cast<int>(random.below(high - low));
  };
  for (int patch = 0; patch < 260; ++patch) {
    const int left = between(-100, width + 100) - shift, top = between(-20, height);
    const Rectangle area{left, top, left + between(8, 44), top + between(8, 44)};
    const int grey = between(50, 190);
    Bgr colour;
    for (std::uint8_t& channel : colour) channel = grey + between(-12, 12);
    image = painted(std::move(image), area, colour);
  }
  return image;
}

/// As a camera sees it whose pixel shows the picture's at `source_of(x, y)`, both from the centre.
template <class SourceOf>
Image seen_through(const Image& picture, const SourceOf& source_of) {
  Image photo = picture;
  const double centre_x = (picture.width - 1) / 2.0, centre_y = (picture.height - 1) / 2.0;
  for (int i = 0; i < picture.width * picture.height; ++i) {
    const int column = i % picture.width, row = i / picture.width;
    const Vec3d at = source_of(column - centre_x, row - centre_y);
    const double x = std::clamp(at.x + centre_x, 0.0, picture.width - 1.001);
    const double y = std::clamp(at.y + centre_y, 0.0, picture.height - 1.001);
    const int left = static_cast<int>(x), top = static_cast<int>(y);
    for (int c = 0; c < 3; ++c) {
      const auto along = [&](int line) {
        const std::uint8_t* pixel = picture.view().row(line) + 3 * left + c;
        return pixel[0] + (x - left) * (pixel[3] - pixel[0]);
      };
      photo.bytes[3 * i + c] =
          static_cast<std::uint8_t>(along(top) + (y - top) * (along(top + 1) - along(top)));
    }
  }
  return photo;
}

/// From a step nearer, rolled, or from one side.
inline Image viewed(const Image& picture, double zoom, double roll_deg = 0, double slant = 0) {
  const Pose roll = Pose::from_yaw(radians(roll_deg), {});
  return seen_through(picture, [&](double x, double y) {
    return roll * Vec3d{x, y, 0} / (zoom * (1 + 2 * slant * x / picture.width));
  });
}

inline bool is_built(CameraModel model) {
  constexpr bool kHasWords = CHANGEDET_WITH_OPENCV;
  return kHasWords || model != CameraModel::words;
}

inline Pose at(double x, double yaw_deg = 0) { return Pose::from_yaw(radians(yaw_deg), {x, 0, 0}); }

struct Frame {
  Image image;
  std::optional<Pose> pose;
};

/// Places ten metres apart that show the murals `first`, `first + 1` and so on.
inline std::vector<Frame> gallery(int count, int first = 0) {
  std::vector<Frame> frames;
  for (int i = first; i < first + count; ++i) frames.push_back({mural(i), at(10.0 * i)});
  return frames;
}

inline void map_drive(BlobStore& store, const std::vector<Frame>& frames,
                      const Options& options = {}) {
  Workers workers(1);
  const auto builder = camera::make_builder({store, options, workers});
  for (const Frame& frame : frames) builder->add({frame.image.view(), frame.pose});
  builder->finish();
}

class Patrol {
 public:
  explicit Patrol(const BlobStore& store, MapEdits edits = {}, Options options = {})
      : edits_(std::move(edits)),
        options_(std::move(options)),
        detector_(camera::make_detector({store, edits_, options_, workers_, ids_})) {}

  PhotoResult look(const Image& image, const std::optional<Pose>& pose = at(0)) {
    return detector_->detect({image.view(), pose});
  }
  std::vector<Change> changes() const { return detector_->changes(); }
  AcceptedEvidence accept(const Change& change, bool either = false) const {
    return {change, detector_->evidence(change.id), either};
  }
  camera::Detector& detector() { return *detector_; }

 private:
  MapEdits edits_;
  Options options_;
  Workers workers_{options_.threads};
  ChangeIds ids_;
  std::unique_ptr<camera::Detector> detector_;
};

inline MapEdits accepting(std::vector<AcceptedEvidence> accepted) {
  MapEdits edits;
  edits.accepted = std::move(accepted);
  return edits;
}

inline double share_flagged(const PhotoResult& result, const Rectangle& area) {
  double flagged = 0;
  for (int y = area.top; y < area.bottom; ++y) {
    const std::uint8_t* row = result.mask.view().row(y);
    flagged += static_cast<double>(std::count(row + area.left, row + area.right, 255));
  }
  return flagged / (area.right - area.left) / (area.bottom - area.top);
}

template <class Call>
std::optional<ErrorCode> error_of(const Call& call) {
  try {
    call();
  } catch (const Error& error) {
    return error.code();
  }
  return std::nullopt;
}

}  // namespace changedet::test
